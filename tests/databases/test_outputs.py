"""Tables as outputs, on PostgreSQL and on a file of DuckDB."""

import datetime as dt
import gc
import json
import signal
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import duckdb
import polars as pl
import pytest
from adbc_driver_postgresql import dbapi

import sparkdq
from sparkdq.backends.database.placement import Placement
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_table
from sparkdq.io.databases.connection import Connection
from sparkdq.io.databases.table_addresses import table_address

POSITIVE = {"check": "sql-check", "check-id": "positive", "condition": "total > 0"}
KNOWN = {"check": "reference-check", "check-id": "known", "columns": ["id"]}
KNOWN |= {"reference-dataset": "known", "reference-columns": ["id"]}
ERROR = {"check": "SqlCheck", "check-id": "positive", "severity": "critical"}
ORDERS = pl.DataFrame({"id": [1, 2, 3], "total": [9, 5, -2]})
KEY = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"


class Shop:
    """A database with a table of orders."""

    def __init__(self, kind, address):
        self.kind, self.address = kind, address
        self.run(
            "CREATE TYPE mood AS ENUM ('sad', 'glad')",
            "CREATE TABLE orders (id int, total numeric(6, 2), key uuid, mood mood, doc json, wait interval)",
            f"""INSERT INTO orders VALUES (1, 9.5, '{KEY}', 'glad', '{{"a":  1}}', '2 days'),
            (2, 5, NULL, NULL, NULL, NULL), (3, -2, '{KEY}', 'sad', '[]', '1 day')""",
        )

    def connect(self):
        if self.kind == "postgresql":
            return dbapi.connect(self.address, autocommit=True)
        try:
            return duckdb.connect(self.address)
        except duckdb.ConnectionException:
            return duckdb.connect(self.address, read_only=True)

    def run(self, *statements):
        gc.collect()
        with self.connect() as connection, closing(connection.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetchall() if statement.startswith("SELECT") else None

    def ids(self, table):
        return [each for (each,) in self.run(f"SELECT id FROM {table} ORDER BY id")]

    def types(self, table):
        columns = "column_name::text, data_type::text, numeric_scale::int"
        where = f"table_name = '{table}' ORDER BY ordinal_position"
        return self.run(f"SELECT {columns} FROM information_schema.columns WHERE {where}")

    def has(self, table):
        return bool(self.types(table))

    def at(self, table):
        return f"{self.address}#{table}"

    def check(self, *checks, table="orders", **options):
        return sparkdq.validate(self.at(table), list(checks or [POSITIVE]), **options)


@pytest.fixture
def pg(postgres):
    name = f"shop_{uuid.uuid4().hex[:12]}"
    with dbapi.connect(postgres, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name}")
        yield Shop("postgresql", f"{postgres.rpartition('/')[0]}/{name}")
        cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["postgresql", "duckdb"])
def shop(request, tmp_path):
    return Shop("duckdb", str(tmp_path / "shop.duckdb")) if request.param == "duckdb" else request.getfixturevalue("pg")


@pytest.fixture
def no_download(monkeypatch):
    monkeypatch.setattr(Connection, "download", lambda *_: pytest.fail("rows left the database"))


def write(data, passed=None, failed=None, **options):
    return sparkdq.validate(data, [POSITIVE]).write(passed, failed, **options)


def errors_in(shop, table):
    found = shop.run(f"SELECT to_json(_dq_errors)::text FROM {table} ORDER BY id")
    return [json.loads(each) for (each,) in found]


def test_rows_stay_in_their_database_with_their_own_types(shop, no_download):
    shop.run("UPDATE orders SET wait = '1 month' WHERE id = 1")
    result = shop.check()
    saved = result.write("table:clean", shop.at("held.bad"))
    assert [(each.rows, each.is_repeat) for each in saved.values()] == [(2, False), (1, False)]
    assert result.report(samples=0).passed is False
    assert shop.types("clean") == shop.types("orders") == shop.types("bad")[:-4]
    assert shop.run("SELECT doc::text, wait::text LIKE '1 mon%' FROM clean WHERE id = 1") == [('{"a":  1}', True)]
    assert (shop.ids("clean"), shop.ids("held.bad"), errors_in(shop, "held.bad")) == ([1, 2], [3], [[ERROR]])


def test_references_aggregates_and_warnings_are_judged_there_too(shop, no_download):
    shop.run("CREATE TABLE known AS SELECT 1 AS id UNION ALL SELECT 3")
    checks = [
        POSITIVE | {"severity": "warning"},
        KNOWN,
        {"check": "unique-check", "check-id": "once", "columns": ["id"]},
        {"check": "row-count-min-check", "check-id": "some", "min-count": 1},
    ]
    shop.check(*checks, references={"known": "table:known"}).write("table:clean", "table:bad")
    assert (shop.ids("clean"), shop.ids("bad")) == ([1, 3], [2])
    assert [[error["check-id"] for error in each] for each in errors_in(shop, "bad")] == [["known"]]


def test_a_query_check_marks_rows_and_its_tables_are_inputs(shop):
    shop.run("CREATE TABLE banned AS SELECT 2 AS id")
    banned = {
        "check": "query-check",
        "check-id": "q",
        "query": "SELECT id FROM data JOIN banned USING (id)",
        "key": ["id"],
    }
    shop.check(banned).write("table:clean", "table:bad")
    assert (shop.ids("clean"), shop.ids("bad")) == ([1, 3], [2])
    with pytest.raises(DataAccessError, match="it would change an input"):
        shop.check(banned).write(failed="table:banned", append=True)


def test_an_embedded_check_sends_the_rows_back(shop, monkeypatch):
    monkeypatch.setattr(Placement, "is_exact", lambda *_: False)
    shop.check().write("table:clean", "table:bad")
    assert (shop.types("clean"), shop.ids("clean"), shop.ids("bad")) == (shop.types("orders"), [1, 2], [3])


def test_a_text_file_gives_typed_passed_rows_and_failed_text(shop, tmp_path):
    (tmp_path / "in.csv").write_text("id,total\n1,9\n2,-05\n")
    write(tmp_path / "in.csv", shop.at("clean"), shop.at("bad"))
    assert (shop.ids("clean"), shop.run("SELECT id, total FROM bad")) == ([1], [("2", "-05")])


def test_an_output_may_have_no_rows(shop):
    write(ORDERS.head(2), shop.at("clean"), shop.at("bad"))
    write(shop.at("clean"), failed="table:worse")
    assert (shop.ids("bad"), shop.ids("worse"), shop.types("worse")) == ([], [], shop.types("bad"))


@pytest.mark.spark
def test_rows_come_from_spark(shop, spark):
    write(spark.createDataFrame(ORDERS.rows(), "id int, total int"), shop.at("clean"), shop.at("bad"))
    assert (shop.ids("clean"), errors_in(shop, "bad")) == ([1, 2], [[ERROR]])


def test_a_role_that_cannot_read_the_data_can_be_given_its_rows(pg):
    role = f"writer_{uuid.uuid4().hex[:12]}"
    pg.run(f"CREATE ROLE {role} LOGIN PASSWORD 'a#b'", f"CREATE SCHEMA own AUTHORIZATION {role}")
    output = f"postgresql://{role}:a#b@{pg.address.partition('@')[2]}#own.clean"
    assert "a#b" not in pg.check().write(output, append=True)["passed"].path
    assert (pg.ids("own.clean"), pg.types("clean")) == ([1, 2], pg.types("orders"))
    with pytest.raises(DataAccessError, match="by one user"):
        pg.check().write(output, "table:bad", append=True)


def test_samples_can_still_be_read_after_writing(shop):
    result = shop.check()
    result.write("table:clean")
    assert result.fail_df().collect()["id"].to_list() == [3]


def test_types_survive_a_trip_through_this_machine(shop):
    shop.check(engine="polars").write("table:clean", "table:bad")
    assert shop.types("clean") == shop.types("orders")
    assert shop.run("SELECT key::text, mood::text, doc::text FROM clean WHERE id = 1") == [(KEY, "glad", '{"a":  1}')]
    assert errors_in(shop, "bad") == [[ERROR]]
    shop.check().write("table:clean", "table:bad", append=True)
    assert shop.ids("bad") == [3, 3]


def test_a_frame_keeps_its_values(shop):
    columns = {
        "id": pl.Series([1], dtype=pl.Int8),
        "total": pl.Series([Decimal("1.50")], dtype=pl.Decimal(20, 2)),
        "big": pl.Series([2**64 - 1], dtype=pl.UInt64),
        "nan": [float("nan")],
        "day": [dt.date(2024, 6, 1)],
        "at": pl.Series([dt.datetime(2024, 6, 1, 12, tzinfo=dt.UTC)]).dt.convert_time_zone("Asia/Tokyo"),
        "fine": pl.Series([1], dtype=pl.Datetime("ns")),
        "clock": [dt.time(1, 2, 3, 4)],
        "wait": [dt.timedelta(days=400, microseconds=1)],
        "tags": [["a", None]],
        "prices": [[Decimal("1.5")]],
        "point": [{"x": 1}],
        "kind": pl.Series(["a"], dtype=pl.Categorical),
        "bytes": [b"\0"],
        "none": [None],
        'it\'s "odd"; $1 ?': ["x"],
    }
    write(pl.DataFrame(columns), shop.at("clean"))
    row = open_table(shop.address, "clean").copy().frame.collect().row(0, named=True)
    assert list(row) == list(columns)
    given = pl.DataFrame(columns).row(0, named=True)
    assert {name for name in row if row[name] != given[name]} <= {"nan", "fine", "clock", "point"}
    assert shop.run("SELECT fine::text, clock::text, nan = 'NaN', to_json(point) ->> 'x' FROM clean") == [
        ("1970-01-01 00:00:00.000000001", "01:02:03.000004", True, "1")
    ]


def test_a_new_table_must_not_exist_and_then_neither_is_written(shop):
    shop.run("CREATE TABLE bad (id int)")
    with pytest.raises(DataAccessError, match="table:bad: cannot write it: it exists"):
        shop.check().write("table:clean", "table:bad")
    assert not shop.has("clean")


def test_overwriting_keeps_the_table_itself(shop):
    shop.run(
        "CREATE TABLE clean (note text DEFAULT 'x', total int, \"ID\" bigint PRIMARY KEY)",
        "INSERT INTO clean VALUES ('old', 1, 1), ('old', 1, 7)",
        'CREATE VIEW seen AS SELECT "ID" AS id, note FROM clean',
    )
    write(ORDERS, shop.at("clean"), overwrite=True)
    assert shop.run("SELECT id, note FROM seen ORDER BY id") == [(1, "x"), (2, "x")]
    with pytest.raises(DataAccessError, match='it has no column "more"'):
        write(ORDERS.with_columns(more=1), shop.at("clean"), overwrite=True)


def test_overwriting_removes_rows_that_came_after_the_snapshot(shop, no_download):
    result = shop.check()
    for _ in range(3):
        result.write("table:clean", overwrite=True)
    assert shop.ids("clean") == [1, 2]


@pytest.mark.parametrize(
    ("type", "value"),
    [
        ("int", 1.5),
        ("numeric(4, 1)", Decimal("1.25")),
        ("smallint", 70_000),
        ("real", 0.1234567891),
        ("double precision", 2**53 + 1),
        ("int", "007"),
        ("int", "secret"),
        ("date", dt.datetime(2024, 6, 1, 12)),
        ("timestamp(0)", dt.datetime(2024, 6, 1, 12, 0, 0, 5)),
        ("timestamptz", dt.datetime(2024, 6, 1, 12)),
    ],
)
def test_no_value_is_changed_to_fit(shop, type, value):
    shop.run(f"CREATE TABLE clean (id int, total int, v {type})")
    with pytest.raises(DataAccessError, match=r'it holds "v" as .* do not fit') as raised:
        write(ORDERS.with_columns(v=pl.Series([value] * 3)), shop.at("clean"), shop.at("bad"), append=True)
    assert "secret" not in str(raised.value)
    assert (shop.ids("clean"), shop.has("bad")) == ([], False)


def test_a_broken_constraint_leaves_both_outputs_as_they_were(shop, tmp_path):
    shop.run("CREATE TABLE clean (id int, total int UNIQUE)", "INSERT INTO clean VALUES (7, 7)")
    rows = pl.DataFrame({"id": [1, 2, 3], "total": [4242, 4242, -1]})
    for failed in (shop.at("bad"), tmp_path / "bad.csv"):
        with pytest.raises(DataAccessError, match="constraint") as raised:
            write(rows, shop.at("clean"), failed, overwrite=True)
        assert "4242" not in str(raised.value).partition("cannot write")[2]
    assert (shop.ids("clean"), shop.has("bad"), (tmp_path / "bad.csv").exists()) == ([7], False, False)


def test_each_input_is_appended_once(shop, no_download):
    def append(**options):
        return [
            each.is_repeat for each in shop.check().write("table:clean", "table:bad", append=True, **options).values()
        ]

    assert (append(), append()) == ([False, False], [True, True])
    shop.run("UPDATE orders SET id = 4 WHERE id = 1")
    assert (append(), append(load_id="a"), append(load_id="a")) == ([False, False], [False, False], [True, True])
    assert (shop.ids("clean"), shop.ids("bad")) == ([1, 2, 2, 2, 4, 4], [3, 3, 3])


@pytest.mark.parametrize("removal", ["DELETE FROM clean", "DROP TABLE clean"])
def test_a_table_that_is_emptied_forgets_its_loads(shop, removal):
    write(ORDERS, shop.at("clean"), shop.at("bad"), append=True)
    shop.run(removal)
    write(ORDERS.with_columns(id=9, more=1), shop.at("clean"), append=True)
    saved = write(ORDERS, shop.at("clean"), shop.at("bad"), append=True)
    assert (saved["failed"].is_repeat, shop.ids("clean"), shop.ids("bad")) == (True, [1, 2, 9, 9], [3])


def test_concurrent_runs_append_one_input_once(shop):
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(write, ORDERS, shop.at("s.clean"), shop.at("s.bad"), append=True) for _ in range(4)]
    assert sorted(each.result()["passed"].rows for each in runs) == [0, 0, 0, 2]
    assert (shop.ids("s.clean"), shop.ids("s.bad")) == ([1, 2], [3])


def test_a_ledger_of_format_1_is_still_understood(shop):
    stored = Path(__file__).parents[1] / f"io/stored/load-format-1-{shop.kind}.sql"
    shop.run(*filter(str.strip, stored.read_text().split(";")))
    assert write(ORDERS, shop.at("clean"), append=True, load_id="june")["passed"].is_repeat
    assert write(ORDERS, shop.at("clean"), append=True, load_id="july")["passed"].rows == 2


@pytest.mark.parametrize("engine", [None, "polars"])
def test_a_table_that_the_run_reads_is_refused(shop, engine):
    shop.run("CREATE VIEW none AS SELECT * FROM orders WHERE id > 100")
    other = shop.address.replace("postgresql://", "postgres://").replace("/shop.", "/./shop.")
    schema = "main" if shop.kind == "duckdb" else "public"
    runs = [
        lambda: shop.check(engine=engine),
        lambda: shop.check(table="none", engine=engine),
        lambda: sparkdq.validate(open_table(shop.address, query="SELECT total FROM none"), [POSITIVE], engine=engine),
        lambda: sparkdq.validate(
            ORDERS,
            [KNOWN],
            references={"known": shop.at("orders")},
            engine=engine,
        ),
    ]
    for run in runs:
        with pytest.raises(DataAccessError, match="it would change an input"):
            run().write(f"{other}#{schema}.orders", overwrite=True)
    with pytest.raises(DataAccessError, match="the same table as the other output"):
        shop.check().write("table:clean", f"{other}#{schema}.clean")
    with pytest.raises(DataAccessError, match="it is not a table"):
        shop.check().write("table:none", append=True)
    assert shop.ids("orders") == [1, 2, 3]


def test_one_output_may_be_a_file(shop, tmp_path):
    shop.check().write("table:clean", tmp_path / "bad.parquet")
    shop.check().write(tmp_path / "clean.parquet", "table:bad")
    assert shop.ids("clean") == pl.read_parquet(tmp_path / "clean.parquet")["id"].sort().to_list() == [1, 2]
    assert shop.ids("bad") == pl.read_parquet(tmp_path / "bad.parquet")["id"].to_list() == [3]


@pytest.mark.parametrize("views", [["passed"], ["failed"], ["passed", "failed"]])
def test_a_table_is_appended_to_files_once(shop, tmp_path, views):
    for is_repeat in (False, True):
        saved = shop.check().write(**{view: tmp_path / view for view in views}, append=True)
        assert [each.is_repeat for each in saved.values()] == [is_repeat] * len(views)
    for view in views:
        assert pl.read_parquet(tmp_path / view)["id"].sort().to_list() == {"passed": [1, 2], "failed": [3]}[view]


def test_rows_go_from_one_kind_of_database_to_the_other(pg, tmp_path):
    file = tmp_path / "new/copy.duckdb"
    pg.check().write(f"{file}#clean", f"{file}#bad")
    write(f"{file}#clean", pg.at("back"))
    assert (pg.ids("back"), list(file.parent.iterdir())) == ([1, 2], [file])


def test_a_connection_of_duckdb_gets_the_rows_of_the_snapshot():
    connection = duckdb.connect()
    connection.execute("CREATE TABLE orders AS FROM (VALUES (1, 9), (2, -1)) AS t(id, total)")
    result = sparkdq.validate(open_table(connection, "orders"), [POSITIVE])
    result.write("table:early")
    connection.execute("UPDATE orders SET id = 7 WHERE id = 1")
    result.write("table:late")
    assert connection.sql("SELECT early.id, late.id FROM early, late").fetchall() == [(1, 1)]


def test_postgresql_gets_the_rows_of_the_snapshot(pg, no_download):
    result = pg.check()
    pg.run("UPDATE orders SET id = id + 10, total = -total")
    result.write(f"{pg.address}?application_name=other#clean", "table:bad")
    assert (pg.ids("clean"), pg.ids("bad")) == ([1, 2], [3])


def test_a_truncated_input_is_noticed(pg):
    result = pg.check()
    result.summary()
    pg.run("TRUNCATE orders")
    with pytest.raises(DataAccessError, match="truncated or replaced"):
        result.write("table:clean")
    assert not pg.has("clean")


def test_an_infinite_time_is_not_made_finite(pg):
    with pytest.raises(DataAccessError, match='"end"'):
        write(ORDERS.with_columns(end=pl.lit(2**63 - 1).cast(pl.Datetime("us"))), pg.at("clean"))
    assert not pg.has("clean")


def assert_refused_through_this_machine(shop, value, monkeypatch):
    shop.run(f"CREATE TABLE odd AS SELECT id, total, wait, CASE WHEN id = 2 THEN {value} END AS v FROM orders")
    monkeypatch.setattr(Placement, "is_exact", lambda *_: False)
    with pytest.raises(DataAccessError, match='would change a value of "v"'):
        shop.check(table="odd").write("table:clean")
    copied = sparkdq.validate(open_table(shop.address, query="SELECT * FROM odd LIMIT 5"), [POSITIVE], engine="polars")
    copied.summary()
    shop.run("DELETE FROM odd")
    with pytest.raises(DataAccessError, match='would change a value of "v"'):
        copied.write("table:clean")
    assert not shop.has("clean")


@pytest.mark.parametrize("value", ["'infinity'::date", "'-infinity'::timestamptz", "interval '1 year'"])
def test_a_time_that_would_change_on_its_way_is_refused(shop, value, monkeypatch):
    assert_refused_through_this_machine(shop, value, monkeypatch)


@pytest.mark.parametrize("value", ["'{{1},{2}}'::numeric[]", "'[0:0]={a}'::text[]", "'{infinity}'::date[]"])
def test_an_array_that_would_change_on_its_way_is_refused(pg, value, monkeypatch):
    assert_refused_through_this_machine(pg, value, monkeypatch)


def test_odd_values_are_kept(pg):
    pg.run("CREATE TABLE odd AS SELECT 1 AS id, 'infinity'::date AS day, '{{1},{2}}'::int[] AS grid")
    pg.check(POSITIVE | {"condition": "day > DATE '2000-01-01'"}, table="odd").write("table:clean")
    assert pg.run("SELECT day::text, grid::text FROM clean") == [("infinity", "{{1},{2}}")]


def test_a_reader_sees_the_old_rows_through_an_overwrite(pg):
    write(ORDERS, pg.at("clean"))
    with pg.connect() as connection, connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        cursor.execute("SELECT 1").fetchall()
        write(ORDERS.head(1), pg.at("clean"), overwrite=True)
        assert cursor.execute("SELECT count(*) FROM clean").fetchall() == [(2,)]


def test_overwriting_never_cascades(pg):
    pg.run(
        "CREATE TABLE clean (id int PRIMARY KEY, total int)",
        "CREATE TABLE b (id int REFERENCES clean ON DELETE CASCADE)",
    )
    with pytest.raises(DataAccessError, match="deleting its rows would change b"):
        write(ORDERS, pg.at("clean"), overwrite=True)


TREE = (
    "CREATE TABLE clean (id int PRIMARY KEY, total int) PARTITION BY RANGE (id)",
    "CREATE TABLE low PARTITION OF clean FOR VALUES FROM (0) TO (2)",
    "CREATE TABLE rest PARTITION OF clean DEFAULT PARTITION BY RANGE (id)",
    "CREATE TABLE leaf PARTITION OF rest DEFAULT",
    "CREATE FUNCTION act() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
)


@pytest.mark.parametrize(
    ("addition", "message", "can_append"),
    [
        ("TABLE b (id int REFERENCES leaf ON DELETE CASCADE)", "would change b", True),
        ("TABLE b (id int REFERENCES rest ON DELETE SET NULL)", "would change b", True),
        ("TRIGGER t BEFORE INSERT ON leaf FOR EACH ROW EXECUTE FUNCTION act()", "trigger t on leaf", False),
        ("TRIGGER t AFTER INSERT ON clean EXECUTE FUNCTION act()", "trigger t on clean", False),
        ("CONSTRAINT TRIGGER t AFTER INSERT ON low FOR EACH ROW EXECUTE FUNCTION act()", "trigger t on low", False),
        ("TRIGGER t BEFORE DELETE ON leaf FOR EACH ROW EXECUTE FUNCTION act()", "trigger t on leaf", True),
        ("RULE r AS ON INSERT TO clean DO ALSO DELETE FROM orders", "rule r on clean", False),
        ("RULE r AS ON DELETE TO clean DO INSTEAD NOTHING", "rule r on clean", True),
    ],
)
def test_a_write_that_would_do_something_else_is_refused(pg, addition, message, can_append):
    pg.run(*TREE, "INSERT INTO clean VALUES (7, 7)", f"CREATE {addition}")
    for mode in ["overwrite"] if can_append else ["overwrite", "append"]:
        with pytest.raises(DataAccessError, match=f"{message}.*Write to a plain table"):
            write(ORDERS, pg.at("clean"), **{mode: True})
    if can_append:
        write(ORDERS, pg.at("clean"), append=True)
    assert (pg.ids("clean"), pg.ids("orders")) == ([1, 2, 7] if can_append else [7], [1, 2, 3])


def test_keys_and_idle_triggers_are_no_obstacle(pg):
    pg.run(
        *TREE,
        "ALTER TABLE clean ADD parent int REFERENCES clean ON DELETE CASCADE",
        "CREATE TRIGGER updated AFTER UPDATE ON clean EXECUTE FUNCTION act()",
        "CREATE TRIGGER idle BEFORE INSERT ON leaf FOR EACH ROW EXECUTE FUNCTION act()",
        "ALTER TABLE leaf DISABLE TRIGGER idle",
        "INSERT INTO clean VALUES (7, 7)",
    )
    write(ORDERS, pg.at("clean"), overwrite=True)
    assert pg.ids("clean") == [1, 2]


def test_overwriting_spares_a_table_that_inherits(pg):
    pg.run("CREATE TABLE clean (id int, total int)", "CREATE TABLE kid () INHERITS (clean)")
    with pytest.raises(DataAccessError, match="would empty kid"):
        write(ORDERS, pg.at("clean"), overwrite=True)


@pytest.mark.parametrize("outputs", [("clean", "leaf"), ("leaf", "clean")])
def test_one_output_may_not_be_part_of_the_other(pg, outputs):
    pg.run(*TREE)
    with pytest.raises(DataAccessError, match="shares a partition"):
        write(ORDERS, *map(pg.at, outputs), overwrite=True)


@pytest.mark.parametrize(
    "change",
    [
        ["DROP TABLE clean", "CREATE TABLE clean AS SELECT 50 AS id"],
        ["ALTER TABLE clean RENAME TO old", "CREATE TABLE clean AS SELECT id + 5 AS id, total FROM old"],
        ["TRUNCATE clean", "INSERT INTO clean VALUES (7, 7), (8, 8)"],
        ["DELETE FROM clean WHERE id = 2"],
    ],
)
def test_a_repeat_whose_rows_may_be_gone_is_refused(shop, change):
    write(ORDERS, shop.at("clean"), append=True)
    shop.run(*change)
    with pytest.raises(DataAccessError, match=r"may be gone.*--load-id"):
        write(ORDERS, shop.at("clean"), append=True)
    assert write(ORDERS, shop.at("clean"), append=True, load_id="again")["passed"].rows == 2


def test_a_repeat_is_refused_after_a_partition_was_overwritten(pg):
    pg.run(*TREE)
    write(ORDERS, pg.at("clean"), append=True)
    write(ORDERS.head(1).with_columns(id=7), pg.at("leaf"), overwrite=True)
    with pytest.raises(DataAccessError, match="may be gone"):
        write(ORDERS, pg.at("clean"), append=True)


def test_a_repeat_is_known_whatever_became_of_other_rows(shop):
    many = pl.select(id=pl.int_range(300_000), total=1, at=dt.datetime(2024, 6, 1, tzinfo=dt.UTC))
    for rows in (ORDERS.with_columns(id=-1), many, ORDERS.with_columns(more=1)):
        write(rows, shop.at("clean"), append=True)
    shop.run("DELETE FROM clean WHERE id = -1", "CHECKPOINT" if shop.kind == "duckdb" else "VACUUM FULL FREEZE clean")
    assert write(many, shop.at("clean"), append=True)["passed"].is_repeat


def test_an_identity_column_takes_the_rows_own_values(pg):
    pg.run("CREATE TABLE clean (id int GENERATED ALWAYS AS IDENTITY (START 50), total int)")
    write(ORDERS, pg.at("clean"), append=True)
    assert pg.ids("clean") == [1, 2]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("v text GENERATED ALWAYS AS ('x') STORED", "Leave that column out"),
        ("v text CHECK (v::int > 0)", "break a CHECK constraint|a CHECK.* cannot be computed"),
        ("v text UNIQUE", "(?i)unique constraint"),
    ],
)
def test_a_column_that_rejects_the_rows_is_explained(shop, column, message):
    column = column.replace("STORED", "VIRTUAL") if shop.kind == "duckdb" else column
    shop.run(f"CREATE TABLE clean (id int, total int, {column})")
    with pytest.raises(DataAccessError, match=message):
        write(ORDERS.with_columns(v=pl.lit("x")), shop.at("clean"), append=True)


def test_a_password_that_is_cut_at_its_hash_gets_a_hint():
    with pytest.raises(DataAccessError, match="%23"):
        write(ORDERS, "postgresql://host/db?password=A#B&x=y#t")


def on_insert(pg, call):
    pg.run(f"CREATE TABLE bad (id int, total int, CHECK ({call}::text IS NOT NULL))")


def test_a_lost_connection_writes_nothing(pg):
    on_insert(pg, "pg_terminate_backend(pg_backend_pid())")
    with pytest.raises(DataAccessError, match="the connection was lost and nothing was saved"):
        write(ORDERS, pg.at("clean"), pg.at("bad"), append=True)
    assert (pg.has("clean"), pg.ids("bad")) == (False, [])


def test_ctrl_c_cancels_the_statement_and_writes_nothing(pg):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts with it ignored.
    on_insert(pg, "pg_sleep(60)")
    sleeping = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"

    def interrupt():
        while not pg.run(sleeping):
            time.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        write(ORDERS, pg.at("clean"), pg.at("bad"), append=True)
    assert (pg.run(sleeping), pg.has("clean"), pg.ids("bad")) == ([], False, [])


def test_the_command_shows_no_password(pg, tmp_path):
    suite, password = tmp_path / "suite.json", pg.address.split(":")[2].partition("@")[0]
    suite.write_text(json.dumps([POSITIVE]))
    command = [
        sys.executable,
        "-m",
        "sparkdq",
        "check",
        suite,
        pg.at("orders"),
        "--verbose",
        "--passed",
        pg.at("clean"),
    ]
    for flags, status, text in [
        (["--append"], 1, "positive"),
        (["--append"], 1, "added nothing"),
        ([], 2, "it exists"),
    ]:
        done = subprocess.run([*command, *flags], capture_output=True, text=True, check=False)
        assert (done.returncode, text in done.stdout + done.stderr) == (status, True), done.stderr
        assert password not in done.stdout + done.stderr
    assert pg.ids("clean") == [1, 2]


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("postgresql://me:a#b@host/db#s.t", "postgresql://host/db#s.t"),
        ("postgresql://host/db?password=a&sslmode=require#t", "postgresql://host/db#t"),
        ("postgresql://me:a#b@host/db", "None"),
        ("postgresql://me:a/b#c@host/db", "None"),
        ("postgresql://host/db?password=a#b", "None"),
        ("postgresql://me:a#b", "postgresql://..."),
        ("a#b/shop.duckdb#t#1", "a#b/shop.duckdb#t#1"),
        ("orders#1.csv", "None"),
        ("table:s.t", "table:s.t"),
    ],
)
def test_a_table_is_told_from_a_password(address, shown):
    assert str(table_address(address)) == shown


@pytest.mark.parametrize(
    ("output", "message"),
    [("table:t", "not in a database"), ("shop.duckdb", "needs a table"), ("shop.sqlite#t", "written to PostgreSQL")],
)
def test_an_address_that_names_no_table_to_write_is_refused(output, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DataAccessError, match=message):
        write(ORDERS, output)
    assert not any(tmp_path.iterdir())


def test_held_rows_leave_only_for_their_fix(shop, tmp_path):
    def load(rows, **options):
        (file := tmp_path / "orders.csv").write_text(f"id,total\n{rows}")
        sparkdq.load(file, [POSITIVE], passed=shop.at("good"), failed=shop.at("bad"), only_if_open=True, **options)

    load("1,-1\n")
    with pytest.raises(DataAccessError, match="--held keep"):
        load("2,5\n")
    load("2,5\n", held="keep")
    assert (shop.ids("good"), shop.ids("bad")) == ([2], ["1"])
    load("1,1\n", held="replace")
    assert (shop.ids("good"), shop.ids("bad")) == ([1, 2], [])
