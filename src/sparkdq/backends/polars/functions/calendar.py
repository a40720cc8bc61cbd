"""Parts of times, and arithmetic on times and intervals."""

from __future__ import annotations

from collections.abc import Callable

import polars as pl

from sparkdq.backends.polars.compiler import Call, direct, refuse, translates
from sparkdq.backends.polars.functions.arithmetic import divide
from sparkdq.backends.polars.functions.reuse import let
from sparkdq.backends.polars.functions.times import (
    DAY,
    INSTANT,
    SECOND,
    WALL,
    YEAR,
    date_of,
    move_wall_clock,
    to_instant,
    to_wall_clock,
)
from sparkdq.sql import DataType, types
from sparkdq.sql.coercion import EXACT
from sparkdq.sql.syntax.literals import UNITS

_DATE_PARTS: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "year": lambda date: date.dt.year(),
    "yearofweek": lambda date: date.dt.iso_year(),
    "quarter": lambda date: date.dt.quarter(),
    "month": lambda date: date.dt.month(),
    "weekofyear": lambda date: date.dt.week(),
    "day": lambda date: date.dt.day(),
    "dayofyear": lambda date: date.dt.ordinal_day(),
    "dayofweek": lambda date: (date.to_physical() + 4) % 7 + 1,
    "weekday": lambda date: (date.to_physical() + 3) % 7,
    "last_day": lambda date: date.dt.month_end(),
}
# How many of each unit make the next one.
_CYCLES = {"month": 12, "hour": 24, "minute": 60, "second": 60}
_CALENDAR_MONTHS = 250_000 * 12

direct("unix_timestamp", lambda time: _quotient(time.to_physical(), SECOND))
direct("date_add", lambda date, days: (date.to_physical() + days).cast(pl.Date))


def _wall_micros(time: pl.Expr, type: DataType, zone: str) -> pl.Expr:
    if type == types.DATE:
        return time.to_physical().cast(pl.Int64) * DAY
    return (to_wall_clock(time, zone) if type == types.TIMESTAMP else time).to_physical()


def _quotient(number: pl.Expr, size: int) -> pl.Expr:
    """Java's division, which rounds toward zero."""
    return let(lambda top: (top + (top < 0).cast(pl.Int64) * (size - 1)) // size, number)


def _month_number(date: pl.Expr) -> pl.Expr:
    return date.dt.year().cast(pl.Int64) * 12 + date.dt.month()


def _as_seconds(micros: pl.Expr) -> pl.Expr:
    return micros.cast(pl.Decimal(18, 0)) * pl.lit(EXACT.scaleb(1, -6))


def _as_interval(call: Call, units: pl.Expr) -> pl.Expr:
    return units.cast(pl.Int32 if call.type.kind == "year_month" else pl.Int64, strict=False).cast(call.dtype)


@translates(*_DATE_PARTS)
def _date_part(call: Call, date: pl.Expr) -> pl.Expr:
    return _DATE_PARTS[call.node.op](date).cast(call.dtype)


@translates("hour", "minute", "second")
def _clock_part(call: Call, time: pl.Expr) -> pl.Expr:
    units = _wall_micros(time, call.arg_types[0], call.zone) // UNITS[call.node.op][0]
    return (units % _CYCLES[call.node.op]).cast(call.dtype)


@translates("clock_seconds")
def _clock_seconds(call: Call, time: pl.Expr) -> pl.Expr:
    return _as_seconds(_wall_micros(time, call.arg_types[0], call.zone) % (60 * SECOND)).cast(call.dtype)


@translates("interval_part")
def _interval_part(call: Call, amount: pl.Expr) -> pl.Expr:
    field, units = call.node.value, amount.to_physical()
    size = UNITS[field][0]
    if field in _CYCLES:
        cycle = size * _CYCLES[field]
        units = let(lambda total: total - _quotient(total, cycle) * cycle, units)
    return (_as_seconds(units) if field == "second" else _quotient(units, size)).cast(call.dtype)


@translates("trunc")
def _trunc(call: Call, date: pl.Expr, _: pl.Expr) -> pl.Expr:
    return date.dt.truncate({"year": "1y", "quarter": "1q", "month": "1mo", "week": "1w"}[call.node.args[1].value])


@translates("date_trunc")
def _date_trunc(call: Call, _: pl.Expr, time: pl.Expr) -> pl.Expr:
    size = UNITS[call.node.args[0].value][0]
    return move_wall_clock(lambda wall: wall // size * size, call.zone if size > SECOND else "UTC", time).cast(INSTANT)


@translates("shift_time")
def _shift_time(call: Call, time: pl.Expr, amount: pl.Expr) -> pl.Expr:
    """Months and whole days move the wall clock. The rest is elapsed time. A sum that wraps is out of range."""
    zone = call.zone if call.type == types.TIMESTAMP else "UTC"
    sign = 1 if call.node.value == "+" else -1
    constant = call.node.args[1].value if call.node.args[1].is_literal else None
    units = amount.to_physical().cast(pl.Int64) * sign
    if call.arg_types[1].kind == "year_month":
        start = _wall_micros(time, call.type, zone) if call.type == types.DATE else time
        if constant is not None and abs(constant) < _CALENDAR_MONTHS // 2:
            moved = move_wall_clock(lambda wall: _add_months(wall, f"{sign * constant}mo"), zone, start)
        else:
            moved = move_wall_clock(_add_any_months, zone, start, units)
        return date_of(moved) if call.type == types.DATE else moved.cast(call.dtype)
    if zone == "UTC" or (constant is not None and abs(constant) < DAY):
        return (time.to_physical() + units).cast(call.dtype)

    def shifted(time: pl.Expr, micros: pl.Expr) -> pl.Expr:
        days = _quotient(micros, DAY) * DAY
        return move_wall_clock(pl.Expr.add, zone, time, days) + (micros - days)

    return let(shifted, time, units).cast(INSTANT)


def _add_months(wall: pl.Expr, months: pl.Expr | str) -> pl.Expr:
    return wall.cast(WALL).dt.offset_by(months).to_physical()


def _add_any_months(wall: pl.Expr, months: pl.Expr) -> pl.Expr:
    fits = (wall // (YEAR // 12) + months).abs() < _CALENDAR_MONTHS
    return _add_months(wall, pl.when(fits).then(months).cast(pl.String) + "mo")


@translates("subtract_times")
def _subtract_times(call: Call, end: pl.Expr, start: pl.Expr) -> pl.Expr:
    type = call.arg_types[0]
    return (_wall_micros(end, type, call.zone) - _wall_micros(start, type, call.zone)).cast(call.dtype)


@translates("timestampdiff")
def _timestampdiff(call: Call, _: pl.Expr, start: pl.Expr, end: pl.Expr) -> pl.Expr:
    step = call.node.args[0]
    start, end = (to_wall_clock(time, call.zone).to_physical() for time in (start, end))
    return _quotient(end - start if step.type.kind == "day_time" else let(_whole_months, start, end), step.value)


def _whole_months(start: pl.Expr, end: pl.Expr) -> pl.Expr:
    first, last = date_of(start), date_of(start // DAY * DAY + _quotient(end - start, DAY) * DAY)
    return _quotient((_month_number(last) - _month_number(first)) * 32 + last.dt.day() - first.dt.day(), 32)


@translates("months_between")
def _months_between(call: Call, end: pl.Expr, start: pl.Expr, rounded: pl.Expr) -> pl.Expr:
    def date(time: pl.Expr) -> pl.Expr:
        return date_of(to_wall_clock(time, call.zone).to_physical())

    def seconds_into_month(time: pl.Expr, day: pl.Expr) -> pl.Expr:
        midnight = to_instant(day.cast(WALL), call.zone).to_physical()
        return day.dt.day().cast(pl.Int64) * 86_400 + (time.to_physical() - midnight) // SECOND

    def between(end: pl.Expr, start: pl.Expr, last: pl.Expr, first: pl.Expr) -> pl.Expr:
        months = (_month_number(last) - _month_number(first)).cast(pl.Float64)
        aligned = (last.dt.day() == first.dt.day()) | ((last == last.dt.month_end()) & (first == first.dt.month_end()))
        seconds = seconds_into_month(end, last) - seconds_into_month(start, first)
        return months + divide(pl.when(aligned).then(0).otherwise(seconds).cast(pl.Float64), pl.lit(31 * 86_400.0))

    exact = let(lambda end, start: let(between, end, start, date(end), date(start)), end, start)
    if call.node.args[2].value is False:
        return exact
    return pl.when(rounded).then(let(lambda months: divide((months * 1e8 + 0.5).floor(), pl.lit(1e8)), exact))


@translates("add_intervals")
def _add_intervals(call: Call, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    left, right = left.to_physical().cast(pl.Int128), right.to_physical().cast(pl.Int128)
    return _as_interval(call, left + right if call.node.value == "+" else left - right)


@translates("scale_interval")
def _scale_interval(call: Call, amount: pl.Expr, factor: pl.Expr) -> pl.Expr:
    type, multiplies = call.arg_types[1], call.node.value == "*"
    if type.is_floating:
        units = amount.to_physical().cast(pl.Float64)
        return _as_interval(
            call, (units * factor if multiplies else divide(units, factor)).round(0, "half_away_from_zero")
        )
    if type.precision > 18:
        refuse(f'"{call.node.value}" of an interval and a {type}')
    units, digits = amount.to_physical().cast(pl.Int128), factor.to_physical().cast(pl.Int128)
    if multiplies and not type.scale:
        return _as_interval(call, units * digits)
    one = pl.lit(10**type.scale, pl.Int128)
    return _as_interval(call, let(_rounded_ratio, *((units * digits, one) if multiplies else (units * one, digits))))


def _rounded_ratio(top: pl.Expr, bottom: pl.Expr) -> pl.Expr:
    size = pl.when(bottom != 0).then(bottom.abs())
    return (top.abs() * 2 + size) // (size * 2) * top.sign() * bottom.sign()
