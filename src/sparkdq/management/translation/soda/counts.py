"""Checks on how many rows there are, and on how many are missing, invalid, repeated or failed."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from sparkdq.management.translation.entries import Entry, check, column, condition, rows, unique
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.soda.check import all_of
from sparkdq.management.translation.soda.thresholds import Range, plain
from sparkdq.management.translation.soda.values import Test, Values

# A tolerance includes its bound. This much less, in percent, stands for a bound that is excluded:
# no share of up to 5 billion rows lies between the two.
_JUST_UNDER = Decimal("1e-12")


class BadRows(NamedTuple):
    """The rows that a metric counts."""

    sql: str
    whole: Entry
    """One row check that fails them all."""
    parts: Sequence[Entry] = ()
    """Plainer checks that fail them between them."""


def missing_rows(values: Values) -> BadRows:
    if not (tests := values.present()):
        return BadRows(f"{values.sql} IS NULL", _required(values))
    good = _all(tests)
    parts = [_required(values), *(test.entry for test in tests)]
    return BadRows(f"{values.sql} IS NULL OR NOT ({good})", condition(good, nulls="fail"), parts)


def invalid_rows(values: Values) -> BadRows:
    if not (tests := [*values.valid(), *values.not_invalid()]):
        raise UntranslatableError("it does not say which values are valid, so it could never fail")
    parts, good, present = [test.entry for test in tests], _all(tests), _all(values.present())
    if present:
        parts, good = [part.with_options(where=present) for part in parts], f"NOT ({present}) OR ({good})"
    if values.counts_nulls:
        return BadRows(
            f"{values.sql} IS NULL OR NOT ({good})", condition(good, nulls="fail"), [_required(values), *parts]
        )
    return BadRows(f"NOT ({good})", parts[0] if len(parts) == 1 and not present else condition(good), parts)


def _required(values: Values) -> Entry:
    return column(values.name, {"required": True})


def _all(tests: Sequence[Test]) -> str:
    return all_of(test.sql for test in tests) or ""


def count_of(bad: BadRows, passing: Range) -> list[Entry]:
    if (passing := passing.of_counts()).is_everything:
        return []
    if passing.ceiling is None:
        return [check("metric-check", metric=f"count_if({bad.sql})", **passing.keys())]
    if passing.ceiling:
        return [bad.whole.with_options(tolerance=int(passing.ceiling))]
    return list(bad.parts or [bad.whole])


def percent_of(bad: BadRows, passing: Range) -> list[Entry]:
    percent = f"coalesce(100 * count_if({bad.sql}) / count(*), 0)"
    if passing.is_variable:
        return [check("metric-check", metric=f"bround({percent}, 2)", **passing.keys())]
    if (passing := passing.before_rounding()).is_everything:
        return []
    if passing.ceiling is None:
        return [check("metric-check", metric=percent, **passing.keys())]
    return [bad.whole.with_options(tolerance=f"{passing.ceiling - (0 if passing.has_high else _JUST_UNDER):f}%")]


def row_count(passing: Range) -> list[Entry]:
    if (passing := passing.of_counts()).is_everything:
        return []
    if passing.outside or passing.is_variable:
        return [check("metric-check", metric="count(*)", **passing.keys())]
    bounds = {"min": plain(passing.low), "max": plain(passing.high)}
    return [rows({side: bound for side, bound in bounds.items() if bound is not None})]


def duplicate_count(columns: Sequence[str], passing: Range) -> list[Entry]:
    if (passing := passing.of_counts()).is_everything:
        return []
    return [unique(columns) if passing.ceiling == 0 else _duplicates(columns, passing)]


def duplicate_percent(columns: Sequence[str], passing: Range) -> list[Entry]:
    if passing.is_variable:
        raise UntranslatableError("Soda rounds this percentage, so its threshold cannot be a variable")
    passing = passing.before_rounding()
    return [] if passing.is_everything else [_duplicates(columns, passing).with_options(percent=True)]


def _duplicates(columns: Sequence[str], passing: Range) -> Entry:
    return check("duplicate-count-check", columns=list(columns), **passing.keys())
