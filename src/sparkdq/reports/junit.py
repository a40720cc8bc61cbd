"""A report as JUnit XML: a test case for each check. It holds a failure or an error unless the gate is open."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sparkdq.reports import wording
from sparkdq.reports.incidents import Incidents
from sparkdq.reports.wording import printable  # XML 1.0 has no way to write most control characters.

if TYPE_CHECKING:
    from sparkdq.reports.model import CheckReport, Report


def render(report: Report) -> str:
    return document(report.name or "sparkdq", [suite_element(report)])


def document(name: str, suites: Sequence[Element]) -> str:
    """A whole file, of the elements that `suite_element` gives."""
    root = Element("testsuites", _counts([case for each in suites for case in each.iter("testcase")]))
    root.set("name", printable(name))
    root.extend(suites)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def suite_element(report: Report, name: str | None = None) -> Element:
    """One report's `<testsuite>`, by default under its suite's name."""
    name = printable(name or report.name or "sparkdq")
    # Viewers hide what a case that passes has printed, so a failure tells each incident.
    incidents = Incidents(sorted(report.checks, key=lambda check: wording.state_of(check, report) != "failed"))
    cases = [_case(check, report, name, incidents) for check in report.checks]
    for check_id in report.skipped:
        cases.append(Element("testcase", classname=name, name=printable(check_id), time="0"))
        SubElement(cases[-1], "skipped", message="Not checked.")
    if report.error and all(check.status != "error" for check in report.checks):
        cases.append(Element("testcase", classname=name, name="the run is made", time="0"))
        lines = list(map(printable, report.error.splitlines()))
        SubElement(cases[-1], "error", message=" ".join(lines), type="RunError").text = "\n".join(lines)
    if report.status == "closed" and not report.blocking:
        cases.append(Element("testcase", classname=name, name="the input has rows", time="0"))
        SubElement(cases[-1], "failure", message=report.verdict, type="EmptyInput").text = report.verdict

    skipped = str(sum(case.find("skipped") is not None for case in cases))
    timestamp = report.summary.timestamp.isoformat(timespec="seconds")
    suite = Element("testsuite", _counts(cases), name=name, skipped=skipped, timestamp=timestamp)
    suite.extend(cases)
    summary = [wording.heading(report), wording.totals(report), report.verdict, *(report.error or "").splitlines()]
    SubElement(suite, "system-out").text = "\n".join(map(printable, summary))
    return suite


def _counts(cases: Sequence[Element]) -> dict[str, str]:
    return {
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": str(sum(case.find("error") is not None for case in cases)),
        "time": "0",  # Checks share their passes, so none has a time of its own.
    }


def _case(check: CheckReport, report: Report, suite_name: str, incidents: Incidents) -> Element:
    case = Element("testcase", classname=suite_name, name=printable(check.check_id), time="0")
    message = printable(f"{wording.expectation_of(check)}: {wording.outcome_of(check)}")
    notes = [*incidents.notes_on(check), *wording.notes_on(check, report.sample_limit)]
    story = "\n".join([message, *map(printable, notes)])
    match wording.state_of(check, report):
        case "error":
            SubElement(
                case, "error", message=printable(check.error or message), type=printable(check.check)
            ).text = story
        case "failed":
            SubElement(case, "failure", message=message, type=printable(check.check)).text = story
        case "noted":  # JUnit has no warnings, and a pass would hide it.
            SubElement(case, "skipped", message=f"Failed, but leaves the gate open. {message}")
            SubElement(case, "system-out").text = story
        case "idle" | "unjudged":
            SubElement(case, "skipped", message=message)
        case "tolerated":
            SubElement(case, "system-out").text = story
    return case
