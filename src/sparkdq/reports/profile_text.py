"""A profile in words, and as a table for the terminal. `~` marks an estimate."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len, set_cell_size

from sparkdq.core.results import percent
from sparkdq.reports.wording import counted, cut, printable, show_value

if TYPE_CHECKING:
    from sparkdq.reports.profiles import ColumnProfile, Frequency, Profile

_HEADS = ("column", "type", "NULLs", "distinct", "min", "median", "max", "histogram")
_FIGURES = range(2, 7)
_BLOCKS = " ▁▂▃▄▅▆▇█"
_LONGEST_CELL, _LISTED = 25, 3


def mark(column: ColumnProfile, field: str, sign: str = "~") -> str:
    return sign if field in column.approximate else ""


def show(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:,.7g}"
    if isinstance(value, dt.datetime):
        text = value.isoformat(" ", "seconds")
        return text.replace("+00:00", "Z") if value.utcoffset() == dt.timedelta() else text
    return f"{value:,}" if type(value) is int and abs(value) >= 10_000 else show_value(value)


def size_of(profile: Profile) -> str:
    broken = f", {counted(profile.broken_records, 'broken record')}" if profile.broken_records else ""
    return f"{counted(profile.rows, 'row')}, {counted(len(profile.columns), 'column')}{broken} ({profile.engine})"


def legend(profile: Profile, sign: str = "~") -> str:
    if profile.sampled_rows is not None:
        return f"{sign} marks an estimate, from a sketch or a sample of {counted(profile.sampled_rows, 'row')}."
    return f"{sign} marks an estimate." if any(column.approximate for column in profile.columns) else ""


def oddities(column: ColumnProfile) -> list[tuple[str, int]]:
    counts = (("strays", column.strays), ("NaN", column.nans), ("infinite", column.infinities))
    return [(name, rows) for name, rows in counts if rows]


def render(profile: Profile, *, width: int = 120, unicode: bool = True) -> str:
    rows = [_HEADS, *(_cells(column, profile.rows, unicode) for column in profile.columns)]
    widths = [max(cell_len(row[index]) for row in rows) for index in range(len(_HEADS))]
    shown = len(_HEADS) if unicode else len(_HEADS) - 1
    while shown > 4 and sum(widths[:shown]) + 2 * (shown - 1) > width:
        # The range is worth more than the histogram, but not more than whole names and counts.
        shown = shown - 1 if shown == len(_HEADS) else 4

    def line(row: Sequence[str]) -> str:
        gaps = [" " * (widths[index] - cell_len(row[index])) for index in range(shown)]
        return "  ".join(gap + row[n] if n in _FIGURES else row[n] + gap for n, gap in enumerate(gaps)).rstrip()

    lines = [printable(f"{profile.source}: " if profile.source else "") + size_of(profile), "", line(_HEADS)]
    for column, row in zip(profile.columns, rows[1:], strict=True):
        notes = [*_notes(column, profile.rows)]
        if shown <= _HEADS.index("min") and row[4]:
            low, median, high = row[4:7]
            notes.insert(0, f"{low} to {high}, median {median}" if median else f"{low} to {high}")
        lines += [line(row), *(_fit(f"    {printable(note)}", width) for note in notes)]
    return "\n".join([*lines, "", legend(profile)]).rstrip()


def _cells(column: ColumnProfile, rows: int, unicode: bool) -> tuple[str, ...]:
    def figure(field: str, value: Any) -> str:
        return "" if value is None else _fit(printable(mark(column, field) + show(value)), _LONGEST_CELL)

    tallest = max((each.rows for each in column.histogram), default=0)
    bars = "".join(_BLOCKS[-(-8 * each.rows // tallest)] for each in column.histogram)
    return (
        _fit(printable(column.name), 40),
        _fit(printable(column.type), 16),
        percent(column.nulls, rows) if column.nulls else "0",
        "" if column.distinct is None else f"{mark(column, 'distinct')}{column.distinct:,}",
        figure("min", None if column.kind == "text" else column.min),
        figure("quantiles", column.quantiles.get(0.5)),
        figure("max", None if column.kind == "text" else column.max),
        mark(column, "histogram") + bars if unicode and len(bars) > 1 else "",
    )


def _notes(column: ColumnProfile, rows: int) -> Iterator[str]:
    def listed(frequencies: Sequence[Frequency], field: str) -> str:
        return ", ".join(
            f"{cut(show(value), 36)} {mark(column, field)}{percent(count, rows)}"
            for value, count in frequencies[:_LISTED]
        )

    if odd := oddities(column):
        examples = ", ".join(cut(show(value), 36) for value, _ in column.top_strays[:_LISTED])
        yield ", ".join(f"{name}: {count:,}" + (f" ({examples})" if name == "strays" else "") for name, count in odd)
    if column.top and column.top[0].rows > 1 and (not column.histogram or (column.distinct or 0) <= len(column.top)):
        yield f"top: {listed(column.top, 'top')}"
    if lengths := column.lengths:
        span = f"{lengths.min:,} to {lengths.max:,}" if lengths.max > lengths.min else f"{lengths.min:,}"
        patterns = f"; patterns: {listed(column.patterns, 'patterns')}" if column.patterns else ""
        yield f"length {span}{patterns}"


def _fit(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 3) + "..."
