"""A profile in words, and as a table for the terminal. `~` marks an estimate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len, set_cell_size

from sparkdq.core.results import percent
from sparkdq.reports.profile_labels import Labels
from sparkdq.reports.wording import LONGEST_TEXT, counted, cut, printable, rough_percent

if TYPE_CHECKING:
    from sparkdq.reports.profiles import ColumnProfile, Frequency, NullSegment, Profile

_HEADS = ("column", "type", "NULLs", "distinct", "min", "median", "max", "histogram")
_FIGURES = range(2, 7)
_BLOCKS = " ▁▂▃▄▅▆▇█"
_LONGEST_VALUE, _LISTED = 36, 3


def mark(column: ColumnProfile, field: str, sign: str = "~") -> str:
    return sign if field in column.approximate else ""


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


def nulls_lie(segment: NullSegment, nulls: int) -> str:
    """The words that lead up to the segment."""
    if segment.nulls < nulls:
        return f"{rough_percent(segment.nulls, nulls)} of the NULLs are where"
    return "NULL exactly where" if segment.rows == nulls else "NULL only where"


def render(profile: Profile, *, width: int = 120, unicode: bool = True) -> str:
    labelled = [(column, Labels(column, _LONGEST_VALUE)) for column in profile.columns]
    rows = [_HEADS, *(_cells(column, label, profile.rows, unicode) for column, label in labelled)]
    widths = [max(cell_len(row[index]) for row in rows) for index in range(len(_HEADS))]
    shown = len(_HEADS) if unicode else len(_HEADS) - 1
    while shown > 4 and sum(widths[:shown]) + 2 * (shown - 1) > width:
        # The range is worth more than the histogram, but not more than whole names and counts.
        shown = shown - 1 if shown == len(_HEADS) else 4

    def line(row: Sequence[str]) -> str:
        gaps = [" " * (widths[index] - cell_len(row[index])) for index in range(shown)]
        return "  ".join(gap + row[n] if n in _FIGURES else row[n] + gap for n, gap in enumerate(gaps)).rstrip()

    lines = [printable(f"{profile.source}: " if profile.source else "") + size_of(profile), "", line(_HEADS)]
    for (column, label), row in zip(labelled, rows[1:], strict=True):
        notes = [*_notes(column, label, profile.rows)]
        if shown <= _HEADS.index("min") and row[4]:
            low, median, high = row[4:7]
            notes.insert(0, [low, f"to {high},", f"median {median}"] if median else [low, f"to {high}"])
        lines += [line(row), *(part for note in notes for part in _wrapped(note, width))]
    return "\n".join([*lines, "", legend(profile)]).rstrip()


def _cells(column: ColumnProfile, label: Labels, rows: int, unicode: bool) -> tuple[str, ...]:
    def figure(field: str, value: Any) -> str:
        return "" if value is None else mark(column, field) + label(value)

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


def _notes(column: ColumnProfile, label: Labels, rows: int) -> Iterator[list[str]]:
    """Each note, as the phrases between which its line may break."""

    def listed(frequencies: Sequence[Frequency], field: str) -> list[str]:
        shares = [(label(value), mark(column, field) + percent(count, rows)) for value, count in frequencies[:_LISTED]]
        return _with_commas([f"{value} {share}" for value, share in shares])

    if segment := column.null_segment:
        words = printable(cut(segment.where, LONGEST_TEXT)).split(" ")
        yield [nulls_lie(segment, column.nulls), *words, f"({rough_percent(segment.rows, rows)} of the rows)"]
    if odd := oddities(column):
        examples = ", ".join(label(value) for value, _ in column.top_strays[:_LISTED])
        yield _with_commas(
            [f"{name}: {count:,}" + (f" ({examples})" if name == "strays" else "") for name, count in odd]
        )
    if column.top and column.top[0].rows > 1 and (not column.histogram or (column.distinct or 0) <= len(column.top)):
        yield ["top:", *listed(column.top, "top")]
    if lengths := column.lengths:
        span = f"{lengths.min:,} to {lengths.max:,}" if lengths.max > lengths.min else f"{lengths.min:,}"
        yield (
            [f"length {span}; patterns:", *listed(column.patterns, "patterns")]
            if column.patterns
            else [f"length {span}"]
        )


def _with_commas(phrases: Sequence[str]) -> list[str]:
    return [*(f"{phrase}," for phrase in phrases[:-1]), *phrases[-1:]]


def _wrapped(phrases: Sequence[str], width: int) -> list[str]:
    """A note's lines. Cutting it to one line could drop the digits in which two values differ."""
    lines = [f"    {phrases[0]}"]
    for phrase in phrases[1:]:
        if cell_len(f"{lines[-1]} {phrase}") > width:
            lines.append(" " * 5)
        lines[-1] += f" {phrase}"
    return [_fit(line, width) for line in lines]


def _fit(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 3) + "..."
