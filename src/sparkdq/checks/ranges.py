"""A range with open or closed ends, as the checks on values, lengths and counts share it."""

from __future__ import annotations

import datetime as dt
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any, NamedTuple

from pydantic import Strict

from sparkdq.core import Expr
from sparkdq.core.fields import must
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.sql import DataType, logic
from sparkdq.sql.coercion import cast, read_as, read_number
from sparkdq.sql.expression import literal
from sparkdq.sql.functions.comparison import OPERATORS, compare
from sparkdq.sql.functions.conditional import is_nan
from sparkdq.sql.syntax.literals import read_time


def _as_datetime(bound: str | dt.date) -> dt.datetime | None:
    if isinstance(bound, str):
        return read_time(bound)
    return bound if isinstance(bound, dt.datetime) else dt.datetime.combine(bound, dt.time())


Time = Annotated[
    str | Annotated[dt.datetime, Strict()] | Annotated[dt.date, Strict()],
    must('be an ISO date or timestamp, such as "2024-01-31" or "2024-01-31 12:00:00"', _as_datetime),
]


def is_time(bound: object) -> bool:
    return isinstance(bound, str | dt.date)


def number_like(value: Expr, number: int | Decimal | float) -> Expr:
    """A number as the user wrote it, so that 0.1 equals the 0.1 in a decimal, a double or a float column."""
    if value.type.is_floating:
        return cast(literal(float(Decimal(number))), value.type)
    return literal(Decimal(str(number)))


class Range(NamedTuple):
    """A bound of None is no bound."""

    low: Any = None
    high: Any = None
    inclusive: tuple[bool, bool] | bool = True

    @property
    def tests(self) -> list[tuple[str, Any]]:
        has_low, has_high = (self.inclusive, self.inclusive) if isinstance(self.inclusive, bool) else self.inclusive
        ends = [(">=" if has_low else ">", self.low), ("<=" if has_high else "<", self.high)]
        return [(op, bound) for op, bound in ends if bound is not None]

    def contains(self, value: Expr, as_expression: Callable[[Any], Expr] = literal) -> Expr:
        return logic.all_of(ordered(op, value, as_expression(bound)) for op, bound in self.tests)

    def contains_number(self, value: Expr) -> Expr:
        number = read_number(value)
        return self.contains(number, lambda bound: number_like(number, bound))

    def contains_time(self, value: Expr, type: DataType) -> Expr:
        return self.contains(read_as(value, type), lambda bound: cast(literal(_as_datetime(bound)), type))

    def describe(self, subject: str) -> str:
        (first_op, first), *others = self.tests
        if not others:
            return f"{subject} {first_op} {first}"
        return f"{first} {first_op.replace('>', '<')} {subject} {others[0][0]} {others[0][1]}"

    def _position(self, bound: Any) -> Any:
        """The bound as a sort key, to compare it with the other bound."""
        if not is_time(bound):
            return Decimal(str(bound))
        time = _as_datetime(bound)
        assert time is not None
        if time.tzinfo is None and any((_as_datetime(end) or time).tzinfo for _, end in self.tests):
            # The run's zone is not known yet, so give the bounds the benefit of every offset.
            return time.replace(tzinfo=dt.timezone(dt.timedelta(hours=18 if bound is self.low else -18)))
        return time

    def admits_all_from(self, least: float) -> bool:
        """Whether every number from this one up to infinity is in the range."""
        return not any(is_time(bound) for _, bound in self.tests) and all(
            OPERATORS[op](number, bound) for op, bound in self.tests for number in (least, math.inf)
        )

    def validate(self, unit: str) -> None:
        if self.admits_all_from(-math.inf):
            raise InvalidCheckConfigurationError("every number is within its bounds, so it could never fail.")
        if self.low is not None and self.high is not None and self._position(self.low) > self._position(self.high):
            raise InvalidCheckConfigurationError(f'"min-{unit}" ({self.low}) is above "max-{unit}" ({self.high}).')


def ordered(op: str, left: Expr, right: Expr) -> Expr:
    """A comparison that is false for NaN, which Spark orders above every number."""
    comparison = compare(op, left, right)
    if not (left.type.is_number or right.type.is_number):
        return comparison
    # Only the side that must be the greater can pass by being NaN.
    return logic.all_of([comparison, logic.negate(is_nan(left if op.startswith(">") else right))])
