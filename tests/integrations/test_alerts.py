import datetime as dt
import json
import logging
import re
import shutil
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from functools import cache
from pathlib import Path

import polars as pl
import pytest
from markdown_it import MarkdownIt

import sparkdq
from sparkdq.exceptions import InvalidCheckConfigurationError, MissingColumnError, SparkDQError
from sparkdq.history import History
from sparkdq.integrations.alerts import Recipient, delivery, notify, notifying, require_address
from sparkdq.integrations.alerts.plain_text import inert
from sparkdq.reports import Cause, Report
from sparkdq.reports.project import ProjectReport, TableReport, UnrunTable
from sparkdq.reports.trends import Point
from tests.support.webhooks import TOKEN, Webhook, webhook  # noqa: F401

pytest.importorskip("apprise")

STORED = Path(__file__).parent / "stored" / "alerts-format-1"
NO_ROWS = pl.DataFrame(schema={"a": pl.Int64, "b": pl.Int64})


def night(day):
    return dt.datetime(2024, 6, 1, 3, tzinfo=dt.UTC) + dt.timedelta(days=day - 1)


@cache
def failing(columns="", of="ab"):
    """The report of a run of the checks `a.required` and `b.required`, in which these columns hold a NULL."""
    rows = pl.DataFrame({name: [1, None if name in columns else 2] for name in "ab"})
    return sparkdq.validate(rows, {"columns": {name: ["required"] for name in of}}).report()


def good():
    return failing()


def broken(error):
    return Report.of_error("orders", error, night(1))


def lacking(column, report):
    error = str(MissingColumnError(column, [f"{column}_"]))
    checks = [
        replace(check, status="error", error=error) if check.check_id.startswith(column) else check
        for check in report.checks
    ]
    return replace(report, checks=checks, error=error)


def project(day, name="shop", not_run=(), **reports):
    tables = [TableReport(table, "finance", report) for table, report in reports.items()]
    return ProjectReport(name, night(day), tables, [UnrunTable(table, "finance") for table in not_run])


class Shop:
    """A project with one address and a history."""

    def __init__(self, server, place):
        self.server, self.place, self.unsent = server, place, []
        self.recipients = [Recipient(server.address, "${env:HOOK}", ["orders", "events"])]

    def send(self, report, **options):
        """The text of the message that arrived, if one did."""
        self.unsent = notify(report, self.recipients, History(self.place), **options)
        messages = self.server.take()
        assert len(messages) <= 1
        return (messages and f"{messages[0]['title']}\n{messages[0]['message']}") or None

    def run(self, day, orders, **options):
        return self.send(project(day, orders=orders), **options)

    def titles(self, *reports, **options):
        """For a run of `orders` a night, each title without the names, or None."""
        texts = [self.run(day, report, **options) for day, report in enumerate(reports, 1)]
        return [text and text.partition("\n")[0].removeprefix("shop: orders ") for text in texts]


@pytest.fixture
def shop(webhook, tmp_path):  # noqa: F811
    return Shop(webhook, tmp_path / "history")


def test_a_message_is_worst_first_and_names_owners_checks_and_counts(shop):
    shop.recipients = [Recipient(shop.server.address, "hook", ["customers", "events", "orders", "stock"])]
    shop.send(project(1, customers=failing("a"), orders=failing("a")))
    missing = broken("landing/day=2024-06-02: no such file or folder")
    text = shop.send(project(2, customers=good(), orders=failing("ab"), events=missing, stock=good()))
    assert text == (
        "shop: 1 table could not be checked, 1 failed, 1 recovered\n"
        "Run of Sun 2024-06-02 03:00 UTC\n\n"
        "❗ events could not be checked (owner: finance)\n"
        "• landing/day=2024-06-02: no such file or folder\n\n"
        "❌ orders failed (owner: finance)\n"
        "• new: b.required: 1 of 2 rows (50.0%)\n"
        "• a.required: 1 of 2 rows (50.0%)\n\n"
        "✅ customers recovered (owner: finance)"
    )


def test_only_a_change_is_an_alert(shop):
    nights = good(), failing("a"), failing("a"), failing("ab"), failing("b"), failing("ab"), good(), good()
    assert shop.titles(*nights) == [None, "failed", None, "failed", None, "failed", "recovered", None]


def test_a_cause_is_neither_sent_nor_stored(shop):
    checks = [replace(check, causes=[Cause("city = 'Quito'", 1, 1)]) for check in failing("ab").checks]
    text = shop.run(1, replace(failing("ab"), checks=checks))
    stored = [file.read_bytes() for file in shop.place.rglob("*") if file.is_file()]
    assert "a.required" in text
    assert stored
    assert b"Quito" not in b"".join([text.encode(), *stored])


def test_a_warning_is_no_alert(shop):
    assert shop.titles(replace(failing("a"), fail_levels=[]), good()) == [None, None]


def test_an_empty_table_is_a_failure(shop):
    assert "• the table has no rows" in shop.run(
        1, sparkdq.validate(NO_ROWS, {"columns": {"a": ["required"]}}).report()
    )


def test_an_error_is_new_only_if_it_is_of_another_kind(shop, tmp_path):
    def missing(day):
        with pytest.raises(SparkDQError) as raised:
            sparkdq.validate(str(tmp_path / f"{day}.csv"), {"columns": {"a": ["required"]}})
        return broken(str(raised.value))

    odd = [broken(f"in/{day}.csv: line {day} is too long") for day in (1, 22)]
    nights = missing("monday"), missing("tuesday"), lacking("a", good()), lacking("a", good()), lacking("b", good())
    error = "could not be checked"
    assert shop.titles(*nights, *odd, broken("it is odd"), lacking("b", good()), good()) == [
        *(error, None, error, None, error),
        *(error, None, error, error, "recovered"),
    ]


def test_a_check_that_has_an_error_has_not_recovered(shop):
    shop.run(1, failing("a"))
    assert "a.required: failed before, not judged now" in shop.run(2, lacking("a", good()), all_checks=True)
    assert shop.run(3, failing("a")).startswith("shop: orders failed")


def test_a_check_that_did_not_run_has_not_recovered(shop):
    by_tag, skipping = failing(of="b"), replace(failing(of="b"), skipped=["a.required"])
    assert shop.titles(failing("a"), by_tag, failing("a"), all_checks=False) == ["failed", None, None]
    assert shop.run(4, skipping, all_checks=True) is None
    assert shop.run(5, failing(of="a")).startswith("shop: orders recovered")


def test_a_check_with_nothing_to_judge_has_not_recovered(shop):
    def run(rule, **columns):
        return sparkdq.validate(pl.DataFrame(columns), {"columns": {"a": rule}}, allow_empty=True).report()

    rule = {"min": 0, "where": "b > 0"}
    bad, filtered, fixed = run(rule, a=[-1], b=[1]), run(rule, a=[-1], b=[0]), run(rule, a=[1], b=[1])
    empty = run(rule, **NO_ROWS.to_dict())
    assert shop.titles(bad, filtered, empty, bad, fixed) == ["failed", None, None, None, "recovered"]


def test_a_count_recovers_when_its_filter_matches_no_row(shop):
    few = [{"check": "row-count-max-check", "check-id": "few", "max-count": 1, "where": "a < 0"}]
    reports = [sparkdq.validate(pl.DataFrame({"a": [a, a]}), few).report() for a in (-1, 1)]
    assert shop.titles(*reports) == ["failed", "recovered"]


def anomaly(shop, day, values, **parameters):
    check = {"check": "anomaly-check", "check-id": "usual", "min-runs": 1, "season": "none"} | parameters
    rows, suite = pl.DataFrame({"a": values}, {"a": pl.Int64}), {"name": "orders", "checks": [check]}
    return sparkdq.validate(rows, suite, history=shop.place, now=night(day)).report()


def test_an_anomaly_says_how_many_rows_were_expected_and_a_new_series_is_no_recovery(shop):
    anomaly(shop, 1, [1] * 1000)
    assert "usual: 300 rows, expected about 1,000" in shop.run(2, anomaly(shop, 2, [1] * 300))
    assert shop.run(3, anomaly(shop, 3, [1] * 300, where="a > 0")) is None


def test_another_measure_is_not_told_and_a_null_that_became_normal_is_no_recovery(shop):
    reports = [anomaly(shop, day, [777 if day == 1 else None], metric="avg(a)") for day in range(1, 15)]
    assert shop.run(2, reports[1]).endswith("usual: failed on 1 row")
    assert reports[-1].passed
    assert shop.run(14, reports[-1]) is None


@pytest.mark.parametrize("error", [broken("t.csv: no such file"), lacking("b", good())])
def test_only_a_whole_run_recovers_from_its_error(shop, error):
    shop.run(1, error)
    assert shop.run(2, error, all_checks=False) is None
    assert shop.run(3, failing(of="b"), all_checks=False) is None
    assert shop.run(4, error) is None
    assert shop.run(5, failing("b", of="b"), all_checks=False).startswith("shop: orders failed")
    assert "recovered" in shop.run(6, good())


def test_runs_of_some_checks_recover_from_their_own_error(shop):
    titles = shop.titles(broken("odd"), broken("odd"), failing(of="b"), all_checks=False)
    assert titles == ["could not be checked", None, "recovered"]


@pytest.mark.parametrize("is_whole", [True, False])
def test_a_later_run_of_other_checks_makes_no_backfill(shop, is_whole):
    texts = []
    for day, columns in enumerate(["a", "a", "", "a"], 1):
        assert shop.run(day + 0.1, failing(of="b"), all_checks=False) is None
        texts.append(shop.run(day, failing(columns, of="ab" if is_whole else "a"), all_checks=is_whole))
    assert [text and text.split()[2] for text in texts] == ["failed", None, "recovered", "failed"]
    assert shop.run(2, failing(of="a"), all_checks=False) is None


def test_a_write_error_is_new_once_and_hides_no_failure(shop, tmp_path):
    def unsaved(column, report):
        suite, rows = {"columns": {"a": ["required"]}}, pl.DataFrame({"a": [1], "b": [1]})
        sparkdq.validate(rows, suite).write(passed=tmp_path / column, append=True)
        with pytest.raises(SparkDQError, match=f'"{column}"') as raised:
            sparkdq.validate(rows.with_columns(pl.lit("x").alias(column)), suite).write(
                passed=tmp_path / column, append=True
            )
        return replace(report, error=str(raised.value))

    assert shop.run(1, unsaved("a", good())).endswith("• its rows could not be saved")
    assert shop.run(2, report := unsaved("b", good())) is None
    assert "new: a.required" in shop.run(3, replace(failing("a"), error=report.error))


def test_removing_the_failing_check_is_a_recovery(shop):
    assert shop.titles(failing("a"), failing("a", of="b"), all_checks=True) == ["failed", "recovered"]


def test_a_table_that_did_not_run_or_was_removed_has_not_recovered(shop):
    shop.run(1, failing("a"))
    assert shop.send(project(2, events=good(), not_run=["orders"])) is None
    assert shop.send(project(3, events=good())) is None
    assert shop.run(4, failing("a")) is None


def test_the_same_night_again_is_an_alert_only_if_it_ends_otherwise(shop):
    assert shop.run(1, failing("a"))
    assert shop.run(1, failing("a")) is None
    assert "recovered" in shop.run(1, good())


def test_a_backfill_tells_its_own_failure_once_and_leaves_the_present_alone(shop):
    shop.run(10, failing("a"))
    assert shop.run(1, good()) is None
    assert shop.run(2, failing("a")) is None
    assert "Run of Mon 2024-06-03" in shop.run(3, failing("b"))
    assert shop.run(4, failing("b")) is None
    assert shop.run(11, failing("a")) is None


def test_a_run_dated_far_ahead_does_not_hide_recoveries(shop):
    shop.run(100_000, failing("a"))
    assert "recovered" in shop.run(1, good())


def test_projects_that_share_a_history_are_kept_apart(shop):
    shop.run(1, failing("a"))
    assert shop.send(project(2, "depot", orders=good())) is None
    assert shop.send(project(3, "depot", orders=failing("a"))).startswith("depot: orders failed")


def test_an_address_hears_of_its_own_tables_once_and_a_new_one_of_what_is_broken(shop):
    both = {"orders": failing("a"), "events": failing("b"), "stock": failing("a")}
    shop.recipients = [Recipient(shop.server.address, name, [name]) for name in ("orders", "events")]
    assert "stock" not in shop.send(project(1, **both))
    with Webhook() as other:
        shop.recipients.append(Recipient(other.address, "new", ["stock"]))
        assert shop.send(project(2, **both)) is None
        assert [each["title"] for each in other.messages] == ["shop: stock failed"]


def test_without_a_history_every_failure_is_new(shop):
    for day, report in enumerate([failing("a"), failing("a"), good()], 1):
        assert notify(project(day, orders=report), shop.recipients, None) == []
    assert [each["title"] for each in shop.server.messages] == ["shop: orders failed"] * 2


def test_a_read_only_history_sends_and_writes_nothing(shop):
    assert notify(project(1, orders=failing("a")), shop.recipients, History(shop.place, read_only=True)) == []
    assert not shop.server.messages
    assert not shop.place.exists()


def test_an_unsent_alert_is_reported_and_goes_with_the_next_run_to_that_address_alone(shop):
    with Webhook() as other:
        shop.recipients.append(Recipient(other.address, "other", ["orders"]))
        shop.server.stop()
        shop.run(1, failing("a"))
        assert shop.unsent == [
            "${env:HOOK}: the alert could not be sent: the service is down, or refused it. The next run will send it."
        ]
        shop.server.start()
        assert shop.run(2, good()) == (
            "shop: orders recovered (1 late alert)\n"
            "Run of Sun 2024-06-02 03:00 UTC\n\n"
            "✅ orders recovered (owner: finance)\n"
            "Before that, it failed on Sat 2024-06-01 03:00 UTC\n"
            "• a.required: 1 of 2 rows (50.0%)"
        )
        assert shop.run(3, good()) is None
        assert [each["title"] for each in other.messages] == ["shop: orders failed", "shop: orders recovered"]


def test_a_run_of_other_tables_sends_what_is_unsent(shop):
    shop.server.status = 500
    shop.run(1, failing("a"))
    shop.server.status = 200
    assert "orders failed on Sat 2024-06-01" in shop.send(project(2, events=good(), not_run=["orders"]))
    assert shop.run(3, failing("a")) is None


def test_a_good_night_with_the_server_down_gives_nothing(shop):
    shop.server.stop()
    shop.run(1, good())
    assert shop.unsent == []
    shop.server.start()
    assert shop.run(2, good()) is None


def test_a_long_outage_keeps_the_first_alert_the_latest_and_a_count(shop):
    shop.server.stop()
    shop.titles(*[failing("a"), good()] * 10)
    assert len(json.loads(next(shop.place.iterdir()).read_text())["unsent"]) == 10
    shop.server.start()
    text = shop.run(21, good())
    assert all(part in text for part in ["(20 late alerts)", "2024-06-01", "2024-06-20", "10 more times"])


def test_a_run_killed_while_it_sends_loses_no_alert(shop, monkeypatch):
    monkeypatch.setattr(notifying, "deliver", sys.exit)
    with pytest.raises(SystemExit):
        shop.run(1, failing("a"))
    monkeypatch.undo()
    assert "it failed on Sat 2024-06-01" in shop.run(2, good())


def test_a_run_killed_once_it_is_in_the_history_loses_no_alert(shop):
    shop.run(1, good())
    runs = [Point(night(day), "failed" if day == 2 else "passed", 2, 0) for day in range(1, 5)]
    texts = [
        shop.send(ProjectReport("shop", night(day), [TableReport("orders", None, good(), runs[:day])]))
        for day in (3, 4)
    ]
    assert "it failed on Sun 2024-06-02" in texts[0]
    assert texts[1] is None


def test_runs_of_different_tables_may_overlap(shop):
    def run_events():
        shop.server.on_request = lambda: None
        notify(project(1, events=failing("b"), not_run=["orders"]), shop.recipients, History(shop.place))

    shop.server.on_request = run_events
    notify(project(1, orders=failing("a"), not_run=["events"]), shop.recipients, History(shop.place))
    assert [each["title"] for each in shop.server.take()] == ["shop: events failed", "shop: orders failed"]
    assert shop.send(project(2, orders=failing("a"), events=failing("b"))) is None


@pytest.mark.parametrize("content", [b"", b"\xff\x00", b"[]", b"{}", b'{"format_version": 1, "unsent": [1]}'])
def test_a_damaged_state_is_reported_and_replaced(shop, caplog, content):
    shop.run(1, failing("a"))
    next(shop.place.iterdir()).write_bytes(content)
    assert shop.run(2, failing("a"))
    assert "is damaged" in caplog.text
    assert shop.run(3, failing("a")) is None


def test_a_newer_state_is_left_alone(shop, caplog):
    shop.run(1, good())
    file = next(shop.place.iterdir())
    file.write_text('{"format_version": 2}')
    assert shop.run(2, failing("a"))
    assert "takes a newer sparkdq" in caplog.text
    assert file.read_text() == '{"format_version": 2}'


def test_a_history_that_cannot_be_used_stops_no_alert(shop):
    shop.place.write_text("a file")
    assert shop.run(1, failing("a"))
    shop.server.stop()
    shop.run(2, failing("a"))
    assert shop.unsent[0].endswith("It is not kept for the next run.")


def test_format_1_opens(tmp_path, requests_made):
    shutil.copytree(STORED, tmp_path / "history")
    recipients = [Recipient("json://127.0.0.1/stored", "hook", ["orders"])]
    assert notify(project(3, orders=lacking("b", failing("a"))), recipients, History(tmp_path / "history")) == []
    (message,) = requests_made
    assert message["title"] == "shop: orders could not be checked (2 late alerts)"
    assert 'missing column "b"' in message["message"]
    assert "it failed on Sat 2024-06-01" in message["message"]


def test_a_history_on_s3(webhook, s3):  # noqa: F811
    shop = Shop(webhook, f"{s3}/history")
    assert shop.titles(failing("a"), failing("a"), good()) == ["failed", None, "recovered"]


def test_a_server_that_hangs_holds_up_neither_other_addresses_nor_the_exit(shop):
    program = f"""
import datetime as dt
from sparkdq.integrations.alerts import Recipient, delivery, notify
from sparkdq.reports import Report
from sparkdq.reports.project import ProjectReport, TableReport
import sys
now = dt.datetime.now(dt.UTC)
delivery.require_address(sys.argv[1])
delivery.TIME_LIMIT = 2
report = ProjectReport("shop", now, [TableReport("t", None, Report.of_error("t", "odd", now))])
recipients = [Recipient(sys.argv[1], "slow", ["t"]), Recipient("{shop.server.address}", "quick", ["t"])]
print(*notify(report, recipients, None))
"""
    released = threading.Event()
    with Webhook() as hanging:
        hanging.on_request = released.wait
        try:
            output = subprocess.check_output([sys.executable, "-c", program, f"{hanging.address}?rto=600"], timeout=60)
        finally:
            hanging.status = 500
            released.set()
    assert output.decode().startswith("slow: the alert could not be sent: no answer within 2 s.")
    assert len(shop.server.messages) == 1


def test_the_address_is_never_shown_logged_or_stored(shop, caplog):
    caplog.set_level(1)
    shop.run(1, failing("a"))
    shop.server.stop()
    shop.run(2, good())
    with pytest.raises(InvalidCheckConfigurationError, match="Apprise cannot use this address") as raised:
        require_address(f"nowhere://{TOKEN}")
    stored = [(file.name, file.read_text()) for file in shop.place.iterdir()]
    seen = f"{caplog.text} {shop.unsent} {shop.recipients} {raised.value} {raised.value.__context__} {stored}"
    assert TOKEN not in seen
    assert "127.0.0.1" not in seen
    logging.getLogger("apprise").info("the program's own")
    assert "the program's own" in caplog.text


@pytest.mark.parametrize("address", ["", "hook", "json://", "slack://short", "json://["])
def test_an_address_that_apprise_cannot_use_is_refused(address):
    with pytest.raises(InvalidCheckConfigurationError):
        require_address(address)


def test_the_extra_is_named_if_it_is_missing(shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(InvalidCheckConfigurationError, match=r"sparkdq\[alerts\]"):
        require_address(shop.server.address)


def test_no_value_of_the_data_is_sent_or_stored(shop):
    rows = pl.DataFrame({"name": ["Ada", "Ada"], "pay": [98765, 98765]})
    by_name = {"check": "row-count-min-check", "check-id": "many", "min-count": 5, "group-by": ["name"]}
    report = sparkdq.validate(rows, {"columns": {"name": ["unique"], "pay": {"max": 1}}, "checks": [by_name]}).report()
    assert "Ada" in str(report)
    errors = [
        'invalid input syntax for type integer: "Ada"',
        'in: column "pay" is Int64, which the folder of name=Ada does not fit',
        str(MissingColumnError("Adam", ["Ada"])).replace("Adam", "name"),
        "duckdb://Ada/shop.db: no such file",
        "in/\udcff.csv: no such file",
    ]
    shop.server.status = 500
    shop.titles(report, *map(broken, errors))
    stored = next(shop.place.iterdir()).read_text()
    shop.server.status = 200
    text = shop.run(9, good())
    assert "many: 1 of 1 group, 2 rows" in text
    assert not re.search("Ada|98,?765", stored + text)


SLACK = "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"
SERVICES = {
    SLACK: 4000,
    f"{SLACK}?format=markdown": 4000,
    f"discord://{'1' * 24}/{'t' * 64}?overflow=split": 2000,
    "tgram://123456789:abcdefg_hijklmnop/100": 4096,
    "mmost://127.0.0.1/token": 4000,
    "gchat://space/key/token": 4000,
    "workflow://127.0.0.1/workflow/signature": 1000,
}
MARKUP = [
    *("<!channel>", "<@U123>", "@everyone", "<#C1>", "<b>x</b>", "&lt;", "**x**", "_x_", "a__x__b", "~~x~~", "||x||"),
    *("`x`", "[x](y)", "https://example.com", "example.com", "10.0.0.1", "/start", "#general", ":fire:", "x\n# y"),
]


@pytest.fixture
def requests_made(monkeypatch):
    """The JSON bodies that Apprise posts. None leaves the process."""
    import requests

    bodies = []

    def answer(_, method, url, data=None, **options):
        bodies.append(options.get("json") or json.loads(data))
        response = requests.Response()
        response.status_code, response._content = 200, b"ok"
        return response

    monkeypatch.setattr(requests.Session, "request", answer)
    monkeypatch.delattr(socket, "getaddrinfo")
    return bodies


def texts_in(body):
    if isinstance(body, dict | list):
        return [text for each in (body.values() if isinstance(body, dict) else body) for text in texts_in(each)]
    return [body] if isinstance(body, str) else []


@pytest.mark.parametrize("address", SERVICES)
@pytest.mark.parametrize("names", [MARKUP[:10], MARKUP[10:]], ids=["tags", "links"])
def test_names_stay_text_on_each_service(requests_made, address, names):
    name = " ".join(names)
    report = replace(failing("a"), checks=[replace(failing("a").checks[0], check_id=name)])
    tables = [TableReport(name, name, report), TableReport("events", None, broken(f"{name}: no such file"))]
    assert notify(ProjectReport(name, night(1), tables), [Recipient(address, "hook", [name, "events"])], None) == []
    (body,) = requests_made
    text = "\n".join(each for each in texts_in(body) if "failed" in each).replace("\\", "")
    assert inert(name) in text.replace("&nbsp;", " ")
    assert [each for each in names if each in text] == []


@pytest.mark.parametrize("text", MARKUP)
def test_markdown_finds_nothing_in_a_name(text):
    assert inert(text) != text
    assert MarkdownIt().enable("strikethrough").render(f"• {inert(text)}") == f"<p>• {inert(text)}</p>\n"


@pytest.mark.parametrize("text", ["order_items", "amount.min", "end >= start", "share < 0.5", "in/a-1.csv", "größe"])
def test_ordinary_names_are_sent_as_they_are(text):
    assert inert(text) == text


@pytest.mark.parametrize(("address", "limit"), SERVICES.items())
def test_200_broken_tables_are_one_message_that_fits(requests_made, address, limit):
    reports = {f"table_{number:03}": failing("ab") for number in range(199)} | {"worst": broken("odd")}
    assert notify(project(1, **reports), [Recipient(address, "hook", reports)], None) == []
    (body,) = requests_made
    text = "\n".join(each for each in texts_in(body) if "failed" in each)
    assert len(text.encode()) <= min(limit, delivery.LONGEST_MESSAGE)
    text = text.replace("\\", "").replace("&nbsp;", " ")
    assert text.index("worst") < text.index("000")
    assert f"And {199 - text.count('❌')} more tables failed." in text
