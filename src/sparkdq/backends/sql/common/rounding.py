"""`round`, `bround`, `floor` and `ceil`."""

from __future__ import annotations

from decimal import Decimal

from sparkdq.backends.sql.common.dialect import COMMON, Compile
from sparkdq.backends.sql.common.pieces import double, let, written
from sparkdq.sql import Expr, types
from sparkdq.sql.coercion import cast, from_units
from sparkdq.sql.expression import literal


@COMMON.composes("round", "bround", "floor", "ceil")
def _round(compile: Compile, node: Expr) -> str:
    value = node.args[0]
    if value.type.kind == "decimal":
        return _round_decimal(compile, node)
    if node.op in ("floor", "ceil"):
        whole = written(f"{node.op}({compile(value)})", value.type, value)
        return let(
            compile,
            lambda x: f"CASE WHEN {x} = 'NaN' THEN 0 ELSE {compile(cast(written(x, value.type), node.type))} END",
            whole,
        )
    rounded = let(compile, lambda x: _round_double(compile, node.op, x, node.args[1].value), cast(value, types.DOUBLE))
    return f"CAST({rounded} AS {compile.type(node.type)})"


def _round_decimal(compile: Compile, node: Expr) -> str:
    source, places, type = node.args[0].type, node.args[1].value, compile.type(node.type)
    step = compile(literal(Decimal(1).scaleb(-places), node.type))
    half = 5 * 10 ** (source.scale - places - 1)

    def nearest(x: str) -> str:
        return f"CAST(round({x}, {places}) AS {type})"

    def from_truncated(x: str) -> str:
        cut = f"CAST(trunc({x}, {places}) AS {type})"
        # DuckDB would compare decimals of two types as a third, which may not hold them.
        rest = f"({x} - CAST(trunc({x}, {places}) AS {compile.type(source)}))"
        if node.op != "bround":
            beyond, toward = "<-" if node.op == "floor" else ">+"
            return f"CASE WHEN {rest} {beyond} 0 THEN CAST({cut} {toward} {step} AS {type}) ELSE {cut} END"
        is_tie = f"abs({rest}) = {compile(from_units(half, source))}"
        is_even = f"{cut} % {compile(literal(Decimal(2).scaleb(-places), node.type))} = 0"
        return f"CASE WHEN {is_tie} AND {is_even} THEN {cut} ELSE {nearest(x)} END"

    if node.op == "round" or (node.op == "bround" and half > source.limits[1]):
        return nearest(compile(node.args[0]))
    return let(compile, from_truncated, node.args[0])


def _round_double(compile: Compile, mode: str, x: str, places: int) -> str:
    """Spark rounds a double's shortest text. Up to 15 digits, that is a tie if the double is the nearest to one."""
    factor = double(compile, 10 ** abs(places))
    scale, unscale = "*/" if places > 0 else "/*"
    below = f"floor(abs({x}) {scale} {factor})"
    tie = f"({below} + 0.5) {unscale} {factor}"
    is_up = f"abs({x}) >= {tie}"
    if mode == "bround":
        is_up = f"abs({x}) > {tie} OR abs({x}) = {tie} AND CAST({below} AS bigint) % 2 = 1"
    # Adding zero takes the sign off -0.0.
    short = f"({below} + CAST({is_up} AS integer)) {unscale} {factor} * sign({x}) + 0"

    digits = max(places + 3, 0)
    exact = Expr("shortest decimal", [written(x, types.DOUBLE)], types.decimal(36, digits))
    rounded = Expr(mode, [exact, literal(places)], types.decimal(37, max(places, 0)))
    tiny, few_digits, no_more_digits = (double(compile, f"1e{power - places}") for power in (-1, 14, 17))
    return (
        f"CASE WHEN abs({x}) < {tiny} THEN 0 WHEN abs({x}) < {few_digits} THEN {short} "
        f"WHEN abs({x}) < {no_more_digits} THEN {compile(cast(rounded, types.DOUBLE))} ELSE {x} END"
    )
