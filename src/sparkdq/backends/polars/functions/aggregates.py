"""Aggregates. Over no values, all but the counts are NULL."""

from __future__ import annotations

import polars as pl

from sparkdq.backends.polars.compiler import Call, refuse, translates


@translates("count_if")
def _count_if(call: Call, condition: pl.Expr) -> pl.Expr:
    return (pl.len() if call.node.args[0].value is True else condition.sum()).cast(pl.Int64)


@translates("sum")
def _sum(call: Call, value: pl.Expr) -> pl.Expr:
    total = (value.cast(pl.Int128) if call.type.is_integer else value).sum()
    return pl.when(value.count() > 0).then(total.cast(call.dtype, strict=False))


@translates("min", "max")
def _extreme(call: Call, value: pl.Expr) -> pl.Expr:
    if call.type.parts:
        refuse(f'"{call.node.value}" of {call.type}')
    if call.node.value == "min":
        return value.min()
    return value.nan_max() if call.type.is_floating else value.max()
