"""`min_value` and `max_value`, and the checks that hold a value or a measure between them."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from sparkdq.management.scalars import read_number
from sparkdq.management.translation.entries import Entry, check
from sparkdq.management.translation.gx.expectation import CannotFailError, Expectation
from sparkdq.management.translation.gx.literals import Variable, is_number, literal
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.sql.syntax.literals import read_time

_ROUNDING_ERROR = 1e-12


class Bounds(NamedTuple):
    low: Any = None
    high: Any = None
    strict_low: bool = False
    strict_high: bool = False

    @classmethod
    def of(cls, expectation: Expectation) -> Bounds:
        low, high = (expectation.variable(key) or expectation.get(key, None) for key in ("min_value", "max_value"))
        return cls.between(low, high)._replace(
            strict_low=expectation.flag("strict_min"), strict_high=expectation.flag("strict_max")
        )

    @classmethod
    def between(cls, low: object, high: object) -> Bounds:
        return cls(None if low == -math.inf else _bound(low), None if high == math.inf else _bound(high))

    @property
    def given(self) -> list[Any]:
        return [each for each in (self.low, self.high) if each is not None]

    def within(self, least: float, most: float = math.inf) -> Bounds:
        """Without those that every value from `least` to `most` meets. Raises if none is left."""
        is_low_idle = is_number(self.low) and (self.low < least if self.strict_low else self.low <= least)
        is_high_idle = is_number(self.high) and (self.high > most if self.strict_high else self.high >= most)
        left = self._replace(low=None if is_low_idle else self.low, high=None if is_high_idle else self.high)
        if not left.given:
            raise CannotFailError
        return left

    def with_rounding_error(self) -> Bounds:
        """A profiler gives a measured value as both bounds, but a sum's last digits depend on the order of adding."""
        if self.low != self.high or not isinstance(self.low, float) or self.strict_low or self.strict_high:
            return self
        error = abs(self.low) * _ROUNDING_ERROR
        return Bounds(float(f"{self.low - error:.14g}"), float(f"{self.low + error:.14g}"))

    def as_counts(self) -> dict[str, Any]:
        """The `min` and `max` of a whole number that is never negative, both included."""
        low, high, strict_low, strict_high = bounds = self.within(0)
        for bound, is_strict in ((low, strict_low), (high, strict_high)):
            if isinstance(bound, str) and (is_strict or not isinstance(bound, Variable)):
                raise UntranslatableError("a count's bound must be a number, or a parameter that is not strict")
        if is_number(bounds.low):
            low = math.floor(low) + 1 if strict_low else math.ceil(low)
        if is_number(bounds.high):
            high = math.ceil(high) - 1 if strict_high else math.floor(high)
        return {end: count for end, count in (("min", low), ("max", high)) if count is not None}

    def as_count_rule(self) -> Any:
        """`as_counts`, or the one count that meets them."""
        counts = self.as_counts()
        return counts["min"] if counts.get("min") == counts.get("max") else counts

    def as_rules(self) -> dict[str, Any]:
        rules = {"above" if self.strict_low else "min": self.low, "below" if self.strict_high else "max": self.high}
        return {rule: bound for rule, bound in rules.items() if bound is not None}

    def as_sql(self, subject: str) -> str:
        signs = {"min": ">=", "above": ">", "max": "<=", "below": "<"}
        return " AND ".join(f"{subject} {signs[rule]} {literal(bound)}" for rule, bound in self.as_rules().items())

    def on_measure(self, metric: str, id: str) -> Entry:
        inclusive = [not self.strict_low, not self.strict_high] if self.strict_low or self.strict_high else None
        return check(
            "metric-check", check_id=id, metric=metric, min_value=self.low, max_value=self.high, inclusive=inclusive
        )


def _bound(value: object) -> object:
    if value is None or is_number(value) or isinstance(value, Variable):
        return value
    if isinstance(value, str) and (number := read_number(value)) is not None:
        return number if isinstance(number, int) else float(number)
    if isinstance(value, str) and read_time(value):
        return value
    raise UntranslatableError(f"the bound {value!r} is not a number, or an ISO date or time")
