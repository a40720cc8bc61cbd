"""Spark's exact percentile holds every distinct value in one task. Only those near the percentile need to differ."""

from __future__ import annotations

from sparkdq.optimize.rewrite import Facts, rewrite
from sparkdq.optimize.spark import spark_sql
from sparkdq.plan.relations import Aggregate, Filter, Join, Relation, Select
from sparkdq.sql import logic
from sparkdq.sql.expression import column
from sparkdq.sql.functions.aggregates import ROW_COUNT
from sparkdq.sql.types import DOUBLE, array

# A sketch's rank is off by one row in `_ACCURACY` at most. From `_MIN_ROWS` on, the margin leaves many rows to spare.
_ACCURACY, _MARGIN, _MIN_ROWS = 1000, 0.003, 10_000
_MERGED, _BOUNDS, _COUNT = "_dq_merged", "_dq_bounds", "_dq_sketched"


@rewrite("bracket-percentiles", on_steps=True, for_any_rows=True)
def bracket_percentiles(step: Relation, _: Facts) -> Relation | None:
    """A sketch brackets each percentile of one value. Any value outside moves to a bracket's edge, and passes none."""
    if not isinstance(step, Aggregate) or step.keys or {each.value for _, each in step.measures} != {"percentile"}:
        return None
    value, *others = {each.args[0] for _, each in step.measures}
    fractions = sorted({each.args[1].value for _, each in step.measures})
    if others or not _MARGIN < fractions[0] <= fractions[-1] < 1 - _MARGIN:
        return None
    merged = column(_MERGED, value.type)
    rows = Filter(Select(step.input, ((_MERGED, value),)), logic.is_not_null(merged))
    size = f"nanvl({_MERGED}, double('inf'))"  # A sketch cannot place NaN.
    ranks = ", ".join(f"{fraction + side}D" for fraction in fractions for side in (-_MARGIN, _MARGIN))
    bounds = spark_sql(f"percentile_approx({size}, array({ranks}), {_ACCURACY})", array(DOUBLE))
    sketched = Join(rows, Aggregate(rows, (), ((_COUNT, ROW_COUNT), (_BOUNDS, bounds))), on=(), is_small=True)
    edges = [f"{_BOUNDS}[{index}]" for index in range(2 * len(fractions))]
    brackets = " ".join(
        f"WHEN {size} < {low} THEN {low} WHEN {size} <= {high} THEN {_MERGED}"
        for low, high in zip(edges[::2], edges[1::2], strict=True)
    )
    moved = spark_sql(f"CASE WHEN {_COUNT} < {_MIN_ROWS} THEN {_MERGED} {brackets} ELSE {edges[-1]} END", value.type)
    measures = tuple((name, each.with_args([merged, each.args[1]])) for name, each in step.measures)
    return Aggregate(Select(sketched, ((_MERGED, moved),)), (), measures)
