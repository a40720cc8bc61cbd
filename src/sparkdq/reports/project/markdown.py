"""A project's report as GitHub's Markdown. It fits in one comment, and users' text stands only in code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sparkdq.reports.incidents import Incidents
from sparkdq.reports.markdown import GATE_MARKS, code_block, code_span, fitting, folded, table_row
from sparkdq.reports.project import wording
from sparkdq.reports.wording import counted, expectation_of, notes_on, outcome_of

if TYPE_CHECKING:
    from sparkdq.reports.project.model import ProjectReport, TableReport

# In bytes. With the heading they stay under 65,536, the most that a comment may hold.
_ROOM_FOR_BROKEN, _ROOM_FOR_FINDINGS, _ROOM_FOR_OPEN = 20_000, 28_000, 12_000
_MOST_LINES = 12


def render(project: ProjectReport) -> str:
    tables = project.worst_first()
    broken = [table for table in tables if table.status != "open"]
    blocks = [f"### {GATE_MARKS[project.status]} {project.verdict.removesuffix('.')}"]
    blocks += [code_span(wording.heading(project)), *(_table(broken, _ROOM_FOR_BROKEN) if broken else ())]
    if findings := [each for each in map(_findings, tables) if each]:
        shown = fitting(findings, _ROOM_FOR_FINDINGS)
        blocks += [*shown, *_left_out(len(findings) - len(shown))]
    if others := tables[len(broken) :]:
        blocks += folded(f"{counted(len(others), 'table')} open", _table(others, _ROOM_FOR_OPEN))
    return "\n\n".join(blocks) + "\n"


def _table(tables: Sequence[TableReport], room: int) -> list[str]:
    rows = fitting(list(map(_row, tables)), room)
    table = "\n".join(["| Status | Table | Owner | Outcome |", "| --- | --- | --- | --- |", *rows])
    return [table, *_left_out(len(tables) - len(rows))]


def _row(table: TableReport) -> str:
    status = f"{GATE_MARKS[table.status]} {table.status} {wording.since(table)}".rstrip()
    return table_row(
        [status, code_span(table.name), code_span(table.owner) if table.owner else "", wording.outcome(table)]
    )


def _findings(table: TableReport) -> str:
    lines = (table.error or "").splitlines()
    checks = wording.findings(table)
    incidents = Incidents(checks)
    for check in checks:
        lines.append(f"{check.check_id}: {expectation_of(check)}: {outcome_of(check)}")
        lines += (f"  {note}" for note in (*incidents.notes_on(check), *notes_on(check, table.report.sample_limit)))
    lines += [f"Not checked: {', '.join(table.report.skipped)}"] if table.report.skipped else []
    return f"{code_span(table.name)}\n\n{code_block(lines, _MOST_LINES)}" if lines else ""


def _left_out(tables: int) -> list[str]:
    return [f"And {counted(tables, 'more table')}. The site and the JSON report have them all."] if tables else []
