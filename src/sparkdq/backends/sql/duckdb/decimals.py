"""Arithmetic on decimals. DuckDB raises past 38 digits and divides them as doubles, where Spark rounds exactly.

So those cases work on "units", the count of a decimal's last digit: as a hugeint, or as a bignum, which has no limit
but can only be added.
"""

from __future__ import annotations

from sparkdq.backends.sql.common.arithmetic import aligned_type
from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.common.pieces import fit, let, wrapped, written
from sparkdq.backends.sql.dialect import refuse
from sparkdq.backends.sql.duckdb.dialect import DUCKDB
from sparkdq.sql import DataType, Expr, types
from sparkdq.sql.coercion import from_units
from sparkdq.sql.functions.arithmetic import ideal_size
from sparkdq.sql.types import MAX_PRECISION

_HALF_WIDTH = MAX_PRECISION // 2


def units_of(value: str, type: DataType) -> str:
    if type.precision + type.scale < MAX_PRECISION:
        return f"CAST(CAST({value} AS decimal(38,{type.scale})) * {10**type.scale} AS hugeint)"
    return f"CAST(replace(CAST({value} AS text), '.', '') AS hugeint)"


def as_bignum(units: str, zeros: int = 0) -> str:
    return f"CAST(CAST({units} AS text) || '{'0' * zeros}' AS bignum)"


def from_bignum(compile: Compile, units: str, scale: int, type: DataType, *made_of: Expr) -> str:
    """Units of some scale, rounded to a type. It is NULL if the type cannot hold them."""
    text = written(f"(CAST({units} AS text) || 'e-{scale}')", types.STRING, *made_of)
    return compile(Expr("read decimal", [text], type))


@DUCKDB.composes("decimal +", "decimal -", "decimal *")
def _calculate(compile: Compile, node: Expr) -> str:
    op, (one, two) = node.value, (arg.type for arg in node.args)
    precision, scale = ideal_size(op, one, two)
    if precision <= MAX_PRECISION:
        exact = _in_width(compile, node, compile(node.args[0]), compile(node.args[1]), node.type.precision)
        return f"CAST({exact} AS {compile.type(node.type)})"

    def rounded(left: str, right: str) -> str:
        a, b = units_of(left, one), units_of(right, two)
        units = (
            _product(a, b)
            if op == "*"
            else f"({as_bignum(a, scale - one.scale)} {op} {as_bignum(b, scale - two.scale)})"
        )
        thorough = from_bignum(compile, units, scale, node.type)
        if scale > MAX_PRECISION:
            return thorough
        quick = f"round(TRY({_in_width(compile, node, left, right, MAX_PRECISION)}), {node.type.scale})"
        return f"coalesce({fit(compile, quick, node.type)}, {thorough})"

    return let(compile, rounded, *node.args)


def _in_width(compile: Compile, node: Expr, left: str, right: str, precision: int) -> str:
    """DuckDB works in the width of the operands, even if the result needs more."""
    scales = [arg.type.scale for arg in node.args]
    if node.value == "*":
        return f"(CAST({left} AS decimal({precision},{scales[0]})) * {right})"
    type = compile.type(types.decimal(precision, max(scales)))
    return f"(CAST({left} AS {type}) {node.value} CAST({right} AS {type}))"


def _product(left: str, right: str) -> str:
    """Long multiplication of halves of 19 digits."""
    halves = {"//": _HALF_WIDTH, "%": 0}
    terms = (
        as_bignum(f"({left} {one} {10**_HALF_WIDTH}) * ({right} {two} {10**_HALF_WIDTH})", halves[one] + halves[two])
        for one in halves
        for two in halves
    )
    return f"({' + '.join(terms)})"


@DUCKDB.composes("decimal /")
def _divide(compile: Compile, node: Expr) -> str:
    """Long division, in steps of as many digits as a remainder leaves room for."""
    one, two = (arg.type for arg in node.args)
    shift, room = node.type.scale - one.scale + two.scale, MAX_PRECISION - two.precision
    at_once = min(shift, MAX_PRECISION - one.precision)
    if shift - at_once > 4 * room:
        refuse(f"a division of {one} by {two}")

    def divided(left: str, right: str) -> str:
        top, bottom = f"(abs({left}) * {10**at_once})", f"abs({right})"
        size, rest, left_over = f"({top} // {bottom})", f"({top} % {bottom})", shift - at_once
        if left_over:
            size = f"CASE WHEN {size} < {10 ** (MAX_PRECISION - left_over)} THEN {size} END"
        while digits := min(left_over, room):
            size, rest = (
                f"({size} * {10**digits} + {rest} * {10**digits} // {bottom})",
                f"({rest} * {10**digits} % {bottom})",
            )
            left_over -= digits
        units = f"({size} + CAST({rest} >= {bottom} - {rest} AS integer)) * sign({left}) * sign({right})"
        whole = fit(compile, units, types.decimal(node.type.precision, 0))
        last_digit = from_units(1, types.decimal(node.type.precision, node.type.scale))
        return f"CAST({whole} * {compile(last_digit)} AS {compile.type(node.type)})"

    return let(compile, divided, *(written(units_of(compile(arg), arg.type), types.VOID, arg) for arg in node.args))


@DUCKDB.composes("decimal div")
def _div(compile: Compile, node: Expr) -> str:
    """Spark lets a quotient of decimals wrap, even in ANSI mode."""
    type = aligned_type(node)
    left, right = (units_of(compile(Expr("cast", [arg], type)), type) for arg in node.args)
    return wrapped(compile, f"({left} // {right})", node.type)
