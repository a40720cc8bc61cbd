"""What a check may know of earlier runs: the values that it asked to have recorded."""

from __future__ import annotations

import datetime as dt
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Group = tuple[str | None, ...]
"""A group's keys as text. `()` is the whole table."""
Season = Literal["week", "day"]
SEASONS: dict[Season, dt.timedelta] = {"week": dt.timedelta(weeks=1), "day": dt.timedelta(days=1)}
LATEST_RUNS, PAIRED_RUNS, SEASONS_KEPT = 60, 28, 7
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
    """Oldest first, and all before `now`: the latest ones, and a choice of those in the last few seasons."""


def in_season(times: Sequence[dt.datetime], now: dt.datetime, season: Season, count: int = SEASONS_KEPT) -> list[int]:
    """The positions of the sorted times that are nearest to `now`, by its wall clock, in each of the last seasons."""
    found = []
    for age in range(count, 0, -1):
        then = (now - age * SEASONS[season]).astimezone(dt.UTC)
        after = bisect(times, then)
        misses = [(abs(times[index] - then), index) for index in (after - 1, after) if 0 <= index < len(times)]
        if misses and min(misses)[0] < _LEEWAY[season]:
            found.append(min(misses)[1])
    return found
