"""Arithmetic. Zero divisors are already NULL; an overflow must become NULL here, where Polars would wrap."""

from __future__ import annotations

import operator

import polars as pl

from sparkdq.backends.polars.compiler import Call, refuse, translates
from sparkdq.sql.coercion import EXACT
from sparkdq.sql.functions.arithmetic import ideal_size
from sparkdq.sql.types import MAX_PRECISION

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def divide(left: pl.Expr, right: pl.Expr) -> pl.Expr:
    # Polars divides by a constant by multiplying with its reciprocal, so that 3 / 10 is not 0.3.
    # Adding a column of zeros makes the divisor a column.
    return left / (right + (left < float("-inf")).cast(pl.Float64))


@translates("+", "-", "*")
def _calculate(call: Call, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    apply = _OPERATORS[call.node.op]
    working: pl.DataType = call.dtype
    if call.type.is_integer and call.node.op != "*" and call.node.args[1].is_literal:
        # The everyday `x + 1` needs no wider type, only a test of x.
        step = apply(0, call.node.args[1].value)
        least, greatest = call.type.limits
        return pl.when(left <= greatest - step if step > 0 else left >= least - step).then(apply(left, right))
    if call.type.is_integer:
        working = pl.Int128() if call.type.kind == "bigint" else pl.Int64()
    elif call.type.kind == "decimal":
        precision, scale = ideal_size(call.node.op, *call.arg_types)
        if precision > MAX_PRECISION:
            refuse(f'"{call.node.op}" with a result of more than {MAX_PRECISION} digits')
        if call.node.op == "*" and min(type.scale for type in call.arg_types) == 0:
            return (left * right).cast(call.dtype)
        working = pl.Decimal(MAX_PRECISION, scale)
    result: pl.Expr = apply(left.cast(working), right.cast(working))
    return result.cast(call.dtype, strict=False)


@translates("/")
def _divide(call: Call, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    if call.type.kind != "decimal":
        return divide(left, right)
    shift = call.type.scale - call.arg_types[0].scale + call.arg_types[1].scale
    if shift < 0 or call.arg_types[0].precision + shift >= MAX_PRECISION:
        refuse(f'"/" with a result of more than {MAX_PRECISION} digits')
    top, bottom = left.to_physical() * pl.lit(10**shift, pl.Int128), right.to_physical()
    units = (top.abs() * 2 + bottom.abs()) // (bottom.abs() * 2) * top.sign() * bottom.sign()
    return (units.cast(pl.Decimal(MAX_PRECISION, 0)) * pl.lit(EXACT.scaleb(1, -call.type.scale))).cast(
        call.dtype, strict=False
    )


def _remainder(left: pl.Expr, right: pl.Expr) -> pl.Expr:
    """Java's remainder, which has the sign of the dividend."""
    size = left.abs() % right.abs()
    return pl.when(left < 0).then(-size).otherwise(size)


@translates("%", "pmod", "div")
def _whole_division(call: Call, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    if not call.arg_types[0].is_integer:
        refuse(f'"{call.node.op}" of {call.arg_types[0]}')
    left, right = left.cast(pl.Int128), right.cast(pl.Int128)
    result = _remainder(left, right)
    if call.node.op == "div":
        result = (left - result) // right
    elif call.node.op == "pmod":
        result = pl.when(result < 0).then(_remainder(result + right, right)).otherwise(result)
    return result.cast(call.dtype, strict=False)


@translates("negative")
def _negative(call: Call, value: pl.Expr) -> pl.Expr:
    return -value


@translates("abs")
def _abs(call: Call, value: pl.Expr) -> pl.Expr:
    return value.abs()
