"""Write values as Spark's cast to a string does."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import polars as pl

from sparkdq.backends.polars.functions.reuse import let, quick_or
from sparkdq.backends.polars.functions.times import DAY, INSTANT, to_wall_clock
from sparkdq.backends.zones import CYCLE_DAYS, CYCLE_YEARS
from sparkdq.sql import DataType, types


def time_of_day(value: pl.Expr) -> pl.Expr:
    """Polars' own cast drops the fraction of a second."""
    return value.dt.to_string("%T%.9f").str.strip_chars_end("0").str.strip_suffix(".")


def write(value: pl.Expr, type: DataType, zone: str) -> pl.Expr | None:
    if type.is_exact or type == types.BOOLEAN:
        return value.cast(pl.String)
    if type.names == ("time",):
        return time_of_day(value)
    if type.is_floating:
        return quick_or(_plain_number, _java_number, value)
    if type == types.DATE:
        return _on_calendar(value.to_physical(), 1, lambda days: days.cast(pl.Date).cast(pl.String))
    if type.is_temporal:
        return _on_calendar(value.to_physical(), DAY, partial(_time, zone if type == types.TIMESTAMP else "UTC"))
    return None


def _time(zone: str, micros: pl.Expr) -> pl.Expr:
    wall = to_wall_clock(micros.cast(INSTANT), zone)
    return wall.dt.to_string("%Y-%m-%d %H:%M:%S%.6f").str.strip_chars_end("0").str.strip_suffix(".")


def _on_calendar(ticks: pl.Expr, ticks_a_day: int, write: Callable[[pl.Expr], pl.Expr]) -> pl.Expr:
    """Polars panics on a far year. Such a time is written whole cycles nearer, and then gets its own year back."""
    cycle = CYCLE_DAYS * ticks_a_day

    def far(ticks: pl.Expr) -> pl.Expr:
        # The nearer time lies before or after all changes of a zone's rules, as the far one does.
        near = pl.when(ticks < 0).then(-3).otherwise(3).cast(pl.Int64)
        text = write(ticks % cycle + near * cycle)
        year = text.str.head(4).cast(pl.Int64) + (ticks // cycle - near) * CYCLE_YEARS
        return pl.concat_str(pl.when(year > 0).then(pl.lit("+")).otherwise(pl.lit("")), year, text.str.slice(4))

    return quick_or(lambda ticks: write(pl.when(ticks.is_between(-100 * cycle, 100 * cycle)).then(ticks)), far, ticks)


def _plain_number(value: pl.Expr) -> pl.Expr:
    return pl.when(value.abs().is_between(1e-3, 1e7, "left") | (value == 0)).then(value).cast(pl.String)


def _java_number(value: pl.Expr) -> pl.Expr:
    """Java writes the shortest digits too, but in scientific form below 0.001 and from ten million on."""
    text = value.abs().cast(pl.String)
    mantissa = text.str.extract(r"^([0-9.]+)")
    digits = mantissa.str.replace(".", "", literal=True)
    whole_length = text.str.extract("^([0-9]+)").str.len_bytes().cast(pl.Int32)
    exponent = text.str.extract("e(.*)").cast(pl.Int32).fill_null(0) + whole_length - 1
    return let(_scientific, value, digits, exponent)


def _scientific(value: pl.Expr, digits: pl.Expr, exponent: pl.Expr) -> pl.Expr:
    significant = digits.str.strip_chars_start("0")
    exponent -= digits.str.len_bytes().cast(pl.Int32) - significant.str.len_bytes().cast(pl.Int32)
    rest = significant.str.slice(1).str.strip_chars_end("0").str.pad_end(1, "0")
    sign = pl.when(value < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    return (
        pl.when(value.is_infinite())
        .then(sign + "Infinity")
        .when(value.is_nan())
        .then(value.cast(pl.String))
        .otherwise(pl.concat_str(sign, significant.str.head(1), pl.lit("."), rest, pl.lit("E"), exponent))
    )
