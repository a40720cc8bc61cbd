"""Quicker spellings of comparisons with a constant. They hold for any rows, and `explain` shows the plain ones."""

from __future__ import annotations

from collections.abc import Sequence

from sparkdq.backends.spark.render import template, writes
from sparkdq.sql import Expr, logic
from sparkdq.sql.coercion import EXACT
from sparkdq.sql.expression import literal, replace, walk
from sparkdq.sql.functions.comparison import OPERATORS
from sparkdq.sql.types import BOOLEAN, INT

_LONG_DIGITS = 18

# Spark counts characters byte by byte. Bytes cost nothing to count, and only the first few characters matter.
template("reaches_length", "(octet_length({0}) >= {1} AND octet_length(substr({0}, {1}, 1)) > 0)")


@writes("compact")
def _compact(node: Expr) -> str:
    """A decimal literal is a BigDecimal, and makes one of each row's value too. Cast from an interval, it is a long."""
    return f"CAST(make_dt_interval(0, 0, 0, {EXACT.scaleb(node.value, -6):f}BD) AS {node.type})"


def quickened(conditions: Sequence[Expr]) -> Sequence[Expr]:
    tests = (node for node in walk(conditions) if node.op in OPERATORS and node.args[1].is_literal)
    return replace(conditions, {test: quick for test in tests if (quick := _quicker(test)) is not None})


def _quicker(test: Expr) -> Expr | None:
    value, bound = test.args
    if bound.is_null:
        return None
    if bound.type.kind == "decimal" and bound.type.precision <= _LONG_DIGITS:
        micros = EXACT.scaleb(bound.value, 6)
        fits = micros == int(micros) and abs(int(micros)) < 10**_LONG_DIGITS
        return test.with_args([value, Expr("compact", (), bound.type, int(micros))]) if fits else None
    if value.op == "length" and value.args[0].op in ("column", "field") and bound.type == INT:
        least = bound.value + (test.op in (">", "<="))
        if test.op not in ("=", "!=") and 0 < least <= INT.limits[1]:
            reaches = Expr("reaches_length", [value.args[0], literal(least)], BOOLEAN)
            return reaches if test.op.startswith(">") else logic.negate(reaches)
    return None
