"""Tests of an aggregate, of the whole table or of each group. A measure that is NULL passes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from sparkdq.management.translation.dbt.expectations.arguments import (
    Bounds,
    listed,
    number_or_sql,
    quotes_numbers,
    set_sql,
    set_values,
    subject,
    where_clause,
    with_row_condition,
)
from sparkdq.management.translation.dbt.expectations.values import each_row, in_set
from sparkdq.management.translation.dbt.generic import GenericTest, Translation, Translator, failing_rows, one_row
from sparkdq.management.translation.entries import Entry, check, rows
from sparkdq.management.translation.model import UntranslatableError

_ROW_COUNT, _DISTINCT = "count(*)", "count(DISTINCT {0})"
_SHARE_DISTINCT = "coalesce(count(DISTINCT {0}) / nullif(count({0}), 0), 1)"


def is_plain_count(metric: str) -> bool:
    """Whether it is one count and no more, and so is never NULL."""
    return bool(re.fullmatch(r"(?i)count\([^()]*\)", metric))


def each_group(holds: str, groups: Sequence[str]) -> Translation:
    """The table or each group fails where Spark SQL over its aggregates is false."""
    return _measured(holds, Bounds(1, None), groups)


def _measured(metric: str, bounds: Bounds, groups: Sequence[str]) -> Translation:
    if groups and "count(" in metric.lower():
        # With no rows there is no group to fail, but a check would judge a count of 0.
        metric = "nullif(count(*), 0)" if metric == _ROW_COUNT else f"CASE WHEN count(*) > 0 THEN {metric} END"
    entry = check(
        "metric-check",
        metric=metric,
        min_value=bounds.low,
        max_value=bounds.high,
        inclusive=False if bounds.is_strict else None,
        nulls=None if is_plain_count(metric) else "pass",
        group_by=list(groups) or None,
    )
    return Translation([entry]) if groups else one_row(entry)


def _within(test: GenericTest, metric: str, bounds: Bounds) -> Translation:
    """`metric` is Spark SQL."""
    groups = test.columns("group_by", [])
    if metric == _ROW_COUNT and (ends := bounds.whole):
        if groups and ends == {"min": 1}:
            raise UntranslatableError("it could never fail, as each group has a row")
        if not groups and ends.get("max") != 0:
            return one_row(rows(ends))
    if bounds.are_numbers:
        return _measured(metric, bounds, groups)
    low, high = (end if end is None else test.sql(end) for end in (bounds.low, bounds.high))
    return each_group(bounds._replace(low=low, high=high).around(metric), groups)


def _between(form: str, test: GenericTest) -> Translation:
    return _within(test, form.format(test.column_sql), Bounds.of(test))


def _quantile(test: GenericTest) -> Translation:
    return _within(test, f"percentile({test.column_sql}, {test.number('quantile')})", Bounds.of(test))


def _compared(test: GenericTest, sign: str) -> Bounds:
    value = number_or_sql(test.get("value"))
    return Bounds(None if sign == "<" else value, None if sign == ">" else value, is_strict=sign != "=")


def _distinct_count(sign: str, test: GenericTest) -> Translation:
    return _within(test, _DISTINCT.format(test.column_sql), _compared(test, sign))


def _sum_of_columns(test: GenericTest) -> Translation:
    sums, total = " + ".join(f"sum({test.sql(each)})" for each in listed(test, "column_list")), test.get("sum_total")
    if isinstance(total, str):
        return _within(test, f"{sums} - sum({test.sql(total)})", Bounds(0, 0))
    return _within(test, sums, Bounds(test.number("sum_total"), test.number("sum_total")))


def _expression_holds(test: GenericTest, written: str) -> Translation:
    groups = test.columns("group_by_columns", [])
    return each_group(test.sql(written), groups) if groups else each_row(test, written)


def _expression_is_true(test: GenericTest) -> Translation:
    written, outcome = str(test.get("expression")), str(test.get("test_condition", "= true"))
    return _expression_holds(test, written if outcome.lower() == "= true" else f"({written}) {outcome}")


def _has_each_value(test: GenericTest) -> Entry:
    if not (values := set_values(test)):
        raise UntranslatableError('"value_set" holds SQL, where only constants can be translated')
    return check(
        "values-present-check", column=test.column, values=values, numbers_by_value=quotes_numbers(test) or None
    )


def _most_common(test: GenericTest) -> Translation:
    """Only the value at the rank `top_n` is judged, and not those before it."""
    value, members, type = subject(test), set_sql(test), test.get("data_type", "decimal")
    if not test.flag("quote_values", True):
        value, *members = (f"CAST({each} AS {type})" for each in (value, *members))
    ranked = (
        f"SELECT {value} AS item, row_number() OVER (ORDER BY count(*) DESC) AS place "
        f"FROM data{where_clause(test.get('row_condition', None))} GROUP BY {value}"
    )
    misfits = f"place = {test.number('top_n')} AND item NOT IN ({', '.join(members)})"
    return one_row(check("query-check", query=test.query(f"SELECT * FROM ({ranked}) AS ranked WHERE {misfits}")))


def _within_deviations(test: GenericTest) -> Translation:
    """It compares the groups' sums, and not the rows' values."""
    if not (groups := ", ".join(map(str, test.items("group_by", [])))):
        raise UntranslatableError('it could never fail, as without "group_by" it compares one sum with itself')
    query = (
        f"WITH sums AS (SELECT {groups}, sum({subject(test)}) AS total FROM data GROUP BY {groups}), "
        "scores AS (SELECT *, (total - avg(total) OVER ()) / nullif(stddev_samp(total) OVER (), 0) AS sigma FROM sums) "
        f"SELECT * FROM scores WHERE abs(sigma) > {test.number('sigma_threshold', 3)}"
    )
    return failing_rows(check("query-check", query=test.query(query)))


_UNFILTERED: dict[str, Translator] = {
    "expect_table_row_count_to_be_between": lambda test: _within(test, _ROW_COUNT, Bounds.of(test)),
    "expect_table_row_count_to_equal": lambda test: _within(test, _ROW_COUNT, _compared(test, "=")),
    "expect_column_min_to_be_between": partial(_between, "min({0})"),
    "expect_column_max_to_be_between": partial(_between, "max({0})"),
    "expect_column_mean_to_be_between": partial(_between, "avg({0})"),
    "expect_column_sum_to_be_between": partial(_between, "sum({0})"),
    "expect_column_median_to_be_between": partial(_between, "median({0})"),
    "expect_column_stdev_to_be_between": partial(_between, "stddev({0})"),
    "expect_column_quantile_values_to_be_between": _quantile,
    "expect_column_unique_value_count_to_be_between": partial(_between, _DISTINCT),
    "expect_column_proportion_of_unique_values_to_be_between": partial(_between, _SHARE_DISTINCT),
    "expect_column_distinct_count_to_equal": partial(_distinct_count, "="),
    "expect_column_distinct_count_to_be_greater_than": partial(_distinct_count, ">"),
    "expect_column_distinct_count_to_be_less_than": partial(_distinct_count, "<"),
    "expect_column_distinct_values_to_be_in_set": lambda test: Translation([in_set(test)]),
    "expect_column_distinct_values_to_contain_set": lambda test: Translation([_has_each_value(test)]),
    "expect_column_distinct_values_to_equal_set": lambda test: Translation([in_set(test), _has_each_value(test)]),
    "expect_multicolumn_sum_to_equal": _sum_of_columns,
    "expression_is_true": _expression_is_true,
    "expression_between": lambda test: _expression_holds(test, Bounds.of(test).around(test.get("expression"))),
}
TESTS = {name: with_row_condition(translate) for name, translate in _UNFILTERED.items()} | {
    "expect_column_most_common_value_to_be_in_set": _most_common,
    "expect_column_values_to_be_within_n_stdevs": _within_deviations,
}
