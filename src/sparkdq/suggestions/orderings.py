"""Columns of which one never exceeds the other."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from sparkdq.sql import sql
from sparkdq.suggestions.candidates import ENOUGH_ROWS, Candidate
from sparkdq.suggestions.columns import Column
from sparkdq.suggestions.survey import Survey

_MOST_COLUMNS = 20
"""Of times, and of numbers. Pairs grow with its square."""
_COUNTS = ("count_if(:low > :high)", "count_if(:low < :high)", "count_if(:low = :high)")


def orderings(survey: Survey) -> Iterator[Candidate]:
    times = [column for column in survey.informative if column.is_time][:_MOST_COLUMNS]
    numbers = [column for column in survey.informative if column.is_quantity and column.distinct > 10][:_MOST_COLUMNS]
    pairs = [pair for kind in (times, numbers) for pair in itertools.permutations(kind, 2) if _overlap(*pair)]
    found = survey.measure({(a, b): [sql(each, low=a.value, high=b.value) for each in _COUNTS] for a, b in pairs})
    ordered = {pair: less + equal for pair, (more, less, equal) in found.items() if not more and less >= ENOUGH_ROWS}
    for (low, high), rows in ordered.items():
        if not any((low, between) in ordered and (between, high) in ordered for between in [*times, *numbers]):
            line = f"{low.in_sql} <= {high.in_sql}"
            yield Candidate(
                "checks", "order", (low.in_suite, high.in_suite), line, f"True of all {rows:,} rows with both."
            )


def _overlap(low: Column, high: Column) -> bool:
    """Whether unrelated columns like these would often be out of order. If not, their order is only one of scale."""
    ours, theirs = low.profile, high.profile
    if low.is_time:
        return str(ours.max) > str(theirs.quantiles[0.25])
    return float(ours.quantiles[0.75]) > float(theirs.quantiles[0.25])
