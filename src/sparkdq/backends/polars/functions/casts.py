"""Spark's ANSI casts, with NULL where they would raise."""

from __future__ import annotations

import polars as pl

from sparkdq.backends.polars.compiler import Call, refuse, translates
from sparkdq.backends.polars.functions import collections, from_text, to_text
from sparkdq.backends.polars.functions.arithmetic import divide
from sparkdq.backends.polars.functions.decimals import drop_digits, from_units, ten_to, units_of
from sparkdq.backends.polars.functions.reuse import let
from sparkdq.backends.polars.functions.times import INSTANT, WALL, date_of, to_instant, to_wall_clock
from sparkdq.backends.polars.types import to_polars
from sparkdq.sql import DataType, types
from sparkdq.sql.coercion import common_type

_EXACT_DOUBLE_DIGITS = 15


@translates("cast")
def _cast(call: Call, value: pl.Expr) -> pl.Expr:
    return convert(value, call.arg_types[0], call.type, call.zone)


@translates("spelled")
def _spelled(call: Call, value: pl.Expr) -> pl.Expr:
    return value.bin.encode("hex") if call.arg_types[0] == types.BINARY else value.dt.to_string("iso")


def convert(value: pl.Expr, source: DataType, target: DataType, zone: str) -> pl.Expr:
    result = value if source == target else _converted(value, source, target, zone)
    return refuse(f"a cast from {source} to {target}") if result is None else result


def _converted(value: pl.Expr, source: DataType, target: DataType, zone: str) -> pl.Expr | None:
    dtype = to_polars(target)
    if source == types.VOID:
        return value.cast(dtype)
    if source.is_interval and source.kind == target.kind and common_type(source, target) == target:
        return value
    if source == types.STRING:
        return from_text.read(value, target, zone)
    if source.parts and target == types.STRING:
        return collections.as_text(value, source, lambda part, type: convert(part, type, target, zone))
    if target == types.STRING:
        return to_text.write(value, source, zone)
    if source.is_temporal and target.is_temporal:
        return _between_times(value, source, target, zone)
    if source.is_number and target == types.BOOLEAN:
        return value != 0
    if source == types.BOOLEAN and target.is_number:
        return value.cast(pl.Int8).cast(dtype, strict=False)
    if source.is_number and target.is_number:
        return _between_numbers(value, source, target)
    if source == types.TIMESTAMP and target.is_integer:
        return (value.to_physical() // 1_000_000).cast(dtype, strict=False)
    if source == types.TIMESTAMP and target.is_number:
        return convert(divide(value.to_physical().cast(pl.Float64), pl.lit(1e6)), types.DOUBLE, target, zone)
    if source.is_number and target == types.TIMESTAMP:
        return _from_epoch_seconds(value, source)
    return None


def _between_numbers(value: pl.Expr, source: DataType, target: DataType) -> pl.Expr:
    dtype = to_polars(target)
    if source.kind == "decimal" and target.is_floating:
        if source.precision <= _EXACT_DOUBLE_DIGITS and target == types.DOUBLE:
            return divide(value.to_physical().cast(pl.Float64), pl.lit(10.0**source.scale))
        return value.cast(pl.String).cast(dtype)
    if source.is_floating and target.kind == "decimal":
        # Spark rounds the shortest text of the double, and not its binary value.
        return from_text.read_decimal(value.cast(pl.Float64).cast(pl.String), target)
    if source.is_floating and target == types.BIGINT:
        # The greatest bigint, as a double, is one more than itself.
        return let(lambda x: pl.when(x == 2.0**63).then(2**63 - 1).otherwise(x.cast(dtype, strict=False)), value)
    if source.kind == "decimal" and target.is_integer:
        value = units_of(value).truncdiv(ten_to(source.scale))
    elif source.kind == "decimal" and target.scale < source.scale:
        return from_units(drop_digits(units_of(value), source.scale - target.scale), target)
    elif source.kind == "decimal" and target.scale == source.scale and target.precision >= source.precision:
        return units_of(value).reinterpret(dtype=dtype)
    return value.cast(dtype, strict=False)


def _between_times(value: pl.Expr, source: DataType, target: DataType, zone: str) -> pl.Expr:
    if source == types.DATE:
        wall = value.cast(WALL, strict=False)
    else:
        wall = to_wall_clock(value, zone) if source == types.TIMESTAMP else value
    if target == types.DATE:
        return date_of(wall.to_physical())
    return to_instant(wall, zone) if target == types.TIMESTAMP else wall


def _from_epoch_seconds(value: pl.Expr, source: DataType) -> pl.Expr:
    if source.is_integer:
        micros = (value.cast(pl.Int128) * 1_000_000).clip(*types.BIGINT.limits)
    elif source.is_floating:
        micros = value.cast(pl.Float64) * 1e6
    else:
        # Spark lets this wrap, even in ANSI mode.
        exact = (units_of(value) * ten_to(max(6 - source.scale, 0))).truncdiv(ten_to(max(source.scale - 6, 0)))
        micros = exact.cast(pl.Int64, wrap_numerical=True)
    return micros.cast(pl.Int64, strict=False).cast(INSTANT)
