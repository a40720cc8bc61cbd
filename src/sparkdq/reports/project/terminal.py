"""A project's report as lines of text: one for each table, with its findings under it. The worst come last."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.cells import cell_len

from sparkdq.reports.project import wording
from sparkdq.reports.terminal import INDENT, Terminal, pad
from sparkdq.reports.wording import printable

if TYPE_CHECKING:
    from sparkdq.reports.project.model import ProjectReport, TableReport

_STATES = {"open": "passed", "closed": "failed", "error": "error"}


def render(project: ProjectReport, *, width: int = 120, colour: bool = False, unicode: bool = True) -> str:
    terminal = Terminal(width, colour, unicode)
    name_width = min(max((cell_len(printable(table.name)) for table in project), default=0), width // 3)
    lines = [*terminal.paragraph(wording.heading(project), "heading"), ""]
    # Beside the verdict, they are what a log's last lines show.
    for table in sorted(project, key=lambda table: list(_STATES).index(table.status)):
        lines += _table(table, name_width, terminal)
    return "\n".join([*lines, "", *terminal.paragraph(project.verdict, _STATES[project.status])])


def _table(table: TableReport, name_width: int, terminal: Terminal) -> list[str]:
    state = _STATES[table.status]
    about = ", ".join(filter(None, [table.owner, wording.since(table)])) if table.status != "open" else ""
    outcome = terminal.paint(wording.outcome(table), state) + (f"  ({printable(about)})" if about else "")
    lines = [f"{terminal.mark(state)} {pad(printable(table.name), name_width)}  {outcome}"]
    lines += (line for part in (table.error or "").splitlines() for line in terminal.paragraph(part, state, INDENT))
    narrower = terminal._replace(width=terminal.width - len(INDENT))
    return [*lines, *(INDENT + line for line in narrower.checks(wording.findings(table), table.report))]
