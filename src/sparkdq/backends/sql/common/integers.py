"""Arithmetic and bits of integers. Zero divisors are already NULL, and an overflow becomes NULL here."""

from __future__ import annotations

import operator

from sparkdq.backends.sql.common.dialect import COMMON, Compile
from sparkdq.backends.sql.common.pieces import fit, let, quotient, unwidened, wrapped
from sparkdq.sql import Expr, types
from sparkdq.sql.expression import literal

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}

COMMON.template("&", "({} & {})")
COMMON.template("|", "({} | {})")
COMMON.template("~", "(~ {})")


def _bounds(value: Expr) -> tuple[int, int]:
    """The least and the greatest value that an integer expression can have, were there no overflow."""
    value = unwidened(value)
    if value.is_literal and not value.is_null:
        return int(value.value), int(value.value)
    if value.op == "cast" and value.args[0].type == types.BOOLEAN:
        return 0, 1
    if value.op in _OPERATORS:
        left, right = map(_bounds, value.args)
        corners = [_OPERATORS[value.op](one, two) for one in left for two in right]
        return min(corners), max(corners)
    return value.type.limits


def _widened(compile: Compile, value: str, node: Expr) -> str:
    """An operand, as a type that holds the product of any two."""
    return compile(Expr("wide integer", value=value)) if node.type == types.BIGINT else f"CAST({value} AS bigint)"


@COMMON.composes("integer +", "integer -", "integer *")
def _calculate(compile: Compile, node: Expr) -> str:
    op, (left, right) = node.value, map(compile, node.args)
    (least, greatest), (low, high) = node.type.limits, _bounds(Expr(op, node.args, node.type))
    if least <= low and high <= greatest:
        return f"({left} {op} {right})"
    if op != "*" and node.args[0].op == "column" and node.args[1].is_literal:
        # The everyday `x + 1` needs no wider type, only a test of x.
        step = _OPERATORS[op](0, node.args[1].value)
        test = f"<= {greatest - step}" if step > 0 else f">= {least - step}"
        return f"(CASE WHEN {left} {test} THEN {left} END {op} {right})"
    return fit(compile, f"({_widened(compile, left, node)} {op} {right})", node.type)


@COMMON.composes("integer div")
def _div(compile: Compile, node: Expr) -> str:
    least = types.BIGINT.limits[0]
    (lowest, _), (low, high) = map(_bounds, node.args)
    if lowest > least or not low <= -1 <= high:
        return quotient(compile, *map(compile, node.args))

    def guarded(left: str, right: str) -> str:
        return quotient(compile, f"CASE WHEN {right} <> -1 OR {left} >= {least + 1} THEN {left} END", right)

    return let(compile, guarded, *node.args)


@COMMON.composes("integer pmod")
def _pmod(compile: Compile, node: Expr) -> str:
    def positive(left: str, right: str) -> str:
        rest = f"({left} % {right})"
        total = f"({_widened(compile, rest, node)} + {right})"
        if node.type in (types.INT, types.BIGINT) and _bounds(node.args[1])[0] < 0:
            # This sum wraps in Spark too.
            total = wrapped(compile, total, node.type)
        return f"CASE WHEN {rest} < 0 THEN CAST({total} % {right} AS {compile.type(node.type)}) ELSE {rest} END"

    return let(compile, positive, *node.args)


@COMMON.composes("shiftleft", "shiftright", "shiftrightunsigned")
def _shift(compile: Compile, node: Expr) -> str:
    def shifted(value: str, count: str) -> str:
        count = f"({count} & {types.INTEGER_BITS[node.type.kind] - 1})"
        if node.op == "shiftleft":
            return compile(Expr("shifted left", (), node.type, (value, count)))
        if node.op == "shiftright":
            return f"({value} >> {count})"
        mask = f"({compile(literal(node.type.limits[1], node.type))} >> ({count} - 1))"
        return f"CASE WHEN {count} = 0 THEN {value} ELSE ({value} >> {count}) & {mask} END"

    return let(compile, shifted, *node.args)
