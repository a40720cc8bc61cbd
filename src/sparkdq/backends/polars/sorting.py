"""Put rows in a window's order."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from sparkdq.sql import DataType
from sparkdq.sql.syntax.calls import Order
from sparkdq.sql.types import BIGINT

SortKey = tuple[pl.Expr, DataType, Order]

_PACKED = "_dq_window_packed"
# How far from zero a NULL is, in the first and in the second of two packed keys. Together they just fit 128 bits.
_MAJOR_NULL, _MINOR_NULL = 2**63 + 1, 2**63 - 4


def in_order(
    rows: pl.LazyFrame, partition: Sequence[pl.Expr], keys: Sequence[SortKey], origin: str, mostly_alone: bool = False
) -> pl.LazyFrame:
    """The rows, partition by partition, with their old positions in the column `origin`.

    `mostly_alone` says that most partitions are likely to have one row.
    """
    rows, positions = rows.with_row_index(origin), pl.col(origin)
    if len(keys) == 2 and all(type.is_integer or type.is_floating or type.is_temporal for _, type, _ in keys):
        rows, positions = rows.with_columns(_packed(*keys).alias(_PACKED)), positions.sort_by(_PACKED)
    elif mostly_alone and partition and len(keys) > 1:
        # A sort by several keys has a fixed cost, which millions of partitions would each pay.
        first: SortKey = (positions.first().over(partition), BIGINT, Order())
        rows = rows.with_columns(_sorted_by(positions, [first, *keys]))
        return rows.with_columns(pl.exclude(origin).gather(pl.col(origin)))
    else:
        positions = _sorted_by(positions, keys)
    # Sorting each partition by itself is far quicker than one sort by all keys.
    rows = rows.with_columns(positions.over(partition, mapping_strategy="explode") if partition else positions)
    return rows.drop(_PACKED, strict=False).with_columns(pl.exclude(origin).gather(pl.col(origin)))


def _sorted_by(positions: pl.Expr, keys: Sequence[SortKey]) -> pl.Expr:
    return positions.sort_by(
        [value for value, _, _ in keys],
        descending=[order.descending for _, _, order in keys],
        nulls_last=[order.nulls_last for _, _, order in keys],
    )


def _packed(major: SortKey, minor: SortKey) -> pl.Expr:
    """One number that sorts as the two keys do, in a third of the time."""
    high, low = (as_ordered_integer(value, type) for value, type, _ in (major, minor))
    # The few numbers at the ends of 64 bits leave no room for NULL. If there is one, ranks stand in for them all.
    lacks_room = (low.min().cast(pl.Int64) <= -_MINOR_NULL) | (low.max().cast(pl.Int64) >= _MINOR_NULL)
    low = pl.coalesce(pl.when(lacks_room).then(low).rank("dense").cast(pl.Int64), low)
    base = pl.lit(2 * _MINOR_NULL + 1, pl.Int128)
    return _digit(high, major[2], _MAJOR_NULL) * base + _digit(low, minor[2], _MINOR_NULL)


def _digit(value: pl.Expr, order: Order, null: int) -> pl.Expr:
    value = value.cast(pl.Int128)
    return (0 - value if order.descending else value).fill_null(pl.lit(null if order.nulls_last else -null, pl.Int128))


def as_ordered_integer(value: pl.Expr, type: DataType) -> pl.Expr:
    """An integer of at most 64 bits that sorts as the value does."""
    if type.is_floating:
        # NaN has many bit patterns.
        bits = value.cast(pl.Float64).abs().fill_nan(float("nan")).reinterpret(dtype=pl.Int64)
        return pl.when(value < 0).then(-bits).otherwise(bits)
    return value.rank("dense") if type.kind in ("string", "binary") or type.precision > 18 else value.to_physical()
