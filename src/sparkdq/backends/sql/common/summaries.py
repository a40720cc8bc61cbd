"""What profiles measure with."""

from __future__ import annotations

from sparkdq.backends.sql.common.basics import in_order
from sparkdq.backends.sql.common.dialect import COMMON, Compile
from sparkdq.sql import Expr
from sparkdq.sql.expression import null

# A database's rows have no position to go by, so each query draws a sample of its own.
COMMON.template("draw", "random()")
COMMON.template("sampled", "({0} < {node.value!r})")


@COMMON.composes("at_percents")
def _at_percents(compile: Compile, node: Expr) -> str:
    value, *percents = node.args
    # As a double, 0.07 of 100 rows is a little more than 7, and would pick the eighth.
    fractions = ", ".join(f"{max(percent.value / 100 - 1e-13, 0):.13f}" for percent in percents)
    picked = f"percentile_disc(ARRAY[{fractions}]) WITHIN GROUP (ORDER BY {in_order(compile, value)})"
    return f"coalesce({picked}, ARRAY[{', '.join(compile(null(value.type)) for _ in percents)}])"


@COMMON.composes("counts_below")
def _counts_below(compile: Compile, node: Expr) -> str:
    value, *edges = (in_order(compile, arg) for arg in node.args)
    return f"ARRAY[{', '.join(f'count(*) FILTER (WHERE {value} < {edge})' for edge in edges)}]"
