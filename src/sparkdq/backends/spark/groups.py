"""Count and list the verdicts of a grouped check."""

from __future__ import annotations

from pyspark.sql import DataFrame
from pyspark.sql.functions import expr

from sparkdq.plan.queries import GroupVerdicts


def group_verdicts(verdicts: DataFrame, keys: int, limit: int) -> GroupVerdicts:
    """Every group goes to one row of totals, and a failed one to a row of its own too, so one query gives both."""
    failed, size, *others = verdicts.columns
    shown = [size, *others]
    top = (
        verdicts.selectExpr("*", f"explode(IF({failed}, array(true, false), array(true))) AS _dq_total")
        .groupBy("_dq_total", *(expr(f"IF(_dq_total, NULL, {name}) AS {name}_shown") for name in shown))
        .agg(expr("count(1)"), expr(f"count_if({failed})"), expr(f"sum(IF({failed}, {size}, 0))"))
        .orderBy(expr("NOT _dq_total"), *(expr(f"{name}_shown").asc_nulls_last() for name in others[:keys]))
        .limit(limit + 1)
    )
    totals, *first = [list(row.asDict(recursive=True).values()) for row in top.collect()] or [[0, 0, 0]]
    return GroupVerdicts._make([*totals[-3:], [row[1:-3] for row in first]])
