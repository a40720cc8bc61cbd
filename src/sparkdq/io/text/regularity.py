"""Prove, in one pass over a file, that each of its records is whole, and quoted as Polars expects."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl

from sparkdq.io.text.layout import Layout
from sparkdq.io.text.plain import PATTERNS
from sparkdq.io.text.quoting import surely_one_value
from sparkdq.io.text.splitting import LONGEST_RECORD, QUOTED, is_empty

# Wider records make patterns that outgrow the regex engine.
_WIDEST_SPELLED_OUT = 200
_WIDEST_WITH_TYPES = 100
_MOST_SEPARATORS_COUNTED = 400
_BLOCK = 1 << 20
_BLOCKS_AT_ONCE = 16
_TAIL = 1 << 14


@dataclass(frozen=True)
class Regular:
    """What the pass found out about a regular file."""

    empty_rows: int
    has_line_breaks: bool = False
    """Whether some values may hold them."""
    may_hold_records: bool = False
    """Whether some value has so many separators that its quotes could be strays."""
    plain_types: dict[int, str] = field(default_factory=dict)
    """By position, the fields whose every value is plainly written as this type."""


def prove_regular(path: Path, layout: Layout, nulls: Sequence[str]) -> Regular | None:
    """Matching numbers and times along the way is nearly free, and saves parsing their columns to learn the type."""
    width = len(layout.header)
    if layout.spaced or not layout.newline_only or width == 1:
        return None
    types = _types_at_the_top(layout, nulls) if width <= _WIDEST_WITH_TYPES else {}
    has_line_breaks = any("\n" in cell for record in layout.first_records for cell in record)
    matches = [_match_blocks] if has_line_breaks else [_match_lines, _match_blocks]
    for match in [_match_lines] if layout.quoting is False else matches:
        for tried in (types, {}) if types else ({},):
            if regular := match(path, layout, partial(_record, layout, nulls, tried)):
                return replace(regular, plain_types=tried)
    return None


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


def _record(layout: Layout, nulls: Sequence[str], types: dict[int, str], quoted: str) -> str:
    """The pattern of a record, given that of a quoted field. That of a wide one leaves the number of fields open."""
    width, separator = len(layout.header), layout.separator_pattern
    is_quoted = layout.quoting is not False
    any_field = rf'(?:{quoted}|[^"\r\n{separator}]*)' if is_quoted else rf"[^\r\n{separator}]*"
    if width > _WIDEST_SPELLED_OUT:
        return f"{any_field}(?:{separator}{any_field})*"
    fields = [any_field] * width
    for n, type in types.items():
        value = "|".join([PATTERNS[type], *map(pl.escape_regex, nulls)])
        fields[n] = f'(?:{value}|"(?:{value})")' if is_quoted else f"(?:{value})"
    return separator.join(fields)


def _bare_separators(layout: Layout) -> str:
    """The pattern of an empty record that Polars reads as a row of empty fields."""
    return f"{layout.separator_pattern}{{0,{len(layout.header) - 1}}}"


def _match_lines(path: Path, layout: Layout, record: Callable[[str], str]) -> Regular | None:
    """None unless every line is empty, or is such a record."""
    line, width = pl.col("line"), len(layout.header)
    empty, whole = is_empty(line, layout), line.str.contains(f"^{record(QUOTED)}$")
    outside_quotes = line if layout.quoting is False else line.str.replace_all(QUOTED, "")
    separators = outside_quotes.str.count_matches(layout.delimiter, literal=True)
    if width > _WIDEST_SPELLED_OUT:
        whole &= separators == width - 1
    bare = line.str.contains(f"^{layout.separator_pattern}*$") & (line.str.len_bytes() < width)
    lines = pl.scan_lines(path, name="line", glob=False).slice(layout.lines_before_data)
    counts = lines.select(lines=pl.len(), empty=empty.sum(), scannable=pl.when(empty).then(bare).otherwise(whole).all())
    try:
        total, empty_rows, regular = counts.collect(engine="streaming").row(0)
        # Once read, a record of quoted empty fields could not be told from an empty row.
        if regular and empty_rows and lines.select(line.str.contains(_quoted_blanks(layout)).any()).collect().item():
            return None
    except pl.exceptions.PolarsError:
        return None  # Not UTF-8; decoding it for the split says so.
    return Regular(empty_rows) if total and regular else None


def _quoted_blanks(layout: Layout) -> str:
    separator = layout.separator_pattern
    return rf'(?mR)^{separator}*""(?:{separator}|"")*$'


def _match_blocks(path: Path, layout: Layout, record: Callable[[str], str]) -> Regular | None:
    """As `_match_lines`, where values may hold line breaks."""
    if len(layout.header) > _WIDEST_SPELLED_OUT:
        return None
    block, separator = pl.col("block"), layout.separator_pattern
    safe = surely_one_value(layout, _MOST_SEPARATORS_COUNTED // len(layout.header))
    plain, regular = (
        block.str.contains(rf"^\n(?:(?:{record(quoted)}|{_bare_separators(layout)})\r?\n)*$")
        for quoted in (QUOTED if layout.quoting else safe, QUOTED)
    )
    # A pattern that starts with `\n` is sought several times as fast as one that starts with `(?m)^`.
    has_blanks = block.str.contains(rf'\n[ "{separator}]*\r?\n')
    blocks, empty_rows, total, has_quoted_blanks, in_doubt = _blocks(path, layout), 0, 0, False, False
    while batch := list(islice(blocks, _BLOCKS_AT_ONCE)):
        try:
            # Each block is a chunk of its own, so that all cores share the work.
            texts = pl.concat([pl.DataFrame({"block": [each]}) for each in batch]).lazy().cast(pl.String)
            found = texts.select(block, plain=plain, has_blanks=has_blanks).collect(engine="streaming")
            others = found.filter(~pl.col("plain"))
            if others.height and not others.lazy().select(regular.all()).collect(engine="streaming").item():
                return None
        except pl.exceptions.PolarsError:
            return None
        with_blanks = found["block"].filter(found["has_blanks"]).str.strip_prefix("\n")
        # An empty line inside a value is no row.
        outside = with_blanks.str.replace_all(QUOTED, '"')
        if outside.str.contains(_spaces_alone(layout)).any():
            return None
        empty_rows += int(outside.str.count_matches(rf"(?m)^{separator}*\r?\n").sum())
        has_quoted_blanks |= with_blanks.str.contains(_quoted_blanks(layout)).any()
        in_doubt |= others.height > 0
        total += len(batch)
    if not total or (empty_rows and has_quoted_blanks):
        return None
    return Regular(empty_rows, has_line_breaks=True, may_hold_records=in_doubt)


def _spaces_alone(layout: Layout) -> str:
    separator = layout.separator_pattern
    return rf"(?mR)^{separator}* [ {separator}]*$"


def _blocks(path: Path, layout: Layout) -> Iterator[bytes]:
    """The lines below the header, cut only where an even number of quotes has gone before.

    Each block starts and ends with a line break.
    """
    closing_quote = re.compile(rf'[^"\n{layout.separator_pattern}]"[^"]'.encode())
    with path.open("rb") as stream:
        for _ in range(layout.lines_before_data):
            stream.readline()
        while block := stream.read(_BLOCK):
            # Counting from a quote that can only close a field saves going through the whole block.
            closed = closing_quote.search(block, max(0, len(block) - _TAIL))
            quotes = block.count(b'"', closed.end() if closed else 0)
            lines, end = [block], stream.tell() + LONGEST_RECORD
            while (line := stream.readline()) and (quotes := quotes + line.count(b'"')) % 2 and stream.tell() < end:
                lines.append(line)
            block = b"".join([b"\n", *lines, line])
            yield block if block.endswith(b"\n") else block + b"\n"
