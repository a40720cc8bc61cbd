"""Spark's exact percentile holds every distinct value in one task. Only those near the percentile need to differ."""

from __future__ import annotations

from pyspark.sql import DataFrame

from sparkdq.backends.spark.literals import to_sql
from sparkdq.plan.relations import Named
from sparkdq.sql.expression import column

# A sketch's rank is off by one row in `_ACCURACY` at most. From `_MIN_ROWS` on, the margin leaves many rows to spare.
_ACCURACY, _MARGIN, _MIN_ROWS = 1000, 0.003, 10_000
_MERGED, _BOUNDS, _COUNT = "_dq_merged", "_dq_bounds", "_dq_sketched"


def merge_far_values(rows: DataFrame, measures: Named) -> tuple[DataFrame, Named]:
    """Rows and measures with the same result. Nothing changes unless the measures are all percentiles of one value.

    A sketch brackets each percentile. A value outside the brackets moves to the edge of one, and passes none.
    """
    if {each.value for _, each in measures} != {"percentile"} or len({each.args[0] for _, each in measures}) > 1:
        return rows, measures
    value = measures[0][1].args[0]
    fractions = sorted({each.args[1].value for _, each in measures})
    if not _MARGIN < fractions[0] <= fractions[-1] < 1 - _MARGIN:
        return rows, measures
    rows = rows.selectExpr(f"{to_sql(value)} AS {_MERGED}").filter(f"{_MERGED} IS NOT NULL")
    size = f"nanvl({_MERGED}, double('inf'))"  # A sketch cannot place NaN.
    ranks = ", ".join(f"{fraction + side}D" for fraction in fractions for side in (-_MARGIN, _MARGIN))
    sketch = rows.selectExpr(
        f"count(1) AS {_COUNT}", f"percentile_approx({size}, array({ranks}), {_ACCURACY}) AS {_BOUNDS}"
    )
    edges = [f"{_BOUNDS}[{index}]" for index in range(2 * len(fractions))]
    brackets = " ".join(
        f"WHEN {size} < {low} THEN {low} WHEN {size} <= {high} THEN {_MERGED}"
        for low, high in zip(edges[::2], edges[1::2], strict=True)
    )
    merged = f"CASE WHEN {_COUNT} < {_MIN_ROWS} THEN {_MERGED} {brackets} ELSE {edges[-1]} END AS {_MERGED}"
    stand_in = column(_MERGED, value.type)
    return (
        rows.crossJoin(sketch.hint("broadcast")).selectExpr(merged),
        tuple((name, each.with_args([stand_in, each.args[1]])) for name, each in measures),
    )
