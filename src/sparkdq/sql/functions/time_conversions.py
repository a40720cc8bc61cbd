"""Times to and from text, epoch numbers and other zones."""

from __future__ import annotations

import re
from functools import cache
from zoneinfo import available_timezones

from sparkdq.sql import date_patterns, logic
from sparkdq.sql.binder import sql
from sparkdq.sql.coercion import cast, coerce
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr, literal
from sparkdq.sql.functions.times import as_time, as_timestamp, in_range, keyword, timestamp_micros, whole
from sparkdq.sql.registry import function, primitive
from sparkdq.sql.types import BIGINT, DATE, DOUBLE, STRING, TIMESTAMP, TIMESTAMP_NTZ

_DEFAULT_PATTERN = literal("yyyy-MM-dd HH:mm:ss")

primitive("unix_seconds", TIMESTAMP, returns=BIGINT)
primitive("unix_millis", TIMESTAMP, returns=BIGINT)


@function("timestamp_seconds")
def _timestamp_seconds(seconds: Expr) -> Expr:
    if seconds.type.scale > 6 or not seconds.type.is_number:
        raise TypeMismatchError("a number with at most six decimal places is needed.")
    seconds = cast(seconds, DOUBLE) if seconds.type.is_floating else seconds
    return sql("timestamp_micros(CAST(:seconds * 1000000L AS BIGINT))", seconds=seconds)


@function("timestamp_millis")
def _timestamp_millis(millis: Expr) -> Expr:
    return sql("timestamp_micros(:millis * 1000)", millis=whole(millis, BIGINT))


@function("unix_timestamp", "to_unix_timestamp")
def _unix_timestamp(value: Expr, pattern: Expr | None = None) -> Expr:
    if pattern is not None or not value.type.is_temporal:
        source = logic.original(value)
        value = source if source.type.is_temporal else _read(source, _DEFAULT_PATTERN if pattern is None else pattern)
    return Expr("unix_timestamp", [as_timestamp(value)], BIGINT)


@function("from_unixtime")
def _from_unixtime(seconds: Expr, pattern: Expr = _DEFAULT_PATTERN) -> Expr:
    return _date_format(_timestamp_seconds(coerce(seconds, BIGINT)), pattern)


@function("date_format")
def _date_format(time: Expr, pattern: Expr) -> Expr:
    pieces = date_patterns.for_writing(keyword(pattern, "the pattern"))
    return Expr("date_format", [as_time(time, TIMESTAMP), pattern], STRING, pieces)


def _read(value: Expr, pattern: Expr) -> Expr:
    """Parse text as a timestamp by a pattern. A text file's original text is used, and a time is only converted."""
    value = logic.original(value)
    if value.type.is_temporal:
        return as_time(value, TIMESTAMP)
    pieces = date_patterns.for_reading(keyword(pattern, "the pattern"))
    return Expr("read_time", [coerce(value, STRING), pattern], TIMESTAMP, pieces)


@function("to_timestamp", "try_to_timestamp")
def _to_timestamp(value: Expr, pattern: Expr | None = None) -> Expr:
    if pattern is not None and logic.original(value).type == TIMESTAMP_NTZ:
        raise TypeMismatchError("a pattern is for text.")
    return cast(value, TIMESTAMP) if pattern is None else _read(value, pattern)


@function("to_date", "try_to_date")
def _to_date(value: Expr, pattern: Expr | None = None) -> Expr:
    if pattern is None:
        as_it_is = value.type.is_temporal or (value.op == "parsed" and value.type.is_number)
        return cast(value if as_it_is else coerce(value, STRING), DATE)
    return cast(_to_timestamp(value, pattern), DATE)


@function("to_timestamp_ntz")
def _to_timestamp_ntz(value: Expr, pattern: Expr | None = None) -> Expr:
    if pattern is None:
        return coerce(value, TIMESTAMP_NTZ)
    pieces, text = date_patterns.for_reading(keyword(pattern, "the pattern")), logic.original(value)
    if text.type.is_temporal or any(piece.letter in ("X", "Z") for piece in pieces):
        raise TypeMismatchError("a pattern is for text, and here it can have no offset.")
    return Expr("read_time", [coerce(text, STRING), pattern], TIMESTAMP_NTZ, pieces)


@function("from_utc_timestamp")
def _from_utc_timestamp(time: Expr, zone: Expr) -> Expr:
    return _change_zone("from_utc_timestamp", 1, time, zone)


@function("to_utc_timestamp")
def _to_utc_timestamp(time: Expr, zone: Expr) -> Expr:
    return _change_zone("to_utc_timestamp", -1, time, zone)


def _change_zone(op: str, direction: int, time: Expr, zone: Expr) -> Expr:
    name, time = keyword(zone, "the zone"), as_time(time, TIMESTAMP)
    if name in ("UTC", "GMT", "Z"):
        return time
    if offset := re.fullmatch(r"(?:GMT|UTC)?([+-])(0?[0-9]|1[0-7])(?::([0-5][0-9]))?", name):
        minutes = int(f"{offset[1]}1") * (int(offset[2]) * 60 + int(offset[3] or 0))
        return timestamp_micros(sql("unix_micros(:time) + :by", time=time, by=direction * minutes * 60_000_000))
    if name not in _regions():
        raise TypeMismatchError('the zone must be a name such as "Europe/Berlin", or an offset such as "+05:30".')
    return in_range(Expr(op, [time, zone], TIMESTAMP))


@cache
def _regions() -> frozenset[str]:
    """The zone names such as `Europe/Paris`. Java and the tz database disagree on abbreviations such as `EST`."""
    return frozenset(name for name in available_timezones() if "/" in name)
