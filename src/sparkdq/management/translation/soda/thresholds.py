"""The values of a metric that pass."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from sparkdq.management.scalars import read_number
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.soda.variables import MARK

Bound = Decimal | str
"""A number, or a `${variable}`."""

_VALUE = rf"({MARK}|[-+]?[\d.][\w.+-]*?)\s*%?"
_COMPARISON = re.compile(rf"(<=|>=|!=|<>|<|>|=)\s*{_VALUE}")
_BETWEEN = re.compile(rf"(not\s+)?between\s*([\[(]?)\s*{_VALUE}\s+and\s+{_VALUE}\s*([\])]?)")
_HUNDREDTH = Decimal("0.01")
_LARGEST = 10**20


class Range(NamedTuple):
    low: Bound | None = None
    high: Bound | None = None
    has_low: bool = True
    """Whether the bound itself is in the range."""
    has_high: bool = True
    outside: bool = False

    def opposite(self) -> Range:
        if self.low is not None and self.high is not None:
            return self._replace(outside=not self.outside)
        return Range(self.high, self.low, self.high is None or not self.has_high, self.low is None or not self.has_low)

    @property
    def is_variable(self) -> bool:
        return isinstance(self.low, str) or isinstance(self.high, str)

    def keys(self) -> dict[str, Any]:
        """As the keys of `metric-check`."""
        stated = [has for bound, has in ((self.low, self.has_low), (self.high, self.has_high)) if bound is not None]
        inclusive = None if all(stated) else stated if any(stated) else False
        bounds = {"min_value": plain(self.low), "max_value": plain(self.high)}
        return {**bounds, "inclusive": inclusive, "outside": self.outside or None}

    def sql(self, measure: str) -> str:
        low, high = plain(self.low), plain(self.high)
        if low == high and self.has_low and self.has_high:
            return f"{measure} {'<>' if self.outside else '='} {low}"
        sides = [(">=" if self.has_low else ">", low), ("<=" if self.has_high else "<", high)]
        inside = " AND ".join(f"{measure} {sign} {bound}" for sign, bound in sides if bound is not None)
        return f"NOT ({inside})" if self.outside else inside

    def of_counts(self) -> Range:
        """The same range for whole numbers from 0 up, with its bounds included. A bound that all meet is dropped."""
        if isinstance(self.low, str) or isinstance(self.high, str):
            return self
        low = None if self.low is None else math.ceil(self.low) if self.has_low else math.floor(self.low) + 1
        high = None if self.high is None else math.floor(self.high) if self.has_high else math.ceil(self.high) - 1
        least, most = Decimal(low) if low and low > 0 else None, None if high is None else Decimal(high)
        if self.outside and least is None and most is not None:
            return Range(most + 1).of_counts()
        return Range(least, most, outside=self.outside)

    def before_rounding(self) -> Range:
        """The percentages that lie in this range once Soda has rounded them to two places."""
        low, high = (bound * 100 if isinstance(bound, Decimal) else None for bound in (self.low, self.high))
        steps = self._replace(low=low, high=high).of_counts()
        if isinstance(steps.high, Decimal) and steps.high >= 100 * 100 and not steps.outside:
            steps = steps._replace(high=None)
        (low, has_low), (high, has_high) = _edge(steps.low, -1), _edge(steps.high, 1)
        return Range(low, high, has_low, has_high, steps.outside)

    @property
    def is_everything(self) -> bool:
        return self.low is None and self.high is None

    @property
    def ceiling(self) -> Decimal | None:
        """Its upper bound, if it has no other."""
        is_ceiling = self.low is None and not self.outside and isinstance(self.high, Decimal) and self.high >= 0
        return Decimal(self.high) if is_ceiling and self.high is not None else None


def _edge(hundredths: Bound | None, side: int) -> tuple[Decimal | None, bool]:
    """The farthest value that may round to so many hundredths, and whether it does, as a float."""
    if not isinstance(hundredths, Decimal):
        return None, True
    edge = (hundredths + Decimal(side) / 2) * _HUNDREDTH
    return edge, round(float(edge), 2) == float(hundredths * _HUNDREDTH)


def plain(bound: Bound | None) -> int | float | Decimal | str | None:
    return read_number(format(bound, "f")) if isinstance(bound, Decimal) else bound


def read_range(text: str, variable: Callable[[str], str]) -> Range:
    """A threshold such as `< 5%` or `not between (1 and 9]`."""

    def bound(written: str) -> Bound:
        if re.fullmatch(MARK, value := variable(written)):
            return value
        number = read_number(value.removesuffix("%").strip().replace("_", ""))
        if number is None or not -_LARGEST < number < _LARGEST:
            raise UntranslatableError(f'the threshold "{value}" is not a number of up to 20 digits')
        return Decimal(str(number))

    if match := _BETWEEN.fullmatch(text):
        return Range(bound(match[3]), bound(match[4]), match[2] != "(", match[5] != ")", bool(match[1]))
    if not (match := _COMPARISON.fullmatch(text)):
        raise UntranslatableError(f'"{text}" is not a threshold')
    sign, value = match[1], bound(match[2])
    if sign in ("=", "!=", "<>"):
        return Range(value, value, outside=sign != "=")
    return Range(low=value, has_low=sign == ">=") if ">" in sign else Range(high=value, has_high=sign == "<=")
