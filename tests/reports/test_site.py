"""A project's site: its files, and its overview as Chromium shows it."""

import datetime as dt
import re
from dataclasses import replace
from functools import cache
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

import sparkdq
from scripts.browser import launch
from sparkdq.exceptions import DataAccessError
from sparkdq.reports import Report
from sparkdq.reports.html.overview import page_of, render_overview
from sparkdq.reports.html.standings import standings_of
from sparkdq.reports.project import ProjectReport, TableReport, UnrunTable
from sparkdq.reports.site import require_site_folder, save_site
from sparkdq.reports.trends import Point

# In UTC it is still the 29th.
NOW = dt.datetime(2024, 6, 30, 4, tzinfo=ZoneInfo("Asia/Tokyo"))
DAY = dt.timedelta(days=1)
MARKUP = "</title></script><script>console.error(1)</script><img src=x>--><!--'\"&amp;{{7*7}}"
PHONE = {"width": 375, "height": 700}


@cache
def checked(ids=(1, 2), email="a", days_old=0, freshness="warning"):
    rows = pl.DataFrame({"id": ids}).with_columns(email=pl.lit(email, pl.String), day=NOW.date() - days_old * DAY)
    columns = {
        "id": "unique",
        "email": {"required": True, "severity": "warning"},
        "day": {"fresh": "2 days", "severity": freshness},
    }
    return sparkdq.validate(rows, {"columns": columns}, now=NOW, time_zone="Asia/Tokyo").report()


def nightly(results, last=NOW):
    """A run a night, oldest first: `.` is open, `x` closed and `!` an error."""
    statuses = [{".": "passed", "x": "failed", "!": "error"}[result] for result in results]
    return [Point(last.astimezone(dt.UTC) - n * DAY, status, 2, 0) for n, status in enumerate(statuses[::-1])][::-1]


def table(name, report=None, results="....", owner=None):
    runs, streak = nightly(results), len(results) - len(results.rstrip("x!"))
    report = checked() if report is None else report
    return TableReport(name, owner, report, runs, runs[-streak].run_at if streak else None)


def project(*names, not_run=()):
    return ProjectReport("shop", NOW, [table(name) for name in names], not_run)


@pytest.fixture
def shop():
    tables = [
        table("stores", owner="retail"),
        table("customers", checked(email=None), owner="crm"),
        table("rates", checked(days_old=5), owner="finance"),
        table("shipments", checked(days_old=5, freshness="critical"), "..xx"),
        table("orders", checked(ids=(1, 1, 2)), ".!.xxxx", "finance"),
        table("events", Report.of_error("events", "landing: no such folder", NOW), "...!", "growth"),
    ]
    left_out = [
        UnrunTable("new", None),
        UnrunTable("returns", None, nightly("...x", NOW - DAY), NOW - DAY),
        UnrunTable("stock", "retail", nightly("....", NOW - 4 * DAY)),
    ]
    return ProjectReport("shop", NOW, tables, left_out)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser, tmp_path):
    """Saves a site and opens its index. The test fails if a page logs anything, or asks for anything outside."""
    pages, noise = [], []

    def visit(report, at=None, **options):
        save_site(report, tmp_path)
        pages.append(page := browser.new_page(**options))
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", noise.append)
        page.on("request", lambda request: request.url.startswith(tmp_path.as_uri()) or noise.append(request.url))
        if at:
            page.clock.install(time=at)
        page.goto((tmp_path / "index.html").as_uri())
        return page

    yield visit
    for page in pages:
        page.close()
    assert noise == []


def shown(page):
    return page.locator(".table:visible h2").all_text_contents()


def line_of(page, name):
    return page.locator(".table", has=page.get_by_role("heading", name=name, exact=True))


def words(locator):
    return " ".join(locator.inner_text().split())


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_without_javascript_it_says_what_is_broken_since_when_and_whose(visit, shop):
    page = visit(shop, java_script_enabled=False)

    assert page.inner_text("h1") == "3 of 9 tables are broken, 3 overdue"
    assert "1 left out was broken when last run." in page.inner_text("#verdict")
    counts = "Error 1 Closed 2 Overdue 3 1 also broken Warnings 1 Open 1 Not run 3 1 also overdue"
    assert words(page.locator(".stats")) == counts
    assert [words(line) for line in page.locator(".table").all()] == [
        "events growth Error new in this run landing: no such folder",
        "orders finance Closed · 3 days broken since 27 Jun, 04:00 id.unique 2 of 3 rows (66.7%)",
        "shipments Closed · 1 day broken since 29 Jun, 04:00 Also overdue day.fresh newest value 2024-06-25 00:00",
        "stock retail Overdue · 3 days since 27 Jun, 04:00 "
        "Not in this run. Its last run, on 26 Jun, 04:00, ended open.",
        "rates finance Overdue day.fresh newest value 2024-06-25 00:00",
        "returns Not run broken since 29 Jun, 04:00 Not in this run. Its last run, on 29 Jun, 04:00, ended closed.",
        "customers crm Warnings email.required 2 of 2 rows (100.0%)",
        "stores retail Open 3 checks, 2 rows",
        "new Not run Not in this run, and no earlier run is known.",
    ]
    assert len({icon.inner_html() for icon in page.locator(".table .icon").all()}) == 6
    assert page.is_hidden(".filters")
    assert line_of(page, "stock").locator("a").count() == 0

    page.click("text=orders")
    assert page.inner_text("h1") == "The gate is closed"
    assert "finance" in page.inner_text("header")
    page.click("text=All tables")
    assert shown(page)[0] == "events"


@pytest.mark.parametrize(
    ("reports", "left_out", "headline"),
    [
        ([{}, {}], [], "Every gate is open"),
        ([{}, {"email": None}], [], "Every gate is open, 1 with warnings"),
        ([{}, {"days_old": 5}], [], "1 of 2 tables is overdue"),
        ([{"ids": (1, 1)}, {}], [], "1 of 2 tables is broken"),
        ([{}], ["b"], "1 of 2 tables ran, with every gate open"),
        ([], [], "No table was run"),
    ],
)
def test_the_headline_claims_no_more_than_the_run_showed(reports, left_out, headline):
    tables = [TableReport(f"t{n}", None, checked(**faults)) for n, faults in enumerate(reports)]
    html = render_overview(ProjectReport("shop", NOW, tables, [UnrunTable(name, None) for name in left_out]))

    assert re.search("<h1>(.*)</h1>", html)[1] == headline
    assert "<a " not in html


def test_a_line_says_what_was_not_judged_or_empty_and_keeps_a_sensitive_value_back(tmp_path):
    def overview_of(rows, suite, **options):
        report = sparkdq.validate(rows, suite, **options).report()
        return render_overview(ProjectReport("shop", NOW, [table("t", report)]))

    rows = pl.DataFrame({"born": [dt.date(1987, 3, 2)]})
    fresh = {"columns": {"born": {"fresh": "1 day"}}}
    assert "1987-03-02" in overview_of(rows, fresh)
    assert "1987-03-02" not in overview_of(rows, fresh | {"sensitive": ["born"]})
    assert "The input has no rows." in overview_of(rows.clear(), {"columns": {"born": "required"}})
    assert "1 check (1 not judged)" in overview_of(rows, {"name": "t", "rows": {"anomaly": True}}, history=tmp_path)


def test_each_run_can_be_read_by_touch_keyboard_and_mouse(visit, shop):
    page = visit(shop, has_touch=True, viewport=PHONE, timezone_id="America/Denver")
    orders = line_of(page, "orders")
    strip = orders.get_by_role("img", name="7 recent runs of orders: 5 not open")

    strip.tap()
    runs = orders.get_by_role("listitem").all_inner_texts()
    assert runs[0] == "30 Jun, 04:00 closed"
    assert runs[4:] == ["26 Jun, 04:00 open", "25 Jun, 04:00 error", "24 Jun, 04:00 open"]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    orders.locator("a").press("Tab")
    page.keyboard.press("Enter")
    assert orders.get_by_role("listitem").count() == 0

    strip.locator(".is-error").hover()
    assert orders.locator("summary").get_attribute("title") == "25 Jun, 04:00 error"
    line_of(page, "returns").locator("path.is-closed").hover()
    assert line_of(page, "returns").locator("summary").get_attribute("title") == "29 Jun, 04:00 closed"


def test_filters_choose_by_name_owner_and_status_and_survive_going_back(visit, shop):
    page = visit(shop)

    page.select_option("#state", "overdue")
    assert shown(page) == ["shipments", "stock", "rates"]
    page.fill("#text", "FINANCE")
    assert shown(page) == ["rates"]
    assert page.inner_text("#matches") == "The filter shows 1 of 9 tables."

    page.click("text=rates")
    page.go_back()
    expect(page.locator(".table:visible h2")).to_have_text(["rates"])
    page.select_option("#state", "")
    page.fill("#text", "fin ord")
    assert shown(page) == ["orders"]


def test_a_long_list_has_two_tab_stops_a_table_and_filtering_shows_its_first_match(visit):
    tables = [table(f"t{n:03}", results="." * 45, owner="odd" if n % 2 else "even") for n in range(80)]
    page = visit(ProjectReport("shop", NOW, tables))

    assert page.locator("#tables :is(a, summary, [tabindex])").count() == 160
    assert line_of(page, "t000").locator("li").count() == 30
    page.focus("#text")
    page.evaluate("scrollTo(0, 2000)")
    page.keyboard.type("odd")
    filters = page.locator(".filters").bounding_box()
    assert filters["y"] + filters["height"] <= line_of(page, "t001").bounding_box()["y"] < 400


def test_a_site_that_no_run_has_replaced_says_so_even_while_it_is_open(visit, shop):
    page = visit(shop, at=NOW + dt.timedelta(hours=30))
    assert page.is_hidden("#stale")
    assert "(30 hours ago)" in page.inner_text("header")

    page.clock.fast_forward(2 * 86_400_000)
    assert page.inner_text("main").startswith("This page is out of date")
    assert "(3 days ago)" in page.inner_text("header")
    assert page.title().startswith("Out of date")


def test_on_a_wall_it_picks_up_the_next_run(visit, shop, tmp_path):
    page = visit(shop, at=NOW)
    page.evaluate("location.hash = 'wall'")
    save_site(project("stores"), tmp_path)

    page.clock.fast_forward("06:00")
    expect(page.locator("h1")).to_have_text("Every gate is open")


def test_without_a_history_it_gives_its_age_and_no_judgement(visit):
    page = visit(ProjectReport("shop", NOW, [TableReport("orders", None, checked())]), at=NOW + 9.5 * DAY)

    assert "(9 days ago)" in page.inner_text("header")
    assert page.locator("#stale, .runs").count() == 0


WEEKDAYS = [24 * day for day in range(28) if day % 7 < 5]


@pytest.mark.parametrize(
    ("hours", "on_time", "late"),
    [
        pytest.param(range(0, 240, 24), 35, 37, id="nightly"),
        pytest.param(range(30), 1.9, 2.1, id="hourly"),
        pytest.param([0, 168, 336], 240, 260, id="weekly"),
        pytest.param(WEEKDAYS, 83, 85, id="weekends are usual"),
        pytest.param([0, *range(240, 720, 24)], 35, 37, id="one outage is not"),
        pytest.param([0, 24, 48, 48.1, 48.2, 48.3, 48.4], 24.5, 26, id="reruns"),
    ],
)
def test_a_table_that_was_left_out_is_overdue_by_its_own_cadence(hours, on_time, late):
    def state_after(wait):
        runs = [Point(NOW + dt.timedelta(hours=hour - max(hours) - wait), "passed", 1, 0) for hour in hours]
        return standings_of(project(not_run=[UnrunTable("orders", None, runs)]))[0].state

    assert (state_after(on_time), state_after(late)) == ("unrun", "overdue")


def test_two_runs_make_no_cadence():
    left_out = UnrunTable("orders", None, nightly("..", NOW - 99 * DAY))
    assert standings_of(project(not_run=[left_out]))[0].state == "unrun"


def test_users_text_stays_text_under_the_policy_of_the_other_pages(visit, tmp_path):
    failed = checked(ids=(1, 1))
    failed = replace(failed, checks=[replace(check, check_id=MARKUP) for check in failed.checks])
    tables = [
        table(MARKUP, Report.of_error(MARKUP, MARKUP, NOW), "..!", MARKUP),
        table("x" * 500, failed, "..x"),
        table("הזמנות", owner="כספים"),
        table("a\u202eb\ud800"),
    ]
    page = visit(ProjectReport(MARKUP, NOW, tables), viewport=PHONE)

    assert shown(page) == [MARKUP, "x" * 500, r"a\u202eb\ud800", "הזמנות"]
    assert words(page.locator(".table").first).count(MARKUP) == 3
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    name, owner = (page.get_by_text(text).bounding_box() for text in ("הזמנות", "כספים"))
    assert name["x"] < owner["x"]

    policies = [re.search('Policy" content="(.*)"', html.decode())[1] for html in contents(tmp_path).values()]
    assert len({re.sub(r"sha256-[\w+/=]+", "", policy) for policy in policies}) == 1
    page.locator(".table a").first.click()
    assert MARKUP in page.inner_text("main")


def test_any_name_gets_a_safe_file_of_its_own(tmp_path):
    names = ["orders", "Orders", "ORDERS", "index", "a/b", "a\\b", "a.b", "a-b", "a b", "..", "../up", "", "con"]
    names += ["nul.x", "x" * 300, "x" * 301, "注文", "顧客", "é", "e\u0301", "a?b#c%41", "a\n", page_of("a/b")[7:-5]]
    save_site(project(*names), tmp_path / "site")

    files = set(contents(tmp_path)) - {"site/index.html"}
    assert len(files) == len(names)
    assert all(re.fullmatch(r"site/tables/[a-z0-9_][a-z0-9_~-]{0,59}\.html", file) for file in files)
    assert "site/tables/orders.html" in files
    assert "site/tables/con.html" not in files


def test_earlier_pages_are_deleted_and_other_peoples_files_are_not(tmp_path):
    save_site(project("orders", "removed", "left_out"), tmp_path)
    pages = tmp_path / "tables"
    (pages / "kept-copy.html").write_bytes((pages / "removed.html").read_bytes())
    (pages / "notes.txt").write_text("mine")
    checked().save(pages / "by-hand.html")

    save_site(project("orders", not_run=[UnrunTable("left_out", None)]), tmp_path)

    assert {file.name for file in pages.iterdir()} == {"orders.html", "kept-copy.html", "notes.txt", "by-hand.html"}


@pytest.mark.parametrize(
    ("file", "problem"),
    [
        ("site/index.html", "not a page of a sparkdq site"),
        ("site/tables/orders.html", "not a page of a sparkdq site"),
        ("site/index.html/a", "not a regular file"),
        ("site/tables", "tables is a file"),
        ("site", "site is a file"),
    ],
)
def test_a_folder_with_something_in_the_way_is_refused_untouched(tmp_path, file, problem):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_bytes(b"mine")

    with pytest.raises(DataAccessError, match=problem):
        require_site_folder(tmp_path / "site", ["orders"])
    with pytest.raises(DataAccessError, match=problem):
        save_site(project("customers", "orders"), tmp_path / "site")
    assert contents(tmp_path) == {file: b"mine"}


def test_a_link_to_another_sites_index_is_not_followed(tmp_path):
    save_site(project("orders"), tmp_path / "theirs")
    (tmp_path / "index.html").symlink_to(tmp_path / "theirs" / "index.html")

    with pytest.raises(DataAccessError, match="not a page of a sparkdq site"):
        save_site(project("stores"), tmp_path)


def test_checking_a_folder_writes_nothing(tmp_path):
    require_site_folder(tmp_path / "new" / "site", ["orders"])
    assert list(tmp_path.iterdir()) == []
