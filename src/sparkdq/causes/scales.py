"""Numbers and times as positions on a line, so that a range can have round ends."""

from __future__ import annotations

import datetime as dt
from abc import ABC, abstractmethod
from collections.abc import Iterable
from decimal import Context, Decimal
from fractions import Fraction
from math import floor
from typing import Any

from sparkdq.sql import DataType, Expr, sql
from sparkdq.sql.coercion import cast
from sparkdq.sql.types import DOUBLE, MAX_PRECISION, TIMESTAMP

_SECOND = 10**6
DAY = 86_400 * _SECOND
_EPOCH, _MICROSECOND = dt.datetime(1970, 1, 1), dt.timedelta(microseconds=1)
_DAYS = range((dt.datetime.min - _EPOCH).days, (dt.datetime.max - _EPOCH).days + 1)
"""Python's days. The first and the last often stand for "always" and "never"."""
_DIGITS_OF_A_DOUBLE = 15


class Scale(ABC):
    is_time: bool
    is_discrete: bool
    """Whether its values are whole steps apart, so that a range can name its last one."""

    @abstractmethod
    def sampled(self, value: Expr) -> Expr:
        """A column as plain numbers, which are quick to fetch and to sort."""

    @abstractmethod
    def position(self, value: Any) -> Fraction | None:
        """Where a sampled value lies. None for one that no constant can name, such as NaN."""

    @abstractmethod
    def constant(self, position: Fraction) -> str:
        """A position as SQL."""

    def has_room(self, position: Fraction) -> bool:
        """Whether a range that ends here can be rounded outwards, and still be written."""
        return True

    @abstractmethod
    def _steps(self, position: Fraction) -> Iterable[Fraction | int]:
        """The units to round to, the largest first."""

    def roundest(self, above: Fraction, up_to: Fraction) -> Fraction:
        """The roundest position that is greater than `above`, and at most `up_to`."""
        rounded = (Fraction(floor(up_to / step) * step) for step in self._steps(max(abs(above), abs(up_to))))
        return next((each for each in rounded if each > above), up_to)


class Numbers(Scale):
    is_time = False

    def __init__(self, is_discrete: bool) -> None:
        self.is_discrete = is_discrete

    def sampled(self, value: Expr) -> Expr:
        is_short = value.type.kind == "decimal" and value.type.precision <= _DIGITS_OF_A_DOUBLE
        return cast(value, DOUBLE) if is_short else value

    def position(self, value: Any) -> Fraction | None:
        number = Decimal(str(value))
        return Fraction(number) if number.is_finite() else None

    def constant(self, position: Fraction) -> str:
        number = _as_decimal(position)
        # SQL reads a longer number only as a double.
        return f"{number:f}" if len(f"{number:f}") <= MAX_PRECISION else f"{number:E}"

    def _steps(self, position: Fraction) -> Iterable[Fraction]:
        digits = _as_decimal(position).adjusted() + 1
        powers = range(digits, -1 if self.is_discrete else digits - _DIGITS_OF_A_DOUBLE, -1)
        return (Fraction(10) ** power for power in powers)


def _as_decimal(position: Fraction) -> Decimal:
    context = Context(MAX_PRECISION)
    return context.divide(position.numerator, position.denominator).normalize(context)


class Dates(Scale):
    """Positions count days from 1970."""

    is_time = is_discrete = True

    def sampled(self, value: Expr) -> Expr:
        return sql("unix_date(:date)", date=value)

    def position(self, value: Any) -> Fraction | None:
        return Fraction(value) if value in _DAYS else None

    def constant(self, position: Fraction) -> str:
        return f"DATE '{_EPOCH.date() + dt.timedelta(days=floor(position))}'"

    def _steps(self, position: Fraction) -> Iterable[int]:
        return ()


class Timestamps(Scale):
    """A sample has instants. Positions count microseconds from 1970 on the clock of the run's zone."""

    is_time, is_discrete = True, False

    def __init__(self, zone: dt.tzinfo) -> None:
        self._zone = zone

    def sampled(self, value: Expr) -> Expr:
        return sql("unix_micros(:time)", time=cast(value, TIMESTAMP))

    def position(self, value: Any) -> Fraction | None:
        try:
            clock = (_EPOCH.replace(tzinfo=dt.UTC) + value * _MICROSECOND).astimezone(self._zone)
        except OverflowError:
            return None
        return Fraction((clock.replace(tzinfo=None) - _EPOCH) // _MICROSECOND)

    def constant(self, position: Fraction) -> str:
        return f"TIMESTAMP '{_EPOCH + floor(position) * _MICROSECOND}'"

    def has_room(self, position: Fraction) -> bool:
        return position // DAY in _DAYS[2:-2]

    def _steps(self, position: Fraction) -> Iterable[int]:
        return [DAY, *(seconds * _SECOND for seconds in (3600, 600, 60, 1)), 1000, 1]


def scale_of(type: DataType, zone: dt.tzinfo) -> Scale | None:
    if type.is_number:
        return Numbers(type.is_exact and not type.scale)
    return Dates() if type.kind == "date" else Timestamps(zone) if type.is_temporal else None
