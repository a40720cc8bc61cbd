"""Casts among numbers and booleans. A value that the target cannot hold is NULL."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import COMMON, FLOATS, INTEGERS, NUMBERS, STANDARD_TYPES, Compile
from sparkdq.backends.sql.common.pieces import double, fit, is_widening, let, written
from sparkdq.sql import Expr, types
from sparkdq.sql.coercion import cast
from sparkdq.sql.expression import null

_EXACT = (*INTEGERS, "decimal")
# From here on a double rounds to a float's infinity, and up to there to its zero.
_FLOAT_OVERFLOW, _FLOAT_UNDERFLOW = 2**128 - 2**103, 2.0**-150


@COMMON.casts(["void"], [*STANDARD_TYPES, *NUMBERS, "binary", "array", "struct", "map"])
def _from_void(compile: Compile, node: Expr) -> str:
    return compile(null(node.type))


@COMMON.casts(INTEGERS, FLOATS)
@COMMON.casts(["decimal"], FLOATS)
@COMMON.casts(["float"], ["double"])
@COMMON.casts([*INTEGERS, "boolean"], ["string"])
def plain_cast(compile: Compile, node: Expr) -> str:
    return f"CAST({compile(node.args[0])} AS {compile.type(node.type)})"


@COMMON.casts(NUMBERS, ["boolean"])
def _to_boolean(compile: Compile, node: Expr) -> str:
    return f"({compile(node.args[0])} <> 0)"


@COMMON.casts(["boolean"], NUMBERS)
def _from_boolean(compile: Compile, node: Expr) -> str:
    number = f"CAST({compile(node.args[0])} AS integer)"
    if node.type.kind == "decimal" and not node.type.whole_digits:
        return fit(compile, number, node.type)
    return number if node.type == types.INT else f"CAST({number} AS {compile.type(node.type)})"


@COMMON.casts(_EXACT, _EXACT)
def _between_exact(compile: Compile, node: Expr) -> str:
    source, target, value = node.args[0].type, node.type, compile(node.args[0])
    if is_widening(source, target):
        return compile(Expr("widen", node.args, target))
    if source.scale > target.scale:
        value = f"trunc({value})" if target.is_integer else f"round({value}, {target.scale})"
    return fit(compile, value, target)


COMMON.composes("widen")(plain_cast)


@COMMON.casts(["double"], ["float"])
def _double_to_float(compile: Compile, node: Expr) -> str:
    large, small, infinity = (double(compile, each) for each in (_FLOAT_OVERFLOW, _FLOAT_UNDERFLOW, "inf"))

    def narrowed(x: str) -> str:
        beyond = f"WHEN abs({x}) >= {large} THEN {x} * {infinity} WHEN abs({x}) <= {small} THEN {x} * 0"
        return f"CAST(CASE {beyond} ELSE {x} END AS real)"

    return let(compile, narrowed, *node.args)


@COMMON.casts(FLOATS, INTEGERS)
def _floating_to_integer(compile: Compile, node: Expr) -> str:
    least, greatest = node.type.limits
    low, beyond = double(compile, least), double(compile, greatest + 1)

    def whole(x: str) -> str:
        inside = f"CAST(CASE WHEN {x} >= {low} AND {x} < {beyond} THEN {x} END AS {compile.type(node.type)})"
        # The greatest bigint, as a double, is one more than itself.
        return f"CASE WHEN {x} = {beyond} THEN {greatest} ELSE {inside} END" if node.type == types.BIGINT else inside

    value = cast(node.args[0], types.DOUBLE)
    return let(compile, whole, written(f"trunc({compile(value)})", types.DOUBLE, value))


@COMMON.casts(FLOATS, ["decimal"])
def _floating_to_decimal(compile: Compile, node: Expr) -> str:
    """Spark rounds the shortest text of the double, and not its binary value."""
    return compile(Expr("shortest decimal", [cast(node.args[0], types.DOUBLE)], node.type))
