"""Rounding, powers, logarithms, angles and bits."""

from __future__ import annotations

import math
from functools import partial

from sparkdq.sql import types
from sparkdq.sql.coercion import cast, coerce, unify
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr, literal
from sparkdq.sql.functions.arithmetic import as_number, calculate
from sparkdq.sql.registry import FUNCTIONS, constant, function, primitive
from sparkdq.sql.types import BIGINT, DOUBLE, INT, MAX_PRECISION

# Within these, a power of ten is an exact double and a rounded number has at most 38 digits.
_PLACES = range(-15, 23)
_FLOATS_AS_DECIMALS = {"float": types.decimal(14, 7), "double": types.decimal(30, 15)}

for _names in ("sqrt", "cbrt", "exp", "ln", "log10", "signum sign", "sin", "cos", "tan", "asin", "acos", "atan"):
    primitive(_names, DOUBLE, returns=DOUBLE)
primitive("pow power", DOUBLE, DOUBLE, returns=DOUBLE)
primitive("atan2", DOUBLE, DOUBLE, returns=DOUBLE)

function("pi")(lambda: literal(math.pi))
function("radians")(lambda angle: calculate("*", coerce(angle, DOUBLE), literal(math.pi / 180)))
function("degrees")(lambda angle: calculate("*", coerce(angle, DOUBLE), literal(180 / math.pi)))
function("log2")(lambda value: FUNCTIONS["log"](literal(2), value))


@function("log")
def _log(first: Expr, value: Expr | None = None) -> Expr:
    if value is None:
        return FUNCTIONS["ln"](first)
    return Expr("log", [coerce(first, DOUBLE), coerce(value, DOUBLE)], DOUBLE)


def _places(places: Expr) -> int:
    if not constant(places, "the number of places").type.is_integer or places.value not in _PLACES:
        raise TypeMismatchError(f"the number of places must be an integer from {_PLACES[0]} to {_PLACES[-1]}.")
    return int(places.value)


def _round_decimal(op: str, value: Expr, places: int) -> Expr:
    whole, scale = value.type.whole_digits + 1, max(min(value.type.scale, places), 0)
    if places < 0 and whole > MAX_PRECISION:
        raise TypeMismatchError(f"the result may have more than {MAX_PRECISION} digits.")
    type = types.decimal(min(max(whole, 1 - places) + scale, MAX_PRECISION), scale)
    return cast(value, type) if places >= value.type.scale else Expr(op, [value, literal(places)], type)


def _round(op: str, value: Expr, places: Expr | None = None) -> Expr:
    value, count = as_number(value), 0 if places is None else _places(places)
    if value.type.is_floating:
        return Expr(op, [value, literal(count)], value.type)
    if value.type.is_integer and count >= 0:
        return value
    rounded = _round_decimal(op, cast(value, types.as_decimal(value.type)), count)
    return cast(rounded, value.type) if value.type.is_integer else rounded


def _floor_or_ceil(op: str, value: Expr, places: Expr | None = None) -> Expr:
    if places is not None:
        if not value.type.is_number:
            raise TypeMismatchError("a number is needed.")
        exact = _FLOATS_AS_DECIMALS.get(value.type.kind) or types.as_decimal(value.type)
        return _round_decimal(op, cast(value, exact), _places(places))
    if value.type.kind == "decimal":
        return _round_decimal(op, value, 0) if value.type.scale else value
    return cast(value, BIGINT) if value.type.is_integer else Expr(op, [coerce(value, DOUBLE)], BIGINT)


function("round")(partial(_round, "round"))
function("bround")(partial(_round, "bround"))
function("floor")(partial(_floor_or_ceil, "floor"))
function("ceil", "ceiling")(partial(_floor_or_ceil, "ceil"))


def _bitwise(op: str, *operands: Expr) -> Expr:
    values = unify(operands)
    if not values[0].type.is_integer:
        raise TypeMismatchError("integers are needed.")
    return Expr(op, values, values[0].type)


def _shift(op: str, value: Expr, count: Expr) -> Expr:
    if not value.type.is_integer:
        raise TypeMismatchError("an integer is needed.")
    type = BIGINT if value.type == BIGINT else INT
    return Expr(op, [cast(value, type), coerce(count, INT)], type)


for _op in "&|^~":
    function(_op)(partial(_bitwise, _op))
for _op, _sign in {"shiftleft": "<<", "shiftright": ">>", "shiftrightunsigned": ">>>"}.items():
    function(_op, _sign)(partial(_shift, _op))
