"""Rounding, the functions of doubles, and bits."""

from __future__ import annotations

import math
import operator
from functools import partial

import polars as pl

from sparkdq.backends.polars.compiler import Call, direct, translates
from sparkdq.backends.polars.functions.arithmetic import divide
from sparkdq.backends.polars.functions.casts import convert
from sparkdq.backends.polars.functions.decimals import drop_digits, from_units, ten_to, units_of
from sparkdq.backends.polars.functions.reuse import let, quick_or
from sparkdq.sql.types import INTEGER_BITS, MAX_PRECISION

for _name in ("sqrt", "cbrt", "exp", "sin", "cos", "tan"):
    direct(_name, getattr(pl.Expr, _name))
for _name in ("sin", "cos", "tan"):
    direct(f"a{_name}", getattr(pl.Expr, f"arc{_name}"))
direct("signum", pl.Expr.sign)
direct("ln", lambda value: _above_zero(value).log())
direct("log10", lambda value: let(_log10, _above_zero(value)))
direct("log", lambda base, value: divide(_above_zero(value).log(), _above_zero(base).log()))
direct("atan2", lambda y, x: pl.arctan2(_unsigned_zero(y), _unsigned_zero(x)))
direct("pow", lambda base, exponent: let(_java_power, base, exponent))
direct("&", operator.and_)
direct("|", operator.or_)
direct("^", operator.xor)
direct("~", operator.invert)


def _above_zero(value: pl.Expr) -> pl.Expr:
    return let(lambda value: pl.when(value > 0).then(value), value)


def _log10(value: pl.Expr) -> pl.Expr:
    """Polars divides two logarithms, so that its log10 of 1000 is just under 3."""
    whole = value.log10().round()
    return pl.when(pl.lit(10.0).pow(whole) == value).then(whole).otherwise(value.log10())


def _unsigned_zero(value: pl.Expr) -> pl.Expr:
    return let(lambda value: pl.when(value == 0).then(0.0).otherwise(value), value)


def _java_power(base: pl.Expr, exponent: pl.Expr) -> pl.Expr:
    return pl.when(base.abs() == 1, ~exponent.is_finite()).then(math.nan).otherwise(base.pow(exponent))


@translates("shiftleft", "shiftright", "shiftrightunsigned")
def _shift(call: Call, value: pl.Expr, count: pl.Expr) -> pl.Expr:
    bits = INTEGER_BITS[call.type.kind]
    factor = pl.lit(2, pl.Int128).pow((count % bits).cast(pl.UInt32))
    wide = units_of(value) % pl.lit(2**bits, pl.Int128) if call.node.op == "shiftrightunsigned" else units_of(value)
    return (wide * factor if call.node.op == "shiftleft" else wide // factor).cast(call.dtype, wrap_numerical=True)


@translates("round", "bround", "floor", "ceil")
def _round(call: Call, value: pl.Expr, *_: pl.Expr) -> pl.Expr:
    mode, source = call.node.op, call.arg_types[0]
    places = call.node.args[1].value if call.node.args[1:] else 0
    if source.kind == "decimal":
        units = drop_digits(units_of(value), source.scale - places, mode)
        return from_units(units * ten_to(max(-places, 0)), call.type)
    if mode in ("floor", "ceil"):
        whole = value.floor() if mode == "floor" else value.ceil()
        return convert(let(pl.Expr.fill_nan, whole, pl.lit(0.0)), source, call.type, call.zone)
    rounded = quick_or(partial(_round_short, mode, places), partial(_round_long, mode, places), value.cast(pl.Float64))
    return _unsigned_zero(rounded).cast(call.dtype)


def _round_short(mode: str, places: int, value: pl.Expr) -> pl.Expr:
    """Spark rounds a double's shortest text. Up to 15 digits, that is a tie if the double is the nearest to one."""

    def unscaled(units: pl.Expr) -> pl.Expr:
        return divide(units, pl.lit(10.0**places)) if places > 0 else units * 10.0**-places

    def nearest(size: pl.Expr, below: pl.Expr) -> pl.Expr:
        tie = unscaled(below + 0.5)
        up = size >= tie if mode == "round" else (size > tie) | ((size == tie) & (below % 2 == 1))
        return unscaled(below + up.cast(pl.Float64))

    scaled = value.abs() * 10.0**places
    short = let(nearest, value.abs(), scaled.floor()) * value.sign()
    # No double has more than 17 digits. NaN counts as the greatest.
    return pl.when(scaled < 1e14).then(short).when(scaled >= 1e17).then(value)


def _round_long(mode: str, places: int, value: pl.Expr) -> pl.Expr:
    scale = max(places + 3, 0)
    units = units_of(value.cast(pl.String).cast(pl.Decimal(MAX_PRECISION, scale), strict=False))
    return (drop_digits(units, scale - places, mode).cast(pl.String) + f"e{-places}").cast(pl.Float64, strict=False)
