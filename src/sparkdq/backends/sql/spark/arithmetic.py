"""Arithmetic that gives NULL on an overflow."""

from __future__ import annotations

from sparkdq.backends.sql.spark.dialect import TRY_FUNCTIONS, template, writes
from sparkdq.sql import Expr, types
from sparkdq.sql.functions.arithmetic import ideal_size

template("/", "try_divide({}, {})")
template("~", "(~{})")
for _op in "%&|^":
    template(_op, f"({{}} {_op} {{}})")


@writes("+", "-", "*")
def _arithmetic(node: Expr, left: str, right: str) -> str:
    fits = node.type.precision and ideal_size(node.op, *(arg.type for arg in node.args))[0] <= types.MAX_PRECISION
    if fits or node.type.is_floating:
        return f"({left} {node.op} {right})"
    return f"{TRY_FUNCTIONS[node.op]}({left}, {right})"


@writes("div")
def _div(node: Expr, left: str, right: str) -> str:
    if node.args[0].type.is_integer:
        return f"IF({right} = -1, try_subtract(0L, {left}), {left} DIV {right})"
    return f"({left} DIV {right})"


@writes("pmod")
def _pmod(node: Expr, left: str, right: str) -> str:
    if node.type.kind != "decimal" or node.args[1].type.whole_digits == node.type.whole_digits:
        return f"pmod({left}, {right})"
    # The result may be as large as the divisor, which Spark's type for it does not allow for.
    wide = types.decimal(node.args[1].type.whole_digits + node.type.scale, node.type.scale)
    return f"try_cast(pmod(CAST({left} AS {wide}), {right}) AS {node.type})"


@writes("floor", "ceil")
def _floor_or_ceil(node: Expr, value: str, *places: str) -> str:
    if places:
        return f"{node.op}({value}, {places[0]})"
    return f"{node.op}(IF(abs(nanvl({value}, 0D)) <= {2**63}D, {value}, NULL))"
