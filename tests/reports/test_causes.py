"""How causes are shown as text. test_html.py has the page."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from jsonschema import validate

from sparkdq.reports import Cause, Report, junit, markdown
from sparkdq.reports.project import ProjectReport, TableReport
from sparkdq.reports.schema import report_schema
from sparkdq.reports.terminal import render
from sparkdq.reports.wording import cause_line

IOS, LATE = "source = 'ios' AND version = '5.2'", "day >= DATE '2024-05-30'"
LINE = f"96% of them are where {IOS} (3% of the rows)"


def failing(check_id, failed, *causes, **more):
    return {"check_id": check_id, "checked_rows": 1_000_000, "failed_rows": failed, "causes": causes, **more}


AMOUNT = failing("amount", 4120, Cause(IOS, 30_000, 3955), expectation="amount not NULL")
CURRENCY = failing("currency", 1000, Cause(IOS, 30_000, 700), Cause("shop = 7", 500, 290))
TOTAL = failing("total", 50, Cause(IOS, 30_000, 50))
OTHER = failing("other", 200, Cause(LATE, 100_000, 200))


@pytest.fixture
def report(report_of):
    return report_of(AMOUNT, OTHER, CURRENCY, TOTAL, rows=1_000_000, failed=5000)


def project_of(report):
    return ProjectReport("shop", report.summary.timestamp, [TableReport("orders", None, report)], [])


def test_a_cause_stands_right_below_its_check(report_of):
    lines = render(report_of(AMOUNT | {"description": "Needed to bill."})).splitlines()
    assert lines[2:5] == [
        "✗ amount  amount not NULL  4,120 of 1,000,000 rows (0.4%)",
        f"    {LINE}",
        "    Needed to bill.",
    ]


@pytest.mark.parametrize(
    ("part", "shown"),
    [(1, "<0.1%"), (400, "0.4%"), (1000, "1%"), (99_000, "99%"), (99_600, "99.6%"), (99_999, "99.9%"), (10**5, "100%")],
)
def test_a_share_is_never_rounded_to_all_or_none(part, shown):
    assert cause_line(Cause("a", part, part), 10**5, 10**5) == f"{shown} of them are where a ({shown} of the rows)"


def test_an_incident_is_told_once_and_names_its_checks(report):
    assert [line.strip() for line in render(report).splitlines() if line.startswith(" ")] == [
        LINE,
        "one incident with currency and total",
        f"100% of them are where {LATE} (10% of the rows)",
        "70% of them are in the same incident as amount",
        "29% of them are where shop = 7 (<0.1% of the rows)",
        "100% of them are in the same incident as amount",
    ]


def test_a_large_incident_counts_the_checks_that_it_does_not_name(report_of):
    text = render(report_of(*(TOTAL | {"check_id": f"c{n}"} for n in range(30))))
    assert "one incident with c1, c2, c3, c4, c5, c6, c7, c8 and 21 more" in text


def test_markdown_has_the_first_causes_unfolded(report):
    unfolded, _, evidence = markdown.render(report).partition("<details>")
    assert unfolded.strip().splitlines()[-2:] == [
        f"- One incident: 3 checks fail where `{IOS}` (3% of the rows). "
        "Of their failures it holds 96% of `amount`, 70% of `currency` and 100% of `total`.",
        f"- `other` has 200 failures. 100% of them are where `{LATE}` (10% of the rows).",
    ]
    assert "shop = 7" in evidence
    assert IOS not in evidence


def test_an_incident_has_no_one_size_if_its_checks_see_different_rows(report_of):
    assert f"fail where `{IOS}`. Of" in markdown.render(report_of(AMOUNT, TOTAL | {"checked_rows": 60_000}))


def test_markdown_with_many_long_causes_fits_a_comment(report_of):
    checks = [failing(f"{n}{'名' * 300}", 9, *[Cause(f"{n // 2}{'名' * 900}", 9, 3)] * 3) for n in range(400)]
    passes = [{"check_id": f"{n}{'名' * 30}", "status": "passed"} for n in range(400)]
    assert len(markdown.render(report_of(*checks, *passes)).encode()) < 65_536


def test_in_junit_a_case_that_fails_tells_the_incident(report_of):
    root = ElementTree.fromstring(junit.render(report_of(TOTAL | {"status": "tolerated", "tolerance": 99}, AMOUNT)))
    assert root.findtext(".//failure").splitlines()[1:] == [LINE, "one incident with total"]
    assert "in the same incident as amount" in root.findtext(".//testcase/system-out")


def test_a_project_does_not_refer_to_a_check_that_it_leaves_out(report_of):
    text = str(project_of(report_of(TOTAL | {"status": "tolerated"}, AMOUNT)))
    assert LINE in text
    assert "incident" not in text


def test_causes_are_stored_and_an_older_report_has_none(report):
    stored = json.loads(json.dumps(report.to_dict()))
    validate(stored, report_schema())
    assert stored["checks"][0]["causes"] == [{"where": IOS, "rows": 30_000, "failed_rows": 3955}]
    assert render(Report.from_dict(stored)) == render(report)
    del stored["checks"][0]["causes"]
    assert not Report.from_dict(stored).checks[0].causes


@pytest.mark.parametrize("extension", ["json", "md", "xml", "html"])
def test_every_form_has_causes_only_with_samples(report, tmp_path, extension):
    path, report = tmp_path / f"report.{extension}", replace(report, sample_limit=5)
    for whole in [report] if extension == "html" else [report, project_of(report)]:
        whole.save(path)
        assert path.read_text("utf-8").count("version = ") == (3 if extension == "json" else 1)
        whole.with_samples_cut_to(0).save(path)
        assert not any(word in path.read_text("utf-8").split("</style>")[-1] for word in ("version = ", "incident"))


def test_a_site_has_causes_on_the_tables_pages_alone(report, tmp_path):
    project_of(report).save(f"{tmp_path}/site/")
    assert "version = " in (tmp_path / "site/tables/orders.html").read_text("utf-8")
    assert "version = " not in (tmp_path / "site/index.html").read_text("utf-8")


def test_a_frame_has_no_cause(report):
    assert "ios" not in report.to_frame().write_csv()


def test_a_segment_cannot_steer_a_terminal(report_of):
    text = render(report_of(*(failing(name, 9, Cause("a = '\x1b[2J\n\u202e'", 9, 9)) for name in ("\x1b1", "\x1b2"))))
    assert r"where a = '\x1b[2J\n\u202e'" in text
    assert "\x1b" not in text
