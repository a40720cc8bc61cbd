"""What Polars knows of a scan without running it."""

from __future__ import annotations

import math
import re

import polars as pl

from sparkdq.backends.stored import INPUT_FILE
from sparkdq.optimize.rewrite import Size, TableInfo
from sparkdq.snapshot import Snapshot

LARGE, _SMALL = 500_000, 20_000
"""From so many rows, a look at the data saves more than it costs, and a count of keys does."""
_BYTES_A_ROW = 50
_NAMING_FILES = re.compile(rf'\A WITH_COLUMNS:\n \[col\("{INPUT_FILE}"\)\.str\.slice\(.*\n\s*')
"""The step that our reader puts on the scan of several files. A query that names no file leaves it out."""


def estimated_rows(scan: pl.LazyFrame) -> int | None:
    """From the footer that it has read to find the schema. A scan that was given its schema has no estimate."""
    estimate = re.search(r"ESTIMATED ROWS: (\d+)\s*\Z", scan.explain(optimized=False))
    return int(estimate[1]) if estimate else None


def rows_in(rows: pl.LazyFrame | pl.DataFrame, known_rows: int | None, snapshot: Snapshot) -> int | None:
    """About how many rows, without planning a query."""
    if isinstance(rows, pl.DataFrame):
        return rows.height
    return known_rows or (sum(each.size for each in snapshot.files) // _BYTES_A_ROW if snapshot.files else None)


def describe(rows: pl.LazyFrame | pl.DataFrame, known_rows: int | None, snapshot: Snapshot) -> TableInfo:
    if isinstance(rows, pl.DataFrame):
        return TableInfo(size_of(rows.height), snapshot.is_repeatable, is_cheap=True)
    by_bytes = rows_in(rows, None, snapshot)
    size = size_of(known_rows or by_bytes)
    if not snapshot.is_repeatable or (known_rows and size < Size.LARGE):
        return TableInfo(size, snapshot.is_repeatable, is_cheap=False)
    match _NAMING_FILES.sub("", rows.explain(optimized=False)).partition(" ")[0]:
        case "DF":
            return TableInfo(size_of(rows.select(pl.len()).collect().item()), True, is_cheap=True)
        case "Parquet":
            return TableInfo(size_of(known_rows or estimated_rows(rows) or by_bytes), True, True, rows.collect_schema())
    return TableInfo(size, True, is_cheap=False)


def size_of(rows: int | None) -> Size:
    if rows is None:
        return Size.MEDIUM
    return Size.LARGE if rows >= LARGE else Size.SMALL if rows >= _SMALL else Size.TINY


def most_rows(size: Size) -> float:
    return {Size.TINY: _SMALL, Size.LARGE: math.inf}.get(size, LARGE)
