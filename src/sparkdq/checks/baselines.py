"""What earlier runs lead us to expect of a measure. All of it rests on medians, which a few anomalies do not move."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from sparkdq.plan.past import PAIRED_RUNS, Past, Season, in_season

SEASONS_USED, SEASONS_NEEDED, RUNS_USED = 5, 3, 21
FLOOR = 0.025
"""The least spread, as a share of what is expected."""
_MAD_TO_DEVIATION, _NINTH_DECILE_TO_DEVIATION = 1.4826, 1 / 1.645

Values = Sequence[float | None]
"""A group's measure in each of the latest runs, from its first one on."""


class Forecast(NamedTuple):
    value: float
    spread: float
    """Comparable to a standard deviation."""


class Calendar:
    """Picks the earlier runs to compare with. A run's position counts back from now, so -1 is the latest."""

    def __init__(self, past: Past, season: Season | None) -> None:
        times, size = [run.run_at for run in past.runs], len(past.runs)
        self._peers: list[int] = []
        self._pairs: list[tuple[int, int]] = []
        """Recent runs, each with the one that came a season before it."""
        if season:
            self._peers = [index - size for index in in_season(times, past.now, season)]
            for later in range(size)[-PAIRED_RUNS:]:
                self._pairs += [(index - size, later - size) for index in in_season(times, times[later], season, 1)]

    def baseline(self, values: Values) -> tuple[Values, bool]:
        """The values to forecast from, and whether they were picked by season."""
        peers = [values[index] for index in self._peers if -index <= len(values)]
        return (peers[-SEASONS_USED:], True) if len(peers) >= SEASONS_NEEDED else (values[-RUNS_USED:], False)

    def recent_pairs(self, values: Values) -> list[tuple[float, float]]:
        pairs = [(values[one], values[two]) for one, two in self._pairs if -one <= len(values)]
        return [(one, two) for one, two in pairs if one is not None and two is not None]


def level(baseline: Sequence[float], pairs: Sequence[tuple[float, float]]) -> Forecast:
    """Forecast a measure that stays about constant."""
    centre = median(baseline)
    spread = _spread([value - centre for value in baseline])
    if pairs:
        # A handful of seasons says little about the noise, so the other days of the week are asked too.
        # Busy days vary more than quiet ones, and are scaled to this one where that has a meaning.
        scaled = centre > 0 and all(min(pair) >= 0 for pair in pairs)
        gaps = [(two - one) * (2 * centre / (one + two) if scaled and one + two else 1) for one, two in pairs]
        spread = max(spread, _spread(gaps) / math.sqrt(2))
    floor = FLOOR * abs(centre) or _floor_at_zero(baseline, pairs)
    # The centre is itself an estimate, and from few values a rough one.
    return Forecast(centre, max(spread * math.sqrt(1 + math.pi / 2 / len(baseline)), floor))


def trend(baseline: Sequence[float]) -> Forecast:
    """Forecast a measure that moves by about the same step in each run."""
    steps = [later - earlier for earlier, later in pairwise(baseline)] or [0.0]
    step = median(steps)
    # The median of three runs' forecasts, so that a return to normal after an anomaly is not flagged too.
    centre = median(value + step * age for age, value in enumerate(reversed(baseline[-3:]), 1))
    spread = _spread([each - step for each in steps]) * math.sqrt(2)
    return Forecast(centre, max(spread, FLOOR * abs(step or centre)))


def _spread(deviations: Sequence[float]) -> float:
    return median(map(abs, deviations)) * _MAD_TO_DEVIATION


def _floor_at_zero(baseline: Sequence[float], pairs: Sequence[tuple[float, float]]) -> float:
    """The least spread when the expected value is 0, taken from the ninth decile of the other values."""
    sizes = sorted([min(abs(two), abs(two - one)) for one, two in pairs] or map(abs, baseline))
    return sizes[int(0.9 * (len(sizes) - 1))] * _NINTH_DECILE_TO_DEVIATION
