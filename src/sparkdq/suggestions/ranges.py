"""Bounds on numbers and times, and on a column's usual level."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from sparkdq.sql import Expr, sql
from sparkdq.suggestions.candidates import Candidate, figure, round_down, round_up
from sparkdq.suggestions.columns import Column
from sparkdq.suggestions.names import words_of
from sparkdq.suggestions.survey import Survey

_TREND = 0.8
"""The correlation with time from which a column counts as rising or falling."""
_LEAST_FACTOR = 1.25
"""Leaves room to notice miles that became kilometres."""
_WIDEST_BAND = 10
_MOST_CLASSES = 5
_BATCH = 1000
"""The bounds on a mean allow for sampling error in a batch of this many rows."""
_LARGEST = 1e30
_PAST_WORDS = frozenset({"at", "created", "updated", "update", "modified", "birth", "born", "dob", "birthdate"})


def ranges(survey: Survey) -> Iterator[Candidate]:
    numbers = [c for c in survey.informative if c.is_number and max(-c.profile.min, c.profile.max) < _LARGEST]
    found = survey.measure({each: _measures(each, survey) for each in numbers if each.is_quantity})
    for column in numbers:
        low, high = column.profile.min, column.profile.max
        if column.is_personal:
            if column.is_quantity and low > 0:
                yield column.rule("range", {"min": 0})
        elif column.cycle:
            yield column.rule("range", dict(zip(("min", "max"), column.cycle, strict=True)))
        elif column.is_year and not column.is_named_as_id:
            yield column.rule("range", {"min": int(low - max(high - low, 1))}, f"Seen {low} to {high}.")
        elif column.is_quantity:
            trend, *levels = found[column]
            seen = f"Seen {figure(low)} to {figure(high)}."
            # Without a clock, nothing shows whether a counter is still counting.
            may_grow = abs(trend or 0) >= _TREND if survey.clock else _looks_like_a_counter(column)
            if _looks_like_classes(column) and not may_grow:
                yield column.rule("range", {"in": list(range(low, high + 1))})
            else:
                yield from _quantity(column, seen, trend or 0, [each for each in levels if each is not None])
    for column in survey.informative:
        if column.is_time:
            yield from _times(column, column is survey.clock)
    for path, type in survey.elements.items():
        if type.is_number and words_of(path)[-1:] != ["id"]:
            yield Candidate("columns", "range", (path,), {"min": 0})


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
        yield column.rule("range", {"in": [0, 1]})
    elif low == high or abs(trend) >= _TREND or _looks_like_a_counter(column):
        if low >= 0:
            yield column.rule("range", {"min": 0}, seen + (" It moves with time." if abs(trend) >= _TREND else ""))
    else:
        # Each tail may double. A long one is a poor guide to the next record, and may do more.
        spread, tails = about.stddev or 0, (middle - low, high - middle)
        below, above = (max(tail, 2 * spread) * (3 if tail > 6 * spread else 1) for tail in tails)
        least = max(low - below, 0) if low >= 0 else low - below
        most = high + above
        if about.kind == "integer":
            least, most = math.floor(least), math.ceil(most)
        yield column.rule("range", {"min": round_down(least), "max": round_up(most)}, seen)
        yield from _level(column, levels)


def _looks_like_classes(column: Column) -> bool:
    """Whether it holds a few consecutive integers and none is rare, as the largest of a count would be."""
    about = column.profile
    if about.kind != "integer" or not 1 < about.max - about.min + 1 == len(about.top) <= _MOST_CLASSES:
        return False
    return min(each.rows for each in about.top) >= max(10, 0.05 * column.present)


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
        metric = f"avg({column.in_sql})" if about.min >= 0 else f"avg(abs({column.in_sql}))"
        seen = f"{figure(low)} to {figure(high)} over {len(levels)} periods" if len(levels) > 1 else figure(low)
        bounds = {"min-value": round_down(low / factor), "max-value": round_up(high * factor)}
        entry = {"check": "metric-check", "metric": metric, **bounds}
        yield Candidate("checks", "level", (column.in_suite,), entry, f"Seen {seen}.")


def _times(column: Column, is_clock: bool) -> Iterator[Candidate]:
    if (is_clock or _PAST_WORDS.intersection(column.words)) and not column.may_be_ahead:
        yield column.rule("past", {"not-in-future": True})
    if not column.is_personal:
        low, high = column.profile.min, column.profile.max
        year = max(low.year - max((high.year - low.year) // 2, 1), 1)
        yield column.rule("range", {"min": f"{year:04}-01-01"}, f"Seen {str(low)[:10]} to {str(high)[:10]}.")
