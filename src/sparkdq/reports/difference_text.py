"""The phrases that every form of a diff shares. They are plain text: each form escapes them in its own way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sparkdq.core.results import percent
from sparkdq.reports.wording import LONGEST_TEXT, LONGEST_VALUE, cause_line, counted, cut, pairs, show_value

if TYPE_CHECKING:
    from sparkdq.reports.differences import Difference, Differences, Repeat, Segment
    from sparkdq.reports.model import CheckReport

_MOST_NOTED = 10
_CONTEXT = 12
"""How many characters to keep before the first that differs, where the start of a long value is left out."""


class Finding(NamedTuple):
    """The missing rows, the extra rows, one column's changes, or one side's repeated keys."""

    kind: str
    column: str | None
    count: int  # type: ignore[assignment]
    among: int
    causes: Sequence[Segment] = ()
    examples: Sequence[Difference] = ()
    repeats: Sequence[Repeat] = ()

    @property
    def summary(self) -> str:
        """What there is to say after the column's name, if it has one. It holds no user's text."""
        if self.kind in ("old", "new"):
            return f"{counted(self.count, 'key')} repeated in the {self.kind} rows"
        share = f"({percent(self.count, self.among)})"
        if self.kind == "changed":
            return f"changed in {counted(self.count, 'row')} {share}"
        return f"{counted(self.count, 'row')} {self.kind} {share}"

    @property
    def title(self) -> str:
        return self.summary if self.column is None else f"{cut(self.column, LONGEST_TEXT)} {self.summary}"

    @property
    def cause_lines(self) -> list[str]:
        return [cause_line(each, self.count, self.among) for each in self.causes]

    def example_lines(self, withheld: Sequence[str]) -> list[str]:
        if self.kind == "changed" and self.column not in withheld:
            changes = ((pairs(each.key), " -> ".join(old_and_new(each))) for each in self.examples)
            return [f"e.g. {key}: {change}" if key else f"e.g. {change}" for key, change in changes]
        keys = [pairs(each.key) for each in self.examples]
        keys += [f"{pairs(each.key)} ({counted(each.rows, 'row')})" for each in self.repeats]
        return [f"e.g. {'; '.join(keys)}"] if keys else []


def findings(found: Differences) -> list[Finding]:
    counts = [("changed", name, count) for name, count in found.columns.items()]
    listed = [
        Finding(
            change,
            column,
            count,
            found.old_rows if change == "missing" else found.new_rows,
            [each for each in found.causes if (each.change, each.column) == (change, column)],
            [each for each in found.examples if (each.change, each.column) == (change, column)],
        )
        for change, column, count in [("missing", None, found.missing), ("extra", None, found.extra), *counts]
    ]
    listed += [
        Finding(side, None, count, 0, repeats=[each for each in found.repeats if each.side == side])
        for side in ("old", "new")
        for count in [found.repeated_keys.get(side, 0)]
    ]
    return [each for each in listed if each.count]


def old_and_new(example: Difference, longest: int = LONGEST_VALUE) -> tuple[str, str]:
    """Both values, cut so that the place where they differ stays in sight."""
    old, new = show_value(example.old), show_value(example.new)
    same = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    if max(len(old), len(new)) > longest and same > longest - _CONTEXT:
        old, new = (f"...{each[same - _CONTEXT :]}" for each in (old, new))
    return cut(old, longest), cut(new, longest)


def column_lines(found: Differences) -> Iterator[str]:
    """The columns that were added, dropped or retyped."""
    for change, names in (("added", found.added_columns), ("dropped", found.dropped_columns)):
        if names:
            yield f"{counted(len(names), 'column')} {change}: {', '.join(names)}"
    yield from _retyped_lines(found)


def _retyped_lines(found: Differences) -> Iterator[str]:
    for name, types in found.retyped_columns.items():
        yield f"{name} retyped: {cut(types.old, LONGEST_TEXT)} -> {cut(types.new, LONGEST_TEXT)}"


def withheld_line(found: Differences) -> str:
    return f"withheld as sensitive: {cut(', '.join(found.withheld), LONGEST_TEXT)}" if found.withheld else ""


def totals(found: Differences) -> str:
    same = found.new_rows - found.extra - found.changed
    counts = f"{same:,} unchanged, {found.changed:,} changed, {found.missing:,} missing, {found.extra:,} extra"
    return f"{counted(found.old_rows, 'old row')} and {found.new_rows:,} new: {counts}."


def verdict(found: Differences) -> str:
    return "They are equal." if found.equal else "They differ."


def marking_line(found: Differences, check: CheckReport) -> str:
    """A hint for a check that fails rows which have no difference. Empty if it has no other way."""
    differing, has_no_choice = (
        found.extra + found.changed,
        found.added_columns or found.dropped_columns or check.group_by,
    )
    if has_no_choice or not check.quarantine or check.failed_rows <= differing or "unreadable_values" in check.metrics:
        return ""
    return f'marks every row; "marks: differing" would mark {differing:,}'


def notes(found: Differences, check: CheckReport) -> list[str]:
    """The check's metrics have the totals, and the columns that one side lacks."""
    lines, left_out = list(_retyped_lines(found))[:_MOST_NOTED], list(found.columns)[_MOST_NOTED:]
    for finding in findings(found):
        evidence = [*finding.cause_lines, *finding.example_lines(found.withheld)]
        if finding.column not in left_out and (evidence or finding.kind not in ("missing", "extra")):
            lines += [finding.title, *(f"  {line}" for line in evidence)]
    if left_out:
        lines.append(f"and {counted(len(left_out), 'more column')} changed: {cut(', '.join(left_out), LONGEST_TEXT)}")
    return [*lines, *filter(None, [withheld_line(found), marking_line(found, check)])]
