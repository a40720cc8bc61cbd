"""A diff for a terminal, and as GitHub's Markdown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sparkdq.reports.difference_text import Finding, column_lines, totals, verdict, withheld_line
from sparkdq.reports.markdown import GATE_MARKS, code_block, code_span, fitting
from sparkdq.reports.terminal import INDENT, Terminal
from sparkdq.reports.wording import counted

if TYPE_CHECKING:
    from sparkdq.reports.diffs import Diff

# With the rest, they stay under the 65,536 bytes that a comment may hold.
_ROOM_FOR_FINDINGS, _MOST_LINES, _MOST_COLUMN_LINES = 30_000, 12, 12


def heading(diff: Diff) -> str:
    return f"{diff.old or 'old'} -> {diff.new or 'new'}, by {', '.join(diff.key)} ({diff.engine})"


def text(diff: Diff, *, width: int = 120, colour: bool = False, unicode: bool = True) -> str:
    terminal = Terminal(width, colour, unicode)

    def marked(title: str, is_fault: bool) -> list[str]:
        first, *rest = terminal.paragraph(title, indent="  ")
        return [f"{terminal.mark('failed' if is_fault else 'noted')} {first.lstrip()}", *rest]

    lines, unpaired = [], bool(diff.added_columns) + bool(diff.dropped_columns)
    for number, line in enumerate(column_lines(diff)):
        lines += marked(line, is_fault=number < unpaired)
    for finding in diff.findings():
        lines += marked(finding.title, is_fault=finding.kind not in ("old", "new"))
        lines += (line for each in finding.cause_lines for line in terminal.paragraph(each, None, INDENT))
        examples = finding.example_lines(diff.withheld)
        lines += (line for each in examples for line in terminal.paragraph(each, "note", INDENT))
    lines += terminal.paragraph(withheld_line(diff), "note")
    ending = [*terminal.paragraph(totals(diff)), terminal.paint(verdict(diff), "passed" if diff.equal else "failed")]
    return "\n\n".join(
        "\n".join(part) for part in (terminal.paragraph(heading(diff), "heading"), lines, ending) if part
    )


def markdown(diff: Diff) -> str:
    def block(finding: Finding) -> str:
        name = "" if finding.column is None else f"{code_span(finding.column)} "
        evidence = [*finding.cause_lines, *finding.example_lines(diff.withheld)]
        return f"{name}**{finding.summary}**" + (f"\n\n{code_block(evidence, _MOST_LINES)}" if evidence else "")

    mark = GATE_MARKS["open" if diff.equal else "closed"]
    blocks = [f"### {mark} {verdict(diff).removesuffix('.')}", code_span(heading(diff)), totals(diff)]
    if lines := list(column_lines(diff)):
        blocks.append(code_block(lines, _MOST_COLUMN_LINES))
    findings = diff.findings()
    blocks += (shown := fitting(list(map(block, findings)), _ROOM_FOR_FINDINGS))
    if left_out := len(findings) - len(shown):
        blocks.append(f"And {counted(left_out, 'more finding')}. The HTML and JSON reports have them all.")
    if diff.withheld:
        blocks.append(code_span(withheld_line(diff)))
    return "\n\n".join(blocks) + "\n"
