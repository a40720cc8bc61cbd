"""Notice stray quotes. Two of them make one value of all the records between, and the file is still valid CSV."""

from __future__ import annotations

import re

import polars as pl

from sparkdq.core.read_options import NULL_VALUES
from sparkdq.exceptions import DataAccessError
from sparkdq.io.text.layout import Layout
from sparkdq.io.text.splitting import cells_of
from sparkdq.io.text.type_readings import Transform

_WORD = r"^\D*[^\W\d]"  # A letter before any digit.


def surely_one_value(layout: Layout, most: int) -> str:
    """The pattern of a quoted value that cannot hold records: it has one line, or few separators and `most` at most."""
    separator, few = layout.separator_pattern, min(len(layout.header) - 2, most)
    run = rf'(?:[^"{separator}]|"")*'
    return rf'"(?:(?:[^"\r\n]|"")*|{run}(?:{separator}{run}){{0,{few}}})"'


def require_real_header(layout: Layout, place: Transform) -> None:
    if layout.quoting is None and any(re.search("[\r\n]", name) for name in layout.header):
        _refuse_records_in(pl.DataFrame({"line": [layout.header_line], "cells": [layout.header]}), layout, place)


def require_real_quotes(records: pl.DataFrame, layout: Layout, place: Transform) -> None:
    """Refuse the file if a quoted value of these records could as well be several records."""
    if layout.quoting is None:
        text = pl.col("text")
        separators = text.str.count_matches(layout.delimiter, literal=True)
        # Two whole lines have twice the separators of one.
        long = records.filter(text.str.contains("[\r\n]")).filter(separators >= 2 * (len(layout.header) - 1))
        if long.height:
            _refuse_records_in(long.select("line", cells=cells_of(text, layout)), layout, place)


def holds_records(fields: pl.LazyFrame, layout: Layout) -> bool:
    """Whether `require_real_quotes` would refuse the file of this scan, which is quicker to ask but knows no lines."""
    rows = fields.filter(pl.any_horizontal(pl.all().str.contains("[\r\n]")))
    return not _first_in_doubt(rows.select(cells=pl.concat_list(pl.all())).with_row_index("line"), layout).is_empty()


def _first_in_doubt(records: pl.LazyFrame, layout: Layout) -> pl.DataFrame:
    """The `line` of the first record with a value whose lines are mostly whole records, and two at least.

    Each value is judged alone, since a real line break elsewhere says nothing of it.
    """
    text, count = pl.col("text"), pl.col("is_record").sum()
    is_record = _is_whole(layout) & (pl.col("is_first") | ~_is_prose(text, layout))
    lines = _lines_of_values(records, layout).with_columns(is_record=is_record)
    filled = lines.filter(pl.col("is_record") | (text.str.strip_chars(f"{layout.delimiter} ") != ""))
    doubted = filled.group_by("line", "field").agg(doubted=(count > 1) & (2 * count > pl.len())).filter("doubted")
    return doubted.select("line").sort("line").head(1).collect(engine="streaming")


def _refuse_records_in(records: pl.DataFrame, layout: Layout, place: Transform) -> None:
    if (doubted := _first_in_doubt(records.lazy(), layout)).height:
        raise DataAccessError(
            f"the quote on {doubted.select(place(pl.col('line'))).item()} runs over lines that look like "
            "whole records. Set `quoting` under `read`, or --quoting: to false if quotes are plain text, "
            "or to true if values hold line breaks."
        )


def _lines_of_values(records: pl.LazyFrame, layout: Layout) -> pl.LazyFrame:
    """Each line of a value that has several, with the number of other `fields` on that line of the file."""
    cells, text, field = pl.col("cells"), pl.col("text"), pl.col("field")
    has_surplus = cells.list.slice(len(layout.header)).list.join("").str.strip_chars() != ""
    width = pl.when(has_surplus).then(cells.list.len()).otherwise(cells.list.len().clip(upper_bound=len(layout.header)))
    values = records.select("line", text=cells, field=pl.int_ranges(cells.list.len()), width=width)
    values = values.explode("text", "field").filter(text.str.contains("[\r\n]"))
    values = values.with_columns(text.str.replace_all("\r\n?", "\n").str.split("\n"))
    lines = values.with_columns(number=pl.int_ranges(text.list.len()), last=text.list.len() - 1)
    is_first, is_last = pl.col("number") == 0, pl.col("number") == pl.col("last")
    beside = pl.when(is_first).then(field).when(is_last).then(pl.col("width") - field - 1).otherwise(0)
    return lines.explode("text", "number").with_columns(is_first=is_first, is_last=is_last, fields=beside)


def _is_whole(layout: Layout) -> pl.Expr:
    """Whether a line has the header's number of fields, apart from empty ones that trail."""
    text, width = pl.col("text"), len(layout.header)
    trimmed = pl.when("is_last").then(text).otherwise(text.str.strip_chars_end(f"{layout.delimiter} "))
    fewest, most = (
        pl.col("fields") + each.str.count_matches(layout.delimiter, literal=True) for each in (trimmed, text)
    )
    return (fewest < width) & (most >= width - 1)


def _is_prose(line: pl.Expr, layout: Layout) -> pl.Expr:
    """Whether a space follows each separator, and a word stands where the first records have only numbers or dates."""
    columns = (set(column).difference(NULL_VALUES) for column in zip(*layout.first_records, strict=True))
    numeric = [n for n, values in enumerate(columns) if values and not any(re.match(_WORD, each) for each in values)]
    if layout.spaced or not numeric:
        return pl.lit(False)
    fields = line.str.split(layout.delimiter).list.gather(numeric, null_on_oob=True)
    has_word = fields.list.eval(pl.element().str.contains(_WORD)).list.any()
    return has_word & ~line.str.contains(f"{layout.separator_pattern}[^ ]")
