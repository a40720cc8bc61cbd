"""Split an irregular file into records and fields, a block at a time, keeping the ragged ones."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from sparkdq.backends.stored import RECORD
from sparkdq.exceptions import DataAccessError
from sparkdq.io.text.layout import Layout

QUOTED = r'"(?:[^"]|"")*"'
LONGEST_RECORD = 1 << 21
_BLOCK = 1 << 22


def is_empty(text: pl.Expr, layout: Layout) -> pl.Expr:
    """Whether a record holds only separators and spaces."""
    # With one column, an empty line is how a missing value is written.
    return text.str.contains(f"^[ {layout.separator_pattern}]*$") & (len(layout.header) > 1)


def _field_pattern(layout: Layout) -> str:
    separator, padding = layout.separator_pattern, "" if layout.delimiter == " " else " *"
    if layout.quoting is False:
        return rf"[^\r\n{separator}]*"
    # A quote inside a field is plain text, as in `5" disk`.
    return rf'(?:{padding}{QUOTED}{padding}|[^"\r\n{separator}][^\r\n{separator}]*|)'


def split_records(path: Path, layout: Layout) -> Iterator[pl.DataFrame]:
    """Each record's text and first line. A quote that never closes costs only its own line."""
    field, end = _field_pattern(layout), r"(?:\r\n|\n|\r)"
    record = rf"{field}(?:{layout.separator_pattern}{field})*{end}|[^\r\n]*{end}|[^\r\n]+"
    text = pl.col("text")
    breaks = text.str.count_matches(end).cast(pl.Int64)
    with path.open(encoding="utf-8-sig", newline="") as stream:
        for _ in range(layout.lines_before_data):
            stream.readline()
        line, rest, last = layout.lines_before_data + 1, "", False
        while not last:
            block = stream.read(_BLOCK)
            last, block = len(block) < _BLOCK, rest + block
            if last and block and block[-1] not in "\r\n":
                block += "\n"
            records = pl.Series("text", [block]).str.extract_all(record).explode().drop_nulls().to_frame()
            if not last:
                # A record near the end may go on in the next block, so it is matched again there.
                done = records.filter(text.str.len_chars().cum_sum() <= len(block) - LONGEST_RECORD)
                if done.is_empty():
                    raise DataAccessError(f"line {line} is longer than {LONGEST_RECORD:,} characters")
                records, rest = done, block[int(done["text"].str.len_chars().sum()) :]
            records = records.with_columns(breaks=breaks)
            first_line = line + pl.col("breaks").cum_sum() - pl.col("breaks")
            yield records.select(text.str.strip_chars_end("\r\n"), line=first_line)
            line += int(records["breaks"].sum())


def cells_of(text: pl.Expr, layout: Layout) -> pl.Expr:
    """The values of a record that is quoted properly, as a list."""
    cell = pl.element()
    inner = cell.str.strip_chars(" ").str.strip_prefix('"').str.strip_suffix('"')
    return (
        (text + layout.delimiter)
        .str.extract_all(_field_pattern(layout) + layout.separator_pattern)
        .list.eval(cell.str.strip_suffix(layout.delimiter))
        .list.eval(
            pl.when(cell.str.contains(f"^ *{QUOTED} *$"))
            .then(inner.str.replace_all('""', '"', literal=True))
            .otherwise(cell)
        )
    )


def split_fields(records: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """The fields `c0` onwards, and `_dq_record` saying what is wrong with a ragged record, after its `place`."""
    width, separator, field = len(layout.header), layout.separator_pattern, _field_pattern(layout)
    text, cells = pl.col("text"), pl.col("cells")
    if layout.spaced:
        text = _without_padding(text, layout)

    quoted = pl.when(text.str.contains('"', literal=True) & (layout.quoting is not False)).then(text)
    well_quoted = quoted.str.contains(f"^{field}(?:{separator}{field})*$")
    unquoted = cells_of(pl.when(well_quoted).then(text), layout)
    split = records.lazy().with_columns(
        cells=pl.coalesce(unquoted, text.str.split(layout.delimiter)), well_quoted=well_quoted
    )

    count = cells.list.len()
    cause = (
        pl.when(~pl.col("well_quoted"))
        .then(pl.lit("a quoted field is not closed properly"))
        # Separators that trail a full record hold nothing.
        .when((count < width) | (cells.list.slice(width).list.join("").str.strip_chars() != ""))
        .then(pl.format("expected {} fields, found {}", width, count))
    )
    values = (cells.list.get(n, null_on_oob=True).alias(f"c{n}") for n in range(width))
    return split.select(*values, pl.format("{}: {}: {}", "place", cause, "text").alias(RECORD)).collect()


def _without_padding(text: pl.Expr, layout: Layout) -> pl.Expr:
    """A record without the space after each separator, if it has one after all of them."""
    separator, field = layout.separator_pattern, _field_pattern(layout)
    outside_quotes = text if layout.quoting is False else text.str.replace_all(QUOTED, '"')
    unpadded = text.str.replace_all(f"({field}(?:{separator}|$)) ?", "${1}")
    return pl.when(outside_quotes.str.contains(f"{separator}[^ ]")).then(text).otherwise(unpadded)
