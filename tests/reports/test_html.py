"""The pages, as Chromium shows them."""

import datetime as dt
import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

import sparkdq
from scripts.browser import launch
from sparkdq.cli import main
from sparkdq.core import Severity
from sparkdq.reports import profile_text
from sparkdq.reports.cause import Cause
from sparkdq.reports.html import render_history, render_profile, render_report
from sparkdq.reports.html.charts import trend_chart
from sparkdq.reports.model import Overlap, Report, TopValue
from sparkdq.reports.trends import Point, Series, SuiteHistory

MARKUP = "</title></style></script><script>console.error(1)</script><img src=x>]]><!--'\"&amp;{{7*7}}"
PHONE = {"width": 360, "height": 700}
DAYS = [dt.datetime(2024, 5, 29, 12, tzinfo=dt.UTC) + dt.timedelta(days=n) for n in range(4)]
TREND = [Point(day, "failed" if n > 1 else "passed", 100, 10 * n) for n, day in enumerate(DAYS)]
LEFT_EDGES = """(element, texts) => texts.map((text) => {
    const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
    while (!nodes.nextNode().data.includes(text));
    range.setStart(nodes.currentNode, nodes.currentNode.data.indexOf(text));
    range.setEnd(nodes.currentNode, range.startOffset + text.length);
    return range.getBoundingClientRect().left;
})"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file. The test fails if it logs anything, or asks for anything else."""
    file, pages, noise = tmp_path / "page.html", [], []
    own = (file.as_uri(), (tmp_path / "index.html").as_uri())

    def visit(html, **options):
        file.write_text(html, encoding="utf-8")
        pages.append(page := browser.new_page(**options))
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", noise.append)
        page.on("request", lambda request: request.url in own or noise.append(request.url))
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


def test_sections_count_what_the_filter_leaves_and_back_restores_it(visit, report, tmp_path):
    page = visit(render_report(report, back="index.html"))
    (tmp_path / "index.html").write_text("<!doctype html><h1>Overview</h1>")

    page.select_option("#tag", label="ops")
    assert page.locator(".group:visible .count").all_inner_texts() == ["1 of 2", "1 of 1"]
    page.click("nav a")
    page.go_back()
    expect(page.locator(".check:visible .what b")).to_have_text(["small", "fine"])
    page.select_option("#tag", label="Any tag")
    assert page.inner_text("#failed .count") == "2"


def test_filtering_from_far_down_the_page_shows_the_first_match(visit, report_of):
    report = report_of(*({"check_id": f"{'even' if n % 2 else 'other'}-{n}"} for n in range(80)))
    page = visit(render_report(report), viewport={"width": 900, "height": 500})

    page.evaluate("scrollTo(0, 4000); document.getElementById('text').focus({preventScroll: true})")
    page.keyboard.type("even")
    fields, first = page.locator(".filters").bounding_box(), page.locator(".check:visible").first.bounding_box()
    assert fields["y"] + fields["height"] <= first["y"] < 400


def test_the_verdict_links_to_the_checks_that_closed_the_gate(visit, report_of):
    checks = [{"check_id": f"c{n}", "failed_rows": n} for n in range(1, 8)]
    page = visit(render_report(report_of({"check_id": "warned", "severity": Severity.WARNING}, *checks)))

    assert page.inner_text(".culprits") == "Closed by c7, c6, c5, c4, c3 and 2 more."
    page.click(".culprits a:text('c3')")
    assert page.inner_text("[open] > summary:focus .what b") == "c3"


def test_a_phone_shows_that_a_check_was_not_judged(visit, report_of):
    passed = {"kind": "aggregate", "status": "passed", "failed_rows": 0}
    notes = ["not judged yet: 2 of 7 runs", "no earlier value"]
    page = visit(render_report(report_of(*(passed | {"metrics": {"note": note}} for note in notes))), viewport=PHONE)

    assert page.locator(".outcome:visible").all_inner_texts() == notes
    assert "1 not judged, 1 passed" in page.inner_text(".headline")


@pytest.mark.parametrize(
    "parts", [("סוף", ">", "התחלה"), ("سعر", ">=", "5"), ("שם פרטי", ",", "עיר_2", "-", "1", "<", "كمية", "unique")]
)
def test_a_rule_reads_left_to_right_whatever_its_names(visit, report_of, parts):
    report = report_of({"check_id": "אחד", "expectation": " ".join(parts)}, {"check_id": "שניים", "failed_rows": 1})
    page = visit(render_report(replace(report, overlaps=[Overlap(["אחד", "שניים"], 1)])))

    for place, texts in ((".expectation", parts), (".culprits", ["אחד", "שניים"]), ("#overlaps td", ["אחד", "שניים"])):
        lefts = page.locator(place).first.evaluate(LEFT_EDGES, list(texts))
        assert lefts == sorted(set(lefts))


def test_measures_are_readable_and_values_are_exact(visit, report_of):
    metrics = {"least": Decimal("0E-20"), "most": 6.0, "mean": 208.83992653722515, "near": 2.5000000001}
    measured = {"kind": "aggregate", "expectation": "near <= 2.5", "metrics": metrics}
    page = visit(render_report(report_of(measured, {"samples": [{"a": 208.83992653722515}]})))

    assert page.locator("td code").all_inner_texts() == ["0", "6", "208.84", "2.5000000001", "208.83992653722515"]


def test_threads_get_their_own_pages(report):
    reports = [replace(report, name=f"table {n}", checks=report.checks[n % 6 :], overlaps=()) for n in range(24)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(render_report, reports)) == list(map(render_report, reports))


def test_a_profile_has_an_overview_that_sorts_by_keyboard(visit):
    long = MARKUP + "W" * 80
    rows = pl.DataFrame({"b10": range(12), "b9": [None] * 10 + [math.nan, 1.0], long: [None] * 2 + ["x", "y"] * 5})
    page = visit(render_profile(sparkdq.profile(rows)), viewport=PHONE)

    def sorted_by(head):
        page.get_by_role("button", name=head).press("Enter")
        return page.locator(".columns tbody th").all_inner_texts()

    assert sorted_by("NULLs") == ["b9", long, "b10"]
    assert sorted_by("NULLs") == ["b10", long, "b9"]
    assert page.inner_text("[aria-sort=ascending]") == "NULLs"
    assert sorted_by("Distinct") == ["b10", long, "b9"]
    assert sorted_by("Column") == [long, "b9", "b10"]
    assert sorted_by("Odd")[0] == "b9"
    assert sorted_by("#") == rows.columns
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.click(".columns a:text('b9')")
    assert page.inner_text(":focus h2 bdi") == "b9"


@pytest.mark.parametrize(
    "values",
    [
        [51.50000001, 51.50000002, 51.50000003],
        [1e6 + 0.1, 1e6 + 0.2, 1e6 + 0.3],
        [0.3, 0.1 + 0.2, 1.7976931348623157e308],
        [Decimal("0E-20"), Decimal("1E-20"), Decimal("2E-20")],
        [dt.datetime(2024, 1, 1, 0, 0, 0, n, dt.UTC) for n in (0, 1, 900)],
        ["x" * 70 + end for end in ("a" + "y" * 70 + "a", "a" + "y" * 70 + "b", "b" + "y" * 70 + "a")],
    ],
)
def test_a_profile_shows_different_values_differently(visit, values):
    profile = sparkdq.profile(pl.DataFrame({"a": values * 2}))
    page = visit(render_profile(profile))

    tops = page.locator("h3:text('Top values') + table code").all_inner_texts()
    assert len(set(tops)) == 3
    assert len(set(page.locator("td.range").all_inner_texts())) == 2
    bins = page.locator(".histogram title").all_text_contents()
    assert len({title.partition(" to ")[0] for title in bins}) == len(profile["a"].histogram)
    in_terminal = re.findall(r"(?:top:|%,)\s+(.+?) 33.3", profile_text.render(profile, width=80))
    assert len(set(in_terminal)) == 3
    assert "0E-20" not in page.inner_text("main") + str(profile)


def test_a_key_with_a_sensitive_column_does_not_blame_the_other(visit, tmp_path):
    (suite := tmp_path / "checks.yml").write_text("sensitive: [email]\nunique: [[shop, email]]")
    rows = pl.DataFrame({"shop": ["north"] * 12, "email": [f"secret{n // 2}" for n in range(12)]})
    page = visit(html := render_report(sparkdq.validate(rows, suite).report()))

    check = page.inner_text(".check")
    assert "Withheld as sensitive: email" in check
    assert "same value" not in page.text_content(".check")
    assert page.locator("tr:has(code)").first.inner_text().split()[:2] == ['"north"', "withheld"]
    assert "secret" not in html


def test_a_cause_is_drawn_against_the_other_rows(visit, report_of):
    check = {"checked_rows": 100_000, "failed_rows": 290, "causes": [Cause("shop = 7", 10_000, 200)]}
    page = visit(render_report(report_of(check)), viewport=PHONE, java_script_enabled=False)
    expect(page.locator(".cause p")).to_have_text("69% of them are where shop = 7 (10% of the rows)")
    expect(page.get_by_role("table", name="The segment against the other rows").get_by_role("row")).to_have_text(
        ["There 2.0% fail 200 of 10,000", "Elsewhere 0.1% fail 90 of 90,000"]
    )
    there, elsewhere = (each.bounding_box()["width"] for each in page.locator(".rates rect").all())
    assert there / elsewhere == pytest.approx(20, rel=0.05)
    assert page.locator("#incidents").count() == 0


def test_an_incident_is_told_once_as_text_and_links_to_its_checks(visit, report_of):
    shared, own = (Cause(f"{name} = '{MARKUP}{'W' * 80}'", 2, 2) for name in ("shared", "own"))
    checks = [{"check_id": f"{n}{MARKUP}", "causes": [shared]} for n in range(8)]
    page = visit(render_report(report_of(*checks, {"causes": [own]})), viewport=PHONE)

    assert [page.text_content("body").count(cause.where) for cause in (shared, own)] == [1, 1]
    expect(page.locator(".incident h3")).to_have_text(f"8 checks fail where {shared.where} (67% of the rows)")
    assert page.locator("script, style, img").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.locator(".incident a").nth(7).click()
    page.click("#check-8 .cause a")
    expect(page.locator(".incident")).to_be_focused()
