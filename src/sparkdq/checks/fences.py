"""The range that earlier runs allow a measure. Counts and shares are judged on scales where their noise is even."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from sparkdq.checks import baselines
from sparkdq.checks.baselines import RUNS_USED, SEASONS_NEEDED, Calendar, Forecast, Values
from sparkdq.checks.measure_kinds import Proportion
from sparkdq.plan.past import LATEST_RUNS
from sparkdq.sql import Expr, sql

FLOOR = 0.025
"""The least spread, as a share of what is expected."""
_NINTH_DECILE = 1.2816
"""Of a normal distribution, in standard deviations."""
_BURST_LIMIT = 3
"""How many times bursts may widen a share's margin, so that a long incident does not hide the next."""


class Fences(NamedTuple):
    expected: float | None
    low: float | None
    high: float | None
    may_be_null: bool
    noise: float | None = None
    """For a share: the margin that chance takes on the arcsine scale, times the square root of the number of rows."""

    def admit(self, value: float | None) -> bool:
        if value is None or self.low is None or self.high is None:
            return self.may_be_null
        return self.low <= value <= self.high


class Evidence(NamedTuple):
    """A group's earlier values, without NULLs."""

    baseline: Sequence[float]
    pairs: Sequence[tuple[float, float]]
    """Recent values, each with the one a season before it. Empty unless the baseline was picked by season."""
    latest: Sequence[float]
    early_peers: Sequence[float]
    """The values at this time of earlier seasons, while they are too few to be the baseline."""

    def on_scale(self, scale: Callable[[float], float]) -> Evidence:
        pairs = [(scale(one), scale(two)) for one, two in self.pairs]
        return Evidence(
            [*map(scale, self.baseline)], pairs, [*map(scale, self.latest)], [*map(scale, self.early_peers)]
        )

    def level(self, noise: float = 0) -> tuple[Forecast, float, float]:
        """The forecast, and the lowest and highest usual value: a quiet Sunday is no anomaly in the second week."""
        forecast = baselines.level(self.baseline, self.pairs, noise)
        peer = min(self.early_peers, key=lambda value: abs(value - forecast.value), default=forecast.value)
        return forecast, min(forecast.value, peer), max(forecast.value, peer)


@dataclass(frozen=True)
class Judge:
    """Sets the fences of one check's groups."""

    calendar: Calendar
    deviations: float = 0.0
    tolerance: float | None = None
    """A share of the expected value. It takes the place of `deviations`."""
    by_step: bool = False
    is_count: bool = False
    proportion: Proportion | None = None
    groups: int = 1

    @property
    def reach(self) -> float:
        """The deviations to allow each group, so that chance fails one of them no more often than it fails a table."""
        return math.hypot(self.deviations, math.sqrt(2 * math.log(self.groups)))

    def fences(self, values: Values, wholes: Values = ()) -> Fences:
        """`wholes` are the numbers of rows that a share was of, in the runs that recorded them."""
        peers = self.calendar.peers(values)
        is_seasonal = len(peers) >= SEASONS_NEEDED
        baseline = peers if is_seasonal else values[-RUNS_USED:]
        if not (numbers := _numbers(baseline)):
            return Fences(None, None, None, True)
        pairs, early_peers = (self.calendar.recent_pairs(values), []) if is_seasonal else ([], _numbers(peers))
        evidence = Evidence(numbers, pairs, _numbers(values[-LATEST_RUNS:]) or numbers, early_peers)
        expected = baselines.trend(numbers).value if self.by_step else median(numbers)
        noise = None
        if self.tolerance is not None:
            low, high = expected - abs(expected) * self.tolerance, expected + abs(expected) * self.tolerance
        elif self.by_step:
            low, high = self._of_step(evidence)
        elif self.proportion:
            sizes = _numbers(self.calendar.peers(wholes) if is_seasonal else wholes[-RUNS_USED:])
            low, high, noise = self._of_share(evidence, self.proportion, median(sizes) if sizes else 0)
        else:
            low, high = self._of_count(evidence) if self.is_count else self._of_number(evidence)
        if self.is_count:
            # A count that is off by one row is never an anomaly.
            slack = self.tolerance is None
            low, high = max(min(low, expected - slack), 0.0), max(high, expected + slack)
        nulls = len(baseline) - len(numbers)
        return Fences(expected, low, high, nulls > max(1, len(baseline) / 4), noise)

    def _least_margin(self, size: float) -> float:
        return self.deviations * (FLOOR * abs(size))

    def _of_number(self, evidence: Evidence) -> tuple[float, float]:
        forecast, least, most = evidence.level()
        margin = max(self.reach * forecast.spread, self._least_margin(forecast.value))
        return least - margin, most + margin

    def _of_step(self, evidence: Evidence) -> tuple[float, float]:
        step = median(baselines.steps(evidence.baseline))
        is_noisy = self.is_count and not _is_steadier_than_chance(baselines.steps(evidence.latest))
        centre, spread, _ = baselines.trend(evidence.baseline, math.sqrt(abs(step)) if is_noisy else 0)
        margin = max(self.reach * spread, self._least_margin(step or centre))
        return centre - margin, centre + margin

    def _of_count(self, evidence: Evidence) -> tuple[float, float]:
        if _is_steadier_than_chance(evidence.latest):
            return self._of_number(evidence)
        # The square root of a Poisson count has a deviation of a half, whatever its mean.
        forecast, least, most = evidence.on_scale(math.sqrt).level(0.5)
        margin = self.reach * forecast.spread
        floor = self._least_margin(expected := median(evidence.baseline))
        low, high = max(least - margin, 0) ** 2 - 0.5, (most + margin) * (most + margin) + 0.5
        return min(low, expected - floor), max(high, expected + floor)

    def _of_share(self, evidence: Evidence, kind: Proportion, rows: float) -> tuple[float, float, float]:
        # A share near 1 is judged as its complement is, so that a share of NULLs and one of values agree.
        expected = median(evidence.baseline) / kind.full
        is_flipped = expected > 0.5
        # The arcsine of the square root of a binomial share of n rows has a deviation of 1 / (2 sqrt(n)).
        angle = math.acos if is_flipped else math.asin
        angles = evidence.on_scale(lambda value: angle(math.sqrt(min(max(value / kind.full, 0), 1))))
        forecast, least, most = angles.level(0.5 / math.sqrt(rows) if rows else 0)
        margin, noise = self.reach * forecast.spread, self.reach * forecast.doubt / 2
        # Rare events come in bursts, which the median deviation does not see and the ninth decile does.
        burst = self.reach * (baselines.quantile(angles.latest, 0.9) - median(angles.latest)) / _NINTH_DECILE
        low, high = max(least - margin, 0), min(most + min(max(margin, burst), _BURST_LIMIT * margin), math.pi / 2)
        low, high = math.sin(low) ** 2, math.sin(high) ** 2
        low, high = (1 - high, 1 - low) if is_flipped else (low, high)
        floor = self._least_margin(min(expected, 1 - expected))
        low, high = min(low, expected - floor) * kind.full, max(high, expected + floor) * kind.full
        return max(low - kind.rounding, 0.0), min(high + kind.rounding, kind.full), noise


def widen_for_rows(kind: Proportion, expected: Expr, low: Expr, high: Expr, noise: Expr) -> tuple[Expr, Expr]:
    """A share's fences, with room for chance among the rows of this run, which may be fewer than usual."""
    centre = sql("asin(sqrt(least(greatest(:expected / :full, 0D), 1D)))", expected=expected, full=kind.full)
    margin = sql(":noise / sqrt(:rows)", noise=noise, rows=kind.whole)
    slack = sql(":full / 2 / :rows + :rounding", full=kind.full, rows=kind.whole, rounding=kind.rounding)
    parts = {"centre": centre, "margin": margin, "slack": slack, "full": kind.full, "low": low, "high": high}
    lowest = "greatest(:full * power(sin(greatest(:centre - :margin, 0D)), 2) - :slack, 0D)"
    highest = "least(:full * power(sin(least(:centre + :margin, pi() / 2)), 2) + :slack, :full)"
    return (
        sql(f"IF(:margin IS NULL, :low, least(:low, {lowest}))", **parts),
        sql(f"IF(:margin IS NULL, :high, greatest(:high, {highest}))", **parts),
    )


def _is_steadier_than_chance(counts: Sequence[float]) -> bool:
    """Whether counts vary far less than arrivals could, as the rows of a small lookup table do."""
    centre = median(counts)
    usual_miss = baselines.quantile((abs(count - centre) for count in counts), 0.85)
    return len(counts) >= 6 and usual_miss < math.sqrt(abs(centre)) / 5


def _numbers(values: Values) -> list[float]:
    return [value for value in values if value is not None]
