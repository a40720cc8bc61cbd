"""A report as GitHub's Markdown, for a pull request or a job summary.

Users' text stands only in code spans and fences. Escaping would not do: GitHub links `@name`, `#1` and bare URLs after
it has undone the escapes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sparkdq.reports import wording
from sparkdq.reports.incidents import Incident, Incidents, later_causes, listed, share_of
from sparkdq.reports.sources import how_it_was_read

if TYPE_CHECKING:
    from sparkdq.reports.model import CheckReport, Report

# The worst comes first.
_STATES = {
    "error": "🛑 error",
    "failed": "❌ failed",
    "noted": "⚠️ warning",
    "tolerated": "🟡 tolerated",
    "unjudged": "❔ not judged",
    "idle": "⚪ no rows",
    "passed": "✅ passed",
}
GATE_MARKS = {"open": "✅", "closed": "❌", "error": "🛑"}
# In bytes. With the heading they stay under 65,536, the most that a comment may hold.
_ROOM_FOR_FINDINGS, _ROOM_FOR_EVIDENCE, _ROOM_FOR_PASSES, _ROOM_FOR_SKIPPED = 26_000, 22_000, 10_000, 2_100
_ROOM_FOR_CAUSES = 8_000  # Out of that for the evidence.
_MOST_NOTES, _MOST_ERROR_LINES = 20, 5
_LONGEST_LINE = 500


def render(report: Report) -> str:
    def harm(check: CheckReport) -> tuple[int, int]:
        return list(_STATES).index(wording.state_of(check, report)), -check.failed_rows

    checks = sorted(report.checks, key=harm)
    findings = [check for check in checks if wording.state_of(check, report) != "passed"]
    passes = checks[len(findings) :]
    evidence = [block for check in findings for block in _evidence(check, report.sample_limit)]

    verdict = report.verdict.partition(" (")[0].removesuffix(".")  # The table gives the ids.
    blocks = [f"### {GATE_MARKS[report.status]} {verdict}"]
    blocks += [f"{code_span(wording.heading(report))} at {report.summary.timestamp.isoformat(' ', 'seconds')}"]
    if error := code_block(report.error.splitlines(), _MOST_ERROR_LINES) if report.error else "":
        blocks.append(error)
    blocks += [wording.totals(report)]
    if reading := how_it_was_read(report.source or {}):
        blocks.append(code_span(reading))
    if report.skipped:
        ids = fitting([code_span(check_id) for check_id in report.skipped], _ROOM_FOR_SKIPPED)
        blocks += [f"Not checked: {', '.join(ids)}", *_left_out(len(report.skipped) - len(ids))]
    if findings:
        blocks += _table(findings, report, _ROOM_FOR_FINDINGS)
    blocks += (causes := _causes(list(Incidents(findings))))
    if evidence:
        shown = fitting(evidence, _ROOM_FOR_EVIDENCE - len("".join([error, *causes]).encode()))
        blocks += folded("Evidence", [*shown, *_left_out(len(evidence) - len(shown))])
    if passes:
        blocks += folded(f"{wording.counted(len(passes), 'check')} passed", _table(passes, report, _ROOM_FOR_PASSES))
    return "\n\n".join(blocks) + "\n"


def _table(checks: Sequence[CheckReport], report: Report, room: int) -> list[str]:
    rows = fitting([_row(check, report) for check in checks], room)
    table = "\n".join(["| Status | Check | Expects | Outcome |", "| --- | --- | --- | --- |", *rows])
    return [table, *_left_out(len(checks) - len(rows))]


def _row(check: CheckReport, report: Report) -> str:
    outcome = wording.outcome_of(check)
    cells = [
        _STATES[wording.state_of(check, report)],
        code_span(check.check_id),
        code_span(wording.expectation_of(check)),
        # It ends in the tolerance, which in a stored report could be any text.
        outcome if re.fullmatch(r"(?:[a-z ,()%]|<?[\d.]*\d)*+", outcome) else code_span(outcome),
    ]
    return table_row(cells)


def _causes(incidents: Sequence[Incident]) -> list[str]:
    items = fitting(list(map(_incident, incidents)), _ROOM_FOR_CAUSES)
    left_out = _left_out(sum(len(incident.checks) for incident in incidents[len(items) :]))
    return ["**Where the failures are**", "\n".join(items), *left_out] if items else []


def _incident(incident: Incident) -> str:
    segment, first = f"where {code_span(incident.where)} {incident.size}".rstrip(), incident.checks[0]
    if not incident.is_shared:
        failures = wording.counted(first.failed_rows, "failure")
        return f"- {code_span(first.check_id)} has {failures}. {share_of(first)} of them are {segment}."
    shares = [
        f"{share_of(check)} of {code_span(wording.cut(check.check_id, wording.LONGEST_VALUE))}"
        for check in incident.checks
    ]
    return f"- One incident: {len(shares):,} checks fail {segment}. Of their failures it holds {listed(shares)}."


def _evidence(check: CheckReport, sample_limit: int) -> Iterator[str]:
    if notes := [*later_causes(check), *wording.notes_on(check, sample_limit)]:
        yield f"{code_span(check.check_id)}\n\n{code_block(notes, _MOST_NOTES)}"


def code_block(lines: Sequence[str], most: int) -> str:
    """The first lines of any text, in a fence that they cannot close."""
    text = "\n".join(map(_line, [*lines[:most], "..."] if len(lines) > most else lines))
    fence = _backticks_around(text).ljust(3, "`")
    return f"{fence}text\n{text}\n{fence}"


def table_row(cells: Sequence[str]) -> str:
    """A row of a table. Users' text must be in code spans already."""
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def folded(title: str, blocks: list[str]) -> list[str]:
    return [f"<details><summary>{title}</summary>", *blocks, "</details>"]


def fitting(parts: list[str], room: int) -> list[str]:
    """The first parts, as many as fit with their line ends."""
    for number, part in enumerate(parts):
        if (room := room - len(part.encode()) - 2) < 0:
            return parts[:number]
    return parts


def _left_out(checks: int) -> list[str]:
    return [f"And {wording.counted(checks, 'more check')}. The HTML and JSON reports have them all."] if checks else []


def code_span(text: str) -> str:
    """Any text as code on one line, cut if it is long."""
    text = _line(text) or " "
    ticks = _backticks_around(text)
    # Markdown takes one space off each end, unless there are only spaces.
    pad = " " if text.strip(" ") and text.strip("` ") != text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def _line(text: str) -> str:
    return wording.cut(wording.printable(text), _LONGEST_LINE)


def _backticks_around(text: str) -> str:
    return "`" + max(re.findall("`+", text), default="")
