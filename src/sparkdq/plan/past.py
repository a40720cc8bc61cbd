"""What a check may know of earlier runs: the values that it asked to have recorded."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Group = tuple[str | None, ...]
"""A group's keys as text. `()` is the whole table."""
Season = Literal["week", "day"]
SEASONS: dict[Season, dt.timedelta] = {"week": dt.timedelta(weeks=1), "day": dt.timedelta(days=1)}
SEASONS_KEPT = 7
_LEEWAY: dict[Season, dt.timedelta] = {"week": dt.timedelta(hours=12), "day": dt.timedelta(hours=3)}


@dataclass(frozen=True)
class PastRun:
    run_at: dt.datetime
    """In the present run's time zone."""
    passed: bool
    values: Mapping[Group, Mapping[str, Any]]
    """For each group, what the assessment recorded. Numbers are floats, and the rest is as JSON gives it back."""


@dataclass(frozen=True)
class Past:
    """One check's series."""

    now: dt.datetime
    """In the run's time zone."""
    runs: Sequence[PastRun] = ()
    """Oldest first, and all before `now`: the latest ones, and those at this point of the last few seasons."""


def in_season(times: Sequence[dt.datetime], now: dt.datetime, season: Season) -> list[int]:
    """The positions, in order, of the times that are nearest to `now` on the wall clock in each of the last seasons."""
    period, wall = SEASONS[season], now.replace(tzinfo=None)
    nearest: dict[int, tuple[dt.timedelta, int]] = {}
    for index, time in enumerate(times):
        age = wall - time.astimezone(now.tzinfo).replace(tzinfo=None)
        seasons = round(age / period)
        if 1 <= seasons <= SEASONS_KEPT and (miss := abs(age - seasons * period)) < _LEEWAY[season]:
            nearest[seasons] = min(nearest.get(seasons, (miss, index)), (miss, index))
    return sorted(index for _, index in nearest.values())
