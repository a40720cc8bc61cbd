"""Values that lie far from the others."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from sparkdq.checks.ordering import PartitionBy, require_outside
from sparkdq.core import Expr, RowCheck, Table, sql
from sparkdq.core.declarative import violation
from sparkdq.core.fields import AnyCase, ColumnName, Nulls, Number, must
from sparkdq.plan.alternatives import speculation
from sparkdq.plan.staging import Lookup, columns_of, group, narrow, select
from sparkdq.sql import logic
from sparkdq.sql.coercion import cast, read_number
from sparkdq.sql.expression import TRUE
from sparkdq.sql.types import DOUBLE, decimal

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

    def fences(self, threshold: float, exact: bool) -> list[Expr]:
        """They are finite, so that NaN and the infinities are always beyond them."""
        parts = {"low": self.low, "high": self.high, "reach": sql(":n * :unit", n=threshold, unit=self.unit)}
        if exact:
            # Rounding must not push the decimal 0.1 off a fence that lies at 0.1.
            parts["reach"] = sql(
                ":reach + least(:reach * 1e-6, (abs(:low) + abs(:high) + :reach) * :error)",
                error=(1 + threshold) * sys.float_info.epsilon,
                **parts,
            )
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
    fails. NaN, infinities and text that is not a number fail, and stay out of the statistics. The fences of a float
    column are rounded as in a plain query, so 997.3 may fall on either side of a fence that lies at 997.3.
    For `mad`, and for `iqr` with `partition-by`, Spark holds the distinct values of a partition in one task.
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

    @model_validator(mode="after")
    def _can_stand_out(self) -> Self:
        require_outside(self.partition_by, self.column)
        return self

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
        quick = self._beyond_fences(table, value, number, keys)
        if not source.type.is_exact or source.type.whole_digits <= 15:
            return quick
        # A double cannot tell such large neighbours apart, but it can tell their distances from the middle.
        rows, (*their_keys, median) = group(table.rows, keys, [sql("median(:x)", x=number)])
        middle = Lookup(rows, tuple(their_keys), nulls_match=True).of(median, keys)
        distance = sql(
            "coalesce(double(:x - :exact), :number - :middle)",
            x=source,
            exact=cast(middle, source.type if source.type.kind == "decimal" else decimal(20, 0)),
            number=number,
            middle=middle,
        )
        is_large = logic.is_true(sql("abs(:x) > 1e14", x=number))
        return speculation(quick, unless=is_large, otherwise=self._beyond_fences(table, value, distance, keys))

    def _beyond_fences(self, table: Table, value: Expr, number: Expr, keys: Sequence[Expr]) -> Expr:
        is_finite = TRUE if value.type.is_exact else sql("abs(:x) < :infinity", x=number, infinity=math.inf)
        # One column of finite numbers serves all the aggregates.
        kept = select(narrow(table.rows, is_finite), [number, *keys], "outlier")
        sample, *their_keys = columns_of(kept)

        def per_partition(own_keys: Sequence[Expr], *measures: Expr) -> list[Expr]:
            rows, columns = group(kept, their_keys, measures)
            lookup = Lookup(rows, columns[: len(keys)], nulls_match=True)
            return [lookup.of(each, own_keys) for each in columns[len(keys) :]]

        spread = _METHODS[self.method](sample, partial(per_partition, their_keys))
        low, high = per_partition(keys, *spread.fences(self._threshold, value.type.is_exact))
        return violation(sql(":x BETWEEN :low AND :high", x=number, low=low, high=high), [value], self.nulls)
