"""Values that lie far from the others."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from sparkdq.checks.ordering import PartitionBy, judged
from sparkdq.core import Expr, RowCheck, Table, sql
from sparkdq.core.fields import AnyCase, ColumnName, Nulls, Number, must
from sparkdq.plan.staging import Lookup, group
from sparkdq.sql import logic
from sparkdq.sql.coercion import cast, read_number
from sparkdq.sql.types import DOUBLE

Statistics = Callable[..., list[Expr]]
"""Gives each row the values that some aggregates have for its partition."""

_THRESHOLDS = {"iqr": 1.5, "zscore": 3, "mad": 3.5}
_MADS_PER_DEVIATION = 0.6745
# A mean's last digits depend on the order of the rows. They must not decide about a value that is on the fence.
_LEEWAY = 1 + 1e-9


def _beyond_quartiles(x: Expr, threshold: float, statistics: Statistics) -> Expr:
    low, high = statistics(sql("percentile(:x, 0.25)", x=x), sql("percentile(:x, 0.75)", x=x))
    reach = sql(":threshold * (:high - :low)", threshold=threshold, low=low, high=high)
    return sql(":x < :low - :reach OR :x > :high + :reach", x=x, low=low, high=high, reach=reach)


def _beyond_deviations(x: Expr, threshold: float, statistics: Statistics) -> Expr:
    mean, spread = statistics(sql("avg(:x)", x=x), sql("stddev_samp(:x)", x=x))
    return sql(":spread > 0 AND abs(:x - :mean) > :n * :spread", x=x, mean=mean, spread=spread, n=threshold * _LEEWAY)


def _beyond_median(x: Expr, threshold: float, statistics: Statistics) -> Expr:
    (median,) = statistics(sql("median(:x)", x=x))
    distance = sql("abs(:x - :median)", x=x, median=median)
    (mad,) = statistics(sql("median(:distance)", distance=distance))
    return sql(":factor * :distance > :n * :mad", factor=_MADS_PER_DEVIATION, distance=distance, n=threshold, mad=mad)


_METHODS = {"iqr": _beyond_quartiles, "zscore": _beyond_deviations, "mad": _beyond_median}


class OutlierCheck(RowCheck, name="outlier-check"):
    """No number may lie beyond a fence that the column's own values set. One on the fence passes.

    `iqr` measures from the exact, interpolated quartiles, in interquartile ranges; `zscore` from the mean, in sample
    standard deviations; `mad` is `0.6745 * |x - median| / MAD`. Where the spread is zero, every value off the centre
    fails. NaN, infinities and text that is not a number fail, and stay out of the statistics, which are doubles.
    For `iqr` and `mad`, Spark holds the distinct values of a partition, or of the whole column, in one task.
    """

    column: ColumnName
    method: Annotated[Literal["iqr", "zscore", "mad"], AnyCase] = Field(
        default="iqr", description="`iqr`, `zscore` or `mad`."
    )
    threshold: Annotated[Number, must("be a finite number above 0", lambda value: 0 < value < 1e300)] | None = Field(
        default=None, description="How far off the fence is. By default 1.5 for `iqr`, 3 for `zscore`, 3.5 for `mad`."
    )
    partition_by: PartitionBy = []
    nulls: Nulls = "pass"
    example = {"column": "price", "method": "mad", "partition_by": "category"}

    @property
    def _threshold(self) -> float:
        return float(self.threshold or _THRESHOLDS[self.method])

    @property
    def expectation(self) -> str:
        return f"{self.column} within {self._threshold:g} by {self.method}"

    def fails(self, table: Table) -> Expr:
        value, keys = table.column(self.column), [table.key(name) for name in self.partition_by]
        source = logic.typed(read_number(value))
        number = cast(source, DOUBLE)
        if not source.type.is_exact:
            number = logic.when(sql("abs(:number) < :infinity", number=number, infinity=math.inf), number)

        def statistics(*aggregates: Expr) -> list[Expr]:
            rows, columns = group(table.rows, keys, aggregates)
            lookup = Lookup(rows, columns[: len(keys)], nulls_match=True)
            return [lookup.of(each, keys) for each in columns[len(keys) :]]

        beyond = _METHODS[self.method](number, self._threshold, statistics)
        return judged(value, number, logic.is_true(beyond), self.nulls)
