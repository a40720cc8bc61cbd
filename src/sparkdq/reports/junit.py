"""A report as JUnit XML: a test case for each check. It holds a failure if, and only if, the gate is closed."""

from __future__ import annotations

from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sparkdq.reports import wording
from sparkdq.reports.wording import printable  # XML 1.0 has no way to write most control characters.

if TYPE_CHECKING:
    from sparkdq.reports.model import CheckReport, Report


def render(report: Report) -> str:
    name = printable(report.name or "sparkdq")
    cases = [_case(check, report, name) for check in report.checks]
    for check_id in report.skipped:
        cases.append(Element("testcase", classname=name, name=printable(check_id), time="0"))
        SubElement(cases[-1], "skipped", message="Not checked.")
    if not report.passed and not report.blocking:
        cases.append(Element("testcase", classname=name, name="the input has rows", time="0"))
        SubElement(cases[-1], "failure", message=report.verdict, type="EmptyInput").text = report.verdict

    counts = {
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": "0",
        "time": "0",  # Checks share their passes, so none has a time of its own.
    }
    skipped = str(sum(case.find("skipped") is not None for case in cases))
    root = Element("testsuites", counts, name=name)
    timestamp = report.summary.timestamp.isoformat(timespec="seconds")
    suite = SubElement(root, "testsuite", counts, name=name, skipped=skipped, timestamp=timestamp)
    suite.extend(cases)
    summary = [wording.heading(report), wording.totals(report), report.verdict]
    SubElement(suite, "system-out").text = "\n".join(map(printable, summary))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(check: CheckReport, report: Report, suite_name: str) -> Element:
    case = Element("testcase", classname=suite_name, name=printable(check.check_id), time="0")
    message = printable(f"{wording.expectation_of(check)}: {wording.outcome_of(check)}")
    story = "\n".join([message, *map(printable, wording.notes_on(check, report.sample_limit))])
    match wording.state_of(check, report):
        case "failed":
            SubElement(case, "failure", message=message, type=printable(check.check)).text = story
        case "noted":  # JUnit has no warnings, and a pass would hide it.
            SubElement(case, "skipped", message=f"Failed, but leaves the gate open. {message}")
            SubElement(case, "system-out").text = story
        case "idle":
            SubElement(case, "skipped", message=message)
        case "tolerated":
            SubElement(case, "system-out").text = story
    return case
