"""Columns that identify a row, alone or together."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

from sparkdq.plan.queries import Selection
from sparkdq.suggestions.candidates import ENOUGH_ROWS, Candidate
from sparkdq.suggestions.columns import Column
from sparkdq.suggestions.survey import Survey

_CLASHES = 5
"""Uniqueness counts as evidence only if random values would have collided at least this often."""
_MOST_SINGLES = 5
_MOST_PARTS = 10
_TRIES = {2: 16, 3: 20, 4: 6}
"""How many combinations of each size are screened."""
_SCREENED_ROWS = 30_000
_FINALISTS = 3


def keys(survey: Survey) -> Iterator[Candidate]:
    full = [column for column in survey.informative if not column.profile.nulls]
    evidence = f"No repeat in {survey.rows:,} rows."
    singles = sorted(filter(_may_be_key, full), key=lambda column: not column.is_named_as_id)[:_MOST_SINGLES]
    tried = [(column,) for column in singles] + _combinations(full, survey)
    among = survey.earliest(_SCREENED_ROWS)
    found = survey.top_values({key: Selection(among, tuple(each.value for each in key)) for key in tried}, 1)
    unique = [key for key in tried if all(rows == 1 for _, rows in found[key].top)]
    if alone := [key[0] for key in unique if len(key) == 1]:
        for column in alone:
            yield Candidate("unique-check", "unique", (column.name,), {"columns": [column.in_suite]}, evidence)
        return
    for key in sorted(unique, key=lambda key: (len(key), _space(key)))[:_FINALISTS]:
        parts = [column.in_suite for column in _with_calendar(key, full)]
        why = f" By chance, about {_clashes(survey.rows, _space(key)):,.0f} pairs of rows would have met."
        yield Candidate("unique-check", "key", (), {"columns": parts}, evidence + why)
    # Rows of a few small columns may repeat one day without being wrong.
    variety = sum(math.log(max(column.distinct, 1)) for column in survey.columns)
    if survey.rows >= ENOUGH_ROWS and variety > math.log(1000 * survey.rows**2):
        yield Candidate("unique-rows-check", "key", (), {}, f"No key was found, but all {survey.rows:,} rows differ.")


def _clashes(rows: int, space: float) -> float:
    return rows * (rows - 1) / 2 / max(space, 1)


def _space(key: Sequence[Column]) -> int:
    return math.prod(column.distinct for column in key)


def _may_be_key(column: Column) -> bool:
    about = column.profile
    if not column.looks_unique:
        return False
    if about.kind == "text":
        return column.is_named_as_id or not any(" " in str(each) for each in (about.min, about.max))
    if column.is_time:
        # Readings on the hour or the minute have few moments to choose from. Events have too many to tell.
        moments = [about.min, about.max, *about.quantiles.values()]
        clocks = [each.hour * 3600 + each.minute * 60 + each.second for each in moments if hasattr(each, "hour")]
        step = math.gcd(86_400, *clocks)
        return step >= 60 and _clashes(column.rows, (about.max - about.min).total_seconds() / step) >= _CLASHES
    return about.kind == "integer" and column.is_serial


def _rank(column: Column) -> int:
    """How likely a column is to be part of a key. The likeliest have 0."""
    return 0 if column.is_time or column.is_serial or column.is_named_as_id else 1 if not column.is_quantity else 2


def _combinations(columns: Sequence[Column], survey: Survey) -> list[tuple[Column, ...]]:
    has_time = any(column.is_time for column in columns)
    usable = [
        column
        for column in columns
        if (column.is_time or column.profile.kind in ("integer", "text"))
        and 1 < column.distinct < column.rows
        and not (has_time and (column.cycle or column.is_year))
    ]
    parts = sorted(usable, key=_rank)[:_MOST_PARTS]
    chosen = []
    for size, tries in _TRIES.items():
        plausible = [
            key
            for key in itertools.combinations(parts, size)
            if _space(key) >= 0.8 * survey.rows
            # A quantity is seldom part of a key, so it takes more to believe it.
            and _clashes(survey.rows, _space(key)) >= _CLASHES * (10 if any(each.is_quantity for each in key) else 1)
            and sum(column.is_quantity for column in key) <= 1
        ]
        chosen += sorted(plausible, key=lambda key: (sum(map(_rank, key)), _space(key)))[:tries]
    return chosen


def _with_calendar(key: Sequence[Column], columns: Sequence[Column]) -> list[Column]:
    """The key, plus any year and single-valued calendar columns if it has a part of a date such as the day."""
    is_dated = any(column.cycle for column in key)
    return [
        column
        for column in columns
        if column in key or (is_dated and (column.is_year or (column.cycle and column.distinct == 1)))
    ]
