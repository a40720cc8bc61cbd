"""Read text as Spark's casts do."""

from __future__ import annotations

import polars as pl

from sparkdq.backends.polars.functions.reuse import let, quick_or
from sparkdq.backends.polars.functions.times import DAY, INSTANT, MINUTE, WALL, to_instant
from sparkdq.backends.polars.types import to_polars
from sparkdq.backends.zones import CYCLE_DAYS, CYCLE_YEARS
from sparkdq.sql import DataType, types

_JAVA_SPACE = "".join(map(chr, range(33)))
_SPARK_SPACE = _JAVA_SPACE + "\x7f"
_BOOLEANS = dict.fromkeys(["t", "true", "y", "yes", "1"], True) | dict.fromkeys(["f", "false", "n", "no", "0"], False)

_MANTISSA = r"^([+-]?)(?:([0-9]+)\.?([0-9]*)|\.([0-9]+))"
_ISO_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_ISO_CLOCK = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]+)?"
_ISO_TIMESTAMP = f"^{_ISO_DATE}(?:[ T]{_ISO_CLOCK}(?:Z|[+-](?:0[0-9]|1[0-7]):[0-5][0-9])?)?$"
_DATE = r"^(?<year>[+-]?[0-9]{4,7})(?:-(?<month>[0-9]{1,2})(?:-(?<day>[0-9]{1,2})(?:[ T](?s:.*))?)?)?$"
_TIMESTAMP = (
    r"^(?<year>[+-]?[0-9]{4,6})(?:-(?<month>[0-9]{1,2})(?:-(?<day>[0-9]{1,2})"
    r"(?:[ T](?<hour>[0-9]{1,2})(?::(?<minute>[0-9]{1,2})(?::(?<second>[0-9]{1,2})(?:\.(?<fraction>[0-9]*))?"
    r" *(?<zone>Z|(?:UTC|GMT|UT)?(?:[+-](?:[0-9]{1,2}(?::[0-9]{1,2})?|[0-9]{4}))?)"
    r")?)?)?)?)?$"
)


def read(text: pl.Expr, type: DataType, zone: str) -> pl.Expr | None:
    """Each type has a quick reader for its ordinary spelling, and a thorough one for the rest."""
    dtype = to_polars(type)

    def plainly(text: pl.Expr) -> pl.Expr:
        return text.cast(dtype, strict=False)

    match type.kind:
        case _ if type.is_integer:
            return quick_or(plainly, lambda text: plainly(_trim(text)), text)
        case "float" | "double":
            return quick_or(lambda text: let(_unless_nan, plainly(text)), lambda text: plainly(_java_float(text)), text)
        case "decimal":
            return read_decimal(text.str.strip_chars(_JAVA_SPACE), type)
        case "boolean":
            return _trim(text).str.to_lowercase().replace_strict(_BOOLEANS, default=None, return_dtype=pl.Boolean)
        case "binary":
            return text.cast(pl.Binary)
        case "date":
            return quick_or(_iso_date, lambda text: let(_date, _trim(text).str.extract_groups(_DATE)), text)
        case "timestamp" | "timestamp_ntz":
            reading = quick_or(_iso_time, lambda text: let(_time, _trim(text).str.extract_groups(_TIMESTAMP)), text)
            return reading.struct.field("wall").cast(WALL) if type == types.TIMESTAMP_NTZ else _instant(reading, zone)
    return None


def read_decimal(text: pl.Expr, type: DataType) -> pl.Expr:
    def untied(text: pl.Expr) -> pl.Expr:
        # Polars rounds a tie to even, and Spark away from zero. A last, tiny digit breaks the tie.
        may_tie = text.str.contains(rf"\.[0-9]{{{type.scale}}}50*$|5[0.]*[eE]")
        nudged = pl.when(may_tie).then(text).str.replace(_MANTISSA, "${1}${2}.${3}${4}" + "0" * 80 + "1")
        return pl.when(may_tie).then(nudged).otherwise(text)

    return let(untied, text).cast(to_polars(type), strict=False)


def _trim(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars(_SPARK_SPACE)


def _unless_nan(number: pl.Expr) -> pl.Expr:
    return pl.when(number.is_not_nan()).then(number)


def _java_float(text: pl.Expr) -> pl.Expr:
    """Java allows a suffix that names the type, and a sign only before NaN in that very spelling."""
    bare = text.str.strip_chars(_JAVA_SPACE).str.replace(r"([0-9.])[dDfF]$", "${1}")
    return bare.str.replace("^[+-]NaN$", "NaN").str.replace("^[+-][nN]", "?")


def _iso_date(text: pl.Expr) -> pl.Expr:
    return _leading_date(pl.when(text.str.contains(f"^{_ISO_DATE}(?:$|[ T][0-9])")).then(text))


def _leading_date(text: pl.Expr) -> pl.Expr:
    return text.str.head(10).str.to_date("%Y-%m-%d", strict=False, cache=False)


def _date(parts: pl.Expr) -> pl.Expr:
    """Spark's years go far beyond Polars', but the calendar repeats."""
    year, month, day = (parts.struct.field(name) for name in ("year", "month", "day"))
    year = year.cast(pl.Int64)
    text = pl.concat_str(year % CYCLE_YEARS + 2000, month.fill_null("1"), day.fill_null("1"), separator="-")
    days = text.str.to_date("%Y-%m-%d", strict=False).to_physical() + (year - 2000) // CYCLE_YEARS * CYCLE_DAYS
    return days.cast(pl.Int32, strict=False).cast(pl.Date)


def _reading(wall: pl.Expr, offset: pl.Expr) -> pl.Expr:
    """What a text says, in microseconds: a wall-clock time, and its offset if it gives one."""
    return let(lambda wall, offset: pl.when(wall.is_not_null()).then(pl.struct(wall=wall, offset=offset)), wall, offset)


def _iso_time(text: pl.Expr) -> pl.Expr:
    def read(text: pl.Expr, has_offset: pl.Expr) -> pl.Expr:
        hour, minute, second, hours, minutes = (
            text.str.slice(start, 2).cast(pl.Int64, strict=False) for start in (11, 14, 17, -5, -2)
        )
        local = pl.when(has_offset).then(text.str.head(-6)).otherwise(text.str.strip_suffix("Z"))
        fraction = pl.when(text.str.slice(19, 1) == ".").then(fraction_micros(local.str.slice(20)))
        clock = ((hour * 60 + minute) * 60 + second).fill_null(0) * 1_000_000 + fraction.fill_null(0)
        east = (hours * 60 + minutes) * pl.when(text.str.slice(-6, 1) == "-").then(-MINUTE).otherwise(MINUTE)
        offset = pl.when(has_offset).then(east).when(text.str.ends_with("Z")).then(0)
        return _reading(_leading_date(text).to_physical().cast(pl.Int64) * DAY + clock, offset)

    has_offset = (text.str.len_bytes() > 19) & (text.str.slice(-3, 1) == ":")
    return let(read, pl.when(text.str.contains(_ISO_TIMESTAMP)).then(text), has_offset)


def fraction_micros(fraction: pl.Expr) -> pl.Expr:
    return fraction.str.head(6).str.pad_end(6, "0").cast(pl.Int64, strict=False)


def _time(parts: pl.Expr) -> pl.Expr:
    field = parts.struct.field
    hour, minute, second = (field(name).cast(pl.Int64).fill_null(0) for name in ("hour", "minute", "second"))
    clock = ((hour * 60 + minute) * 60 + second) * 1_000_000 + fraction_micros(field("fraction")).fill_null(0)
    hours = field("zone").str.extract("([0-9]{1,2})").cast(pl.Int64).fill_null(0)
    minutes = field("zone").str.extract("(?::|[0-9]{2})([0-9]{1,2})$").cast(pl.Int64).fill_null(0)
    offset = (hours * 60 + minutes) * pl.when(field("zone").str.contains("-")).then(-MINUTE).otherwise(MINUTE)
    is_valid = (hour < 24) & (minute < 60) & (second < 60) & (minutes < 60) & (hours * 60 + minutes <= 18 * 60)
    wall = (_date(parts).to_physical().cast(pl.Int128) * DAY + clock).cast(pl.Int64, strict=False)
    return _reading(pl.when(is_valid).then(wall), pl.when(field("zone") != "").then(offset))


def _instant(reading: pl.Expr, zone: str) -> pl.Expr:
    def place(reading: pl.Expr) -> pl.Expr:
        wall, offset = reading.struct.field("wall"), reading.struct.field("offset")
        local = to_instant(wall.cast(WALL), zone)
        return pl.when(offset.is_null()).then(local).otherwise((wall - offset).cast(INSTANT))

    return let(place, reading)
