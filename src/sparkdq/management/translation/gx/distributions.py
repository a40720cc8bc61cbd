"""Expectations on how a column's values are distributed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from sparkdq.management.translation.entries import Entry
from sparkdq.management.translation.gx.bounds import Bounds
from sparkdq.management.translation.gx.expectation import CannotFailError, Expectation, Translator
from sparkdq.management.translation.gx.literals import is_number, literal
from sparkdq.management.translation.model import UntranslatableError

_ROUNDINGS = {"nearest": "bround", "lower": "floor", "higher": "ceil"}


def _quantiles(e: Expectation) -> Iterator[Entry]:
    given = e.get("quantile_ranges", of=dict)
    quantiles, ranges = _numbers(given, "quantiles"), given.get("value_ranges")
    if not isinstance(ranges, list) or [isinstance(each, list) and len(each) for each in ranges] != [2] * len(
        quantiles
    ):
        raise UntranslatableError('"value_ranges" must have a pair of bounds for each quantile')
    if not all(0 <= each <= 1 for each in quantiles):
        raise UntranslatableError("a quantile must be from 0 to 1")
    # On pandas, text names an interpolation. Anything else allows an error, and we make none.
    is_named = isinstance(e.get("allow_relative_error", None), str)
    method = e.choice("allow_relative_error", [*_ROUNDINGS, "linear"]) if is_named else "nearest"
    bounded = [
        (q, bounds) for q, pair in zip(quantiles, ranges, strict=True) if (bounds := Bounds.between(*pair)).given
    ]
    if not bounded:
        raise CannotFailError
    for quantile, bounds in bounded:
        id = f"{e.column}.quantile-{quantile}"
        if method == "linear":
            yield bounds.on_measure(f"percentile({e.sql}, {literal(quantile)})", id)
        elif quantile in (0, 1):
            yield bounds.on_measure(f"{'max' if quantile else 'min'}({e.sql})", id)
        else:
            entry = Bounds(1).on_measure(_has_rank_within(e.sql, quantile, _ROUNDINGS[method], bounds), id)
            yield entry.with_options(description=bounds.as_sql(f"quantile {quantile}"))


def _has_rank_within(column: str, quantile: float, rounding: str, bounds: Bounds) -> str:
    """The quantile is the value at one place in sorted order, which must be among the places of the values in range."""
    first = "0" if bounds.low is None else f"count_if({column} < {literal(bounds.low)})"
    end = f"count({column})" if bounds.high is None else f"count_if({column} <= {literal(bounds.high)})"
    return f"{rounding}({literal(quantile)}D * (count({column}) - 1)) BETWEEN {first} AND {end} - 1"


def _kl_divergence(e: Expectation) -> list[Entry]:
    if e.get("threshold", None) is None or e.get("partition_object", None) is None:
        raise CannotFailError
    if e.number("tail_weight_holdout", 0) or e.number("internal_weight_holdout", 0):
        raise UntranslatableError("a holdout weight is not supported")
    partition = e.get("partition_object", of=dict)
    if not e.get("bucketize_data", True, bool) and "bins" in partition:
        raise UntranslatableError('"bins" need "bucketize_data"')
    tests, weights = _cells(e.sql, partition)
    if len(tests) != len(weights) or min(weights) < 0 or abs((whole := sum(weights)) - 1) > 1e-4:
        raise UntranslatableError("the partition must have a weight for each part, and they must add up to 1")
    counts = {f"count_if({test})": weight / whole for test, weight in zip(tests, weights, strict=True) if weight}
    total = f"count({e.sql})"
    terms = (f"coalesce({count} * ln({count} / {total} / {weight!r}D), 0)" for count, weight in counts.items())
    # A value where none is expected makes the divergence infinite. It is NULL here, which fails too.
    metric = f"CASE WHEN {' + '.join(counts)} = {total} THEN ({' + '.join(terms)}) / {total} END"
    return [Bounds(high=e.number("threshold")).on_measure(metric, f"{e.column}.kl-divergence")]


def _cells(column: str, partition: dict[str, Any]) -> tuple[list[str], list[float]]:
    """The condition for each part of a partition, and the weights. The last bin holds its upper edge."""
    weights = _numbers(partition, "weights")
    if isinstance(values := partition.get("values"), list):
        return [f"{column} = {literal(each)}" for each in values], weights
    edges = [literal(each) for each in _numbers(partition, "bins")]
    tests = [f"{column} >= {a} AND {column} {'<=' if b == edges[-1] else '<'} {b}" for a, b in pairwise(edges)]
    if "tail_weights" not in partition:
        return tests, weights
    return [*tests, f"{column} < {edges[0]}", f"{column} > {edges[-1]}"], weights + _numbers(partition, "tail_weights")


def _numbers(mapping: dict[str, Any], key: str) -> list[float]:
    if not (isinstance(numbers := mapping.get(key), list) and numbers and all(map(is_number, numbers))):
        raise UntranslatableError(f'"{key}" must list finite numbers')
    return numbers


TRANSLATORS: dict[str, Translator] = {
    "expect_column_quantile_values_to_be_between": _quantiles,
    "expect_column_kl_divergence_to_be_less_than": _kl_divergence,
}
