"""The pages, as Chromium shows them."""

import datetime as dt
import json
import math
from dataclasses import replace

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import sparkdq
from scripts.browser import launch
from sparkdq.cli import main
from sparkdq.core import Severity
from sparkdq.reports.html import render_history, render_report
from sparkdq.reports.html.charts import trend_chart
from sparkdq.reports.model import Overlap, Report, TopValue
from sparkdq.reports.trends import Point, Series, SuiteHistory

MARKUP = "</title></style></script><script>console.error(1)</script><img src=x>]]><!--'\"&amp;{{7*7}}"
PHONE = {"width": 360, "height": 700}
DAYS = [dt.datetime(2024, 5, 29, 12, tzinfo=dt.UTC) + dt.timedelta(days=n) for n in range(4)]
TREND = [Point(day, "failed" if n > 1 else "passed", 100, 10 * n) for n, day in enumerate(DAYS)]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file. The test fails if it logs anything, or asks for anything else."""
    file, pages, noise = tmp_path / "page.html", [], []

    def visit(html, **options):
        file.write_text(html, encoding="utf-8")
        pages.append(page := browser.new_page(**options))
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", noise.append)
        page.on("request", lambda request: request.url == file.as_uri() or noise.append(request.url))
        page.goto(file.as_uri())
        return page

    yield visit
    for page in pages:
        page.close()
    assert noise == []


@pytest.fixture
def report(report_of):
    airports = [TopValue({"dest": "SJU"}, 5819), TopValue({"dest": "BQN"}, 896)]
    evidence = {"top_values": airports, "distinct_values": 4, "trend": TREND, "failing_since": DAYS[2]}
    report = report_of(
        {"check_id": "fine", "status": "passed", "failed_rows": 0, "tags": ["ops", "money"]},
        {"check_id": "warned", "severity": Severity.WARNING, "checked_rows": 9000, "failed_rows": 9000},
        {"check_id": "small", "tags": ["ops"]},
        {"check_id": "idle", "status": "passed", "checked_rows": 0, "failed_rows": 0},
        {"check_id": "allowed", "status": "tolerated", "tolerance": 5, "samples": [{"land": "Narnia"}]},
        {"check_id": "large", "checked_rows": 9000, "failed_rows": 7602, "tags": ["money"], **evidence},
        rows=9000,
        failed=7602,
    )
    return replace(report, overlaps=[Overlap(["small", "allowed"], 2)])


def shown(page):
    return page.locator(".check:visible .what b").all_inner_texts()


def test_without_javascript_it_says_what_broke_how_badly_and_since_when(visit, report):
    page = visit(render_report(report), java_script_enabled=False)

    assert page.inner_text("main").startswith("The gate is closed")
    assert shown(page) == ["large", "small", "warned", "allowed", "idle", "fine"]
    worst = page.locator(".check").first.inner_text()
    for phrase in ("7,602 of 9,000 rows (84.5%)", "7,602 rows, just 4 different values", '"SJU"', "since 31 May 2024"):
        assert phrase in worst
    assert page.locator(".chart .cross").count() == 2
    assert "small + allowed" in page.inner_text("#overlaps")
    assert len({icon.inner_html() for icon in page.locator(".check .icon").all()}) == 5
    assert page.is_hidden(".filters")
    assert "Narnia" not in page.inner_text("main")
    page.click("#tolerated summary")
    assert "Narnia" in page.inner_text("main")


def test_filters_combine_and_a_link_reaches_a_check_that_they_hide(visit, report):
    page = visit(render_report(report))

    page.select_option("#tag", label="money")
    assert shown(page) == ["large", "fine"]
    page.select_option("#state", label="Failed")
    assert shown(page) == ["large"]
    assert page.is_hidden("#passed")
    page.fill("#text", "narnia")
    assert page.inner_text("#matches") == "The filter shows 0 of 6 checks."
    page.click("#overlaps a:text('allowed')")
    assert len(shown(page)) == 6
    assert "Narnia" in page.inner_text("main")
    page.fill("#text", " NARNIA land")
    assert shown(page) == ["allowed"]


def test_a_print_is_light_and_unfolded(visit, report):
    page = visit(render_report(report), color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"

    assert page.evaluate(background) == "rgb(15, 18, 24)"
    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    assert "Narnia" in page.inner_text("main")
    assert page.is_hidden(".filters")


def test_markup_stays_text_everywhere_and_long_texts_fit_a_phone(visit, report_of):
    def text(place):
        return f"{place}{MARKUP}{'W' * 80}"

    failure = {"group": {text("by"): text("key")}, "rows": 2, "metrics": {text("measure"): math.nan}}
    report = report_of(
        {
            "check_id": text("id"),
            "expectation": text("expectation"),
            "where": text("where"),
            "description": text("description") + "\u202e\n\x00",
            "tags": [text("tag")],
            "samples": [{text("column"): text("sample"), "odd": "\u202e\x00\ud800"}],
            "top_values": [TopValue({text("top-column"): text("top")}, 2)],
        },
        {
            "kind": "aggregate",
            "group_by": [text("by")],
            "metrics": {"groups": 3, "failed_groups": 1, "first_failed_groups": [failure]},
        },
        {"check_id": "whole", "kind": "aggregate", "metrics": {text("metric"): text("measured")}},
    )
    source = {"path": text("path"), "format": "csv", "types": {text("typed"): "int"}}
    overlaps = [Overlap([text("id"), "whole"], 1)]
    report = replace(report, name=text("name"), source=source, overlaps=overlaps, sample_limit=5)
    page = visit(render_report(report), viewport=PHONE)

    content = page.text_content("body")
    places = "name path typed id expectation where description tag column top-column by measure metric"
    for place in places.split():
        assert text(place) in content
    for place in ("sample", "top", "key", "measured"):
        assert json.dumps(text(place)) in content
    assert r'"\u202e\u0000\ud800"' in content
    assert r"W\u202e \x00" in content
    assert page.title() == f"Gate closed: {text('name')}"
    assert page.locator("script, style, img").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.select_option("#tag", label=text("tag"))
    assert shown(page) == [text("id")]


def test_two_reports_in_a_notebook_touch_neither_it_nor_each_other(visit, report):
    other = replace(report, name=MARKUP)
    page = visit(f"<!doctype html><h1>Notebook</h1>{report._repr_html_()}{other._repr_html_()}")
    first, second = (page.locator("iframe").nth(n).content_frame for n in range(2))

    first.locator("#text").fill("narnia")
    second.locator("#state").select_option(label="Failed")
    assert (shown(first), shown(second)) == (["allowed"], ["large", "small"])
    first.locator(".headline a[href='#passed']").click()
    assert len(shown(first)) == 6
    assert second.locator("header b").inner_text() == MARKUP
    assert page.evaluate("[document.styleSheets.length, document.scripts.length]") == [0, 0]


def test_a_history_puts_failing_checks_first(visit):
    runs = [Point(point.run_at, point.status, 100, point.failed_rows, 100) for point in TREND]
    series = [Series("steady", "a > 0", "critical", TREND[:2]), Series(MARKUP, MARKUP, "warning", TREND)]
    page = visit(render_history([SuiteHistory(MARKUP, runs, series)]), viewport=PHONE)

    assert page.inner_text("h2") == MARKUP
    assert "Failed in 2 of 4 runs" in page.locator(".item").first.inner_text()
    assert page.locator(".chart").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.select_option("#state", label="Passed")
    assert page.inner_text(".item:visible h3").split() == ["steady", "critical"]
    assert "The history has no runs." in render_history([])


def test_a_chart_places_runs_by_time_and_breaks_where_there_is_no_value():
    values = {0: -1e308, 1: math.nan, 2: 0, 8: 1e308}
    chart = trend_chart([Point(DAYS[0] + dt.timedelta(n), "passed", 1, 0, value) for n, value in values.items()])

    assert chart.lines == ["0.0,100.0", "25.0,50.0 100.0,0.0"]
    assert trend_chart([Point(day, "passed", 1, 0, 5, 0, 10) for day in DAYS[:2]]).bands == [
        "0.0,0.0 100.0,0.0 100.0,100.0 0.0,100.0"
    ]


@pytest.mark.parametrize(("option", "in_html", "elsewhere"), [("", 5, 0), ("--samples 1", 1, 1), ("--samples 0", 0, 0)])
def test_only_html_gets_values_unasked(option, in_html, elsewhere, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame({"land": [f"secret{n}" for n in range(9)]}).write_csv("data.csv")
    (tmp_path / "checks.yml").write_text("checks: [{check: regex-match-check, check-id: a, column: land, pattern: x}]")
    with pytest.raises(SystemExit):
        main(f"check checks.yml data.csv --report r.HTML --report r.json {option}".split())

    assert (tmp_path / "r.HTML").read_text(encoding="utf-8").count("secret") == in_html
    assert capsys.readouterr().out.count("secret") == elsewhere
    assert len(json.loads((tmp_path / "r.json").read_text())["checks"][0]["samples"]) == elsewhere


def test_sensitive_values_and_an_empty_input(tmp_path):
    suite = tmp_path / "checks.yml"
    suite.write_text(
        "sensitive: [land]\nchecks:\n"
        "- {check: regex-match-check, check-id: a, column: land, pattern: x}\n"
        "- {check: row-count-min-check, check-id: b, min-count: 9, group-by: land}\n"
    )
    rows = pl.DataFrame({"land": ["secret"] * 3})

    assert "secret" not in render_report(sparkdq.validate(rows, suite).report())
    assert "The input has no rows." in render_report(sparkdq.validate(rows.clear(), suite).report())


def test_a_run_that_could_not_be_made_says_why_and_nothing_else(visit):
    report = Report.of_error("events", f"landing: no such folder\n{MARKUP}", DAYS[0])
    page = visit(render_report(report, back="../index.html", owner=MARKUP), viewport=PHONE)

    assert page.title() == "Error: events"
    assert page.inner_text("h1") == "The run ended in an error"
    assert page.locator(".reason p").all_inner_texts() == ["landing: no such folder", MARKUP]
    for claim in ("pass", "gate", "no rows", "engine"):
        assert claim not in page.inner_text("main").lower()
    assert page.get_attribute("nav a", "href") == "../index.html"
    assert f"Owner: {MARKUP}" in page.inner_text("header")


def test_no_row_is_said_to_pass_if_a_check_could_not_be_run(visit, report_of):
    lost = {"check_id": "lost", "status": "error", "error": 'no column "end"', "checked_rows": 0, "failed_rows": 0}
    report = report_of({"check_id": "fine", "status": "passed", "failed_rows": 0}, lost, failed=0)
    page = visit(render_report(replace(report, error="1 check could not be run")))

    assert page.inner_text("h1") == "The run ended in an error"
    assert page.locator(".stats dt").all_inner_texts() == ["Rows"]
    assert page.locator(".verdict .passed, nav").count() == 0
    assert shown(page) == ["lost", "fine"]
    assert 'no column "end"' in page.inner_text("#error")
    assert "saw" not in page.inner_text("#error")
