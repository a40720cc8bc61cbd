"""Expectations on a measure of one column, or on its distinct values."""

from __future__ import annotations

import math
from functools import partial

from sparkdq.management.translation.entries import Entry, check, condition
from sparkdq.management.translation.gx.bounds import Bounds
from sparkdq.management.translation.gx.expectation import CannotFailError, Expectation, Translator
from sparkdq.management.translation.gx.literals import is_missing, listed, literal
from sparkdq.management.translation.gx.values import in_set
from sparkdq.management.translation.model import UntranslatableError


def _statistic(name: str, function: str, e: Expectation) -> list[Entry]:
    if (bounds := Bounds.of(e)).given:
        bounds = bounds.with_rounding_error() if name in ("mean", "stdev") else bounds
        return [bounds.on_measure(f"{function}({e.sql})", f"{e.column}.{name}")]
    # Without bounds, it still fails if there are too few values to measure.
    return [Bounds(2 if name == "stdev" else 1).on_measure(f"count({e.sql})", f"{e.column}.{name}")]


def _total(name: str, metric: str, least: float, most: float, e: Expectation) -> list[Entry]:
    """A measure that is 0 if there are no values, and is always from `least` to `most`."""
    return [Bounds.of(e).within(least, most).on_measure(metric.format(e.sql), f"{e.column}.{name}")]


def _distinct_in(e: Expectation) -> list[Entry]:
    if e.kwargs.get("value_set") == []:
        raise CannotFailError
    return [in_set(e)]


def _present(e: Expectation) -> list[Entry]:
    values = e.variable("value_set") or e.get("value_set", of=list)
    if any(map(is_missing, values)):
        raise UntranslatableError("a null is never among the distinct values, so it could never pass")
    return [check("values-present-check", column=e.column, values=values)] if values else []


def _distinct_contain(e: Expectation) -> list[Entry]:
    if not (entries := _present(e)):
        raise CannotFailError
    return entries


def _most_common(e: Expectation) -> list[Entry]:
    """Some listed value occurs, no other occurs more often, and without `ties_okay` none occurs as often."""
    if not (values := list(dict.fromkeys(map(literal, e.values("value_set"))))):
        raise UntranslatableError("its set is empty, so it could never pass")
    may_tie, id, is_listed = (
        e.flag("ties_okay"),
        f"{e.column}.most-common",
        f"{e.sql} IN {listed(e.values('value_set'))}",
    )
    counts = [f"count_if({e.sql} = {each})" for each in values]
    over_all = ", ".join(f"{count} OVER ()" for count in counts)
    top = f"greatest({over_all})" if counts[1:] else over_all
    is_rarer = f"count({e.sql}) OVER (PARTITION BY {e.sql}) {'<=' if may_tie else '<'} {top}"
    entries = [
        condition(f"{is_listed} OR {is_rarer}").with_options(check_id=id),
        Bounds(1).on_measure(f"count_if({is_listed})", f"{id}.occurs"),
    ]
    if counts[1:] and not may_tie:
        winners = " + ".join(f"int({count} = greatest({', '.join(counts)}))" for count in counts)
        entries.append(Bounds(high=1).on_measure(winners, f"{id}.ties"))
    return entries


TRANSLATORS: dict[str, Translator] = {
    "expect_column_min_to_be_between": partial(_statistic, "least", "min"),
    "expect_column_max_to_be_between": partial(_statistic, "greatest", "max"),
    "expect_column_mean_to_be_between": partial(_statistic, "mean", "avg"),
    "expect_column_median_to_be_between": partial(_statistic, "median", "median"),
    "expect_column_stdev_to_be_between": partial(_statistic, "stdev", "stddev"),
    "expect_column_sum_to_be_between": partial(_total, "sum", "coalesce(sum({}), 0)", -math.inf, math.inf),
    "expect_column_unique_value_count_to_be_between": partial(_total, "distinct", "count(DISTINCT {})", 0, math.inf),
    "expect_column_proportion_of_unique_values_to_be_between": partial(
        _total, "distinct-share", "coalesce(count(DISTINCT {0}) / count({0}), 0)", 0, 1
    ),
    "expect_column_proportion_of_non_null_values_to_be_between": partial(
        _total, "filled-share", "coalesce(count({}) / count(*), 0)", 0, 1
    ),
    "expect_column_distinct_values_to_be_in_set": _distinct_in,
    "expect_column_distinct_values_to_contain_set": _distinct_contain,
    "expect_column_distinct_values_to_equal_set": lambda e: [*_present(e), in_set(e)],
    "expect_column_most_common_value_to_be_in_set": _most_common,
}
