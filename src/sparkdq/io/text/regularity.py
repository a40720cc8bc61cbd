"""Prove, in one pass over its lines, that every line of a file is a whole record."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from sparkdq.io.text.layout import Layout
from sparkdq.io.text.plain import PATTERNS
from sparkdq.io.text.splitting import QUOTED, is_empty

# Wider lines make patterns that outgrow the regex engine.
_WIDEST = 1000
_WIDEST_WITH_TYPES = 100


@dataclass(frozen=True)
class Regular:
    """What the pass found out about a regular file."""

    empty_rows: int
    plain_types: dict[int, str]
    """By position, the fields whose every value is plainly written as this type."""


def prove_regular(path: Path, layout: Layout, nulls: Sequence[str]) -> Regular | None:
    """Matching numbers and times along the way is nearly free, and saves parsing their columns to learn the type."""
    width = len(layout.header)
    if layout.spaced or not layout.newline_only or not 1 < width <= _WIDEST:
        return None
    types = _types_at_the_top(layout, nulls) if width <= _WIDEST_WITH_TYPES else {}
    return _match(path, layout, nulls, types) or (_match(path, layout, nulls, {}) if types else None)


def _types_at_the_top(layout: Layout, nulls: Sequence[str]) -> dict[int, str]:
    types: dict[int, str] = {}
    if any(layout.delimiter in spelling or '"' in spelling for spelling in ("-.0123456789:TZ ", *nulls)):
        return types
    for n, column in enumerate(zip(*layout.first_records, strict=True)):
        values = set(column).difference(nulls)
        for type, pattern in PATTERNS.items():
            if values and all(re.fullmatch(pattern, value) for value in values):
                types.setdefault(n, type)
    return types


def _match(path: Path, layout: Layout, nulls: Sequence[str], types: dict[int, str]) -> Regular | None:
    width, separator = len(layout.header), layout.separator_pattern
    fields = [rf'(?:{QUOTED}|[^"\r{separator}]*)'] * width
    for n, type in types.items():
        value = "|".join([PATTERNS[type], *map(pl.escape_regex, nulls)])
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
    return Regular(empty_rows, types) if total and regular else None
