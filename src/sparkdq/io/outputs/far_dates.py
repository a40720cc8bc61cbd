"""Refuse the dates that no calendar has, such as DuckDB's `infinity`. Polars and Delta panic when they spell one."""

from __future__ import annotations

from functools import partial

import polars as pl

from sparkdq.backends.polars.nested import leaf_values, leaves
from sparkdq.exceptions import DataAccessError

_MAX_DAYS = 95_000_000  # The calendar ends about 260,000 years either side of 1970.
_UNITS_IN_A_DAY = {"ms": 86_400_000, "us": 86_400_000_000}


def refusing_far_dates(rows: pl.LazyFrame) -> pl.LazyFrame:
    """The same rows, which raise when a batch has such a date. It takes no pass of its own."""
    return rows.with_columns(
        pl.nth(index).map_batches(partial(require_near_dates, name=name), dtype, is_elementwise=True)
        for index, (name, dtype) in enumerate(rows.collect_schema().items())
        if any(map(_limit, leaves(dtype)))
    )


def require_near_dates(column: pl.Series, name: str) -> pl.Series:
    for value, leaf in zip(leaf_values(pl.first(), column.dtype), leaves(column.dtype), strict=True):
        if limit := _limit(leaf):
            dates = column.to_frame().select(value).to_series() if column.dtype.is_nested() else column
            if not dates.to_physical().is_between(-limit, limit).all():
                raise DataAccessError(
                    f'the column "{name}" has an infinite date, or one past the year 260,000, which this format '
                    "cannot hold. Save the rows as Parquet"
                )
    return column


def _limit(dtype: pl.DataType) -> int | None:
    """The greatest stored number that is a date. None if any number is, or the type holds no dates."""
    if isinstance(dtype, pl.Datetime) and dtype.time_unit != "ns":
        return _MAX_DAYS * _UNITS_IN_A_DAY[dtype.time_unit]
    return _MAX_DAYS if dtype == pl.Date else None
