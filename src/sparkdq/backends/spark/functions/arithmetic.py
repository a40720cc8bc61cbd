"""Arithmetic that gives NULL on an overflow."""

from __future__ import annotations

from sparkdq.backends.spark.render import template, writes
from sparkdq.sql import Expr, types
from sparkdq.sql.functions.arithmetic import ideal_size

template("/", "try_divide({}, {})")
template("%", "({} % {})")


@writes("+", "-", "*")
def _arithmetic(node: Expr, left: str, right: str) -> str:
    fits = node.type.precision and ideal_size(node.op, *(arg.type for arg in node.args))[0] <= types.MAX_PRECISION
    if fits or node.type.is_floating:
        return f"({left} {node.op} {right})"
    return f"try_{ {'+': 'add', '-': 'subtract', '*': 'multiply'}[node.op] }({left}, {right})"


@writes("div")
def _div(node: Expr, left: str, right: str) -> str:
    if node.args[0].type.is_integer:
        return f"IF({right} = -1, try_subtract(0L, {left}), {left} DIV {right})"
    return f"IF(abs(CAST({left} AS double) / CAST({right} AS double)) < 9.223372036854775E18, {left} DIV {right}, NULL)"
