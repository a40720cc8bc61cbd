"""Aggregates and windows."""

from __future__ import annotations

from sparkdq.backends.sql.spark.dialect import writes
from sparkdq.backends.sql.standard import over
from sparkdq.sql import Expr, types
from sparkdq.sql.functions.windows import WINDOW_ONLY, Window

_QUARTILES = (0.25, 0.5, 0.75)


@writes("sum", "avg", "count distinct", "percentile")
def _aggregate(node: Expr, *args: str, over: str = "") -> str:
    listed = ", ".join(args)
    if node.value == "count distinct":
        return f"count(DISTINCT {listed})"
    if node.value == "sum" and node.args[0].type == types.BIGINT:
        # Whether a subtotal overflows depends on the order of the rows. The sums of each value's halves do not.
        high, low = f"try_sum(shiftright({listed}, 32)){over}", f"try_sum({listed} & 4294967295L){over}"
        exact = f"try_cast(CAST({high} AS decimal(20,0)) * 4294967296BD + {low} AS bigint)"
        return f"coalesce(try_sum({listed}){over}, {exact})"
    if node.value == "percentile":
        # Between minus infinity and the next value, Spark 4.3 gives NaN and Spark 3.5 minus infinity.
        value, fraction = args
        position = f"(count({value}){over} - 1) * {fraction}"
        infinite = f"count_if({value} = double('-inf')){over}"
        between = f"{position} > greatest({infinite} - 1, 0) AND {position} < {infinite}"
        exact = f"percentile({listed}){over}"
        if node.args[1].value in _QUARTILES:
            # Spelled alike, a column's quartiles share one costly aggregate.
            exact = f"(percentile({value}, array{_QUARTILES}){over})[{_QUARTILES.index(node.args[1].value)}]"
        return f"IF({between}, double('NaN'), {exact})"
    name = f"try_{node.value}" if node.value in ("sum", "avg") else node.value
    return f"{name}({listed}){over}"


@writes("window")
def _window(node: Expr, *texts: str) -> str:
    window = Window.of(node)
    args, clause = texts[: len(window.args)], over(window, dict(zip(node.args, texts, strict=True)))
    if window.name in WINDOW_ONLY:
        return f"{window.name}({', '.join(args)}){clause}"
    return _aggregate(window.aggregate, *args, over=clause)
