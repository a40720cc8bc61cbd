"""Refuse the INT96 timestamps that Polars misreads. Iceberg writes none, but imports them from Hive and Spark."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial

import polars as pl
import pyarrow.parquet as pq
from pyiceberg.table import Table

from sparkdq.backends.polars.nested import leaf_values, leaves
from sparkdq.backends.polars.types import named
from sparkdq.exceptions import DataAccessError

_LATEST = {"ns": 2**63 - 1, "us": (2**63 - 1) // 1000}
"""What Polars gives for any INT96 that 64 bits of nanoseconds cannot hold. It is also the latest time of pandas."""


def refusing_far_times(rows: pl.LazyFrame, table: Table, paths: Sequence[str]) -> pl.LazyFrame:
    """The same rows, which raise when a batch has such a time. Only a table with imported files has a name mapping."""
    if table.name_mapping() is None:
        return rows
    has_int96 = cache(partial(_has_int96, table, paths))
    return rows.with_columns(
        named(name).map_batches(partial(_require_near, name=name, has_int96=has_int96), dtype, is_elementwise=True)
        for name, dtype in rows.collect_schema().items()
        if any(isinstance(leaf, pl.Datetime) for leaf in leaves(dtype))
    )


def _require_near(column: pl.Series, name: str, has_int96: Callable[[], bool]) -> pl.Series:
    for value, leaf in zip(leaf_values(pl.first(), column.dtype), leaves(column.dtype), strict=True):
        if isinstance(leaf, pl.Datetime):
            is_latest = value.to_physical() == _LATEST[leaf.time_unit]
            if column.to_frame().select(is_latest.any()).item() and has_int96():
                raise DataAccessError(
                    f'the column "{name}" has an INT96 timestamp outside the years 1677 to 2262, in a file that was '
                    "imported into the Iceberg table. Rewrite its data files, or check it on Spark"
                )
    return column


def _has_int96(table: Table, paths: Sequence[str]) -> bool:
    for path in paths:
        with table.io.new_input(path).open() as stream:
            if any(column.physical_type == "INT96" for column in pq.ParquetFile(stream).schema):
                return True
    return False
