"""`sparkdq init`: what it finds, what it writes, and that a run of that is open."""

import datetime as dt
import doctest
import json
import re
import runpy
import shlex
import shutil
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import duckdb
import polars as pl
import pytest
import xlsxwriter
import yaml

from sparkdq.cli import main
from sparkdq.io.remote.store import locate
from tests.project.pages import ROOT, blocks_of

IDS = "id,kind\n1,a\n2,b\n"


class Outcome(NamedTuple):
    status: int
    printed: str


@pytest.fixture
def sparkdq(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command):
        with pytest.raises(SystemExit) as raised:
            main(shlex.split(command))
        return Outcome(raised.value.code, "".join(capsys.readouterr()))

    return run


@pytest.fixture
def started(sparkdq):
    """Runs `init`, and then the command that it prints, which must end open for every table."""

    def start(arguments):
        status, printed = sparkdq(f"init {arguments}")
        assert status == 0, printed
        run = sparkdq(printed.splitlines()[-1].strip().removeprefix("sparkdq") + " --report .report.json")
        assert run.status == 0, run.printed
        assert {each["status"] for each in json.loads(Path(".report.json").read_bytes())["tables"]} == {"open"}
        assert Path("site/index.html").is_file()
        return printed

    return start


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def in_sqlite(script):
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript(script)


def text_of(file):
    return Path(file).read_text("utf-8")


def places(project="sparkdq.yml"):
    tables = yaml.safe_load(text_of(project))["tables"]
    return {name: keys.get("path") or keys.get("table", name) for name, keys in tables.items()}


def relations():
    return {
        f"{file.stem}.{column} > {target}"
        for file in Path("suites").iterdir()
        for column, target in re.findall(r"(?m)^  (\w+): .*references: '?([\w.]+)", text_of(file))
    }


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_the_example_prints_what_its_page_shows(sparkdq, monkeypatch):
    shutil.copytree(ROOT / "examples/shop", "shop")
    monkeypatch.chdir("shop")
    statuses = []
    for block in blocks_of(ROOT / "examples/shop/README.md"):
        if block.language == "yaml":
            assert any(block.text == text_of(file) for file in Path().rglob("*.yml"))
        for entry in re.split(r"(?m)^\$ ", block.text)[1:] if block.language == "console" else ():
            command, _, shown = entry.partition("\n")
            if not command.startswith("sparkdq "):
                subprocess.run(command, shell=True, check=True)
                continue
            status, printed = sparkdq(command.removeprefix("sparkdq "))
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(shown, printed, flags), printed
            statuses.append(status)
    assert statuses == [0, 0, 2]
    assert "shipments" in text_of("site/index.html")


def test_the_example_is_what_its_script_writes(tmp_path):
    runpy.run_path(str(ROOT / "scripts/shop_example.py"))["write"](tmp_path)
    kept = [file for name in ("data", "bad-night") for file in (ROOT / "examples/shop" / name).rglob("*.*")]
    assert {file.relative_to(ROOT / "examples/shop"): text_of(file) for file in kept} == {
        file.relative_to(tmp_path): text_of(file) for file in tmp_path.rglob("*.*")
    }


def test_each_dataset_of_a_folder_is_a_table(started):
    names = ["a b.csv", "twin.csv", "eu/stock.csv", "us/stock.csv", "t1.csv", "t2.csv", "log-2024-05.csv"]
    names += ["log-2024-06.csv", "events/day=1/x.csv", "events/day=2/x.csv", "parts/part-0.csv", "parts/part-1.csv"]
    write({f"lake/{name}": IDS for name in [*names, "odd[1].csv", "nul.csv", "passed.csv"]})
    write({f"lake/{name}": "not, data\n" for name in ("README.txt", "parts/README.md", ".x.csv", "_tmp/x.csv")})
    write({"lake/twin.jsonl": '{"id": 1}\n'})
    for mode in ("error", "overwrite"):
        pl.DataFrame({"id": [1, 2]}).write_delta("lake/sales.delta", mode=mode)
    with xlsxwriter.Workbook("lake/book.xlsx") as book:
        for name in ("Plan", "Sheet2"):
            book.add_worksheet(name).write_column(0, 0, [f"{name}_id", 1, 2])
    Path("lake/loop").symlink_to(".")

    started("lake")
    assert places() == {
        "a_b": "a b.csv",
        "book_Sheet2": "book.xlsx",
        "eu_stock": "eu/stock.csv",
        "events": "events",
        "log": "log-[12][0-9][0-9][0-9]*.csv",
        "nul_table": "nul.csv",
        "odd_1": "odd[1].csv",
        "parts": "parts/**/*.csv",
        "passed": "passed.csv",
        "Plan": "book.xlsx",
        "sales": "sales.delta",
        "t1": "t1.csv",
        "t2": "t2.csv",
        "twin_csv": "twin.csv",
        "twin_jsonl": "twin.jsonl",
        "us_stock": "us/stock.csv",
    }
    assert "from 4 rows" in text_of("suites/log.yml")
    assert "from 2 rows" in text_of("suites/sales.yml")


def test_a_project_beside_its_data_takes_none_of_its_own_outputs_for_data(sparkdq, started):
    write({"orders.csv": IDS, "history/2024.csv": IDS, "rules.yml": "columns: {id: {min: 2}}"})
    started(".")
    assert sparkdq("check rules.yml orders.csv --failed bad.parquet").status == 1
    assert "history: history_2\n" in text_of("sparkdq.yml")

    assert "bad: Left out: it holds the failed rows" in started(". --project again/sparkdq.yml")
    assert places("again/sparkdq.yml") == {"history": "history", "orders": "orders.csv"}


def test_a_table_that_cannot_be_read_stops_no_other_and_stays_as_a_comment(started):
    write({"in/good.csv": IDS, "in/empty.csv": "id\n", "in/cut.parquet": "PAR1", "in/${x}.csv": IDS})
    write({"in/line\nbreak.csv": b"name\ncaf\xe9\n"})
    printed = started("in")
    assert list(places()) == ["good"]
    assert "empty: Left out: the data is empty" in printed
    assert "line_break: Left out: it is not UTF-8 text" in printed
    assert "  # empty: {source: in, path: empty.csv}  # Left out: the data is empty" in text_of("sparkdq.yml")
    assert text_of("sparkdq.yml").count("# Left out") == 4


def test_options_for_reading_are_kept_for_the_table_and_for_those_that_refer_to_it(started):
    write({"in/towns.csv": "name;day\nKöln;01/02/2024\nGießen;02/02/2024\n".encode("cp1252")})
    pl.DataFrame({"town": ["Köln", "Köln"]}).write_parquet("in/visits.parquet")
    started("in --encoding cp1252 --date-format dd/MM/yyyy --time-zone Asia/Tokyo")
    assert "read: {encoding: cp1252, date-format: dd/MM/yyyy}" in text_of("suites/towns.yml")
    assert "read:" not in text_of("suites/visits.yml")
    assert relations() == {"visits.town > towns.name"}


def test_recent_data_gets_a_rule_on_its_age_that_holds_now(started):
    now = dt.datetime.now(dt.timezone(dt.timedelta(hours=9))).replace(tzinfo=None, microsecond=0)
    write({"in/events.csv": "created_at\n" + "".join(f"{now - dt.timedelta(hours=n)}\n" for n in range(40))})
    started("in --time-zone Asia/Tokyo")
    assert "not-in-future" in text_of("suites/events.yml")
    assert "fresh: '1 day'" in text_of("suites/events.yml")
    assert {each["status"] for each in json.loads(text_of(".report.json"))["tables"][0]["report"]["checks"]} == {
        "passed"
    }


def test_relations_are_found_by_names_and_values_and_point_one_way(started):
    ids, codes = range(1, 41), [f"C{n:03}" for n in range(40)]
    tables = {
        "raw_customers": {"id": ids, "total_orders": [1, 2] * 20},
        "orders": {"order_id": ids, "customer_id": [1, 2] * 20, "voucher": codes[:20] * 2, "store_id": [7, 8] * 20},
        "invoices": {"order_id": ids},
        "coupons": {"code": codes},
        "stores": {"id": [1, 2]},
    }
    write({f"in/{name}.csv": pl.DataFrame(columns).write_csv() for name, columns in tables.items()})
    started("in")
    assert relations() == {
        "orders.customer_id > raw_customers.id",
        "orders.voucher > coupons.code",
        "invoices.order_id > orders.order_id",
    }


SCHEMA = """
CREATE TABLE "a.b c" (id int PRIMARY KEY); INSERT INTO "a.b c" VALUES (1), (2);
CREATE TABLE "select" (x int, y int, PRIMARY KEY (x, y)); INSERT INTO "select" VALUES (1, 1);
CREATE TABLE nothing_yet (id int PRIMARY KEY);
CREATE TABLE staff (id int PRIMARY KEY, boss int REFERENCES staff (id), desk int REFERENCES "a.b c" (id),
    later int REFERENCES nothing_yet (id), x int, y int, FOREIGN KEY (x, y) REFERENCES "select" (x, y));
INSERT INTO staff VALUES (1, NULL, 1, NULL, 1, 1); INSERT INTO staff VALUES (2, 1, 2, NULL, 1, 1);
CREATE VIEW bosses AS SELECT id FROM staff;
CREATE TABLE _sparkdq_loads (n int); INSERT INTO _sparkdq_loads VALUES (1);
"""


def assert_declared_relations():
    assert relations() == {"staff.boss > staff.id", "staff.desk > a_b_c.id"}
    assert "reference-dataset: select, reference-columns: [x, 'y']" in text_of("suites/staff.yml")
    assert "Declared to refer to nothing_yet, which is not checked." in text_of("suites/staff.yml")


def test_a_sqlite_file_gives_its_tables_and_their_foreign_keys(sparkdq, started):
    in_sqlite(SCHEMA)
    assert "Passed over 1 view" in started("shop.db")
    assert places() == {"a_b_c": "a.b c", "select": "select", "staff": "staff"}
    assert_declared_relations()

    in_sqlite("UPDATE staff SET desk = 3")
    assert sparkdq("run staff").status == 1


def test_a_duckdb_file_gives_the_tables_of_every_schema(started):
    with duckdb.connect("shop.duckdb") as database:
        database.execute(f"{SCHEMA} CREATE SCHEMA shop; CREATE TABLE shop.shop.staff AS SELECT 1 AS n")
    started("duckdb:///shop.duckdb --views")
    assert yaml.safe_load(text_of("sparkdq.yml"))["sources"] == {"shop": "duckdb:///shop.duckdb"}
    assert list(places()) == ["a_b_c", "bosses", "select", "shop_staff", "staff"]
    assert_declared_relations()


def test_postgresql_gives_what_the_role_may_read_and_its_password_is_not_written(postgres, sparkdq, monkeypatch):
    from adbc_driver_postgresql import dbapi

    name = f"shop_{uuid.uuid4().hex[:8]}"
    script = f"""{SCHEMA}
    CREATE TABLE "Staff" (n int); INSERT INTO "Staff" VALUES (1);
    CREATE SCHEMA sales; CREATE TABLE sales.days (n int) PARTITION BY LIST (n);
    CREATE TABLE sales.day_1 PARTITION OF sales.days FOR VALUES IN (1); INSERT INTO sales.days VALUES (1);
    CREATE ROLE {name} LOGIN PASSWORD 'hunter2'; GRANT USAGE ON SCHEMA sales TO {name};
    GRANT SELECT ON ALL TABLES IN SCHEMA public, sales TO {name};
    CREATE TABLE wages (n int); INSERT INTO wages VALUES (1)"""
    for url, statements in ((postgres, f"CREATE DATABASE {name}"), (f"{postgres.rpartition('/')[0]}/{name}", script)):
        with dbapi.connect(url, autocommit=True) as connection, connection.cursor() as cursor:
            for statement in statements.split(";"):
                cursor.execute(statement)
    url, variable = re.sub("//.*@", f"//{name}:hunter2@", url), f"{name.upper()}_URL"

    status, printed = sparkdq(f"init {url}")
    assert status == 0
    assert f"export {variable}=" in printed
    assert "wages: Left out: permission denied" in printed
    assert places() == {
        "a_b_c": '"a.b c"',
        "days": "sales.days",
        "select": "select",
        "Staff": "Staff",
        "staff_2": "staff",
    }
    assert "staff_2.boss > staff_2.id" in relations()
    assert "hunter2" not in printed + str(everything())
    monkeypatch.setenv(variable, url)
    assert sparkdq("run").status == 0

    status, printed = sparkdq(f"init '${{env:{variable}}}' --schema public --exclude 's*' --project b/sparkdq.yml")
    assert list(places("b/sparkdq.yml")) == ["a_b_c"]
    assert "127.0.0.1" not in printed + text_of("b/sparkdq.yml")
    assert "export" not in printed


def test_a_prefix_in_s3_is_read_as_a_folder_is(s3, started):
    for key in ("in/a.csv", "in/b/day=1/x.csv", "in/b/day=2/x.csv", "other.csv"):
        locate(s3)[0].write(key, IDS.encode())
    started(f"{s3}/in")
    assert places() == {"a": "a.csv", "b": "b"}
    started(f"{s3}/in/b --project b/sparkdq.yml")
    assert list(places("b/sparkdq.yml")) == ["b"]


@pytest.mark.parametrize(("source", "suite", "rows"), [("years", "years", 4), ("years/2024.csv", "2024", 2)])
def test_the_source_may_itself_be_one_dataset(started, source, suite, rows):
    write({"years/2023.csv": IDS, "years/2024.csv": "id,kind\n3,a\n4,b\n"})
    started(source)
    assert f"from {rows} rows" in text_of(f"suites/{suite}.yml")


def test_tables_are_chosen_by_pattern(started):
    write({f"in/{name}.csv": IDS for name in ("orders", "Order lines", "orders_old", "users")})
    started("in --include 'order*' --exclude '*_old' --project 'my checks/night.yml'")
    assert list(places("my checks/night.yml")) == ["Order_lines", "orders"]


@pytest.mark.parametrize(
    ("arguments", "existing", "message"),
    [
        ("in", "sparkdq.yml", "sparkdq.yml exists, and init replaces nothing"),
        ("in", "suites/users.yml", "users.yml exists, and init replaces nothing"),
        ("in", "suites", "Nothing was written"),
        (f"in --project new/{'x' * 300}.yml", None, "too long"),
        ("in --include user", None, 'no table matches "user". Did you mean "users"?'),
        ("in --exclude '*'", None, "there is no table to check"),
        ("in/empty.csv", None, "No table can be checked, so nothing was written.\n  empty: the data is empty"),
        ("in/parts --project in/parts/sparkdq.yml", None, "would lie inside the dataset parts"),
        ("in --schema sales", None, "are for a database"),
        ("in --time-zone Mars", None, 'unknown time zone "Mars"'),
        ("missing", None, "it is not a folder or a database"),
        ("missing.db", None, "no such file"),
        ("'${env:SPARKDQ_NOT_SET}'", None, "SPARKDQ_NOT_SET"),
        ("mysql://me:hunter2@localhost/shop", None, "the URLs that can be read are"),
        ("'host=localhost password=hunter2'", None, "SOURCE is a folder"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_refusal_leaves_every_file_as_it_was(sparkdq, arguments, existing, message):
    write({"in/users.csv": IDS, "in/parts/part-0.csv": IDS, "in/empty.csv": "id\n"})
    write({existing: "mine"} if existing else {})
    before = everything()
    status, printed = sparkdq(f"init {arguments}")
    assert (status, everything()) == (2, before)
    assert message in printed
    assert "hunter2" not in printed


def test_a_terminal_shows_which_table_is_being_read(sparkdq, monkeypatch):
    write({"in/a.csv": IDS, "in/b.csv": IDS})
    assert "Reading" not in sparkdq("init in").printed
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert re.search(r"Reading .* 1/2 +b", sparkdq("init in --project b/sparkdq.yml").printed)
