"""The commonest values among some rows, for many sets of rows at once."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from sparkdq.backends.base import Selection
from sparkdq.backends.polars.compiler import Compiler
from sparkdq.plan.relations import name_of
from sparkdq.sql.expression import column
from sparkdq.sql.functions.keys import presentable


def commonest(rows: pl.LazyFrame, selections: Sequence[Selection], limit: int, compile: Compiler) -> list[pl.LazyFrame]:
    """For each selection, rows of its values, their count, and the number of distinct values. They share a scan."""
    needed = {value: name_of(value) for each in selections for value in (each.condition, *each.values)}
    shared = rows.with_columns(**{f"{name}_shown": compile(value) for value, name in needed.items()})
    shared = shared.select(pl.col(f"{name}_shown").alias(name) for name in needed.values()).cache()

    def top(selection: Selection) -> pl.LazyFrame:
        values = [pl.col(needed[value]).alias(str(index)) for index, value in enumerate(selection.values)]
        groups = shared.filter(needed[selection.condition]).group_by(values).len().with_columns(distinct=pl.len())
        shown = {str(n): compile(presentable(column(str(n), each.type))) for n, each in enumerate(selection.values)}
        return groups.sort(-pl.col("len").cast(pl.Int64), *shown, nulls_last=True).head(limit).with_columns(**shown)

    # With only filters on it, Polars would drop the cache, and scan once for each of them.
    return [*map(top, selections), shared.select(pl.len())]
