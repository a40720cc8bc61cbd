"""Windows."""

from __future__ import annotations

from sparkdq.backends.sql.common.aggregates import measured
from sparkdq.backends.sql.common.basics import in_order
from sparkdq.backends.sql.common.dialect import COMMON, Compile
from sparkdq.backends.sql.standard import over
from sparkdq.sql import Expr
from sparkdq.sql.expression import TRUE
from sparkdq.sql.functions.windows import Window
from sparkdq.sql.syntax.calls import Frame, Order


@COMMON.composes("window")
def _window(compile: Compile, node: Expr) -> str:
    window = Window.of(node)
    name, args = window.name, [compile(arg) for arg in window.args]
    match name:
        case "row_number" | "rank" | "dense_rank":
            return f"CAST({name}(){_over(compile, window)} AS integer)"
        case "lag" | "lead":
            return f"{name}({', '.join(args)}){_over(compile, window)}"
        case "first" | "last" if window.args[1] is TRUE:
            return compile(Expr(f"{name} ignoring nulls", window.args[:1], node.type, _over(compile, window)))
        case "first" | "last":
            return f"{name}_value({args[0]}){_over(compile, window)}"
    return compile(measured(name, node.type, window.args, _over(compile, _growing(window))))


def _over(compile: Compile, window: Window) -> str:
    keys = {key: compile.dialect.by_code_point(compile(key), key.type) for key in window.partition_by}
    return over(window, keys | {key: in_order(compile, key) for key, _ in window.order_by})


def _growing(window: Window) -> Window:
    """A frame that runs to the partition's end, turned around. PostgreSQL would aggregate it anew for each row."""
    frame = window.frame
    if frame is None or frame.start is None or frame.end is not None:
        return window
    backwards = tuple((key, Order(not order.descending, not order.nulls_last)) for key, order in window.order_by)
    return window._replace(order_by=backwards, frame=Frame(frame.unit, None, -frame.start))
