"""Numbers and times as positions on a line, so that a range can have round ends."""

from __future__ import annotations

import datetime as dt
from abc import ABC, abstractmethod
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from math import floor
from typing import Any

from sparkdq.sql import DataType

_SECOND = 10**6
_MICROSECOND = dt.timedelta(microseconds=1)


class Scale(ABC):
    is_time: bool
    is_discrete: bool
    """Whether its values are whole steps apart, so that a range can name its last one."""

    @abstractmethod
    def position(self, value: Any) -> Fraction | None:
        """Where a sampled value lies. None for one that no constant can name, such as NaN."""

    @abstractmethod
    def constant(self, position: Fraction) -> str:
        """A position as SQL."""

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

    def position(self, value: Any) -> Fraction | None:
        number = Decimal(str(value))
        return Fraction(number) if number.is_finite() else None

    def constant(self, position: Fraction) -> str:
        places = next(places for places in range(400) if (position * 10**places).denominator == 1)
        text = f"{Decimal(f'{position * 10**places}E-{places}'):f}"
        return text if len(text.strip("-0.")) <= 38 and len(text) <= 40 else repr(float(position)).upper()

    def _steps(self, position: Fraction) -> Iterable[Fraction]:
        digits = Decimal(float(position)).adjusted() + 1
        powers = range(digits, -1 if self.is_discrete else digits - 15, -1)
        return (Fraction(10) ** power for power in powers)


class Times(Scale):
    """A sample has them as ISO text in the run's zone. Positions count days, or microseconds, from the year 1."""

    is_time = True

    def __init__(self, is_discrete: bool) -> None:
        self.is_discrete = is_discrete
        self._unit = dt.timedelta(days=1) if is_discrete else _MICROSECOND

    def position(self, value: Any) -> Fraction | None:
        try:
            time = dt.datetime.fromisoformat(value)
        except ValueError:
            return None
        # The end of a range lies a little past its last value.
        return Fraction((time - dt.datetime.min) // self._unit) if 1 < time.year < 9999 else None

    def constant(self, position: Fraction) -> str:
        time = dt.datetime.min + floor(position) * self._unit
        return f"DATE '{time.date()}'" if self.is_discrete else f"TIMESTAMP '{time}'"

    def _steps(self, position: Fraction) -> Iterable[int]:
        return () if self.is_discrete else [*(seconds * _SECOND for seconds in (86400, 3600, 600, 60, 1)), 1000, 1]


def scale_of(type: DataType) -> Scale | None:
    if type.is_number:
        return Numbers(type.is_exact and not type.scale)
    return Times(type.kind == "date") if type.is_temporal else None
