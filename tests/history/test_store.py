import datetime as dt
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import polars as pl
import pytest
from typer.testing import CliRunner

import sparkdq
from sparkdq.cli.commands import app
from sparkdq.exceptions import DataAccessError, InvalidCheckConfigurationError
from sparkdq.history import History
from sparkdq.history.folders import LocalFolder
from sparkdq.management import CheckSet

STORED = Path(__file__).parent / "stored/format-1"
AT_LEAST_FIVE = {"check": "row-count-min-check", "min-count": 5}


def values(report):
    return [point.value for point in report.checks[0].trend]


def test_a_run_at_an_end_of_the_calendar_is_recorded_or_refused(tmp_path):
    def run(now):
        suite = {"name": "orders", "checks": [AT_LEAST_FIVE | {"check-id": "c"}]}
        return sparkdq.validate(pl.DataFrame({"id": [1]}), suite, history=tmp_path, now=now, time_zone="Asia/Tokyo")

    assert values(run("0002-01-01").report()) == [1]
    assert values(run("9998-12-31T23:00:00Z").report()) == [1, 1]
    for now in ("0001-01-01", "0001-01-05", "9999-12-31T23:00:00Z"):
        with pytest.raises(InvalidCheckConfigurationError, match="years 2 to 9998"):
            run(now)


@pytest.mark.parametrize("place", ["local", "s3"])
def test_back_fills_and_reruns(run, tmp_path, request, place):
    history = request.getfixturevalue("s3") + "/a b/runs" if place == "s3" else tmp_path / "a [b]" / "runs"
    for day, rows in [(0, 9), (3, 3), (1, 7), (1, 1)]:
        report = run(day, rows, AT_LEAST_FIVE, history=history)
    assert values(report) == [9, 1]
    run(2, 8, AT_LEAST_FIVE, history=history, suite={"name": "Orders"})
    run(2, 8, AT_LEAST_FIVE, history=history, suite={"name": "../é/*"})
    report = run(4, 4, AT_LEAST_FIVE, history=history)
    assert values(report) == [9, 1, 3, 4]
    assert report.checks[0].failing_since == report.checks[0].trend[1].run_at
    assert {each.name: len(each.runs) for each in History(history).suites()} == {"../é/*": 1, "Orders": 1, "orders": 4}


def test_what_starts_a_new_series(run, tmp_path):
    run(0, 5, {})
    assert values(run(1, 6, {"threshold": 9, "severity": "warning", "description": "x", "season": "none"})) == [5, 6]
    for change in ({"metric": "max(id)"}, {"where": "id > 0"}, {"group-by": "id"}, {"check-id": "other"}):
        assert len(values(run(1, 6, change))) == 1
    file = tmp_path / "daily.yml"
    file.write_text("variables: {n: 0}\nchecks:\n- {check: anomaly-check, check-id: c, where: 'id = ${n}'}")
    for n in (1, 2):
        checks = sparkdq.CheckSet.from_file(file, {"n": n})
        result = sparkdq.validate(pl.DataFrame({"id": [1, 2, 2]}), checks, history=tmp_path, now=f"2024-01-0{n}")
        report = result.report()
    assert values(report) == [1, 2]


@pytest.mark.parametrize("ask", ["summary()", "report()", "raise_on_failure()", "aggregate_results", "write(out)"])
def test_a_run_is_recorded_once(tmp_path, ask):
    suite = {"name": "s", "checks": [{"check": "anomaly-check", "check-id": "c"}]}
    with mock.patch.object(History, "save", autospec=True, side_effect=History.save) as save:
        result = sparkdq.validate(pl.DataFrame({"a": [1]}), suite, history=tmp_path / "h")
        result.explain()
        assert not (tmp_path / "h").exists()
        eval(f"result.{ask}", {"result": result, "out": tmp_path / "out.csv"})
        assert len(list((tmp_path / "h").iterdir())) == 1
        result.report()
    assert save.call_count == 1


def test_it_holds_nothing_sensitive(run, tmp_path):
    data, suite = pl.DataFrame({"pay": [987654, None], "name": ["Zyxw", "Zyxw"]}), {"sensitive": ["pay", "name"]}
    checks = [
        {"check": "metric-check", "metric": "max(pay)", "max-value": 1},
        {"check": "metric-check", "metric": "count(*)", "max-value": 1, "group-by": "name"},
        {"check": "unique-check", "columns": ["name"]},
        {"metric": "count_if(pay IS NULL)"},
    ]
    run(0, data, *checks, suite=suite)
    stored = pl.read_parquet(tmp_path / "history/*.parquet").write_csv()
    assert "987654" not in stored
    assert "Zyxw" not in stored
    for check in ({"metric": "max(pay)"}, {"group-by": "name"}):
        with pytest.raises(InvalidCheckConfigurationError, match="sensitive"):
            run(1, data, check, suite=suite)


def test_unreadable_histories(run, tmp_path):
    run(0, 1)
    (file,) = (tmp_path / "history").iterdir()
    pl.read_parquet(file).with_columns(format_version=3).write_parquet(file)
    with pytest.raises(DataAccessError, match=f"{file.name}.*format 3"):
        run(1, 1)
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(DataAccessError, match=f"{file.name}.*damaged"):
        run(1, 1)
    with pytest.raises(DataAccessError, match="not a directory"):
        run(1, 1, history=file)
    run(0, 1)
    assert values(run(1, 2)) == [1, 2]


def test_a_long_history_is_mostly_left_unread(run, tmp_path):
    first = run(0, 1, AT_LEAST_FIVE).summary.timestamp
    (file,) = (tmp_path / "history").iterdir()
    (entries,) = (history := History(file.parent)).before("orders", first + dt.timedelta(days=1)).runs
    for day in range(1, 200):
        history.save([each._replace(run_at=first + dt.timedelta(days=day)) for each in entries])
    with mock.patch.object(LocalFolder, "read", autospec=True, side_effect=LocalFolder.read) as read:
        assert run(200, 1, AT_LEAST_FIVE).checks[0].failing_since == first
    assert read.call_count == 60


# The writers are forked before Polars is loaded, and so share the cost of our own imports.
TWENTY_WRITERS = """
import multiprocessing, sys
import sparkdq.checks, sparkdq.engine

def write():
    import polars
    suite = {"name": "s", "checks": [{"check": "anomaly-check", "check-id": "c"}]}
    result = sparkdq.validate(polars.DataFrame({"a": [1]}), suite, history=sys.argv[1])
    start.wait(100)
    result.summary()

forks = multiprocessing.get_context("fork")
start, writers = forks.Barrier(20), [forks.Process(target=write) for _ in range(20)]
for each in writers:
    each.start()
for each in writers:
    each.join()
sys.exit(any(each.exitcode for each in writers))
"""


def test_twenty_processes_leave_twenty_runs(tmp_path):
    subprocess.run([sys.executable, "-c", TWENTY_WRITERS, tmp_path / "new"], check=True, timeout=200)
    assert len(History(tmp_path / "new").suites()[0].runs) == len(list((tmp_path / "new").iterdir())) == 20


def test_format_1_still_opens(run, tmp_path):
    shutil.copytree(STORED, tmp_path / "history")
    data = pl.DataFrame({"shop": ["a"] * 10})
    total, shops = run(3, data, {"min-runs": 3}, {"min-runs": 3, "group-by": "shop"}).checks
    assert [point.value for point in total.trend] == [20, 20, 20, 10]
    assert [each["group"] for each in shops.metrics["first_failed_groups"]] == [{"shop": "b"}]


def test_the_command_line(tmp_path, monkeypatch):
    def sparkdq(line):
        result = CliRunner().invoke(app, line.split())
        return result.exit_code, result.output

    monkeypatch.chdir(tmp_path)
    Path("daily.yml").write_text('- {check: anomaly-check, check-id: "<i>\\e", min-runs: 2}')
    for day, rows in enumerate([70, 70, 10], 1):
        Path("d.csv").write_text("a\n" + "1\n" * rows)
        assert sparkdq(f"check daily.yml d.csv --history h --now 2024-01-0{day}")[0] == (rows == 10)
    assert [sparkdq(f"{each} daily.yml d.csv")[0] for each in ("lint", "explain", "check")] == [0, 0, 0]
    status, text = sparkdq("history h --report h.html")
    assert status == 0
    assert "daily: 3 runs, 1 with the gate closed" in text
    assert "<i>\\x1b       ██▂  10, failing since 2024-01-03 00:00" in text
    assert "&lt;i&gt;" in Path("h.html").read_text()
    assert sparkdq("history nowhere") == (2, "nowhere: there are no runs in this history.\n")
    assert sparkdq("history h --report h.json")[0] == 2


def test_runs_by_tag_learn_from_the_whole_suite_and_replace_no_others(run):
    def tagged(tag):
        return lambda data, suite, **run: sparkdq.validate(data, CheckSet.of(suite).select(tags=[tag]), **run)

    checks = {"tags": ["volume"], "min-runs": 3}, AT_LEAST_FIVE | {"tags": ["quick"]}
    for day in range(3):
        if day < 2:
            run(day, 100, *checks)
        if day > 0:
            run(day, 101, *checks, validate=tagged("volume"))
        run(day, 102, *checks, validate=tagged("quick"))
    report = run(3, 50, *checks, validate=tagged("volume"))
    assert (report.passed, values(report)) == (False, [100, 101, 101, 50])
    assert values(run(3, 50, *checks)) == [100, 100, 50]
