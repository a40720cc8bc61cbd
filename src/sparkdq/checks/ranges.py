"""A range with open or closed ends, as the checks on values, lengths and counts share it."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable
from typing import Any, NamedTuple

from sparkdq.core import Expr
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.sql import logic
from sparkdq.sql.expression import literal
from sparkdq.sql.functions.comparison import compare
from sparkdq.sql.functions.conditional import is_nan
from sparkdq.sql.syntax.literals import read_time


def as_datetime(bound: str | dt.date) -> dt.datetime | None:
    if isinstance(bound, str):
        return read_time(bound)
    return bound if isinstance(bound, dt.datetime) else dt.datetime.combine(bound, dt.time())


class Range(NamedTuple):
    """A bound of None is no bound."""

    low: Any = None
    high: Any = None
    inclusive: tuple[bool, bool] | bool = True

    @property
    def tests(self) -> list[tuple[str, Any]]:
        closed = (self.inclusive, self.inclusive) if isinstance(self.inclusive, bool) else self.inclusive
        ends = [(">" + "=" * closed[0], self.low), ("<" + "=" * closed[1], self.high)]
        return [(op, bound) for op, bound in ends if bound is not None]

    def contains(self, value: Expr, as_expression: Callable[[Any], Expr] = literal) -> Expr:
        return logic.all_of(ordered(op, value, as_expression(bound)) for op, bound in self.tests)

    def describe(self, subject: str) -> str:
        (first_op, first), *others = self.tests
        if not others:
            return f"{subject} {first_op} {first}"
        return f"{first} {first_op.replace('>', '<')} {subject} {others[0][0]} {others[0][1]}"

    def instant(self, bound: str | dt.date) -> dt.datetime:
        """What orders two bounds that are times."""
        time = as_datetime(bound)
        assert time is not None
        if time.tzinfo is None and any((as_datetime(end) or time).tzinfo for _, end in self.tests):
            # The run's zone is not known yet, so give the bounds the benefit of every offset.
            return time.replace(tzinfo=dt.timezone(dt.timedelta(hours=18 if bound is self.low else -18)))
        return time

    def require_order(self, unit: str, key: Callable[[Any], Any] = lambda bound: bound) -> None:
        if self.low is not None and self.high is not None and key(self.low) > key(self.high):
            raise InvalidCheckConfigurationError(f'"min-{unit}" ({self.low}) is above "max-{unit}" ({self.high}).')


def ordered(op: str, left: Expr, right: Expr) -> Expr:
    """A comparison that is false for NaN, which Spark orders above every number."""
    numeric = left.type.is_number or right.type.is_number
    # Only the side that must be the greater can pass by being NaN.
    suspects = [left] if op.startswith(">") else [right]
    comparison = compare(op, left, right)
    return logic.all_of([comparison, *(logic.negate(is_nan(side)) for side in suspects if numeric)])
