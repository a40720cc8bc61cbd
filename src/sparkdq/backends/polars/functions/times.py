"""Zones. An instant is held in UTC, and meets the run's zone only where a calendar is needed."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable
from functools import cache

import polars as pl

from sparkdq.backends.polars.compiler import Call, direct, translates
from sparkdq.backends.polars.functions.reuse import let
from sparkdq.sql import types
from sparkdq.sql.functions.times import MAX_DAYS

SECOND = 1_000_000
MINUTE = 60 * SECOND
DAY = 86_400 * SECOND
YEAR = 31_556_952 * SECOND
WALL, INSTANT = pl.Datetime("us"), pl.Datetime("us", "UTC")

# Polars' rules for daylight saving end with 2099.
_RULED_YEARS = 2100 - 1970

direct("unix_date", pl.Expr.to_physical)
direct("unix_micros", pl.Expr.to_physical)
direct("unix_millis", lambda time: time.to_physical() // 1000)
direct("unix_seconds", lambda time: time.to_physical() // SECOND)


@cache
def _steps_back() -> list[int]:
    """For 2099 and 400 more years, the distance to a year with rules that has the same weekdays from March on."""
    marches = [dt.date(year, 3, 1) for year in range(2088, 2500)]
    ruled = {march.weekday(): march for march in marches if march.year < 2099}
    return [0, *((march - ruled[march.weekday()]).days * DAY for march in marches if march.year > 2099)]


def _equivalent_time(micros: pl.Expr) -> pl.Expr:
    """A time that Polars has rules for, at which every zone has the same offset."""
    end = _RULED_YEARS * YEAR
    near = pl.min_horizontal(micros, (micros - end) % (400 * YEAR) + end).clip(-1000 * YEAR)
    index = (near // YEAR - (_RULED_YEARS - 1)).clip(0)
    return near - index.replace_strict(range(401), _steps_back(), default=0, return_dtype=pl.Int64)


def offset_at(micros: pl.Expr, zone: str) -> pl.Expr:
    """How far the zone's clocks are ahead of UTC at an instant."""

    def offset(time: pl.Expr) -> pl.Expr:
        return time.cast(INSTANT).dt.convert_time_zone(zone).dt.replace_time_zone(None).to_physical() - time

    return let(offset, _equivalent_time(micros))


def date_of(wall_micros: pl.Expr) -> pl.Expr:
    return (wall_micros // DAY).cast(pl.Int32).cast(pl.Date)


def to_wall_clock(instant: pl.Expr, zone: str) -> pl.Expr:
    if zone == "UTC":
        return instant.to_physical().cast(WALL)
    return let(lambda micros: micros + offset_at(micros, zone), instant.to_physical()).cast(WALL)


def to_instant(wall: pl.Expr, zone: str) -> pl.Expr:
    """A repeated time is the earlier one. A time in a gap keeps the offset from before it, and so moves forward."""
    if zone == "UTC":
        return wall.to_physical().cast(INSTANT)

    def offset(time: pl.Expr) -> pl.Expr:
        placed = time.cast(WALL).dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        return time - placed.to_physical()

    def instant(micros: pl.Expr) -> pl.Expr:
        return micros - let(lambda time: offset(time).fill_null(offset(time - DAY)), _equivalent_time(micros))

    return let(instant, wall.to_physical()).cast(INSTANT)


def move_wall_clock(move: Callable[..., pl.Expr], zone: str, instant: pl.Expr, *others: pl.Expr) -> pl.Expr:
    """Apply `move` to the wall clock's microseconds. If it lands on a repeated time, the instant keeps its offset."""
    if zone == "UTC":
        return let(move, instant.to_physical(), *others)

    def land(wall: pl.Expr, offset: pl.Expr) -> pl.Expr:
        kept = wall - offset
        return pl.when(offset_at(kept, zone) == offset).then(kept).otherwise(to_instant(wall, zone).to_physical())

    def moved(micros: pl.Expr, *others: pl.Expr) -> pl.Expr:
        offset = offset_at(micros, zone)
        return let(land, let(move, micros + offset, *others), offset)

    return let(moved, instant.to_physical(), *others)


@translates("in_range")
def _in_range(call: Call, time: pl.Expr) -> pl.Expr:
    limit = MAX_DAYS if call.type == types.DATE else MAX_DAYS * DAY

    def checked(value: pl.Expr) -> pl.Expr:
        # The range has one more value below zero, as Spark tests it by integer overflow.
        return pl.when(value.to_physical().is_between(-limit - 1, limit)).then(value)

    return checked(time) if call.node.depth < 7 else let(checked, time)


@translates("timestamp_micros", "date_from_unix_date")
def _from_number(call: Call, number: pl.Expr) -> pl.Expr:
    return number.cast(call.dtype)


@translates("from_utc_timestamp", "to_utc_timestamp")
def _change_zone(call: Call, time: pl.Expr, _: pl.Expr) -> pl.Expr:
    change = to_instant if call.node.op == "to_utc_timestamp" else to_wall_clock
    return change(time, call.node.args[1].value).to_physical().cast(INSTANT)
