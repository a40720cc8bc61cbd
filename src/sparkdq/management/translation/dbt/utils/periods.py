"""The lengths of time that a `datepart` and an `interval` give."""

from __future__ import annotations

from sparkdq.management.translation.dbt.generic import REQUIRED, GenericTest
from sparkdq.management.translation.model import UntranslatableError

_UNITS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")


def period(test: GenericTest, default: int = REQUIRED) -> tuple[int, str]:
    count, unit = test.number("interval", default), str(test.get("datepart")).lower().removesuffix("s")
    if unit not in _UNITS or not isinstance(count, int):
        raise UntranslatableError(f'it needs a whole "interval", and a "datepart" among {", ".join(_UNITS)}')
    return count, unit


def shifted(time: str, count: int, unit: str) -> str:
    return f"timestampadd({unit.upper()}, {count}, {time})"
