"""Write values as Spark's cast to a string does."""

from __future__ import annotations

import polars as pl

from sparkdq.backends.polars.functions.times import to_wall_clock
from sparkdq.sql import DataType, types


def write(value: pl.Expr, type: DataType, zone: str) -> pl.Expr | None:
    if type.is_exact or type.kind in ("boolean", "date") or type.names == ("time",):
        return value.cast(pl.String)
    if type.is_floating:
        return _java_number(value)
    if type.is_temporal:
        wall = to_wall_clock(value, zone) if type == types.TIMESTAMP else value
        return wall.dt.to_string("%Y-%m-%d %H:%M:%S%.6f").str.strip_chars_end("0").str.strip_suffix(".")
    return None


def _java_number(value: pl.Expr) -> pl.Expr:
    """Java writes the shortest digits too, but in scientific form below 0.001 and from ten million on."""
    text = value.abs().cast(pl.String)
    mantissa = text.str.extract(r"^([0-9.]+)")
    digits = mantissa.str.replace(".", "", literal=True)
    significant = digits.str.strip_chars_start("0")
    whole_length = mantissa.str.extract("^([0-9]+)").str.len_bytes().cast(pl.Int32)
    leading_zeros = digits.str.len_bytes().cast(pl.Int32) - significant.str.len_bytes().cast(pl.Int32)
    exponent = text.str.extract("e(.*)").cast(pl.Int32).fill_null(0) + whole_length - leading_zeros - 1
    rest = significant.str.slice(1).str.strip_chars_end("0").str.pad_end(1, "0")
    sign = pl.when(value < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    return (
        pl.when(value.is_infinite())
        .then(sign + "Infinity")
        .when(value.is_nan() | (value == 0) | exponent.is_between(-3, 6))
        .then(value.cast(pl.String))
        .otherwise(pl.concat_str(sign, significant.str.head(1), pl.lit("."), rest, pl.lit("E"), exponent))
    )
