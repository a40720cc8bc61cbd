"""The aggregates that profiles use. SQL cannot call them, so no verdict can rest on an estimate."""

from __future__ import annotations

from collections.abc import Iterable

from sparkdq.sql.expression import Expr, literal
from sparkdq.sql.functions.aggregates import aggregate
from sparkdq.sql.types import BIGINT, BOOLEAN, DOUBLE, array

DRAW = Expr("draw", (), DOUBLE)
"""A number from 0 to 1 for each row, as if at random. It goes by position, so is the same in each run on some files."""


def sampled(share: float, draw: Expr = DRAW) -> Expr:
    """True on about this share of the rows."""
    return Expr("sampled", [draw], BOOLEAN, share)


def estimate_distinct(value: Expr) -> Expr:
    """The number of distinct values, estimated by HyperLogLog. On Polars it can be off by a fifth."""
    return aggregate("estimate_distinct", BIGINT, value)


def at_percents(value: Expr, percents: Iterable[int]) -> Expr:
    """The exact percentiles, each a value of the column. It holds all the values in memory."""
    return aggregate("at_percents", array(value.type), value, *map(literal, percents))


def counts_below(value: Expr, edges: Iterable[object]) -> Expr:
    """For each edge, the number of values that are less. It holds all the values in memory."""
    return aggregate("counts_below", array(BIGINT), value, *(literal(edge, value.type) for edge in edges))
