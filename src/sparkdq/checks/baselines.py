"""What earlier runs lead us to expect of a measure. All of it rests on medians, which a few anomalies do not move."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from sparkdq.plan.past import PAIRED_RUNS, SEASONS, Past, Season, in_season

SEASONS_USED, SEASONS_NEEDED, RUNS_USED = 5, 3, 21
_MAD_TO_DEVIATION, _NINTH_DECILE_TO_DEVIATION = 1.4826, 1 / 1.645

Values = Sequence[float | None]
"""A group's measure in each of the latest runs, from its first one on."""


class Forecast(NamedTuple):
    value: float
    spread: float
    """Comparable to a standard deviation of the next value around `value`."""
    doubt: float
    """The factor by which any noise grows, as `value` is itself an estimate. `spread` includes it."""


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

    def peers(self, values: Values) -> Values:
        """The values at this time of the last few seasons."""
        return [values[index] for index in self._peers if -index <= len(values)][-SEASONS_USED:]

    def recent_pairs(self, values: Values) -> list[tuple[float, float]]:
        pairs = [(values[one], values[two]) for one, two in self._pairs if -one <= len(values)]
        return [(one, two) for one, two in pairs if one is not None and two is not None]


def has_lasted(past: Past, runs: int, season: Season | None) -> bool:
    """Whether a shift in this many of the latest runs is old enough to be most of a full baseline."""
    if season is None:
        return runs > RUNS_USED / 2
    # Rounded, as runs do not start on the minute.
    return round((past.now - past.runs[-runs].run_at) / SEASONS[season], 1) >= SEASONS_NEEDED


def level(baseline: Sequence[float], pairs: Sequence[tuple[float, float]], noise: float = 0) -> Forecast:
    """Forecast a measure that stays about constant. `noise` is the deviation that it is known to have at least."""
    centre = median(baseline)
    spread = _spread([value - centre for value in baseline])
    if pairs:
        # A handful of seasons says little about the noise, so the other days of the week are asked too.
        # Busy days vary more than quiet ones, and are scaled to this one where that has a meaning.
        scaled = centre > 0 and all(min(pair) >= 0 for pair in pairs)
        gaps = [(two - one) * (2 * centre / (one + two) if scaled and one + two else 1) for one, two in pairs]
        spread = max(spread, _spread(gaps) / math.sqrt(2))
    doubt = math.sqrt(1 + math.pi / 2 / len(baseline))
    spread = doubt * _widened(spread, noise, max(len(baseline), len(pairs)))
    return Forecast(centre, spread if centre else max(spread, _floor_at_zero(baseline, pairs)), doubt)


def trend(baseline: Sequence[float], noise: float = 0) -> Forecast:
    """Forecast a measure that moves by about the same step in each run. `noise` is a step's least deviation."""
    moves = steps(baseline)
    step = median(moves)
    # The median of three runs' forecasts, so that a return to normal after an anomaly is not flagged too.
    centre = median(value + step * age for age, value in enumerate(reversed(baseline[-3:]), 1))
    doubt = math.sqrt(2)
    return Forecast(centre, doubt * _widened(_spread([each - step for each in moves]), noise, len(moves)), doubt)


def steps(values: Sequence[float]) -> list[float]:
    return [later - earlier for earlier, later in pairwise(values)] or [0.0]


def quantile(values: Iterable[float], fraction: float) -> float:
    """The value that this fraction of the others do not exceed."""
    ordered = sorted(values)
    return ordered[int(fraction * (len(ordered) - 1))]


def _spread(deviations: Sequence[float]) -> float:
    return median(map(abs, deviations)) * _MAD_TO_DEVIATION


def _widened(spread: float, noise: float, size: int) -> float:
    """The known noise, plus what `size` values showed beyond it. Few values may show too little by chance."""
    # The factor is about what Student's t adds at 3.5 deviations.
    return noise + max(spread - noise, 0) * (1 + 4 / size)


def _floor_at_zero(baseline: Sequence[float], pairs: Sequence[tuple[float, float]]) -> float:
    """The least spread when the expected value is 0, taken from the ninth decile of the other values."""
    sizes = [min(abs(two), abs(two - one)) for one, two in pairs] or map(abs, baseline)
    return quantile(sizes, 0.9) * _NINTH_DECILE_TO_DEVIATION
