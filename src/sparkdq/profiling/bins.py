"""Where a histogram's bins begin."""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction
from itertools import count
from typing import Any

from sparkdq.sql import DataType

MOST_BINS = 24
_SECOND = 1_000_000
_CLOCK_UNITS = (86_400 * _SECOND, 3_600 * _SECOND, 60 * _SECOND, 1)


def inner_edges(low: Any, high: Any, type: DataType) -> list[Any]:
    """Round values at equal steps, above `low` and up to `high`. Each is one that the type can hold."""
    # Going through text makes the double 0.1 exactly one tenth.
    least, greatest = Fraction(str(low)), Fraction(str(high))
    if least == greatest:
        return []
    width = _width((greatest - least) / (MOST_BINS - 1), type)
    edges = [step * width for step in range(least // width + 1, greatest // width + 1)]
    if greatest in edges and width > Fraction(1, 10**type.scale):
        edges.pop()  # The greatest value gets its own bin only if every value has one.
    if type.is_floating:
        return sorted({float(edge) for edge in edges} - {low, high})
    if type.kind == "decimal":
        return [Decimal(f"{edge * 10**type.scale}e-{type.scale}") for edge in edges]
    return list(map(int, edges))


def _width(least: Fraction, type: DataType) -> Fraction:
    """The first of 1, 2, 5, 10, 20 and so on, in a fitting unit, that is wide enough."""
    if type.is_floating:
        unit = Fraction(10) ** math.floor(math.log10(least.numerator) - math.log10(least.denominator))
    elif type.kind.startswith("timestamp"):
        unit = Fraction(next((each for each in _CLOCK_UNITS if each <= 2 * least), 1))
    else:
        unit = Fraction(1, 10**type.scale)
    widths = (unit * digit * 10**power for power in count() for digit in (1, 2, 5))
    return Fraction(next(width for width in widths if width >= least))
