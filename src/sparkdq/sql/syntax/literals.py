"""The values that SQL spells out: numbers, times and intervals."""

from __future__ import annotations

import datetime as dt
import re
from decimal import Decimal

from sparkdq.exceptions import InvalidSQLExpressionError
from sparkdq.sql import types
from sparkdq.sql.expression import Expr, literal
from sparkdq.sql.syntax.tokens import Cursor
from sparkdq.sql.syntax.type_names import read_interval_units
from sparkdq.sql.types import DataType

NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,9})?")
_INTEGER_SUFFIXES = {"y": types.TINYINT, "s": types.SMALLINT, "l": types.BIGINT}

_TIME = re.compile(
    r"(\d{4})(?:-(\d\d?)(?:-(\d\d?)(?:[ T](\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?)?)?"
    r"\s*(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?)?)?",
    re.ASCII,
)

# Each unit's size, in months or in microseconds, and the field of an interval type that holds it.
UNITS = {
    "year": (12, "year"),
    "month": (1, "month"),
    "week": (604_800_000_000, "day"),
    "day": (86_400_000_000, "day"),
    "hour": (3_600_000_000, "hour"),
    "minute": (60_000_000, "minute"),
    "second": (1_000_000, "second"),
    "millisecond": (1_000, "second"),
    "microsecond": (1, "second"),
}


def number(text: str) -> Expr:
    digits = text.lower().rstrip("bdlsyf")
    suffix = text[len(digits) :].lower()
    if suffix == "f":
        return Expr("cast", [literal(float(digits))], types.FLOAT)
    if suffix == "d" or ("e" in digits and not suffix):
        return literal(float(digits))
    whole = digits.lstrip("-").isdigit() and len(digits) <= types.MAX_PRECISION
    value = literal(int(digits) if whole and suffix != "bd" else Decimal(digits))
    if type := _INTEGER_SUFFIXES.get(suffix):
        if whole and type.limits[0] <= value.value <= type.limits[1]:
            return literal(int(digits), type)
    elif value.type.is_exact:
        return value
    raise InvalidSQLExpressionError(f"the number {text[:50]} does not fit its type.")


def read_time(text: str) -> dt.datetime | None:
    """An ISO date or timestamp, aware if it has an offset. None if the text is neither."""
    if not (match := _TIME.fullmatch(text.strip(" "))):
        return None
    year, month, day, hour, minute, second, fraction, offset = match.groups()
    try:
        date = dt.date(int(year), int(month or 1), int(day or 1))
        micros = int((fraction or "")[:6].ljust(6, "0"))
        time = dt.time(int(hour or 0), int(minute or 0), int(second or 0), micros)
        zone = dt.time.fromisoformat("00:00" + offset.replace("UTC", "Z")).tzinfo if offset else None
    except ValueError:
        return None
    return dt.datetime.combine(date, time, zone)


def is_misspelled(text: str) -> bool:
    """Whether text that a type cannot read was still meant as a number or a time, as `1,000` and `01/02/2024` are."""
    is_marker = text.startswith(("0000-00-00", "9999-99-99"))  # Databases write these for "no date".
    return not is_marker and bool(re.fullmatch(r"[-+(]?[0-9][-+0-9\s.,:/'_%)TZ]*", text.strip()))


def typed_literal(kind: str, text: str) -> Expr:
    """`DATE '...'`, `TIMESTAMP '...'` or `X'...'`."""
    if kind == "x" and re.fullmatch("[0-9a-fA-F]*", text):
        return literal(bytes.fromhex("0" * (len(text) % 2) + text))
    if kind == "x" or (time := read_time(text)) is None:
        raise InvalidSQLExpressionError(f"'{text[:50]}' is not a valid {kind.upper()} literal.")
    if kind == "date":
        return literal(time.date())
    if kind == "timestamp_ntz":
        return literal(time.replace(tzinfo=None))
    return Expr("cast", [literal(time)], types.TIMESTAMP)


def duration(*amounts: tuple[Decimal | int, str]) -> Expr:
    """An interval of so many of each unit. Its value is in months or in microseconds."""
    fields = [UNITS[unit][1] for _, unit in amounts]
    if len({field in types.YEAR_MONTH_UNITS for field in fields}) > 1:
        raise InvalidSQLExpressionError("one interval cannot mix months or years with smaller units.")
    if any(amount != int(amount) and unit != "second" for amount, unit in amounts):
        raise InvalidSQLExpressionError("in an interval, only seconds may have a fraction.")
    type, total = types.interval(*fields), sum(int(amount * UNITS[unit][0]) for amount, unit in amounts)
    if abs(total) > (types.INT if type.kind == "year_month" else types.BIGINT).limits[1]:
        raise InvalidSQLExpressionError("the interval is too long.")
    return literal(total, type)


def read_interval(cursor: Cursor) -> Expr:
    """What follows the word INTERVAL: `2 DAYS 3 HOURS`, `'2 days'` or `'2 03:00' DAY TO MINUTE`."""
    amounts: list[tuple[Decimal | int, str]] = []
    while not amounts or _starts_amount(cursor):
        sign = -1 if cursor.choose("+", "-") == "-" else 1
        token = cursor.take("number", "string")
        if token.kind == "string" and not amounts:
            if cursor.peek(1).key == "to":
                return _spanning_interval(token.value, read_interval_units(cursor), sign)
            if not _is_unit(cursor, 0):
                return parse_duration(token.value)
        if not (_is_unit(cursor, 0) and re.fullmatch(r"[+-]?\d{1,20}(\.\d*)?", token.value.strip())):
            cursor.fail("an amount and a unit of time")
        amounts.append((sign * Decimal(token.value), cursor.take().key.removesuffix("s")))
    return duration(*amounts)


def parse_duration(text: str) -> Expr:
    """`30 days`, or `1 hour 30 minutes`."""
    cursor = Cursor(text)
    cursor.accept("interval")
    value = read_interval(cursor)
    cursor.finish()
    return value


def _is_unit(cursor: Cursor, ahead: int) -> bool:
    return cursor.peek(ahead).key.removesuffix("s") in UNITS


def _starts_amount(cursor: Cursor) -> bool:
    signed = int(cursor.peek().key in ("+", "-"))
    return cursor.peek(signed).kind in ("number", "string") and _is_unit(cursor, signed + 1)


def _spanning_interval(text: str, type: DataType, sign: int) -> Expr:
    family = types.YEAR_MONTH_UNITS if type.kind == "year_month" else types.DAY_TIME_UNITS
    units = family[family.index(type.names[0]) : family.index(type.names[1]) + 1]
    text = text.strip()
    parts = re.split("[-: ]", text[1:] if text[:1] in "+-" else text)
    if len(parts) != len(units) or not all(re.fullmatch(r"\d{1,20}(\.\d+)?", part) for part in parts):
        raise InvalidSQLExpressionError(f"'{text[:50]}' is not an {type}.")
    sign *= -1 if text.startswith("-") else 1
    return duration(*((sign * Decimal(part), unit) for part, unit in zip(parts, units, strict=True)))
