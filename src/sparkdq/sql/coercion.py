"""Casts, and the implicit conversions of Spark 4's ANSI mode made explicit."""

from __future__ import annotations

import datetime as dt
import struct
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import reduce

from sparkdq.sql import types
from sparkdq.sql.date_patterns import for_reading
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr, literal, null
from sparkdq.sql.logic import all_of, any_of, as_precise, negate, original, when
from sparkdq.sql.nested import cast_parts
from sparkdq.sql.syntax.literals import read_time
from sparkdq.sql.types import BIGINT, DOUBLE, MAX_PRECISION, STRING, DataType

# Python's default context would round to 28 digits.
EXACT = Context(prec=200, rounding=ROUND_HALF_UP)
_SPREADSHEET_SERIAL = r"\A\s*[+-]?[0-9]{5,7}\s*\z"
_TEMPORAL_ORDER = ("date", "timestamp_ntz", "timestamp")


def can_cast(source: DataType, target: DataType) -> bool:
    if source == target or source.kind == "void" or target == STRING or "other" in (source.kind, target.kind):
        return True
    if source.parts or target.parts:
        alike = source.kind == target.kind and len(source.parts) == len(target.parts)
        return alike and all(map(can_cast, source.parts, target.parts))
    if source == STRING or source.kind == target.kind or (source.is_temporal and target.is_temporal):
        return target.kind != "void"
    return any(
        one.is_number and (two.is_number or two.kind in ("boolean", "timestamp") or (one.is_exact and two.is_interval))
        for one, two in ((source, target), (target, source))
    )


def cast(value: Expr, target: DataType) -> Expr:
    """The value as another type, and NULL where it cannot be one."""
    if value.type == target:
        return value
    if target == STRING and value.op == "parsed":
        return original(value)
    if value.op == "parsed" and value.type.is_number and target.is_temporal:
        if target != types.TIMESTAMP:
            return read_as(value, target)
        return _digits_as_time(cast(value, BIGINT), Expr("cast", [value], target))
    if not can_cast(value.type, target):
        raise TypeMismatchError(f"{value.type} cannot be cast to {target}.")
    value = as_precise(value)
    if value.op == "precise" and target.kind.startswith("timestamp"):
        return Expr("precise", [cast(value.args[0], target), value.args[1]], target)
    if value.is_null:
        return null(target)
    if value.type.parts and target.parts:
        return cast_parts(value, target, cast, strict=True)
    folded = _cast_constant(value, target) if value.is_literal else None
    return Expr("cast", [value], target) if folded is None else folded


def try_cast(value: Expr, target: DataType) -> Expr:
    """Like `cast`, but a bad part of a nested value is NULL by itself, as in Spark's `try_cast`."""
    if value.type.parts and target.parts and value.type != target and can_cast(value.type, target):
        return cast_parts(value, target, try_cast, strict=False)
    return cast(value, target)


def read_as(value: Expr, target: DataType) -> Expr:
    """Like `cast`, but a type that has no such cast is bad data, and gives NULL. So does a time of unknown unit."""
    if value.type.is_number and target.is_temporal:
        whole = cast(value, BIGINT)
        # Days, milliseconds or a spreadsheet's serials would be near 1970 or far beyond our time, and pass one bound.
        seconds = when(_has_digits(whole, 9, 10), cast(Expr("cast", [value], types.TIMESTAMP), target))
        return _digits_as_time(whole, seconds)
    readable = next((form for form in (value, original(value)) if can_cast(form.type, target)), null())
    if readable.type == STRING and target.is_temporal:
        readable = _unless_serial(readable)
    return cast(readable, target)


def _unless_serial(text: Expr) -> Expr:
    """The text, or NULL if it is a spreadsheet's date serial such as 45365, which a cast would read as a year."""
    if text.is_null:
        return text
    # Looking for a date's dash first spares most rows the pattern.
    dash = Expr("locate", [literal("-"), text, literal(1)], types.INT)
    has_dash = Expr(">", [dash, literal(1)], types.BOOLEAN)
    is_serial = Expr("rlike", [text, literal(_SPREADSHEET_SERIAL)], types.BOOLEAN)
    return when(any_of([has_dash, negate(is_serial)]), text)


def _has_digits(whole: Expr, fewest: int, most: int) -> Expr:
    bounds = {">=": 10 ** (fewest - 1), "<": 10**most}
    return all_of(Expr(op, [whole, literal(bound, BIGINT)], types.BOOLEAN) for op, bound in bounds.items())


def _digits_as_time(whole: Expr, otherwise: Expr) -> Expr:
    """Read an integer of 8, 12 or 14 digits, such as 20240131, as a date or a time. Any other gives `otherwise`.

    As seconds since 1970, so many digits would be before 1974 or after 5000.
    """
    digits, time = Expr("cast", [whole], STRING), otherwise
    for pattern in ("yyyyMMdd", "yyyyMMddHHmm", "yyyyMMddHHmmss"):
        read = Expr("read_time", [digits, literal(pattern)], types.TIMESTAMP_NTZ, for_reading(pattern))
        time = when(_has_digits(whole, len(pattern), len(pattern)), cast(read, time.type), time)
    return time


def read_number(value: Expr) -> Expr:
    """A value to compare with numbers: a number or text as it is, and NULL for any other type."""
    return next((form for form in (value, original(value)) if form.type.is_number or form.type == STRING), null())


def _cast_constant(constant: Expr, target: DataType) -> Expr | None:
    """Fold a common cast of a constant, so that engines can push it down to a file. None for other casts."""
    value, source = constant.value, constant.type
    if source.is_number and target == DOUBLE:
        return literal(float(value))
    if source == DOUBLE and target.kind == "float" and not abs(value) > 3.4e38:
        return literal(struct.unpack("f", struct.pack("f", value))[0], target)
    if source.is_exact and target.is_exact:
        units = int(EXACT.to_integral_value(EXACT.scaleb(value, target.scale)) if target.precision else value)
        return from_units(units, target) if target.limits[0] <= units <= target.limits[1] else null(target)
    if source == types.DATE and target.is_temporal:
        return cast(literal(dt.datetime.combine(value, dt.time())), target)
    if source == types.TIMESTAMP_NTZ and target == types.DATE:
        return literal(value.date())
    # Spark's cast reads fewer spellings than `read_time` does, so only the plainest two are folded.
    is_plain_time = source == STRING and target.is_temporal and len(value) in (10, 19) and value[-3] in "-:"
    if is_plain_time and (time := read_time(value)) and not time.tzinfo:
        return literal(time.date()) if target == types.DATE else cast(literal(time), target)
    return None


def from_units(units: int, type: DataType) -> Expr:
    """A constant of an exact type from its unscaled value: 150 in `decimal(5,2)` is 1.50."""
    return literal(units if type.is_integer else EXACT.scaleb(Decimal(units), -type.scale), type)


def coerce(value: Expr, target: DataType) -> Expr:
    """Convert a function's argument as Spark does implicitly. Raises if Spark would not."""
    source = value.type
    if not (
        source == target
        or source.kind == "void"
        or (source == STRING and not target.parts)
        or (target == STRING and not source.parts)
        or (source.is_number and target.is_number)
        or (source.is_temporal and target.is_temporal)
    ):
        raise TypeMismatchError(f"{target} is needed, but {source} was given.")
    return cast(value, target)


def unify(values: Sequence[Expr]) -> list[Expr]:
    """The values, all of their least common type."""
    # Text goes last, as in Spark, because the rule is not associative.
    common = reduce(common_type, sorted((value.type for value in values), key=STRING.__eq__), types.VOID)
    return [cast(value, common) for value in values]


def common_type(one: DataType, two: DataType) -> DataType:
    if one == two or two.kind == "void":
        return one
    if one.kind == "void":
        return two
    if one.is_number and two.is_number:
        return _common_number(one, two)
    if one.is_temporal and two.is_temporal:
        return max(one, two, key=lambda type: _TEMPORAL_ORDER.index(type.kind))
    if one.kind == two.kind and one.is_interval:
        return types.interval(*one.names, *two.names)
    if one.parts and one.kind == two.kind and [*map(str.lower, one.names)] == [*map(str.lower, two.names)]:
        return one._replace(parts=tuple(map(common_type, one.parts, two.parts)))
    typed = two if one == STRING else one
    if STRING in (one, two) and not (typed.parts or typed.is_interval):
        return BIGINT if typed.is_integer else DOUBLE if typed.is_number else typed
    raise TypeMismatchError(f"{one} and {two} have no common type.")


def _common_number(one: DataType, two: DataType) -> DataType:
    if one.is_floating or two.is_floating:
        return DOUBLE
    if one.is_integer and two.is_integer:
        return max(one, two, key=lambda type: type.whole_digits)
    whole = max(one.whole_digits, two.whole_digits)
    scale = min(max(one.scale, two.scale), MAX_PRECISION - whole)
    return types.decimal(whole + scale, scale)
