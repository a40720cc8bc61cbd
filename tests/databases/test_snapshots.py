"""A run sees one snapshot, needs only to read, and leaves the database as it found it."""

import datetime as dt
import itertools
import signal
import subprocess
import sys
import threading
import time
import traceback
from decimal import Decimal
from urllib.parse import quote

import duckdb
import polars as pl
import pytest
from adbc_driver_postgresql import dbapi

import sparkdq
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_table

CHECKS = [
    {"check": "numeric-min-check", "check-id": "positive", "columns": ["n"], "min-value": 0},
    {"check": "unique-check", "check-id": "key", "columns": ["n"]},
    {"check": "row-count-min-check", "check-id": "rows", "min-count": 1},
]
NUMBERS = pl.select(n=pl.int_range(-9, 30_000))
OTHERS = "FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND application_name = 'under test'"


@pytest.fixture
def server(database_engines):
    return database_engines("postgresql")


def named(url):
    return f"{url}{'&' if '?' in url else '?'}application_name=under%20test"


def run(database, script):
    for statement in script.split("; "):
        database.execute(statement)


def count(server, rest):
    with server.connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) {rest}")
        return cursor.fetchall()[0][0]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_passed_and_failed_are_one_snapshot_while_a_writer_commits(database, tmp_path):
    name, stop, commits = database.create(NUMBERS), threading.Event(), []

    def keep_writing():
        is_server = database.name == "postgresql"
        with dbapi.connect(database.address, autocommit=True) if is_server else database.address.cursor() as own:
            cursor = own.cursor()
            for n in itertools.takewhile(lambda _: not stop.wait(0.002), itertools.count(1)):
                cursor.execute(f"INSERT INTO {name} VALUES ({-9 - n}), ({30_000 + n})")
                commits.append(n)
            cursor.close()

    (writer := threading.Thread(target=keep_writing)).start()
    try:
        result = sparkdq.validate(open_table(database.address, name), CHECKS)
        figures = []
        for step in (
            lambda: (result.summary().passed_records, result.summary().failed_records),
            lambda: tuple(each.collect().height for each in (result.pass_df(), result.fail_df())),
            lambda: tuple(each.rows for each in result.write(tmp_path / "p.parquet", tmp_path / "f.parquet").values()),
        ):
            wait_until(lambda before=len(commits): len(commits) > before)  # noqa: B008
            figures.append(step())
    finally:
        stop.set()
        writer.join()
    assert len(set(figures)) == 1
    passed, failed = figures[0]
    assert (passed - 29_999, result.report().checks[0].distinct_values) == (failed - 10, failed)


@pytest.mark.parametrize("change", ["TRUNCATE {0}", "DROP TABLE {0}; CREATE TABLE {0} (n bigint)"])
def test_a_run_holds_no_lock_and_notices_what_no_snapshot_hides(server, change, tmp_path):
    name = server.create(NUMBERS)
    result = sparkdq.validate(open_table(server.address, name), CHECKS)
    assert result.summary().failed_records == 10
    run(server, f"SET lock_timeout = '20s'; {change.format(name)}")
    with pytest.raises(DataAccessError, match="truncated or replaced"):
        result.write(tmp_path / "passed.parquet")
    with pytest.raises(Exception, match="truncated or replaced"):
        result.pass_df().collect()
    assert list(tmp_path.iterdir()) == []


def test_a_detached_partition_is_noticed(server):
    name = f"{server.schema}.parted"
    server.execute(f"CREATE TABLE {name} (n bigint) PARTITION BY RANGE (n)")
    run(server, f"CREATE TABLE {name}_1 PARTITION OF {name} DEFAULT; INSERT INTO {name} VALUES (0), (1)")
    result = sparkdq.validate(open_table(server.address, name), CHECKS)
    assert result.summary().failed_records == 1
    server.execute(f"ALTER TABLE {name} DETACH PARTITION {name}_1")
    with pytest.raises(DataAccessError, match="truncated or replaced"):
        result.report()


def test_a_dropped_connection_is_a_clear_error_and_writes_nothing(server, tmp_path):
    result = sparkdq.validate(open_table(named(server.address), server.create(NUMBERS)), CHECKS)
    assert result.summary().failed_records == 10
    server.execute(f"SELECT pg_terminate_backend(pid) {OTHERS}")
    wait_until(lambda: not count(server, OTHERS))
    with pytest.raises(DataAccessError, match="the connection was lost") as raised:
        result.write(tmp_path / "passed.parquet", tmp_path / "failed.parquet")
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))
    assert list(tmp_path.iterdir()) == []


def test_the_connection_ends_with_the_last_frame_or_when_told(server):
    data = open_table(named(server.address), server.create(NUMBERS))
    failed = sparkdq.validate(data, CHECKS).fail_df()
    assert failed.collect().height == 10
    del failed
    wait_until(lambda: not count(server, OTHERS))
    with sparkdq.validate(data, CHECKS) as result:
        assert not result.passed
    wait_until(lambda: not count(server, OTHERS))
    with pytest.raises(DataAccessError, match="closed"):
        result.report()


def test_a_role_that_may_only_select_is_enough(server, caplog):
    name, role = server.create(NUMBERS), f"{server.schema}_reader"
    run(server, f"CREATE ROLE {role}; GRANT USAGE ON SCHEMA {server.schema} TO {role}")
    server.execute(f"GRANT SELECT ON {name} TO {role}")
    try:
        settings = f"-crole={role} -cdefault_transaction_read_only=on -cclient_encoding=LATIN1"
        url = f"{named(server.address)}&options={quote(settings)}"
        with sparkdq.validate(open_table(url, name), CHECKS) as result:
            assert (result.report().engine, result.fail_df().collect().height) == ("postgresql", 10)
        private = server.create(NUMBERS.with_columns(secret=1))
        server.execute(f"GRANT SELECT (n) ON {private} TO {role}")
        assert sparkdq.validate(open_table(url, private), CHECKS).report().checks[0].failed_rows == 10
        assert "No causes are named" in caplog.text
        with pytest.raises(DataAccessError, match="permission denied"):
            open_table(url, server.create(NUMBERS))
    finally:
        run(server, f"DROP OWNED BY {role}; DROP ROLE {role}")


def test_ctrl_c_cancels_the_query(server, tmp_path):
    (suite := tmp_path / "checks.yml").write_text("columns: {n: {min: 0}}")
    query = "SELECT a + b AS n FROM generate_series(1, 900000) a, generate_series(1, 900000) b"
    command = [sys.executable, "-m", "sparkdq", "check", suite, named(server.address), "--query", query]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: count(server, f"{OTHERS} AND state = 'active' AND query_start < now() - interval '1 s'"))
            process.send_signal(signal.SIGINT)
            assert (process.wait(60), process.stderr.read()) == (2, "Interrupted.\n")
            wait_until(lambda: not count(server, OTHERS))
        finally:
            process.kill()
            server.execute(f"SELECT pg_terminate_backend(pid) {OTHERS}")


def test_duckdb_is_checked_as_its_user_sees_it(tmp_path):
    def failed(data, **options):
        result = sparkdq.validate(data, CHECKS, **options)
        assert result.report().engine == "duckdb"
        return sorted(result.fail_df().collect()["n"])

    own = duckdb.connect(path := tmp_path / "shop.db")
    own.execute("CREATE TABLE t AS SELECT -1 AS n; CREATE SCHEMA s; CREATE TABLE s.t AS SELECT -2 AS n")
    assert failed(path, read={"table": "t"}) == failed(open_table(own, "t")) == [-1]
    own.execute("USE s")
    assert failed(own, read={"table": "t"}) == [-2]
    own.execute("BEGIN; INSERT INTO t VALUES (-3)")
    assert failed(open_table(own, "t")) == [-3, -2]
    own.execute("ROLLBACK; CREATE TEMP TABLE t AS SELECT -4 AS n")
    assert failed(open_table(own, "t")) == [-4]
    relation = own.sql("SELECT n * 2 AS n FROM t UNION ALL SELECT 1")
    assert failed(relation) == [-8]
    assert sparkdq.validate(relation, CHECKS).write(tmp_path / "passed.csv")["passed"].rows == 1
    with pytest.raises(DataAccessError):
        open_table(own, query="SELECT 1) q; DROP TABLE t; SELECT * FROM (SELECT 1")
    assert own.sql("FROM t").fetchall() == [(-4,)]


def test_duckdb_values_come_back_whole():
    key = "96a30ffc-fcd0-46bf-8125-fcf3a97849a9"
    cases = {
        "18446744073709551615::ubigint": Decimal(2**64 - 1),
        f"'{key}'::uuid": key,
        "'b'::enum('a', 'b')": "b",
        "'infinity'::date": dt.date.max,
        "interval '1 year 1 month -2 days 1 microsecond'": dt.timedelta(388, microseconds=1),
        "'10:30'::time": dt.time(10, 30),
        "'101'::bit": "101",
        "[{'a': 1::utinyint, 'b': map(['k'], [1.5])}]": [{"a": 1, "b": {"k": Decimal("1.5")}}],
    }
    values = ", ".join(f"{value} AS v{n}" for n, value in enumerate(cases))
    query = f"SELECT 1 AS n, '1969-12-31 23:59:59.999999001'::timestamp_ns AS ns, {values}"
    checks = [
        *CHECKS,
        {"check": "null-check", "check-id": "c", "columns": ["ns", *(f"v{n}" for n in range(len(cases)))]},
    ]
    for engine in (None, "polars"):
        result = sparkdq.validate(open_table(duckdb.connect(), query=query), checks, engine=engine)
        rows = result.pass_df().with_columns(pl.col("ns").to_physical()).collect().rows()
        assert rows == [(1, -999, *cases.values())]


def test_a_columns_own_collation_changes_no_verdict(database):
    name = f"{database.schema}.collated"
    collation = "nocase"
    if database.name == "postgresql":
        collation = f"{name}_nocase"
        database.execute(
            f"CREATE COLLATION {collation} (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )
    run(database, f"CREATE TABLE {name} (t text COLLATE {collation}); INSERT INTO {name} VALUES ('a'), ('A'), ('B')")
    checks = {
        "columns": {"t": ["unique", {"in": ["a", "B"]}]},
        "checks": [{"check": "sql-check", "condition": "t < 'a'"}],
    }
    report = sparkdq.validate(open_table(database.address, name), checks).report()
    assert [each.failed_rows for each in report.checks] == [0, 1, 1]


def test_a_query_on_which_the_database_raises_runs_embedded_in_the_same_snapshot(database, caplog):
    name = database.create(pl.DataFrame({"n": [2**62, 1, -1]}))
    checks = [{"check": "sql-check", "check-id": "late", "condition": "length(string(timestamp(n))) = 19 AND n > 0"}]
    with caplog.at_level("INFO", "sparkdq"):
        result = sparkdq.validate(open_table(database.address, name), checks)
        database.execute(f"INSERT INTO {name} VALUES (-2)")
        assert result.summary().failed_records == 2
    assert "run again embedded" in caplog.text
