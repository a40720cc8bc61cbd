"""Prove, in one pass over its lines, that every line of a file is a whole record."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from sparkdq.io.text.layout import Layout
from sparkdq.io.text.splitting import QUOTED, is_empty

# Wider lines make patterns that outgrow the regex engine.
_WIDEST = 1000
_WIDEST_WITH_NUMBERS = 100
_PLAIN_NUMBERS = {
    "bigint": r"0|-?[1-9][0-9]{0,17}",
    "double": r"-?(?:0|[1-9][0-9]{0,8})(?:\.[0-9]{1,6})?",
}


@dataclass(frozen=True)
class Regular:
    """What the pass found out about a regular file."""

    empty_rows: int
    plain_numbers: dict[int, str]
    """By position, the fields whose every value is a plainly written number of this type."""


def prove_regular(path: Path, layout: Layout, nulls: Sequence[str]) -> Regular | None:
    """Matching numbers along the way is nearly free, and saves parsing their columns to learn the type."""
    width = len(layout.header)
    if layout.spaced or not layout.newline_only or not 1 < width <= _WIDEST:
        return None
    numbers = _numbers_at_the_top(layout, nulls) if width <= _WIDEST_WITH_NUMBERS else {}
    return _match(path, layout, nulls, numbers) or (_match(path, layout, nulls, {}) if numbers else None)


def _numbers_at_the_top(layout: Layout, nulls: Sequence[str]) -> dict[int, str]:
    numbers: dict[int, str] = {}
    if any(layout.delimiter in spelling or '"' in spelling for spelling in ("-.0123456789", *nulls)):
        return numbers
    for n, column in enumerate(zip(*layout.first_records, strict=True)):
        values = set(column).difference(nulls)
        for type, pattern in _PLAIN_NUMBERS.items():
            if values and all(re.fullmatch(pattern, value) for value in values):
                numbers.setdefault(n, type)
    return numbers


def _match(path: Path, layout: Layout, nulls: Sequence[str], numbers: dict[int, str]) -> Regular | None:
    width, separator = len(layout.header), layout.separator_pattern
    fields = [rf'(?:{QUOTED}|[^"\r{separator}]*)'] * width
    for n, type in numbers.items():
        value = "|".join([_PLAIN_NUMBERS[type], *map(pl.escape_regex, nulls)])
        fields[n] = f'(?:{value}|"(?:{value})")'
    line = pl.col("line")
    empty = is_empty(line, layout)
    whole = line.str.contains(f"^{separator.join(fields)}$")
    scannable = pl.when(empty).then(line.str.contains(f"^{separator}{{0,{width - 1}}}$")).otherwise(whole)
    lines = pl.scan_lines(path, name="line", glob=False).slice(layout.lines_before_data)
    counts = lines.select(lines=pl.len(), empty=empty.sum(), scannable=scannable.all())
    try:
        total, empty_rows, regular = counts.collect(engine="streaming").row(0)
    except pl.exceptions.PolarsError:
        return None  # Not UTF-8; decoding it for the split says so.
    return Regular(empty_rows, numbers) if total and regular else None
