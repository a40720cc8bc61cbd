"""What the trends show, in a report, in the terminal and in Chromium."""

import datetime as dt

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import sparkdq
from scripts.browser import launch
from sparkdq.engine.suite_history import record_error
from sparkdq.history import History
from sparkdq.management import CheckSet
from sparkdq.reports import Report
from sparkdq.reports.html import render_history
from sparkdq.reports.sparklines import render_trends
from sparkdq.reports.trends import show_measure

DATA = pl.DataFrame({"id": [1, 2, 3, 4, 5], "a": [1, 1, 2, 3, None]})
RATIO = {"check": "completeness-ratio-check", "column": "a", "min-ratio": 0.5}


def test_each_aggregate_check_plots_what_it_judges(run):
    other = pl.DataFrame({"id": [1, 2, 3, 4, 9], "a": [1, 1, 2, 7, 0]})
    plotted = [
        (0.8, RATIO),
        (0.75, RATIO | {"check": "distinct-ratio-check"}),
        (0.6, RATIO | {"check": "unique-ratio-check"}),
        (5, {"check": "row-count-exact-check", "expected-count": 2}),
        (1, {"check": "unique-rows-check", "subset-columns": ["a"]}),
        (7, {"check": "metric-check", "metric": "sum(a)", "max-value": 1}),
        (2, {"check": "query-check", "query": "SELECT id FROM data WHERE a = 1"}),
        (3, {"check": "reconcile-check", "reference-dataset": "other", "key": ["id"]}),
        (1, {"check": "foreign-key-check", "column": "id", "reference-dataset": "other", "reference-column": "id"}),
    ]
    report = run(0, DATA, *(check for _, check in plotted), references={"other": other})

    assert [check.trend[0].value for check in report.checks] == [value for value, _ in plotted]


def test_a_row_count_that_was_stored_for_a_ratio_is_not_plotted(run, tmp_path):
    run(0, DATA, RATIO)
    (file,) = (tmp_path / "history").iterdir()
    pl.read_parquet(file).with_columns(value=5.0, value_json=pl.lit(None, pl.String)).write_parquet(file)

    assert [each.value for each in run(1, DATA, RATIO).checks[0].trend] == [None, 0.8]


def test_a_figure_is_short_and_stays_on_its_side_of_the_range():
    assert [show_measure(each) for each in (6.0, 0.0, 1208.83992653722515)] == ["6", "0", "1,208.84"]
    assert show_measure(0.50000001, None, 0.5) == "0.50000001"


def test_runs_in_a_repeated_hour_stay_apart(tmp_path):
    suite = {"name": "s", "time-zone": "Europe/Berlin", "checks": [RATIO | {"check-id": "c", "min-ratio": 1}]}
    for hour in (0, 1):
        report = sparkdq.validate(DATA, suite, history=tmp_path, now=f"2024-10-27T0{hour}:30Z").report()

    assert "failing since 2024-10-27 02:30+02:00" in str(report)
    assert "2024-10-27 02:30 CEST to 2024-10-27 02:30 CET" in render_trends(History(tmp_path).suites())


@pytest.fixture(scope="module")
def suites(tmp_path_factory):
    """Four midnights in Tokyo. The third has no file, and the last lacks a check that used to fail."""
    folder = tmp_path_factory.mktemp("history")
    checks = [
        {"check": "anomaly-check", "check-id": "volume", "min-runs": 2, "threshold": "10%"},
        RATIO | {"check-id": "warns", "min-ratio": 1, "severity": "warning", "where": "id > 1", "group-by": "id"},
        RATIO | {"check-id": "removed", "min-ratio": 1},
    ]
    suite = {"name": "orders", "time-zone": "Asia/Tokyo", "checks": checks}
    for day, listed in [(1, checks), (2, checks), (4, checks[:2])]:
        sparkdq.validate(DATA, suite | {"checks": listed}, history=folder, now=f"2024-06-0{day}").report()
    record_error(
        folder, CheckSet.of(suite), Report.of_error("orders", "gone", dt.datetime(2024, 6, 2, 15, tzinfo=dt.UTC))
    )
    return History(folder).suites()


def test_the_terminal_tells_errors_warnings_and_removed_checks_apart(suites):
    assert render_trends(suites).splitlines() == [
        "orders: 4 runs, 2 with the gate closed, 1 with an error",
        "2024-06-01 00:00 to 2024-06-04 00:00 JST, a bar for each run; ^ marks a failure, ! an error",
        "  (rows, gate)  ██ █  5",
        "                ^^!",
        "  volume        ██ █  5",
        "                  !",
        "  warns         ██ █  25.0% fail, warning since 2024-06-01 00:00",
        "                ^^!^",
        "  removed       ██    not run since 2024-06-02 00:00",
        "                ^^",
    ]


def test_the_page_can_be_read_without_a_mouse(suites):
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(has_touch=True, viewport={"width": 360, "height": 700})
        page.set_content(render_history(suites))
        warns, volume, removed = page.locator(".item").all()

        assert warns.get_by_role("img", name="Warning").count() == 1
        assert "per id where id > 1" in warns.inner_text()
        assert ("no longer run" in removed.inner_text(), removed.locator(".icon").count()) == (True, 0)
        assert page.locator(".verdict .diamond").count() == 1

        page.focus("#state")
        for key in ("Tab", "Enter"):
            page.keyboard.press(key)
        assert page.get_by_role("listitem").all_inner_texts()[:3] == [
            "4 Jun 2024, 00:00 JST: 5, gate open",
            "3 Jun 2024, 00:00 JST: error",
            "2 Jun 2024, 00:00 JST: 5, gate closed",
        ]
        volume.locator("summary").tap()
        assert volume.get_by_role("listitem").first.inner_text().endswith("5, passed (expected 4.5 to 5.5)")
        page.select_option("#state", label="Failed")
        assert page.locator(".item:visible").count() == 0
