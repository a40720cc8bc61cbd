"""Guards on the operands of functions of text and of arrays."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.sql import Expr


def unless_null(compile: Compile, value: str, *operands: Expr) -> str:
    """The value, and NULL where one of the operands is."""
    tests = [f"{compile(each)} IS NOT NULL" for each in operands if each.is_null or not each.is_literal]
    return f"CASE WHEN {' AND '.join(tests)} THEN {value} END" if tests else value


def at_least_zero(compile: Compile, number: Expr) -> str:
    """Unlike `greatest`, it keeps a NULL."""
    if number.is_literal and not number.is_null:
        return str(max(number.value, 0))
    return f"CASE WHEN {compile(number)} < 0 THEN 0 ELSE {compile(number)} END"
