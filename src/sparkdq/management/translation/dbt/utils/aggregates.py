"""The tests of dbt-utils that judge a table as a whole, or each of its groups."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from sparkdq.management.translation.dbt.built_in import unique_expressions
from sparkdq.management.translation.dbt.generic import GenericTest, Translation, one_row, quoted
from sparkdq.management.translation.dbt.utils.periods import period, shifted
from sparkdq.management.translation.entries import check, column
from sparkdq.management.translation.model import UntranslatableError


def at_least_one(test: GenericTest) -> Translation:
    return _some(test, f"count({test.column_sql})")


def not_constant(test: GenericTest) -> Translation:
    """A column with no value at all passes."""
    return _measure(test, f"count(DISTINCT {test.column_sql})", min_value=1, max_value=1, outside=True)


def not_null_proportion(test: GenericTest) -> Translation:
    least, most = test.number("at_least"), test.number("at_most", 1)
    if least <= 0 and most >= 1:
        raise UntranslatableError("it allows any share, so it could never fail")
    if most >= 1 >= least and test.has_plain_column and not _groups(test):
        return one_row(column(test.column, {"filled": f"{(Decimal(str(least)) * 100).normalize():f}%"}))
    return _measure(test, f"count({test.column_sql}) / count(*)", min_value=least, max_value=most, nulls="pass")


def recency(test: GenericTest) -> Translation:
    field, (count, unit) = test.get("field"), period(test)
    subject, oldest = test.sql(field), shifted("current_timestamp()", -count, unit)
    if test.flag("ignore_time_component", False):
        return _some(test, f"count_if(date({subject}) >= date({oldest}))")
    if test.is_column(field) and count > 0 and unit in ("second", "minute", "hour", "day") and not _groups(test):
        return one_row(column(test.name_of(field), {"fresh": f"{count} {unit}{'s' if count > 1 else ''}"}))
    return _some(test, f"count_if(timestamp({subject}) >= {oldest})")


def unique_combination_of_columns(test: GenericTest) -> Translation:
    """Unlike in `unique`, a NULL equals a NULL."""
    if not (written := test.items("combination_of_columns")):
        raise UntranslatableError('"combination_of_columns" is empty')
    if test.flag("quote_columns", False):
        written = [quoted(str(each), test.dialect) for each in written]
    by_rows = unique_expressions([test.sql(each) for each in written])
    if not all(map(test.is_column, written)):
        return by_rows
    columns = list(dict.fromkeys(map(test.name_of, written)))
    return Translation([check("unique-rows-check", subset_columns=columns)], by_rows.allowing)


def _groups(test: GenericTest) -> list[str]:
    return test.columns("group_by_columns", [])


def _some(test: GenericTest, count: str) -> Translation:
    """The count must not be zero. An empty table has no group that could fail."""
    if _groups(test):
        return _measure(test, f"if(count(*) > 0, {count}, NULL)", min_value=1, nulls="pass")
    return _measure(test, count, min_value=1)


def _measure(test: GenericTest, metric: str, **bounds: Any) -> Translation:
    entry = check("metric-check", metric=metric, **bounds, group_by=_groups(test) or None)
    return Translation([entry]) if _groups(test) else one_row(entry)
