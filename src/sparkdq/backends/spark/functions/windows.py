"""Windows."""

from __future__ import annotations

from sparkdq.backends.spark.functions.aggregates import write_aggregate
from sparkdq.backends.spark.render import writes
from sparkdq.sql import Expr
from sparkdq.sql.functions.windows import WINDOW_ONLY, Window


@writes("window")
def _window(node: Expr, *texts: str) -> str:
    window, text = Window.of(node), dict(zip(node.args, texts, strict=True))
    clauses = []
    if window.partition_by:
        clauses.append("PARTITION BY " + ", ".join(text[key] for key in window.partition_by))
    if window.order_by:
        keys = (
            f"{text[key]} {'DESC' if order.descending else 'ASC'} NULLS {'LAST' if order.nulls_last else 'FIRST'}"
            for key, order in window.order_by
        )
        clauses.append("ORDER BY " + ", ".join(keys))
        if frame := window.frame:
            start, end = _bound(frame.start, "PRECEDING"), _bound(frame.end, "FOLLOWING")
            clauses.append(f"{frame.unit.upper()} BETWEEN {start} AND {end}")
    args, over = texts[: len(window.args)], f" OVER ({' '.join(clauses)})"
    if window.name in WINDOW_ONLY:
        return f"{window.name}({', '.join(args)}){over}"
    return write_aggregate(window.aggregate, *args, over=over)


def _bound(offset: int | None, side: str) -> str:
    if offset is None:
        return f"UNBOUNDED {side}"
    return f"{abs(offset)} {'PRECEDING' if offset < 0 else 'FOLLOWING'}" if offset else "CURRENT ROW"
