"""Dates and timestamps. An instant is held in UTC, and meets the run's zone only where a calendar is needed."""

from __future__ import annotations

import polars as pl

from sparkdq.backends.polars.compiler import Call, translates
from sparkdq.sql import types

DAY = 86_400_000_000
WALL, INSTANT = pl.Datetime("us"), pl.Datetime("us", "UTC")


def to_wall_clock(instant: pl.Expr, zone: str) -> pl.Expr:
    if zone == "UTC":
        return instant.to_physical().cast(WALL)
    return instant.dt.convert_time_zone(zone).dt.replace_time_zone(None)


def to_instant(wall: pl.Expr, zone: str) -> pl.Expr:
    """A repeated time is the earlier one. A time in a gap keeps the offset from before it, and so moves forward."""
    if zone == "UTC":
        return wall.to_physical().cast(INSTANT)

    def micros(time: pl.Expr) -> pl.Expr:
        return time.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null").to_physical()

    return micros(wall).fill_null(micros((wall.to_physical() - DAY).cast(WALL)) + DAY).cast(INSTANT)


@translates("unix_micros", "unix_date")
def _to_number(call: Call, time: pl.Expr) -> pl.Expr:
    return time.to_physical()


@translates("timestamp_micros", "date_from_unix_date")
def _from_number(call: Call, number: pl.Expr) -> pl.Expr:
    return number.cast(call.dtype)


@translates("shift_time")
def _shift_time(call: Call, time: pl.Expr, amount: pl.Expr) -> pl.Expr:
    """Months and whole days move the wall clock. The rest is elapsed time."""
    zone = call.zone if call.type == types.TIMESTAMP else "UTC"
    if call.arg_types[1].kind == "year_month":
        months = amount.cast(pl.String) + "mo"
        if call.type != types.TIMESTAMP:
            return time.dt.offset_by(months)
        return to_instant(to_wall_clock(time, zone).dt.offset_by(months), zone)
    micros = amount.to_physical()
    if zone == "UTC":
        return (time.to_physical() + micros).cast(call.dtype)
    days = micros.abs() // DAY * micros.sign() * DAY
    moved = to_instant((to_wall_clock(time, zone).to_physical() + days).cast(WALL), zone)
    return (pl.when(days == 0).then(time).otherwise(moved).to_physical() + micros - days).cast(INSTANT)
