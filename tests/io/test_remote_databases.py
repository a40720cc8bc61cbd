import datetime as dt
import sqlite3
import traceback
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from urllib.parse import quote

import polars as pl
import pytest
from adbc_driver_postgresql import dbapi

from sparkdq import validate
from sparkdq.cli import main
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source, open_table
from tests.support.servers import PASSWORD, free_port

POSITIVE = [{"check": "numeric-min-check", "check-id": "positive", "columns": ["v"], "min-value": 0}]
COUNT = "WITH RECURSIVE n(v) AS (SELECT 80000 UNION ALL SELECT v - 1 FROM n WHERE v > 0)"
ESCAPED = quote(PASSWORD, safe="")


def sqlite(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def execute(postgres, *statements):
    with dbapi.connect(postgres, autocommit=True) as connection, connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def failures(data, **keywords):
    return validate(data, POSITIVE, **keywords).summary().failed_records


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as raised:
        main(list(map(str, arguments)))
    return raised.value.code, "".join(capsys.readouterr())


def test_sqlite_values_keep_their_types_and_digits(tmp_path):
    file = sqlite(
        tmp_path / "a ?#%.db",
        """CREATE TABLE "a.""b" (i, r, t TEXT, b, "^n.*$", big);
        INSERT INTO "a.""b" VALUES (9223372036854775807, 0.1 + 0.2, 'NA', x'00ff', NULL, 9007199254740993),
            (NULL, 2, '', NULL, NULL, 0.5), (-1, 9e999, '007', x'', NULL, NULL)""",
    )
    source = open_table(f"sqlite:///{file}", 'a."b')
    rows = source.frame.collect().to_dict(as_series=False)
    assert rows["i"] == [2**63 - 1, None, -1]
    assert rows["r"] == [0.1 + 0.2, 2.0, float("inf")]
    assert rows["t"] == ["NA", "", "007"]
    assert rows["b"] == [b"\x00\xff", None, b""]
    assert rows[source.texts["big"].parsed_column] == [Decimal(9007199254740993), Decimal("0.5"), None]
    assert source.description["types"] == {"^n.*$": "void", "big": "decimal(38,1)"}
    assert open_table(file, query='SELECT i FROM "a.""b" WHERE 0; ').frame.collect().height == 0


def test_one_late_text_among_sqlite_integers_is_a_finding(tmp_path):
    file = sqlite(
        tmp_path / "a.sqlite",
        """CREATE TABLE t (v INTEGER, late TEXT);
        WITH RECURSIVE n(v) AS (SELECT 1 UNION ALL SELECT v + 1 FROM n LIMIT 40000) INSERT INTO t SELECT v, NULL FROM n;
        INSERT INTO t VALUES ('abc', 'x'), (x'10', 'y')""",
    )
    assert validate(open_table(file, "t"), POSITIVE).fail_df().lazy().select("v", "late").collect().rows() == [
        ("abc", "x"),
        ("X'10'", "y"),
    ]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"table": "t; DROP TABLE t"}, "a.db: no such table: t; DROP TABLE t$"),
        ({"query": "DELETE FROM t RETURNING v"}, "syntax error"),
        ({"query": "SELECT CAST(x'ff' AS TEXT) AS v"}, "not UTF-8"),
        ({"query": f"{COUNT} SELECT abs(v - 9223372036854775807 - 40001) FROM n"}, "overflow"),
        ({}, "either a table or a query"),
    ],
)
def test_sqlite_is_only_read(tmp_path, keywords, message):
    file = sqlite(tmp_path / "a.db", "CREATE TABLE t (v); INSERT INTO t VALUES (1)")
    before = file.read_bytes()
    with pytest.raises(DataAccessError, match=message):
        open_table(file, **keywords)
    with pytest.raises(DataAccessError, match="no such file"):
        open_table(tmp_path / "b.db", "t")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


def test_postgresql_types_are_exact(postgres):
    execute(postgres, "CREATE TYPE mood AS ENUM ('sad', 'ok')", "CREATE TYPE pair AS (a int, b text)")
    key = "96a30ffc-fcd0-46bf-8125-fcf3a97849a9"
    cases = {
        "1.5::numeric(5,2)": (pl.Decimal(38, 2), Decimal("1.50")),
        "12345678901234567890.123456789": (pl.Decimal(38, 9), Decimal("12345678901234567890.123456789")),
        "1.25::money": (pl.Decimal(38, 2), Decimal("1.25")),
        "ARRAY[1.5, NULL]": (pl.List(pl.Decimal(38, 1)), [Decimal("1.5"), None]),
        "ARRAY[1, NULL]": (pl.List(pl.Int32), [1, None]),
        f"'{key}'::uuid": (pl.String, key),
        f"ARRAY['{key}'::uuid]": (pl.List(pl.String), [key]),
        """'{"a": 1}'::jsonb""": (pl.String, '{"a": 1}'),
        "(1, 'x')::pair": (pl.String, '{"a": 1, "b": "x"}'),
        "'ok'::mood": (pl.String, "ok"),
        "'a'::char(3)": (pl.String, "a"),
        "'192.0.2.1'::inet": (pl.String, "192.0.2.1"),
        "int4range(1, 3)": (pl.String, "[1,3)"),
        "'24:00'::time": (pl.String, "24:00:00"),
        "interval '1 year 1 mon -2 days 0.000001 s'": (pl.Duration("us"), dt.timedelta(388, microseconds=1)),
        "'2024-01-01 05:30+05:30'::timestamptz": (pl.Datetime("us", "UTC"), dt.datetime(2024, 1, 1, tzinfo=dt.UTC)),
        "'infinity'::timestamp": (pl.Datetime("us"), dt.datetime(9999, 12, 31)),
        "'-infinity'::date": (pl.Date, dt.date.min),
        "ARRAY['infinity'::date]": (pl.List(pl.Date), [dt.date.max]),
    }
    values = ", ".join(f"{value} AS v{n}" for n, value in enumerate(cases))
    query = f"SELECT {values} UNION ALL SELECT {', '.join(['NULL'] * len(cases))} -- a comment"
    rows = open_table(postgres, query=query).copy().frame.collect()
    assert {value: (column.dtype, column.to_list()[0]) for value, column in zip(cases, rows, strict=True)} == cases
    assert set(rows.row(1)) == {None}
    empty = open_table(postgres, query=f"SELECT {values} LIMIT 0").copy().frame.collect()
    assert (empty.shape, empty.dtypes[0]) == ((0, len(cases)), pl.Decimal(5, 2))
    assert failures(open_table(postgres, query="SELECT unnest('{10,9,-0.5,NaN}'::numeric[]) AS v")) == 2


def test_postgresql_is_only_read_and_its_errors_hold_no_value(postgres):
    execute(
        postgres,
        'CREATE SCHEMA "My.Shop"',
        'CREATE TABLE "My.Shop"."Order; --" AS SELECT 1 AS v, \'private\' AS t',
        "CREATE SEQUENCE counter",
    )
    assert failures(open_table(postgres, '"My.Shop".Order; --')) == 0
    for query, message in {
        "SELECT nextval('counter')": "read-only transaction$",
        "DROP SEQUENCE counter": "syntax error",
        "SELECT * FROM missing": 'relation "missing" does not exist$',
        "SELECT 1 AS a, 2 AS a": 'two columns named "a"',
        'SELECT t::int FROM "My.Shop"."Order; --"': r"rows were read\. .* may quote a value\.$",
        "SELECT 1 / (90000 - n) FROM generate_series(1, 90000) n": "division by zero$",
    }.items():
        with pytest.raises(DataAccessError, match=message):
            open_table(postgres, query=query).copy()


def test_no_spelling_of_a_password_is_in_an_error(postgres):
    place = postgres.rpartition("@")[2]
    for url, message in {
        f"postgresql://tester:hunter2@{place}": "password is refused",
        f"postgresql://tester@{place}?password=hunter2@hunter2": "password is refused",
        f"postgresql://tester:hunter2?a=hunter2@{place}": "password is refused",
        f"postgresql://tester:hunter2%zz@{place}": "malformed",
        f"postgresql://tester@{place}?password=a&hunter2": "malformed",
        f"postgresql://tester:{PASSWORD}@{place}": "%40",
        f"postgresql://tester:hunter2/hunter2@{place}": "%40",
        f"postgresql://{place.partition('/')[0]}?password=hunter2@127.0.0.1:{free_port()}": "%40",
        f"{postgres}x": "no such database",
        f"postgresql://tester:hunter2@127.0.0.1:{free_port()}/db": "does not answer",
        f"mysql://tester:hunter2@{place}": "is read from sqlite",
        f"postgresql:/tester:hunter2@{place}": "no such file",
        "host=127.0.0.1 password=hunter2": "no such file",
    }.items():
        with pytest.raises(DataAccessError, match=message) as raised:
            open_table(url, "t")
        assert raised.value.__context__ is None
        assert "hunter2" not in "".join(traceback.format_exception_only(raised.value))


def test_the_command_line_reads_a_table_and_a_reference(postgres, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    execute(postgres, "CREATE TABLE orders AS SELECT generate_series(1, 3) AS v")
    sqlite("known.db", "CREATE TABLE known (v); INSERT INTO known VALUES (1), (2)")
    Path("checks.yml").write_text("""
references: {known: {path: known.db, read: {table: known}}}
checks: [{check: foreign-key-check, check-id: known, column: v, reference-dataset: known, reference-column: v}]
""")
    place = postgres.rpartition("@")[2]
    url = f"postgres://tester@{place}?password={ESCAPED}"
    for data, arguments, expected in [
        (postgres, ["check", "--table", "public.orders", "--report", "report.json"], (1, "missing_foreign_keys=1")),
        (url, ["check", "--query", "SELECT * FROM orders WHERE v < 3"], (0, f"postgres://{place}")),
        (url, ["lint", "--table", "orders"], (0, "no mistakes")),
        (url, ["explain", "--table", "orders"], (0, "Passes")),
        (url, ["check"], (2, "say what to read")),
        (url, ["check", "--table", "a", "--query", "b"], (2, "either --table")),
        ("catalog://", ["check", "--table", "a"], (2, "--engine spark")),
        ("sqlite:///known.db", ["check", "--table", "known"], (0, "known.db")),
    ]:
        status, output = run(capsys, *arguments, "checks.yml", data)
        assert (status, expected[1] in output) == (expected[0], True), output
        assert "hunter2" not in output + Path("report.json").read_text()
    for slip in ([postgres, "checks.yml"], ["checks.yml", "known.db", "--reference", "known", postgres]):
        status, output = run(capsys, "check", *slip)
        assert (status, "hunter2" in output) == (2, False)
    with pytest.raises(DataAccessError, match="say what to read"):
        open_source("known.db")


def test_spark_reads_a_database_and_its_own_catalog(spark_engine, tmp_path):
    spark = spark_engine.session
    file = sqlite(tmp_path / "a.db", "CREATE TABLE t (v, w); INSERT INTO t VALUES (10, 1), (9, 1), ('abc', 1)")
    assert validate(file, {"read": {"table": "t"}, "checks": POSITIVE}, spark=spark).summary().failed_records == 1

    def from_catalog(**read):
        return validate("catalog://", {"read": read, "checks": POSITIVE}, spark=spark).summary().failed_records

    spark.sql("CREATE OR REPLACE TEMP VIEW remote_rows AS SELECT id AS v FROM range(3)")
    with pytest.raises(DataAccessError, match="catalog://"):
        from_catalog(query="DROP VIEW remote_rows")
    with pytest.raises(DataAccessError, match="TABLE_OR_VIEW_NOT_FOUND"):
        from_catalog(table="remote_missing")
    assert from_catalog(table="remote_rows") == 1
    assert from_catalog(query="WITH r AS (SELECT v - 1 AS v FROM remote_rows) SELECT * FROM r;") == 2
