"""Arithmetic. Zero divisors are already NULL; an overflow must become NULL here, where Polars would wrap."""

from __future__ import annotations

import io
import operator

import polars as pl

from sparkdq.backends.polars.compiler import Call, Compiler, direct, translates
from sparkdq.backends.polars.functions import decimals
from sparkdq.backends.polars.functions.decimals import from_units, ten_to, units_of
from sparkdq.backends.polars.functions.reuse import let, let_if_deep
from sparkdq.sql import Expr
from sparkdq.sql.functions.arithmetic import ideal_size
from sparkdq.sql.types import MAX_PRECISION, VOID

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
# These cost nothing to repeat.
_FREE = frozenset({"column", "unix_date"})

direct("negative", operator.neg)
direct("abs", pl.Expr.abs)


def divide(left: pl.Expr, right: pl.Expr) -> pl.Expr:
    # Polars divides by a constant by multiplying with its reciprocal, so that 3 / 10 is not 0.3.
    # Adding a column of zeros makes the divisor a column.
    return left / (right + (left < float("-inf")).cast(pl.Float64))


@translates("+", "-", "*")
def _calculate(call: Call, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    if call.type.kind == "decimal":
        return _calculate_decimals(call, left, right)
    apply = _OPERATORS[call.node.op]
    working: pl.DataType = call.dtype
    if call.type.is_integer and call.node.op != "*" and call.node.args[0].depth == 1 and call.node.args[1].is_literal:
        # The everyday `x + 1` needs no wider type, only a test of x.
        step = apply(0, call.node.args[1].value)
        least, greatest = call.type.limits
        return pl.when(left <= greatest - step if step > 0 else left >= least - step).then(apply(left, right))
    if call.type.is_integer and call.node.op == "-" and all(arg.ops <= _FREE for arg in call.node.args):
        # Nor does a difference of columns: one that has wrapped has the wrong sign.
        return pl.when((left < right) == (left - right < 0)).then(left - right)
    if call.type.is_integer:
        working = pl.Int128() if call.type.kind == "bigint" else pl.Int64()
    result: pl.Expr = apply(left.cast(working), right.cast(working))
    return result.cast(call.dtype, strict=False)


def _calculate_decimals(call: Call, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    op, (one, two) = call.node.op, call.arg_types
    if _is_exact(call.node):
        return units_in(call.node, call.compile).reinterpret(dtype=call.dtype)
    if op == "*":
        return decimals.multiply(left, right, one, two, call.type)
    return decimals.add(left, right if op == "+" else -right, one, two, call.type)


def _is_exact(node: Expr) -> bool:
    """Whether this is a sum, a difference or a product of decimals, of a type that holds any result."""
    return node.op in _OPERATORS and ideal_size(node.op, *(arg.type for arg in node.args))[0] <= MAX_PRECISION


def units_in(node: Expr, compile: Compiler) -> pl.Expr:
    """A decimal as a count of its last digit. Steps on the way stay counts, as making a decimal tests every value."""
    if _is_exact(node):
        left, right = (units_in(arg, compile) for arg in node.args)
        operands = (left, right) if node.op == "*" else _aligned(Call(node, compile), left, right)
        units: pl.Expr = _OPERATORS[node.op](*operands)
        return units
    source = node.args[0].type if node.op == "cast" else VOID
    if source.kind == "decimal" and source.scale == node.type.scale and source.precision <= node.type.precision:
        return units_in(node.args[0], compile)
    return units_of(compile(node))


def _aligned(call: Call, left: pl.Expr, right: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """Both operands as counts of the same unit."""
    one, two = (type.scale for type in call.arg_types)
    left, right = units_of(left), units_of(right)
    return left * ten_to(two - one) if two > one else left, right * ten_to(one - two) if one > two else right


@translates("/")
def _divide(call: Call, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    one, two = call.arg_types
    if call.type.kind == "decimal":
        return decimals.divide(left, right, one, two, call.type)
    return let_if_deep(call.node.depth, divide, left, right)


def _remainder(left: pl.Expr, right: pl.Expr) -> pl.Expr:
    """Java's remainder: exact for doubles too, and of the dividend's sign."""
    return let(_sql_remainder, left, right)


def _sql_remainder(left: pl.Expr, right: pl.Expr) -> pl.Expr:
    # Polars has this operation in its SQL only, which takes names and not expressions.
    tree = pl.sql_expr("a % b").meta.serialize(format="json")
    for name, operand in (("a", left), ("b", right)):
        tree = tree.replace(pl.col(name).meta.serialize(format="json"), operand.meta.serialize(format="json"))
    return pl.Expr.deserialize(io.StringIO(tree), format="json")


@translates("%", "pmod", "div")
def _whole_division(call: Call, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    def positive(rest: pl.Expr, right: pl.Expr) -> pl.Expr:
        if call.type.kind == "decimal":
            return pl.when(rest < 0, right > 0).then(rest + right).otherwise(rest)
        # This sum wraps in Spark too.
        return pl.when(rest < 0).then(_remainder(rest + right, right)).otherwise(rest)

    kind = call.arg_types[0].kind
    if kind == "decimal":
        left, right = _aligned(call, left, right)
    elif kind in ("tinyint", "smallint"):
        left, right = left.cast(pl.Int32), right.cast(pl.Int32)
    if call.node.op == "div":
        quotient = units_of(left).truncdiv(units_of(right))
        # Spark lets a quotient of decimals wrap, even in ANSI mode.
        return quotient.cast(pl.Int64, strict=False, wrap_numerical=kind == "decimal")
    result = _remainder(left, right)
    if call.node.op == "pmod":
        result = let(positive, result, right)
    return from_units(result, call.type) if kind == "decimal" else result.cast(call.dtype)
