"""A check that looks right either can fail, or is refused."""

import contextlib
import datetime as dt
import sqlite3

import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import SparkDQError
from tests.faults.support import check, cli, failed_ids, ids, or_refused, positive, printed, put, suite, workbook

BEFORE_DAY = {"query": "SELECT id FROM loads WHERE day < '${day}'"}


@pytest.fixture
def database():
    with contextlib.closing(sqlite3.connect("shop.db")) as shop:
        shop.executescript(
            "CREATE TABLE loads (id, day); INSERT INTO loads VALUES (1, '2022-05-31'), (2, '2022-06-01')"
        )
    return "shop.db"


@pytest.mark.parametrize(
    "rule",
    [check("sql", condition='"status" is not null'), check("null", columns=["note"], where="\"status\" = 'paid'")],
    ids=["condition", "where"],
)
def test_a_column_in_double_quotes_is_not_taken_for_text(rule):
    rows = pl.DataFrame({"id": [1, 2], "status": ["paid", None], "note": pl.Series([None, None], dtype=pl.String)})
    with or_refused():
        assert failed_ids(rows, [rule]) == ([1] if "where" in rule else [2])


@pytest.mark.parametrize("literal", ["01/02/2024", "2024-13-01"])
def test_an_unreadable_date_in_where_is_refused(literal):
    rows = pl.DataFrame({"id": [-1, -2], "day": [dt.date(2024, 1, 1), dt.date(2024, 3, 1)]})
    assert failed_ids(rows, [positive("id") | {"where": "day >= '2024-02-01'"}]) == [-2]
    with pytest.raises(SparkDQError):
        sparkdq.validate(rows, [positive("id") | {"where": f"day >= '{literal}'"}]).report()


def test_a_variable_in_the_query_of_a_reference_is_substituted(database):
    known = check("reference", columns=["id"], reference_dataset="before")
    checks = suite(
        known, variables={"day": "2022-06-01"}, references={"before": {"path": database, "read": BEFORE_DAY}}
    )
    assert failed_ids(pl.DataFrame({"id": [1, 2]}), checks) == [2]


def test_a_variable_in_the_query_of_the_data_is_substituted(database):
    checks = suite(positive("id"), variables={"day": "2000-01-01"}, read=BEFORE_DAY)
    cli("check", checks, database, "--var", "day=2022-06-01", "--passed", "passed.parquet")
    assert ids(pl.read_parquet("passed.parquet")) == [1]


def test_a_forbidden_value_that_also_spells_null_fails_its_row():
    put("in.csv", "id,city\n1,Bonn\n2,N/A\n3,\n")
    assert failed_ids("in.csv", [check("is-not-contained-in", forbidden_values={"city": ["N/A"]})]) == [2]


def test_reconciling_fails_when_a_column_was_dropped():
    old = pl.DataFrame({"id": [1], "a": ["x"], "b": ["y"]})
    same = [check("reconcile", reference_dataset="old", key=["id"])]
    gates = [sparkdq.validate(new, same, references={"old": old}).report().passed for new in (old, old.drop("b"))]
    assert gates == [True, False]


@pytest.mark.parametrize(
    "rule",
    [check("freshness", column="loaded", interval=1, period="day"), check("row-count-min", min_count=1)],
    ids=["freshness", "row-count-min"],
)
def test_a_grouped_check_that_needs_rows_closes_the_gate_when_where_finds_none(rule):
    rows = pl.DataFrame({"feed": ["old"], "shop": [1], "loaded": [dt.date(2024, 6, 1)]})
    suites = [[rule | {"group-by": ["shop"], "where": f"feed = '{feed}'"}] for feed in ("old", "new")]
    assert [sparkdq.validate(rows, each, now="2024-06-01").report().passed for each in suites] == [True, False]


@pytest.mark.parametrize(
    ("declared", "good", "kept"), [("timestamp", "2022-01-01 10:00:00", pl.Datetime), ("int", "7", pl.Int32)]
)
def test_a_value_that_its_declared_type_cannot_read_is_quarantined(declared, good, kept):
    put("in.csv", f"id,v\n1,{good}\n2,garbage\n3,{good}\n")
    checks = suite(check("null", columns=["v"]), read={"types": {"v": declared}})
    sparkdq.validate("in.csv", checks).write(passed="passed.parquet", failed="failed.parquet")
    passed, failed = pl.read_parquet("passed.parquet"), pl.read_parquet("failed.parquet")
    assert (ids(passed), ids(failed)) == ([1, 3], [2])
    assert passed.schema["v"] == kept


def test_a_ragged_row_fed_back_from_the_quarantine_still_fails():
    put("in.csv", "id,amount,day\n1,2.99,2022-06-01\n2,0,99,2022-06-01\n3,-1.99,2022-06-01\n")
    sparkdq.validate("in.csv", [positive("amount")]).write(failed="failed.csv")
    again = sparkdq.validate("failed.csv", [check("null", columns=["id", "amount", "day"])])
    assert (ids(again.pass_df()), ids(again.fail_df())) == ([3], [2])


@pytest.mark.parametrize(
    "gate", [lambda result: bool(result.report()), lambda result: result.passed], ids=["report", "result"]
)
def test_the_truth_of_a_run_is_its_gate(gate):
    rows = pl.DataFrame({"id": [1, -2]})
    rules = [positive("id") | {"tolerance": 1}, positive("id")]
    assert [gate(sparkdq.validate(rows, [rule])) for rule in rules] == [True, False]


@pytest.mark.parametrize(
    "rule",
    [
        check("timestamp-max", columns=["day"], max_value="2024-01-01"),
        check("date-min", columns=["day"], min_value="2025-01-01"),
    ],
    ids=["timestamp-max", "date-min"],
)
def test_a_spreadsheet_serial_does_not_pass_a_bound_that_its_day_breaks(rule):
    """45365 is 14 March 2024."""
    book = workbook([["id", "day"], [1, 45365]])
    with or_refused():
        assert failed_ids(book, [rule]) == [1]


def test_lint_without_data_catches_a_mistyped_reference():
    references = {"customer": put("a.csv", "id\n1\n")}
    cli("lint", suite(check("reference", columns=["id"], reference_dataset="customer"), references=references))
    with pytest.raises(SparkDQError, match="custmer"):
        cli("lint", suite(check("reference", columns=["id"], reference_dataset="custmer"), references=references))


def test_lint_without_data_mentions_an_unknown_function():
    assert "lenght" in printed("lint", suite(check("sql", condition="lenght(name) > 0"))).lower()
