"""PostgreSQL's windows have no IGNORE NULLS, so finding a value that is not NULL takes windows over windows."""

from __future__ import annotations

from sparkdq.sql import Expr, logic, types
from sparkdq.sql.expression import TRUE, null
from sparkdq.sql.functions.windows import Window
from sparkdq.sql.syntax.calls import Order


def skipping_nulls(value: Expr) -> Expr:
    """Number the rows, find the number of the wanted one in each frame, and look that far back or ahead."""
    if value.op != "window" or (window := Window.of(value)).name not in ("first", "last") or window.args[1] is not TRUE:
        return value
    assert window.frame is not None
    number = window._replace(name="row_number", type=types.INT, args=(), frame=None).node
    # Another sort could put rows that tie in another order, so later steps go by the numbers.
    by_number = window._replace(order_by=((number, Order()),))
    present = logic.when(logic.is_not_null(window.args[0]), number)
    frames = by_number if window.frame.unit == "rows" else window
    wanted = frames._replace(name="min" if window.name == "first" else "max", type=types.INT, args=(present,)).node
    distance = Expr("-", [number, wanted], types.INT)
    return by_number._replace(name="lag", args=(window.args[0], distance, null(value.type)), frame=None).node
