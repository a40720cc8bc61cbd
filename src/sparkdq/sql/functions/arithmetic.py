"""Arithmetic. An overflow or a zero divisor gives NULL."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from functools import partial

from sparkdq.sql import types
from sparkdq.sql.coercion import cast, coerce, unify
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr, literal, null
from sparkdq.sql.functions import times
from sparkdq.sql.functions.conditional import nullif
from sparkdq.sql.registry import function
from sparkdq.sql.types import BIGINT, DOUBLE, MAX_PRECISION, STRING, DataType

_LEAST_KEPT_SCALE = 6


def calculate(op: str, left: Expr, right: Expr) -> Expr:
    if any(side.type.is_temporal or side.type.is_interval for side in (left, right)):
        return times.calculate(op, left, right)
    if left.type == right.type == STRING and op != "/":
        raise TypeMismatchError("both sides are text; cast one to a number.")
    if not all(side.type.is_number or side.type.kind in ("string", "void") for side in (left, right)):
        raise TypeMismatchError("numbers are needed.")
    if types.VOID in (left.type, right.type):
        left, right = unify([left, right]) if op != "div" or left.type != right.type else (null(BIGINT), null(BIGINT))
    if left.type.is_exact and right.type.is_exact and "decimal" in (left.type.kind, right.type.kind):
        left, right = _as_decimal(left), _as_decimal(right)
        type = _bounded(*ideal_size(op, left.type, right.type))
        if op in ("%", "div", "pmod") and ideal_size("+", left.type, right.type)[0] - 1 > MAX_PRECISION:
            raise TypeMismatchError(f"no decimal of {MAX_PRECISION} digits holds both sides.")
    else:
        left, right = unify([left, right])
        type = left.type if left.type.is_number and (op != "/" or left.type.precision) else DOUBLE
        if op == "div" and not type.is_exact:
            raise TypeMismatchError("integers or decimals are needed.")
        type = BIGINT if op == "div" and type.is_integer else type
        left, right = cast(left, type), cast(right, type)
    if op in ("/", "%", "div", "pmod"):
        right = _nonzero(right)
    type = BIGINT if op == "div" else type
    return null(type) if left.is_null or right.is_null else Expr(op, [left, right], type)


for _op, _names in {
    "+": ["try_add"],
    "-": ["try_subtract"],
    "*": ["try_multiply"],
    "/": ["try_divide"],
    "%": ["mod", "try_mod"],
    "div": [],
    "pmod": [],
}.items():
    function(_op, *_names)(partial(calculate, _op))


def ideal_size(op: str, left: DataType, right: DataType) -> tuple[int, int]:
    """The precision and scale that a result of two decimals would have if 38 digits were no limit."""
    scale = max(left.scale, right.scale)
    if op == "*":
        return left.precision + right.precision + 1, left.scale + right.scale
    if op == "/":
        scale = max(_LEAST_KEPT_SCALE, left.scale + right.precision + 1)
        return left.whole_digits + right.scale + scale, scale
    if op in ("+", "-"):
        return max(left.whole_digits, right.whole_digits) + scale + 1, scale
    return min(left.whole_digits, right.whole_digits) + scale, scale


def _bounded(precision: int, scale: int) -> DataType:
    """The decimal type cut to 38 digits. Like Spark, it gives up fraction digits to keep whole ones."""
    if precision <= MAX_PRECISION:
        return types.decimal(precision, scale)
    return types.decimal(MAX_PRECISION, max(MAX_PRECISION - (precision - scale), min(scale, _LEAST_KEPT_SCALE)))


def _as_decimal(value: Expr) -> Expr:
    if value.is_literal and not value.is_null and value.type.is_integer and value.type != types.TINYINT:
        return literal(Decimal(value.value))
    return cast(value, types.as_decimal(value.type))


def _nonzero(divisor: Expr) -> Expr:
    if divisor.is_literal:
        return divisor if divisor.value else null(divisor.type)
    return nullif(divisor, literal(0))


def as_number(value: Expr) -> Expr:
    return value if value.type.is_number else coerce(value, DOUBLE)


def _unary(op: str, value: Expr) -> Expr:
    if value.type.is_interval and value.is_literal and not value.is_null:
        return literal(-value.value if op == "negative" else abs(value.value), value.type)
    value = value if value.type.is_interval else as_number(value)
    # The least integer has no opposite, and an interval is an integer of microseconds or of months.
    counted = {"second": BIGINT, "month": types.INT}.get("".join(value.type.names[-1:]), value.type)
    if counted.is_integer:
        value = nullif(value, literal(counted.limits[0], value.type))
    return Expr(op, [value], value.type)


function("positive")(as_number)
for _op in ("negative", "abs"):
    function(_op)(partial(_unary, _op))


def count_true(conditions: Sequence[Expr]) -> Expr:
    """How many of the conditions are true. The sum is a balanced tree, so that a wide one stays shallow."""
    if len(conditions) == 1:
        return cast(conditions[0], types.INT)
    middle = len(conditions) // 2
    return calculate("+", count_true(conditions[:middle]), count_true(conditions[middle:]))
