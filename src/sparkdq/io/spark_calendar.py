"""Spark 2, and later versions in their LEGACY mode, count the days before 15 October 1582 in the Julian calendar."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from sparkdq.exceptions import DataAccessError

_PREFIX = "org.apache.spark."
_UTC = ("UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00")
# Days since 1970.
_FIRST_GREGORIAN_DAY, _JULIAN_MARCH_OF_YEAR_0, _YEAR_1900 = -141_427, -719_470, -25_567
_JULIAN_CENTURY = 36_525
_UNITS_IN_A_DAY = {"ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}


@dataclass(frozen=True)
class Calendar:
    """What a footer's keys say of the calendar of its file."""

    has_old_dates: bool
    """This also goes for times, unless they are INT96."""
    has_old_int96: bool
    is_in_utc: bool

    @classmethod
    def of(cls, metadata: Mapping[str, str]) -> Calendar:
        version = metadata.get(_PREFIX + "version", "3.1")
        return cls(
            _PREFIX + "legacyDateTime" in metadata or version < "3.0",
            _PREFIX + "legacyINT96" in metadata or version < "3.1",
            metadata.get(_PREFIX + "timeZone") in _UTC,
        )

    @property
    def may_refuse(self) -> bool:
        """Whether `rebased_instant` is an error for an early time."""
        return (self.has_old_dates or self.has_old_int96) and not self.is_in_utc

    def rebased_instant(self, value: pl.Expr, dtype: pl.Datetime, place: str) -> pl.Expr:
        """The times in today's calendar. Outside UTC, one before 1900 raises, as it depends on the writer's zone."""
        units = _UNITS_IN_A_DAY[dtype.time_unit]
        if self.is_in_utc:
            number = value.to_physical()
            return (number + _shift(number // units) * units).cast(dtype)

        def require_modern(times: pl.Series) -> pl.Series:
            if (times.to_physical() < _YEAR_1900 * units).any():
                raise DataAccessError(
                    f"{place} has times before 1900 in Spark's legacy calendar, which depend on the writer's "
                    "time zone. Read it with Spark in that zone, and give the frame"
                )
            return times

        return value.map_batches(require_modern, dtype, is_elementwise=True)


def rebased_date(value: pl.Expr) -> pl.Expr:
    day = value.to_physical()
    return (day + _shift(day)).cast(pl.Date)


def _shift(day: pl.Expr) -> pl.Expr:
    """The days to add: the calendars part by one in each century that 400 does not divide."""
    centuries = (day - _JULIAN_MARCH_OF_YEAR_0) // _JULIAN_CENTURY
    return pl.when(day < _FIRST_GREGORIAN_DAY).then(2 - centuries + centuries // 4).otherwise(0)
