"""Exact arithmetic on decimals, as 128-bit counts of their last digit ("units").

Polars' own rounds a tie to even and raises on an overflow. Spark rounds it away from zero, and we give NULL.
"""

from __future__ import annotations

from functools import partial

import polars as pl

from sparkdq.backends.polars.functions.reuse import let
from sparkdq.backends.polars.types import to_polars
from sparkdq.sql.types import MAX_PRECISION, DataType

# 128-bit integers wrap. One that an estimate puts below this bound, which is above every decimal, is right.
_UNWRAPPED = 1.5e38
# A double estimates this many digits of a quotient to well within one.
_DIGITS_A_STEP = 14
_HALF_WIDTH = MAX_PRECISION // 2


def units_of(value: pl.Expr) -> pl.Expr:
    return value.to_physical().cast(pl.Int128)


def from_units(units: pl.Expr, type: DataType) -> pl.Expr:
    """The decimal with this number of units, or NULL if the type cannot hold it."""
    return units.cast(pl.Decimal(type.precision, 0), strict=False).to_physical().reinterpret(dtype=to_polars(type))


def ten_to(digits: int) -> pl.Expr:
    return pl.lit(10**digits, pl.Int128)


def drop_digits(units: pl.Expr, digits: int, mode: str = "round") -> pl.Expr:
    """The units divided by a power of ten. The mode is the name of the SQL function that rounds in that way."""
    step, half = ten_to(digits), pl.lit(10**digits // 2, pl.Int128)
    if mode == "floor" or not digits:
        return units // step
    if mode == "ceil":
        return (units - 1) // step + 1
    if mode == "round":
        return let(lambda units: (units + half - (units < 0).cast(pl.Int128)) // step, units)
    return let(lambda units: (units + half - 1 + units // step % 2) // step, units)


def add(left: pl.Expr, right: pl.Expr, one: DataType, two: DataType, result: DataType) -> pl.Expr:
    dropped = max(one.scale, two.scale) - result.scale

    def split(units: pl.Expr, scale: int) -> tuple[pl.Expr, pl.Expr]:
        """The part that the result keeps, and the part below its last digit."""
        extra = scale - result.scale
        if extra <= 0:
            return units * ten_to(-extra), pl.lit(0, pl.Int128)
        return units // ten_to(extra), units % ten_to(extra) * ten_to(dropped - extra)

    def rounded(kept: pl.Expr, rest: pl.Expr) -> pl.Expr:
        is_negative = kept + (rest >= ten_to(dropped)).cast(pl.Int128) < 0
        return kept + (rest + ten_to(dropped) // 2 - is_negative.cast(pl.Int128)) // ten_to(dropped)

    def total(left: pl.Expr, right: pl.Expr) -> pl.Expr:
        (a, a_rest), (b, b_rest) = split(left, one.scale), split(right, two.scale)
        estimate = _estimate(left, result.scale - one.scale) + _estimate(right, result.scale - two.scale)
        return pl.when(estimate.abs() < _UNWRAPPED).then(let(rounded, a + b, a_rest + b_rest) if dropped else a + b)

    return from_units(let(total, units_of(left), units_of(right)), result)


def multiply(left: pl.Expr, right: pl.Expr, one: DataType, two: DataType, result: DataType) -> pl.Expr:
    """Long multiplication of halves of 19 digits, which gives all 76 digits of the product."""
    dropped = one.scale + two.scale - result.scale
    high_half, low_half = (pl.lit(part, pl.UInt128) for part in divmod(10**dropped // 2, 10**MAX_PRECISION))

    def power(digits: int) -> pl.Expr:
        return pl.lit(10**digits, pl.UInt128)

    base = power(_HALF_WIDTH)

    def columns(a1: pl.Expr, a0: pl.Expr, b1: pl.Expr, b0: pl.Expr) -> pl.Expr:
        low = a0 * b0 + low_half
        return let(kept, a1 * b1 + high_half, a1 * b0 + a0 * b1 + low // base, low % base)

    def kept(high: pl.Expr, middle: pl.Expr, low: pl.Expr) -> pl.Expr:
        high, low = high + middle // base, middle % base * base + low
        if dropped > MAX_PRECISION:
            return high // power(dropped - MAX_PRECISION)
        return pl.when(high < power(dropped)).then(high * power(MAX_PRECISION - dropped) + low // power(dropped))

    def product(left: pl.Expr, right: pl.Expr) -> pl.Expr:
        a, b = left.abs().cast(pl.UInt128), right.abs().cast(pl.UInt128)
        return let(columns, a // base, a % base, b // base, b % base).cast(pl.Int128) * left.sign() * right.sign()

    return from_units(let(product, units_of(left), units_of(right)), result)


def divide(left: pl.Expr, right: pl.Expr, one: DataType, two: DataType, result: DataType) -> pl.Expr:
    """Divide decimals or integers. `right` is not zero, and the result's scale is at least `one`'s minus `two`'s."""
    shift = result.scale - one.scale + two.scale
    at_once = min(shift, MAX_PRECISION - one.whole_digits - one.scale)

    def carry_on(digits: int, quotient: pl.Expr, rest: pl.Expr, divisor: pl.Expr) -> pl.Expr:
        """Long division. A step may be one too large, which leaves a negative rest for the next."""
        if not digits:
            up, down = rest >= divisor - rest, rest + rest + divisor < 0
            return quotient + up.cast(pl.Int128) - (down & (rest < 0)).cast(pl.Int128)
        taken = min(digits, _DIGITS_A_STEP)
        step = (_estimate(rest, taken) / divisor.cast(pl.Float64)).round().cast(pl.Int128, strict=False)
        quotient, rest = quotient * ten_to(taken) + step, rest * ten_to(taken) - step * divisor
        return let(partial(carry_on, digits - taken), quotient, rest, divisor)

    def signed(left: pl.Expr, right: pl.Expr) -> pl.Expr:
        top, bottom = left.abs() * ten_to(at_once), right.abs()
        size = let(partial(carry_on, shift - at_once), top // bottom, top % bottom, bottom)
        fits = _estimate(left.abs(), shift) < bottom.cast(pl.Float64) * _UNWRAPPED
        return pl.when(fits).then(size * left.sign() * right.sign())

    return from_units(let(signed, units_of(left), units_of(right)), result)


def _estimate(units: pl.Expr, digits: int) -> pl.Expr:
    return units.cast(pl.Float64) * 10.0**digits
