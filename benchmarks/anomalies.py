"""How often `anomaly-check` flags good days, and the smallest drop that it catches, on seeded and on real series.

python -m benchmarks.anomalies [FILE.csv:COLUMN ...]

A file has a row for each day, in order, and the column is a count. The fences are set without an engine, for speed.
"""

import datetime as dt
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import polars as pl

from sparkdq.checks import AnomalyCheck
from sparkdq.checks.fences import Fences, Judge
from sparkdq.plan.past import Past, PastRun
from sparkdq.sql import sql

START = dt.datetime(2024, 1, 1, 6, tzinfo=dt.UTC)
FLIGHTS = Path(__file__).parents[1] / "tests/history/stored/flights-by-day.csv"
SHARE = "count_if(1 > 0) / count(*)"
MEANS = (20, 86, 300, 1_000, 10_000, 1_000_000)
DAYS, FIRST = 63, 7
WEEK = np.resize([1, 1, 1, 1, 1, 0.5, 0.3], DAYS)

Draw = Callable[[np.random.Generator, float], Any]
COUNTS: dict[str, Draw] = {
    "Poisson": lambda rng, mean: rng.poisson(mean, DAYS),
    "weekends at 50% and 30%": lambda rng, mean: rng.poisson(mean * WEEK),
    "growing by 0.5% a day": lambda rng, mean: rng.poisson(mean * 1.005 ** np.arange(DAYS)),
    "negative binomial, 10%": lambda rng, mean: rng.negative_binomial(100, 100 / (100 + mean), DAYS),
    "negative binomial, 30%": lambda rng, mean: rng.negative_binomial(11, 11 / (11 + mean), DAYS),
}
RATES: dict[str, Draw] = {
    "0.1%": lambda *_: 0.001,
    "2%": lambda *_: 0.02,
    "50%": lambda *_: 0.5,
    "99.9%": lambda *_: 0.999,
    "2%, log-normal bursts": lambda rng, _: np.minimum(rng.lognormal(math.log(0.02), 0.8, DAYS), 1),
}


@cache
def _judge(day: int, metric: str, step: dt.timedelta, groups: int, **parameters: Any) -> Judge:
    past = Past(START + day * step, [PastRun(START + index * step, True, {}) for index in range(day)])
    return AnomalyCheck(check_id="c", **parameters)._judge(past, sql(metric), groups)


def replay(
    values: Sequence[Any],
    metric: str = "count(*)",
    wholes: Sequence[float] = (),
    step: dt.timedelta = dt.timedelta(days=1),
    groups: int = 1,
    **parameters: Any,
) -> Iterator[tuple[int, Fences]]:
    """Each judged day, with its fences. For a share, this repeats the last step, which an engine takes in SQL."""
    for day in range(FIRST, len(values)):
        fences = _judge(day, metric, step, groups, **parameters).fences(values[:day], wholes[:day])
        if fences.noise and wholes[day]:
            centre, margin = math.asin(math.sqrt(fences.expected)), fences.noise / math.sqrt(wholes[day])
            low = math.sin(max(centre - margin, 0)) ** 2 - 0.5 / wholes[day]
            high = math.sin(min(centre + margin, math.pi / 2)) ** 2 + 0.5 / wholes[day]
            fences = fences._replace(low=min(fences.low, max(low, 0)), high=max(fences.high, min(high, 1)))
        yield day, fences


def flagged(values: Sequence[Any], *arguments: Any, **parameters: Any) -> list[int]:
    return [day for day, fences in replay(values, *arguments, **parameters) if not fences.admit(values[day])]


def count_alarms(kind: str, mean: int, series: int, groups: int = 1, seed: int = 1, **parameters: Any) -> list[float]:
    """For each judged day, the share of the series in which any group is flagged."""
    rng, alarms = np.random.default_rng([seed, mean]), np.zeros(DAYS)
    for _ in range(series):
        drawn = (COUNTS[kind](rng, mean).tolist() for _ in range(groups))
        alarms[list({day for values in drawn for day in flagged(values, groups=groups, **parameters)})] += 1
    return list(alarms[FIRST:] / series)


def share_alarms(kind: str, mean: int, series: int) -> float:
    """The share of days that are flagged, where the number of rows follows the week."""
    rng, alarms = np.random.default_rng([1, mean]), 0
    for _ in range(series):
        wholes = 1 + rng.poisson(mean * WEEK)
        alarms += len(flagged((rng.binomial(wholes, RATES[kind](rng, mean)) / wholes).tolist(), SHARE, wholes.tolist()))
    return alarms / series / (DAYS - FIRST)


def smallest_drop(mean: int, series: int) -> float:
    """The median distance of the low fence below a Poisson count's mean, as a share of it."""
    rng = np.random.default_rng([1, mean])
    return median(
        1 - fences.low / mean for _ in range(series) for _, fences in replay(rng.poisson(mean, DAYS).tolist())
    )


def show_row(name: str, measure: Callable[[int], float]) -> None:
    print(f"| {name} | " + " | ".join(f"{measure(mean):.2%}" for mean in MEANS) + " |", flush=True)


def show_real(name: str, values: list[int]) -> None:
    days = list(replay(values))
    caught = sum(not fences.admit(values[day] // 2) for day, fences in days)
    print(f"{name}: median {median(values)}, {len(flagged(values))} of {len(days)} days flagged, {caught} if halved")


def main(series: int = 200) -> None:
    print("| Rows a day | " + " | ".join(f"{mean:,}" for mean in MEANS) + " |")
    for kind in COUNTS:
        show_row(kind, lambda mean, kind=kind: np.mean(count_alarms(kind, mean, series)))
    show_row("Poisson, first judged week", lambda mean: np.mean(count_alarms("Poisson", mean, series)[:7]))
    show_row("Poisson, no season", lambda mean: np.mean(count_alarms("Poisson", mean, series, season="none")))
    show_row("Poisson, 20 groups", lambda mean: np.mean(count_alarms("Poisson", mean, series // 5, groups=20)))
    for kind in RATES:
        show_row(f"share of {kind}", lambda mean, kind=kind: share_alarms(kind, mean, series))
    show_row("smallest drop caught", lambda mean: smallest_drop(mean, series))
    _, flights, cancelled = pl.read_csv(FLIGHTS)
    show_real("flights", flights.to_list())
    print("share cancelled: flagged on days", flagged((cancelled / flights).to_list(), SHARE, flights.to_list()))
    for file, column in (each.rsplit(":", 1) for each in sys.argv[1:]):
        show_real(file, pl.read_csv(file)[column].to_list())


if __name__ == "__main__":
    main()
