import json
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest
from jsonschema import Draft202012Validator

from sparkdq.reports import Report, junit, markdown, wording
from sparkdq.reports.schema import report_schema
from sparkdq.reports.trends import Point

# Written by the first version that had errors. It must never be regenerated.
FORMAT_2 = Path(__file__).with_name("format-2.json")


def test_a_report_of_format_2_opens_and_shows_in_every_form():
    stored, report = json.loads(FORMAT_2.read_bytes()), Report.load(FORMAT_2)
    Draft202012Validator(report_schema()).validate(stored)
    assert Report.from_dict(report.to_dict()) == report
    assert (report.status, report.to_dict()["format_version"]) == ("error", 2)
    assert report.to_frame()["status"].to_list() == ["error", "failed", "unjudged"]
    for text in (str(report), markdown.render(report), junit.render(report)):
        assert all(each in text for each in ("made in part", 'missing column "amount"', "none counts as passed"))
    suites = fromstring(junit.render(report))
    assert (suites.get("errors"), suites.get("failures"), suites[0].get("skipped")) == ("1", "1", "1")


def test_a_run_without_checks_is_an_error_in_every_form(report_of):
    report = Report.of_error("orders", "<b>\x1b\n``` @all", report_of().summary.timestamp)
    assert Report.from_dict(report.to_dict()).to_dict() == report.to_dict()
    assert report.to_frame().select("gate_passed", "check_id", "status").rows() == [(False, None, "error")]
    assert str(report) == "orders\n\nThe run could not be made.\n<b>\\x1b\n``` @all"
    assert "````text\n<b>\\x1b\n``` @all\n````" in markdown.render(report)
    suites = fromstring(junit.document("shop", [junit.suite_element(report), junit.suite_element(report_of({}))]))
    assert (suites.get("tests"), suites.get("errors"), suites.get("failures")) == ("2", "1", "1")


def test_an_error_in_a_trend_takes_format_2(report_of):
    point = Point(report_of().summary.timestamp, "failed", 3, 2)
    trends = [point], [replace(point, status="error"), point]
    assert [report_of({"trend": trend}).to_dict()["format_version"] for trend in trends] == [1, 2]


@pytest.mark.parametrize("note", ["not judged yet: 1 of 7 earlier runs", "not compared yet: there is no earlier run"])
def test_a_check_that_was_not_judged_looks_like_no_pass(report_of, note):
    report = report_of({"kind": "aggregate", "status": "passed", "failed_rows": 0, "metrics": {"note": note}}, failed=0)
    assert (report.passed, report.to_dict()["checks"][0]["judged"]) == (True, False)
    assert "\n? end-after-start" in str(report)
    assert "| ❔ not judged |" in markdown.render(report)
    assert note in fromstring(junit.render(report)).find(".//skipped").get("message")


@pytest.mark.parametrize(
    ("value", "bounds", "shown"),
    [
        (Decimal("0E-20"), [], "0"),
        (6.0, [], "6"),
        (208.83992653722515, [], "208.84"),
        (208.83992653722515, [208.84], "208.8399"),
        (0.30000000000000004, [], "0.3"),
        (0.30000000000000004, [Decimal("0.3")], "0.30000000000000004"),
        (0.99999999, [], "0.99999999"),
        (Decimal("1234567.8900"), [], "1234567.89"),
        (10**30 + 1, [], "1" + "0" * 29 + "1"),
        (1.23456789e-20, [], "1.23457e-20"),
        (1e300, [], "1e+300"),
        (float("nan"), [], "NaN"),
        (True, [], "true"),
        ({"a": 2 / 3}, [], '{"a": 0.666667}'),
    ],
)
def test_a_figure_is_short_and_stays_on_its_side_of_a_bound(value, bounds, shown):
    assert wording.figure(value, bounds) == shown


def test_a_bound_is_found_in_the_expectation_and_a_sample_is_never_rounded(report_of):
    check = {"expectation": "share >= 99.5%", "metrics": {"value": 0.99499999}, "samples": [{"x": 0.123456789}]}
    assert list(wording.notes_on(report_of(check).checks[0], 1)) == ["value=0.99499999", "e.g. x=0.123456789"]


def test_a_metric_is_not_its_own_bound():
    assert wording.show_metrics({"mean": 208.83992653722515}) == "mean=208.84"
