"""A report as lines of text, in which a check is read at a glance."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from rich.cells import cell_len

from sparkdq.reports.sources import how_it_was_read
from sparkdq.reports.wording import expectation_of, heading, notes_on, outcome_of, printable, state_of, totals

if TYPE_CHECKING:
    from sparkdq.reports.model import Report

_RED, _GREEN, _YELLOW, _DIM, _BOLD = "31", "32", "33", "2", "1"
_MARKS = {
    "passed": "✓+",
    "tolerated": "~~",
    "failed": "✗x",
    "noted": "!!",
    "idle": "--",
    "unjudged": "??",
    "error": "EE",
}
_COLOURS = {
    "passed": _GREEN,
    "tolerated": _YELLOW,
    "failed": _RED,
    "noted": _YELLOW,
    "idle": _DIM,
    "unjudged": _DIM,
    "error": _RED,
}
_GAP = "  "
_NOTE_INDENT = "    "


def render(report: Report, *, width: int = 120, colour: bool = False, unicode: bool = True) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    rows = [(printable(check.check_id), expectation_of(check), outcome_of(check)) for check in report.checks]
    id_width, expectation_width, outcome_width = (max((cell_len(row[n]) for row in rows), default=0) for n in range(3))
    id_width = min(id_width, width // 3)
    room = width - 2 - id_width - outcome_width - 2 * len(_GAP)
    expectation_width = max(min(expectation_width, room), 1)

    lines = [paint(line, _BOLD) for line in _wrap(heading(report), width)]
    lines += [*(paint(line, _DIM) for line in _wrap(how_it_was_read(report.source or {}), width)), ""]
    for check, (check_id, expectation, outcome) in zip(report.checks, rows, strict=True):
        state = state_of(check, report)
        mark = paint(_MARKS[state][not unicode], _COLOURS[state])
        notes = list(notes_on(check, report.sample_limit))
        # A long id takes room from the expectation, and an expectation without room goes below.
        space = expectation_width - max(cell_len(check_id) - id_width, 0)
        if cell_len(expectation) > space:
            notes.insert(0, expectation)
            expectation = ""
        cells = _pad(_pad(check_id, id_width) + _GAP + expectation, id_width + len(_GAP) + expectation_width)
        lines.append(f"{mark} {cells}{_GAP}{paint(outcome, _COLOURS[state])}")
        lines += (paint(line, _DIM) for note in notes for line in _wrap(note, width, _NOTE_INDENT))
    if report.skipped:
        lines += ["", *_wrap(f"Not checked: {', '.join(report.skipped)}", width)]
    if report.checks or not report.error:
        lines += ["", *_wrap(totals(report), width)]
    lines += (paint(line, _GREEN if report.passed else _RED) for line in _wrap(report.verdict, width))
    lines += (paint(line, _RED) for part in (report.error or "").splitlines() for line in _wrap(part, width))
    return "\n".join(lines)


def _pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def _wrap(text: str, width: int, indent: str = "") -> list[str]:
    hanging = indent and indent + "  "
    return textwrap.wrap(
        printable(text), width, initial_indent=indent, subsequent_indent=hanging, break_on_hyphens=False
    )
