"""What profiles measure with."""

from __future__ import annotations

import polars as pl

from sparkdq.backends.polars.compiler import Call, direct, translates
from sparkdq.backends.polars.types import to_polars

direct("estimate_distinct", lambda value: value.drop_nulls().to_physical().approx_n_unique().cast(pl.Int64))


@translates("draw")
def _draw(_: Call) -> pl.Expr:
    return pl.int_range(pl.len()).hash(seed=1).cast(pl.Float64) * 2.0**-64


@translates("sampled")
def _sampled(call: Call, draw: pl.Expr) -> pl.Expr:
    return draw < float(call.node.value)


@translates("at_percents")
def _at_percents(call: Call, value: pl.Expr, *_: pl.Expr) -> pl.Expr:
    ranks = (_constants(call).cast(pl.Int64) * value.count() + 99) // 100
    return value.drop_nulls().sort().gather(ranks - 1, null_on_oob=True).implode()


@translates("counts_below")
def _counts_below(call: Call, value: pl.Expr, *_: pl.Expr) -> pl.Expr:
    return value.drop_nulls().sort().search_sorted(_constants(call), side="left").cast(pl.Int64).implode()


def _constants(call: Call) -> pl.Expr:
    return pl.lit(pl.Series([each.value for each in call.node.args[1:]], dtype=to_polars(call.arg_types[1])))
