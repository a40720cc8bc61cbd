"""Bounds on numbers and times, and on a column's usual level."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from sparkdq.sql import Expr, sql
from sparkdq.suggestions.candidates import Candidate, figure, round_down, round_up
from sparkdq.suggestions.columns import Column
from sparkdq.suggestions.survey import Survey

_TREND = 0.8
"""The correlation with time from which a column counts as rising or falling."""
_LEAST_FACTOR = 1.25
"""Leaves room to notice miles that became kilometres."""
_WIDEST_BAND = 50
_BATCH = 1000
"""The bounds on a mean allow for sampling error in a batch of this many rows."""
_LARGEST = 1e30


def ranges(survey: Survey) -> Iterator[Candidate]:
    numbers = [c for c in survey.informative if c.is_number and max(-c.profile.min, c.profile.max) < _LARGEST]
    found = survey.measure({each: _measures(each, survey) for each in numbers if each.is_quantity})
    for column in numbers:
        low, high = column.profile.min, column.profile.max
        seen = f"Seen {low} to {high}." if column.is_serial else f"Seen {figure(low)} to {figure(high)}."
        if column.cycle:
            yield _bounds(column, *column.cycle, f"{seen} The bounds are those of a calendar or a clock.")
        elif column.is_year:
            yield _bounds(column, int(low - max(high - low, 1)), None, f"{seen} Years go on: no upper bound.")
        elif column.is_serial:
            if low >= 0:
                yield _bounds(column, int(low >= 1), None, f"{seen} It may grow, so there is no upper bound.")
        else:
            trend, *levels = found[column]
            yield from _quantity(column, seen, trend or 0, [each for each in levels if each is not None])
    yield from (_earliest(column) for column in survey.informative if column.is_time)


def _measures(column: Column, survey: Survey) -> list[Expr]:
    trend = sql("double(0)")
    if clock := survey.clock:
        ticks = "unix_date(:time)" if clock.profile.kind == "date" else "unix_seconds(timestamp(:time))"
        time = sql(ticks, time=clock.value) if clock.is_time else clock.value
        trend = sql("corr(:value, :time)", value=column.value, time=time)
    # Spark would repeat the cast in each branch that held it.
    level = "avg(abs(double(:value)) * IF(:period, 1D, NULL))"
    return [trend, *(sql(level, period=each, value=column.value) for each in survey.periods)]


def _quantity(column: Column, seen: str, trend: float, levels: Sequence[float]) -> Iterator[Candidate]:
    about = column.profile
    low, high, middle = float(about.min), float(about.max), float(about.quantiles[0.5])
    if about.kind == "integer" and (low, high) == (0, 1):
        yield _bounds(column, 0, 1, "Only 0 and 1 were seen.")
    elif low == high or abs(trend) >= _TREND or _looks_like_a_counter(column):
        why = "It moves with time" if abs(trend) >= _TREND else "That says little of what is to come"
        if low >= 0:
            yield _bounds(column, 0, None, f"{seen} {why}, so only its sign is checked.")
    else:
        # Each tail may double. A long one is a poor guide to the next record, and may do more.
        spread, tails = about.stddev or 0, (middle - low, high - middle)
        below, above = (max(tail, 2 * spread) * (3 if tail > 6 * spread else 1) for tail in tails)
        least = max(low - below, 0) if low >= 0 else low - below
        yield _bounds(column, round_down(least), round_up(high + above), seen)
        yield from _level(column, levels)


def _looks_like_a_counter(column: Column) -> bool:
    """Whether it holds a few consecutive integers, about equally common, like the months or the batches so far."""
    about = column.profile
    if about.kind != "integer" or about.max - about.min + 1 != column.distinct or column.distinct > 12:
        return False
    return bool(about.top) and about.top[0].rows < 1.5 * column.present / column.distinct


def _level(column: Column, levels: Sequence[float]) -> Iterator[Candidate]:
    """Bounds on the column's mean. They catch a change of unit, which can leave every value in range."""
    if column.present < column.rows / 2 or not levels or (low := min(levels)) <= 0:
        return
    high, about = max(levels), column.profile
    chance = 4 * (about.stddev or 0) / low / math.sqrt(min(column.present, _BATCH))
    factor = (_LEAST_FACTOR * high / low if len(levels) > 1 else 1.5) * (1 + chance)
    if high / low * factor**2 <= _WIDEST_BAND:
        metric, what = (
            (f"avg({column.in_sql})", "mean") if about.min >= 0 else (f"avg(abs({column.in_sql}))", "mean size")
        )
        seen = f"{figure(low)} to {figure(high)} over {len(levels)} periods" if len(levels) > 1 else figure(low)
        parameters = {"metric": metric, "min-value": round_down(low / factor), "max-value": round_up(high * factor)}
        yield Candidate("metric-check", "level", (column.name,), parameters, f"The {what} was {seen}.")


def _bounds(column: Column, low: Any, high: Any, evidence: str) -> Candidate:
    check, upper = ("numeric-min-check", {}) if high is None else ("numeric-between-check", {"max-value": high})
    parameters = {"columns": [column.in_suite], "min-value": low, **upper, "inclusive": True}
    return Candidate(check, "range", (column.name,), parameters, evidence)


def _earliest(column: Column) -> Candidate:
    low, high = column.profile.min, column.profile.max
    year = max(low.year - max((high.year - low.year) // 2, 1), 1)
    parameters = {"columns": [column.in_suite], "min-value": f"{year:04}-01-01", "inclusive": True}
    evidence = f"Seen {str(low)[:10]} to {str(high)[:10]}. Time goes on, so there is no upper bound."
    return Candidate("date-min-check", "range", (column.name,), parameters, evidence)
