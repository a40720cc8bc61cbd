"""A report as lines of text, in which a check is read at a glance."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len

from sparkdq.reports.incidents import Incidents
from sparkdq.reports.sources import how_it_was_read
from sparkdq.reports.wording import expectation_of, heading, notes_on, outcome_of, printable, state_of, totals

if TYPE_CHECKING:
    from sparkdq.reports.model import CheckReport, Report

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
_STYLES = {
    "heading": _BOLD,
    "note": _DIM,
    "passed": _GREEN,
    "tolerated": _YELLOW,
    "failed": _RED,
    "noted": _YELLOW,
    "idle": _DIM,
    "unjudged": _DIM,
    "error": _RED,
}
_GAP = "  "
INDENT = "    "


class Terminal(NamedTuple):
    """What the reader's terminal can show."""

    width: int
    colour: bool
    unicode: bool

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.colour else text

    def mark(self, state: str) -> str:
        return self.paint(_MARKS[state][not self.unicode], state)

    def paragraph(self, text: str, style: str | None = None, indent: str = "") -> list[str]:
        hanging = indent and indent + "  "
        lines = textwrap.wrap(
            printable(text), self.width, initial_indent=indent, subsequent_indent=hanging, break_on_hyphens=False
        )
        return [self.paint(line, style) for line in lines] if style else lines

    def checks(self, checks: Sequence[CheckReport], report: Report) -> Iterator[str]:
        """A line for each, in columns, with its notes below."""
        rows = [(printable(check.check_id), expectation_of(check), outcome_of(check)) for check in checks]
        id_width, expectation_width, outcome_width = (
            max((cell_len(row[n]) for row in rows), default=0) for n in range(3)
        )
        id_width = min(id_width, self.width // 3)
        room = self.width - 2 - id_width - outcome_width - 2 * len(_GAP)
        expectation_width = max(min(expectation_width, room), 1)
        incidents = Incidents(checks)
        for check, (check_id, expectation, outcome) in zip(checks, rows, strict=True):
            state = state_of(check, report)
            # A cause is what to read first, so it is not dimmed.
            notes: list[tuple[str, str | None]] = [(note, None) for note in incidents.notes_on(check)]
            notes += [(note, "note") for note in notes_on(check, report.sample_limit)]
            # A long id takes room from the expectation, and an expectation without room goes below.
            space = expectation_width - max(cell_len(check_id) - id_width, 0)
            if cell_len(expectation) > space:
                notes.insert(0, (expectation, "note"))
                expectation = ""
            cells = pad(pad(check_id, id_width) + _GAP + expectation, id_width + len(_GAP) + expectation_width)
            yield f"{self.mark(state)} {cells}{_GAP}{self.paint(outcome, state)}"
            yield from (line for note, style in notes for line in self.paragraph(note, style, INDENT))


def render(report: Report, *, width: int = 120, colour: bool = False, unicode: bool = True) -> str:
    terminal = Terminal(width, colour, unicode)
    lines = terminal.paragraph(heading(report), "heading")
    lines += [*terminal.paragraph(how_it_was_read(report.source or {}), "note"), ""]
    lines += terminal.checks(report.checks, report)
    if report.skipped:
        lines += ["", *terminal.paragraph(f"Not checked: {', '.join(report.skipped)}")]
    if report.checks or not report.error:
        lines += ["", *terminal.paragraph(totals(report))]
    lines += terminal.paragraph(report.verdict, "passed" if report.passed else "failed")
    lines += (line for part in (report.error or "").splitlines() for line in terminal.paragraph(part, "error"))
    return "\n".join(lines)


def pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))
