"""Read text as Spark's casts do."""

from __future__ import annotations

import polars as pl

from sparkdq.backends.polars.functions.times import DAY, INSTANT, WALL, to_instant
from sparkdq.backends.polars.types import to_polars
from sparkdq.sql import DataType, types

_JAVA_SPACE = "".join(map(chr, range(33)))
_SPARK_SPACE = _JAVA_SPACE + "\x7f"
_BOOLEANS = dict.fromkeys(["t", "true", "y", "yes", "1"], True) | dict.fromkeys(["f", "false", "n", "no", "0"], False)

_DATE = r"^(?<year>[+-]?[0-9]{4,7})(?:-(?<month>[0-9]{1,2})(?:-(?<day>[0-9]{1,2})(?:[ T](?s:.*))?)?)?$"
_TIMESTAMP = (
    r"^(?<year>[+-]?[0-9]{4,6})(?:-(?<month>[0-9]{1,2})(?:-(?<day>[0-9]{1,2})"
    r"(?:[ T](?<hour>[0-9]{1,2})(?::(?<minute>[0-9]{1,2})(?::(?<second>[0-9]{1,2})(?:\.(?<fraction>[0-9]*))?"
    r" *(?<zone>Z|(?:UTC|GMT|UT)?(?:[+-](?:[0-9]{1,2}(?::[0-9]{1,2})?|[0-9]{4}))?)"
    r")?)?)?)?)?$"
)


def read(text: pl.Expr, type: DataType, zone: str) -> pl.Expr | None:
    trimmed = text.str.strip_chars(_SPARK_SPACE)
    if type.is_integer:
        return trimmed.cast(to_polars(type), strict=False)
    match type.kind:
        case "float" | "double":
            number = text.str.strip_chars(_JAVA_SPACE).str.replace(r"([0-9.])[dDfF]$", "${1}")
            return number.cast(to_polars(type), strict=False)
        case "decimal":
            return read_decimal(text.str.strip_chars(_JAVA_SPACE), type)
        case "boolean":
            return trimmed.str.to_lowercase().replace_strict(_BOOLEANS, default=None, return_dtype=pl.Boolean)
        case "binary":
            return text.cast(pl.Binary)
        case "date":
            return _date(trimmed.str.extract_groups(_DATE))
        case "timestamp" | "timestamp_ntz":
            return _timestamp(trimmed.str.extract_groups(_TIMESTAMP), type, zone)
    return None


def read_decimal(text: pl.Expr, type: DataType) -> pl.Expr:
    # Polars rounds a tie to even, and Spark away from zero. A last, tiny digit breaks the tie.
    nudged = text.str.replace(r"^([+-]?)(?:([0-9]+)\.?([0-9]*)|\.([0-9]+))", "${1}${2}.${3}${4}" + "0" * 80 + "1")
    return nudged.cast(to_polars(type), strict=False)


def _date(parts: pl.Expr) -> pl.Expr:
    year = pl.field("year").cast(pl.Int32).cast(pl.String).str.zfill(4)
    signed = pl.when(year.str.starts_with("-")).then(year.str.zfill(5)).otherwise("+" + year)
    text = pl.concat_str(signed, pl.field("month").fill_null("1"), pl.field("day").fill_null("1"), separator="-")
    return parts.struct.with_fields(date=text.str.to_date("%Y-%m-%d", strict=False)).struct.field("date")


def _timestamp(parts: pl.Expr, type: DataType, zone: str) -> pl.Expr:
    hour, minute, second = (pl.field(name).cast(pl.Int64).fill_null(0) for name in ("hour", "minute", "second"))
    fraction = pl.field("fraction").str.head(6).str.pad_end(6, "0").cast(pl.Int64).fill_null(0)
    clock = pl.when(hour < 24, minute < 60, second < 60).then(
        ((hour * 60 + minute) * 60 + second) * 1_000_000 + fraction
    )
    hours = pl.field("zone").str.extract("([0-9]{1,2})").cast(pl.Int64).fill_null(0)
    minutes = pl.field("zone").str.extract("(?::|[0-9]{2})([0-9]{1,2})$").cast(pl.Int64).fill_null(0)
    sign = pl.when(pl.field("zone").str.contains("-")).then(-1).otherwise(1)
    offset = pl.when(minutes < 60, hours * 60 + minutes <= 18 * 60).then(sign * (hours * 60 + minutes) * 60_000_000)
    fields = parts.struct.with_fields(clock=pl.when(offset.is_not_null()).then(clock), offset=offset)
    wall = _date(parts).to_physical().cast(pl.Int64) * DAY + fields.struct.field("clock")
    if type == types.TIMESTAMP_NTZ:
        return wall.cast(WALL)
    zoned = parts.struct.field("zone").str.len_bytes() > 0
    at_offset = (wall - fields.struct.field("offset")).cast(INSTANT)
    return pl.when(zoned).then(at_offset).otherwise(to_instant(wall.cast(WALL), zone))
