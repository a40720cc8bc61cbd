"""A measured figure, short enough to read and exact enough to explain its verdict."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Context, Decimal
from itertools import count

_DIGITS, _LEAST_PLACES = 6, 2
_PLAIN = range(-9, 38)
"""The powers of ten that are written without an exponent."""


def as_decimal(value: object) -> Decimal | None:
    """A finite number as the decimal that it prints as. None for anything else."""
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return None
    number = Decimal(repr(float(value))) if isinstance(value, float) else Decimal(value)
    return number if number.is_finite() else None


def shortened(number: Decimal, bounds: Iterable[Decimal]) -> str:
    """The number to six digits, or to as many more as keep it on its own side of each bound."""
    # Even when the bound is unknown, a figure must not pass for the whole number next to it.
    limits = {*bounds, number.to_integral_value()}

    def keeps_its_side(digits: int) -> bool:
        short = _rounded(number, digits)
        # A bound that was measured too is shown rounded.
        return all(
            short.compare(shown) == number.compare(limit)
            for limit in limits
            for shown in (limit, _rounded(limit, digits))
        )

    short = _rounded(number, next(filter(keeps_its_side, count(_DIGITS))))
    return format(short, "f" if short.adjusted() in _PLAIN else "e") if short else "0"


def _rounded(number: Decimal, digits: int) -> Decimal:
    """Without trailing zeros. No digit before the point is lost, nor are an amount's cents."""
    return number.normalize(Context(prec=max(digits, number.adjusted() + 1 + _LEAST_PLACES)))
