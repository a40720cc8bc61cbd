"""Check digits, computed on integers and not character by character."""

from __future__ import annotations

from string import ascii_uppercase

import polars as pl

from sparkdq.backends.polars.compiler import Call, translates
from sparkdq.backends.polars.functions.reuse import let

_INT64_DIGITS, _INT128_DIGITS = 18, 36
_AS_DIGITS = {" ": ""} | {letter: str(number) for number, letter in enumerate(ascii_uppercase, 10)}


@translates("luhn_check")
def _luhn_check(call: Call, text: pl.Expr) -> pl.Expr:
    def total(digits: pl.Expr) -> pl.Expr:
        return let(_luhn_sum, digits.cast(pl.UInt64, strict=False))

    high = pl.when(text.str.len_bytes() > _INT64_DIGITS).then(total(text.str.head(-_INT64_DIGITS))).otherwise(0)
    return text.str.contains("^[0-9]+$") & ((high + total(text.str.tail(_INT64_DIGITS))) % 10 == 0)


def _luhn_sum(number: pl.Expr) -> pl.Expr:
    """Only the sum's last digit counts, so a quotient can stand for its own last digit."""
    plain = (number // 10**place for place in range(0, _INT64_DIGITS, 2))
    doubled = [number // 10**place for place in range(1, _INT64_DIGITS, 2)]
    return sum((2 * each + each % 10 // 5 for each in doubled), sum(plain, pl.lit(0, pl.UInt64)))


@translates("mod_97")
def _mod_97(call: Call, text: pl.Expr) -> pl.Expr:
    def remainder(digits: pl.Expr) -> pl.Expr:
        high, low = (
            (part.cast(pl.Int128, strict=False) % 97).cast(pl.Int64)
            for part in (digits.str.head(-_INT128_DIGITS), digits.str.tail(_INT128_DIGITS))
        )
        return (high.fill_null(0) * pow(10, _INT128_DIGITS, 97) + low) % 97

    return let(remainder, text.str.replace_many(_AS_DIGITS))
