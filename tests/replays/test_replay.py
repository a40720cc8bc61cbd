"""Rows that now pass leave the quarantine for the target, and no other row does."""

import datetime as dt
import json
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

import sparkdq
from sparkdq.cli.commands import app
from sparkdq.exceptions import SparkDQError
from sparkdq.history import History
from tests.replays.places import QUARANTINES, at_least, ids, rows_of

pytestmark = pytest.mark.usefixtures("lake")
UNIQUE = {"check": "unique-check", "check-id": "once", "columns": ["id"]}


def load(text, checks, failed="held", passed="clean", **options):
    Path(name := f"in{len(list(Path().glob('in*')))}.csv").write_text(text)
    result = sparkdq.validate(name, checks, **options)
    result.write(passed=passed, append=True)
    result.write(failed=failed, append=not failed.endswith((".csv", ".parquet")))


def edit(old, new, name="held.csv"):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new, 1))


def errors(place):
    found = (
        rows_of(place)["_dq_errors"].to_list()
        if ".csv" not in place
        else map(json.loads, pl.read_csv(place)["_dq_errors"])
    )
    return [[each["check-id"] for each in row] for row in found]


@pytest.mark.parametrize(
    ("held", "clean"),
    list(zip(QUARANTINES, ["clean", "clean.delta", "clean", "clean", "iceberg://lake/db.clean"], strict=True)),
)
def test_rows_from_text_reach_the_target_with_its_types_and_the_rest_get_fresh_errors(held, clean):
    text = "id,n,zip,day,ok,at\n1,10.5,007,2024-06-01,true,2024-06-01T10:00:00Z\n"
    text += (
        "2,5,123,2024-06-02,false,2024-06-02T12:00:00+02:00\n" * 2
        + "3,-1,=1+1,2024-06-03,,\n4,5,1,2024-06-04,true,,extra\n"
    )
    load(text, [at_least(10)], held, clean)
    types = rows_of(clean).schema

    done = sparkdq.replay(held, [at_least(0, "positive")], passed=clean)

    assert (done.moved, done.stayed, rows_of(clean).schema) == (2, 2, types)
    moved = (2, 5.0, "123", dt.date(2024, 6, 2), False, dt.datetime(2024, 6, 2, 10, tzinfo=dt.UTC))
    assert rows_of(clean).sort("id").rows()[1:] == [moved, moved]
    assert (ids(held), errors(held)) == ([3, 4], [["positive"], ["readable-record"]])
    assert rows_of(held)["zip"][0] == "=1+1"
    assert sparkdq.replay(held, [at_least(0)], passed=clean).moved == 0
    assert not list(Path().glob(".*"))


def test_a_fix_by_hand_must_fit_the_type_of_the_target():
    load("id,n\n1,10\n2,x\n3,y\n", [at_least(0)], "held.csv", read={"types": {"n": "int"}})
    edit("2,x", "2,7")
    edit("3,y", "3,7.5")

    sparkdq.replay("held.csv", [at_least(0)], passed="clean")

    assert rows_of("clean").sort("id").rows() == [(1, 10), (2, 7)]
    assert "read.types.n" in errors("held.csv")[0]
    assert pl.read_csv("held.csv")["_dq_source"].to_list() == [str(Path("in0.csv").absolute())]


def test_a_target_that_does_not_exist_gets_working_types_only_for_rows_that_were_text():
    Path("in.csv").write_text("id,n\n1,5\n")
    sparkdq.validate("in.csv", [at_least(9)]).write(failed="held")
    sparkdq.validate(pl.DataFrame({"id": ["1"], "n": [5]}), [at_least(9)]).write(failed="typed")
    checks = [at_least(0), UNIQUE | {"across": "passed"}]

    sparkdq.replay("held", checks, passed="a")
    sparkdq.replay("typed", checks, passed="b")

    assert (rows_of("a").rows(), rows_of("b").rows()) == ([(1, 5)], [("1", 5)])
    assert sparkdq.replay("held", checks, passed="a")[:2] == (0, 0)


def test_a_fixed_reference_lets_rows_go():
    checks = [
        {
            "check": "reference-check",
            "check-id": "known",
            "columns": ["n"],
            "reference-dataset": "ns",
            "reference-columns": ["n"],
        }
    ]
    load("id,n\n1,1\n2,2\n3,3\n", checks, references={"ns": pl.DataFrame({"n": [1]})})

    sparkdq.replay("held", checks, passed="clean", references={"ns": pl.DataFrame({"n": [1, 2]})})

    assert (ids("clean"), ids("held")) == ([1, 2], [3])


@pytest.mark.parametrize("how", [{}, {"keep": "last", "order-by": "n"}, {"across": "passed"}])
def test_a_key_that_the_target_has_stays_until_it_is_fixed(how):
    load("id,n\n1,1\n1,-5\n2,-1\n", [at_least(0)], "held.csv")
    edit("1,-5", "1,5")
    edit("2,-1", "2,1")

    sparkdq.replay("held.csv", [UNIQUE | how], passed="clean")
    assert (ids("clean"), errors("held.csv")) == ([1, 2], [["once"]])

    edit("1,5", "3,5")
    sparkdq.replay("held.csv", [UNIQUE | how], passed="clean")
    assert (ids("clean"), ids("held.csv")) == ([1, 2, 3], [])


def test_of_identical_rows_only_the_one_that_is_kept_leaves():
    load("id,n\n1,1\n2,1\n2,1\n", [UNIQUE])
    assert sparkdq.replay("held", [UNIQUE], passed="clean").moved == 0

    for _ in range(2):
        sparkdq.replay("held", [UNIQUE | {"keep": "first", "order-by": "n"}], passed="clean")
        assert (ids("clean"), ids("held")) == ([1, 2], [2])


def test_a_check_across_rows_keeps_its_failures_and_judges_the_rest_among_the_target():
    near = {"check": "sql-check", "check-id": "near", "condition": "n IS NULL OR n < 10 * min(abs(n)) OVER ()"}
    checks = [near, {"check": "null-check", "check-id": "has-n", "columns": ["n"]}]
    load("id,n\n1,1\n2,20\n3,\n4,\n", checks, "held.csv")
    edit("\n3,,", "\n3,30,")
    assert sparkdq.replay("held.csv", checks, passed="clean").moved == 0
    assert errors("held.csv") == [["near"], ["near"], ["has-n"]]

    edit("\n4,,", "\n4,4,")
    edit("\n2,20,", "\n2,2,")
    sparkdq.replay("held.csv", checks, passed="clean")
    assert (ids("clean"), ids("held.csv")) == ([1, 4], [2, 3])


@pytest.mark.parametrize("check_id", ["enough", "renamed"])
def test_rows_that_an_aggregate_check_failed_stay_until_it_is_left_out(check_id):
    enough = {"check": "row-count-min-check", "check-id": "enough", "min-count": 2}
    load("id,n\n1,1\n", [enough])
    load("id,n\n2,1\n3,1\n", [at_least(5)])

    done = sparkdq.replay("held", [enough | {"check-id": check_id}, at_least(0)], passed="clean")
    assert (ids("clean"), errors("held"), done.report.passed) == ([2, 3], [[check_id]], False)

    assert sparkdq.replay("held", [at_least(0)], passed="clean").moved == 1


def test_rows_that_warnings_quarantined_need_the_level():
    checks = [at_least(5) | {"severity": "warning"}]
    load("id,n\n1,9\n2,1\n", checks, fail_levels=["warning"])

    with pytest.raises(SparkDQError, match="--fail-on"):
        sparkdq.replay("held", checks, passed="clean")
    assert sparkdq.replay("held", checks, passed="clean", fail_levels=["warning"]).moved == 0
    assert sparkdq.replay("held", checks, passed="clean", fail_levels=["critical"]).moved == 1


@pytest.mark.parametrize("held", ["held", "held.delta", "iceberg://lake/db.held"])
def test_a_retry_of_the_load_brings_no_row_back_and_completes_what_was_missing(held):
    Path("in.csv").write_text("id,n\n1,9\n2,1\n")
    sparkdq.validate("in.csv", [at_least(5)]).write(failed=held, append=True)
    sparkdq.replay(held, [at_least(0)], passed="clean")

    for _ in range(2):
        sparkdq.validate("in.csv", [at_least(5)]).write(passed="clean", failed=held, append=True)
        assert (ids("clean"), ids(held)) == ([1, 2], [])


@pytest.mark.parametrize("held", ["held", "held.delta"])
def test_the_rows_of_a_load_that_was_held_back_wait_for_its_next_run(held):
    load("id,n\n1,9\n2,1\n", [at_least(5)], held)
    Path("late.csv").write_text("id,n\n3,9\n4,1\n")
    outputs = {"passed": "clean", "failed": held, "append": True, "only_if_open": True}
    sparkdq.validate("late.csv", [at_least(5)]).write(**outputs)

    done = sparkdq.replay(held, [at_least(0)], passed="clean")
    assert (done.moved, done.waiting, errors(held)) == (1, 1, [["n"]])

    sparkdq.validate("late.csv", [at_least(0)]).write(**outputs)
    assert (ids("clean"), ids(held)) == ([1, 2, 3, 4], [])


def test_the_history_keeps_a_replay_beside_the_incident():
    now, later = dt.datetime(2024, 6, 1, tzinfo=dt.UTC), dt.datetime(2024, 6, 2, tzinfo=dt.UTC)
    load("id,n\n1,9\n2,1\n", {"name": "orders", "checks": [at_least(5)]}, history="runs", now=now)

    sparkdq.replay("held", {"name": "orders", "checks": [at_least(0)]}, passed="clean", history="runs", now=now)

    history = History("runs")
    assert [each.name for each in history.suites()] == ["orders", "orders [quarantine replay]"]
    points, failing_since = history.runs("orders", later)
    assert ([each.status for each in points], failing_since) == (["failed"], now)
    assert [run[0].checked_rows for run in history.before("orders", later).runs] == [2]
    assert pl.read_parquet("runs/*.parquet")["format_version"].max() == 1


@pytest.mark.parametrize(
    ("held", "clean", "message"),
    [
        ("shop.duckdb#held", "clean", "out of a database's table"),
        ("s3://bucket/held", "clean", "out of a store"),
        ("held.xlsx", "clean", "out of a workbook"),
        ("held.csv", "shop.duckdb#clean", "append to a database's table"),
        ("clean", "other", "no quarantine"),
        ("clean", "clean", "change an input"),
        ("held.csv", "clean", "line 2: expected 6 fields, found 7. Mend"),
    ],
)
def test_what_cannot_be_replayed_is_refused_by_name(held, clean, message):
    load("id,n\n1,9\n2,1\n", [at_least(5)], "held.csv")
    edit("2,1", "2,1,5")

    with pytest.raises(SparkDQError, match=message):
        sparkdq.replay(held, [at_least(0)], passed=clean)
    assert ids("clean") == [1]


def test_the_command_says_what_moved_and_exits_with_0_once_no_row_is_left():
    load("id,n\n1,9\n2,1\n3,-1\n", [at_least(5)])
    outcomes = []
    for bound in (0, -1):
        Path("suite.json").write_text(json.dumps([at_least(bound)]))
        run = CliRunner().invoke(app, ["replay", "suite.json", "held", "--passed", "clean", "--report", "r.json"])
        outcomes.append((run.exit_code, run.output.splitlines()[-1]))

    assert outcomes == [(n, f"Moved 1 row to the target, and left {n} in the quarantine.") for n in (1, 0)]
    assert json.loads(Path("r.json").read_text())["summary"]["passed_records"] == 1
