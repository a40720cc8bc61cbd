"""Runs that end in an error, and a suite's latest runs."""

import datetime as dt
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import polars as pl
import pytest

from sparkdq.engine.suite_history import kept_name, record_error
from sparkdq.exceptions import DataAccessError
from sparkdq.history import Entry, History
from sparkdq.history.folders import LocalFolder
from sparkdq.management import CheckSet
from sparkdq.reports import Report
from sparkdq.reports.html.charts import trend_chart

STORED = Path(__file__).parent / "stored"
AT_LEAST_FIVE = {"check": "row-count-min-check", "min-count": 5}


def day(number):
    return dt.datetime(2024, 1, 1, 6, tzinfo=dt.UTC) + dt.timedelta(days=number)


def suite(**settings):
    return CheckSet.of({"name": "orders", "checks": [AT_LEAST_FIVE | {"check-id": "c0", "tags": ["a"]}]} | settings)


def fail_to_run(history, number, checks=None):
    record_error(history, checks or suite(), Report.of_error("orders", "no such file", day(number)))


def spy(method):
    return mock.patch.object(LocalFolder, method, autospec=True, side_effect=getattr(LocalFolder, method))


def test_a_long_outage_leaves_the_baselines_and_the_start_of_a_failure(run, tmp_path):
    checks = {"min-runs": 3, "season": "none"}, {"check": "columns-check", "same-as": "history"}, AT_LEAST_FIVE
    for number in range(3):
        run(number, 4, *checks)
    for number in range(3, 73):
        fail_to_run(tmp_path / "history", number)
    volume, columns, least = run(73, pl.DataFrame({"renamed": [1]}), *checks).checks

    assert volume.metrics["expected"] == 4
    assert columns.metrics["dropped"] == ["id"]
    assert least.failing_since == day(0)


def test_empty_runs_that_closed_the_gate_are_in_no_baseline(run):
    check = {"min-runs": 3, "season": "none"}
    gates = [run(number, 100 if number < 3 else 0, check).passed for number in range(65)]
    assert gates == [True] * 3 + [False] * 62
    restored = run(65, 100, check)
    assert (restored.passed, restored.checks[0].metrics["expected"]) == (True, 100)


def test_an_outage_breaks_the_line_of_a_check(run, tmp_path):
    fail_to_run(tmp_path / "history", 0)
    run(1, 9, AT_LEAST_FIVE)
    fail_to_run(tmp_path / "history", 2)
    trend = run(3, 9, AT_LEAST_FIVE).checks[0].trend

    for points in (trend, History(tmp_path / "history").suites()[0].series[0].points):
        assert [each.status for each in points] == ["passed", "error", "passed"]
        chart = trend_chart(points)
        assert (len(chart.lines), chart.marks.count("diamond")) == (2, 1)


def test_only_a_run_with_an_error_takes_format_2(run, tmp_path):
    run(0, 9, AT_LEAST_FIVE)
    fail_to_run(tmp_path / "history", 1)
    shutil.copytree(STORED / "format-1", tmp_path / "old")
    runs = pl.scan_parquet(tmp_path / "*/*.parquet").filter(level="run").select("format_version", "status").collect()

    assert set(runs.rows()) == {(1, "passed"), (2, "error")}


def test_format_2_still_opens(run, tmp_path):
    shutil.copytree(STORED / "format-2", tmp_path / "history")
    positive = {"check": "numeric-min-check", "columns": ["id"], "min-value": 1}
    rows, volume = run(3, 4, positive, {"min-runs": 1}).checks

    assert [each.status for each in rows.trend] == ["failed", "error", "error", "failed"]
    assert rows.failing_since == day(0)
    assert [each.value for each in volume.trend] == [4, None, 100, 4]
    assert volume.metrics["expected"] == 4
    runs, since = History(tmp_path / "history").runs("orders", day(2))
    assert [(each.status, each.value) for each in runs] == [("failed", 4), ("error", None), ("error", 100)]
    assert since == day(0)


def test_an_error_is_kept_under_its_tags_and_keeps_secrets_hidden(run, tmp_path):
    history, tagged = History(tmp_path / "history"), suite(sensitive=["id"]).select(tags=["a"])
    run(0, 9, {"check": "metric-check", "metric": "max(id)", "max-value": 99})
    fail_to_run(history, 1, tagged)

    assert [each.status for each in history.runs(kept_name(tagged), day(1))[0]] == ["error"]
    assert [each.status for each in history.runs("orders", day(1))[0]] == ["passed"]
    assert [each.value for each in history.suites()[0].series[0].points] == [None]


@pytest.mark.parametrize("list_once", [False, True])
def test_a_streak_may_be_longer_than_the_runs_that_are_shown(run, tmp_path, list_once):
    history = History(tmp_path / "history", list_once=list_once)
    for number in range(100):
        history.save([Entry("orders", day(number), "run", "passed" if number < 3 else ("failed", "error")[number % 2])])
    runs, since = history.runs("orders", day(98))
    assert ([each.run_at for each in runs], since) == ([day(n) for n in range(69, 99)], day(3))

    run(100, 1, AT_LEAST_FIVE, history=history)
    assert history.runs("orders", day(100))[1] == day(3)
    run(101, 9, AT_LEAST_FIVE, history=history)
    assert history.runs("orders", day(101))[1] is None
    assert history.runs("unknown", day(101)) == ([], None)


def test_a_read_only_history_shows_the_run_that_it_does_not_keep(run, tmp_path):
    for number in range(2):
        run(number, 9, AT_LEAST_FIVE)
    stored = {file: file.read_bytes() for file in (tmp_path / "history").iterdir()}
    history = History(tmp_path / "history", read_only=True)

    assert [each.value for each in run(1, 2, AT_LEAST_FIVE, history=history).checks[0].trend] == [9, 2]
    assert [each.value for each in history.runs("orders", day(1))[0]] == [9, 2]
    fail_to_run(history, 2)
    assert history.runs("orders", day(2))[1] == day(2)
    assert {file: file.read_bytes() for file in (tmp_path / "history").iterdir()} == stored


def test_suites_that_run_together_list_once_and_read_each_file_once(run, tmp_path):
    def night(name, number, history):
        run(number, number + 5, AT_LEAST_FIVE, history=history, suite={"name": name})
        return [each.value for each in history.runs(name, day(number))[0]]

    lasting, shared = History(tmp_path), History(tmp_path, list_once=True)
    for name in "abcd":
        night(name, 0, lasting)
        night(name, 1, lasting)
    with spy("names") as names, spy("read") as read, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda name: night(name, 2, shared), "abcd")) == [[5, 6, 7]] * 4
    assert (len(names.mock_calls), len(read.mock_calls)) == (1, 8)
    assert night("a", 3, shared) == [5, 6, 7, 8]
    assert night("a", 4, lasting) == [5, 6, 7, 8, 9]


@pytest.mark.parametrize(
    "damage", [lambda file: file.write_bytes(b""), lambda file: pl.read_parquet(file).clear().write_parquet(file)]
)
def test_a_damaged_file_among_many_is_named(run, tmp_path, damage):
    for number in range(3):
        run(number, 9, AT_LEAST_FIVE)
    damage(file := sorted((tmp_path / "history").iterdir())[1])
    with pytest.raises(DataAccessError, match=f"{file.name}.*damaged"):
        run(3, 9, AT_LEAST_FIVE)
