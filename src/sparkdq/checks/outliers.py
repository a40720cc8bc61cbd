"""Values that lie far from the others."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from sparkdq.checks.ordering import PartitionBy
from sparkdq.core import Expr, RowCheck, Table, sql
from sparkdq.core.declarative import violation
from sparkdq.core.fields import AnyCase, ColumnName, Nulls, Number, must
from sparkdq.plan.staging import Lookup, columns_of, group, narrow, select
from sparkdq.sql import logic
from sparkdq.sql.coercion import cast, read_number
from sparkdq.sql.expression import TRUE
from sparkdq.sql.types import DOUBLE

PerPartition = Callable[..., list[Expr]]
"""Gives each row the values that some measures have for its partition."""

_THRESHOLDS = {"iqr": 1.5, "zscore": 3, "mad": 3.5}
_MADS_PER_DEVIATION = 0.6745
# A mean's last digits depend on the order of the rows. They must not decide about a value that is on the fence.
_LEEWAY = 1 + 1e-9


class _Spread(NamedTuple):
    """Measures of a partition. The fences are so many units below `low` and above `high`."""

    low: Expr
    high: Expr
    unit: Expr

    def fences(self, threshold: float) -> list[Expr]:
        """They are finite, so that NaN and the infinities are always beyond them."""
        parts = {"low": self.low, "high": self.high, "reach": sql(":n * :unit", n=threshold, unit=self.unit)}
        return [
            sql("greatest(nanvl(:low - :reach, NULL), :least)", least=-sys.float_info.max, **parts),
            sql("least(:high + :reach, :most)", most=sys.float_info.max, **parts),
        ]


def _quartiles(x: Expr, _: PerPartition) -> _Spread:
    low, high = sql("percentile(:x, 0.25)", x=x), sql("percentile(:x, 0.75)", x=x)
    return _Spread(low, high, sql(":high - :low", low=low, high=high))


def _standard_deviation(x: Expr, _: PerPartition) -> _Spread:
    mean = sql("avg(:x)", x=x)
    return _Spread(mean, mean, sql("nullif(stddev_samp(:x), 0) * :leeway", x=x, leeway=_LEEWAY))


def _median_deviation(x: Expr, per_partition: PerPartition) -> _Spread:
    (median,) = per_partition(sql("median(:x)", x=x))
    centre = sql("min(:median)", median=median)
    unit = sql("median(abs(:x - :median)) / :factor", x=x, median=median, factor=_MADS_PER_DEVIATION)
    return _Spread(centre, centre, unit)


_METHODS = {"iqr": _quartiles, "zscore": _standard_deviation, "mad": _median_deviation}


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
        number = cast(logic.typed(read_number(value)), DOUBLE)
        is_finite = TRUE if value.type.is_exact else sql("abs(:x) < :infinity", x=number, infinity=math.inf)
        # One column of finite numbers serves all the aggregates.
        kept = select(narrow(table.rows, is_finite), [number, *keys], "outlier")
        sample, *their_keys = columns_of(kept)

        def per_partition(own_keys: Sequence[Expr], *measures: Expr) -> list[Expr]:
            rows, columns = group(kept, their_keys, measures)
            lookup = Lookup(rows, columns[: len(keys)], nulls_match=True)
            return [lookup.of(each, own_keys) for each in columns[len(keys) :]]

        spread = _METHODS[self.method](sample, partial(per_partition, their_keys))
        low, high = per_partition(keys, *spread.fences(self._threshold))
        return violation(sql(":x BETWEEN :low AND :high", x=number, low=low, high=high), [value], self.nulls)
