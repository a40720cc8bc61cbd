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
_HANDLES = frozenset({"email", "username", "login", "slug"})


def keys(survey: Survey) -> Iterator[Candidate]:
    if declared := survey.constraints.keys:
        names = {column.name: column.in_suite for column in survey.columns}
        for key in declared:
            if subject := tuple(names[name] for name in key if names.keys() >= set(key)):
                yield _unique(subject, "Declared a key.")
    else:
        yield from _found_keys(survey)


def _unique(names: tuple[str, ...], evidence: str = "") -> Candidate:
    if len(names) == 1:
        return Candidate("columns", "unique", names, {"unique": True}, evidence)
    return Candidate("unique", "unique", names, list(names), evidence)


def _found_keys(survey: Survey) -> Iterator[Candidate]:
    first = survey.columns[0]
    if survey.rows < ENOUGH_ROWS and first.words[-1] == "id" and not first.profile.nulls:
        yield _unique((first.in_suite,))
    full = [column for column in survey.informative if not column.profile.nulls]
    likely = [column for column in full if _may_be_key(column, column is first)]
    singles = sorted(likely, key=lambda column: not column.is_named_as_id)[:_MOST_SINGLES]
    tried = [(column,) for column in singles] + _combinations(full, survey)
    among = survey.earliest(_SCREENED_ROWS)
    found = survey.top_values({key: Selection(among, tuple(each.value for each in key)) for key in tried}, 1)
    unique = [key for key in tried if all(rows == 1 for _, rows in found[key].top)]
    if alone := [key[0] for key in unique if len(key) == 1]:
        yield from (_unique((column.in_suite,)) for column in alone)
        return
    for key in sorted(unique, key=lambda key: (len(key), _space(key)))[:_FINALISTS]:
        parts = [column.in_suite for column in _with_calendar(key, full)]
        why = f"By chance, about {_clashes(survey.rows, _space(key)):,.0f} pairs of rows would have met."
        yield Candidate("unique", "key", (), parts, why)
    # Rows of a few small columns may repeat one day without being wrong.
    variety = sum(math.log(max(column.distinct, 1)) for column in survey.columns)
    if survey.rows >= ENOUGH_ROWS and variety > math.log(1000 * survey.rows**2):
        yield Candidate("checks", "key", (), {"check": "unique-rows-check"}, "No key was found, but all rows differ.")


def _clashes(rows: int, space: float) -> float:
    return rows * (rows - 1) / 2 / max(space, 1)


def _space(key: Sequence[Column]) -> int:
    return math.prod(column.distinct for column in key)


def _may_be_key(column: Column, is_first: bool) -> bool:
    about = column.profile
    if not column.looks_unique:
        return False
    if column.is_personal:
        # Two people may share a name, a phone or a birthday, though none in the sample do.
        return column.words[-1] in _HANDLES
    if about.kind == "text":
        has_spaces = any(" " in str(each) for each in (about.min, about.max))
        is_even = about.lengths is not None and about.lengths.min == about.lengths.max
        is_code = not has_spaces and not column.span and column.words[-1] != "name" and (is_first or is_even)
        return column.is_named_as_id or column.words[-1] in _HANDLES or is_code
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
        and not column.is_personal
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
