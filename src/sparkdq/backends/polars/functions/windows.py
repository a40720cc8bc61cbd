"""Windows. Sorting makes each frame a span of positions, so that their cost does not grow with the partitions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import polars as pl

from sparkdq.backends.polars.compiler import TRANSLATORS, Call, Compiler, refuse, translates
from sparkdq.backends.polars.functions.aggregates import average_of, sum_of
from sparkdq.backends.polars.sorting import as_ordered_integer, in_order
from sparkdq.plan.relations import Named
from sparkdq.sql import DataType, Expr
from sparkdq.sql.expression import TRUE
from sparkdq.sql.functions.windows import PRECEDING, WHOLE, Window, is_sortable
from sparkdq.sql.syntax.calls import Frame

# A frame that no running total can answer is held as a list for each row.
_MAX_LISTED_ROWS = 100

_ORIGIN, _ROW, _OPENS, _START, _END, _FIRST_PEER, _LAST_PEER = (
    pl.col(f"_dq_window_{name}") for name in ("origin", "row", "opens", "start", "end", "first_peer", "last_peer")
)


def _operand(value: Expr) -> pl.Expr:
    """A key or an argument, as a column in the window's order."""
    return pl.col(value.value if value.op == "column" else f"_dq_window_{value.serial}")


def _named(column: pl.Expr, value: pl.Expr) -> pl.Expr:
    return value.alias(column.meta.output_name())


def extend(rows: pl.LazyFrame, windows: Named, compile: Compiler) -> pl.LazyFrame:
    """The rows, in their own order, with windows that all have the same keys."""
    shared = Window.of(windows[0][1])
    operands = dict.fromkeys(arg for _, node in windows for arg in node.args if arg.op != "column")
    results = [compile(node).alias(name) for name, node in windows]
    rows = rows.with_columns(_named(_operand(each), compile(each)) for each in operands)
    if not shared.order_by:
        return rows.with_columns(results).drop("^_dq_window_.*$")
    # Where only counts are wanted, Polars moves just the columns that they need, and drops the sort back.
    rows = _sorted(rows, shared, only_numbers=all(Window.of(node).name == "row_number" for _, node in windows))
    return rows.with_columns(results).sort(_ORIGIN).drop("^_dq_window_.*$")


def _sorted(rows: pl.LazyFrame, window: Window, only_numbers: bool) -> pl.LazyFrame:
    """Sort the rows, and find where each one's partition and its peers begin and end."""
    keys = [*window.partition_by, *(key for key, _ in window.order_by)]
    rows = in_order(
        rows,
        [_operand(key) for key in window.partition_by],
        [(_operand(key), key.type, order) for key, order in window.order_by],
        origin=_ORIGIN.meta.output_name(),
        mostly_alone=only_numbers,  # Rows are numbered to tell the repeats of a key apart.
    )
    rows = rows.with_row_index(_ROW.meta.output_name())
    rows = rows.with_columns(_ROW.cast(pl.Int64)).with_columns(_named(_OPENS, _changes(window.partition_by)))
    for first, last, opens in ((_START, _END, _OPENS), (_FIRST_PEER, _LAST_PEER, _changes(keys))):
        rows = rows.with_columns(_named(first, pl.when(opens).then(_ROW).forward_fill()))
        rows = rows.with_columns(_named(last, pl.when(first.ne_missing(first.shift(-1))).then(_ROW).backward_fill()))
    return rows


def _changes(keys: Sequence[Expr]) -> pl.Expr:
    return pl.any_horizontal(_ROW == 0, *(_operand(key).ne_missing(_operand(key).shift()) for key in keys))


def _reaches(offset: int) -> pl.Expr:
    """Whether the partition has a row at this offset from the current one."""
    if abs(offset) == 1:
        return ~(_OPENS if offset < 0 else _OPENS.shift(-1, fill_value=True))
    return (_ROW + offset).is_between(_START, _END)


@translates("window")
def _window(call: Call, *_: pl.Expr) -> pl.Expr:
    """It reads the columns that `extend` makes."""
    window = Window.of(call.node)
    for key, _order in window.order_by:
        if not is_sortable(key.type) and key.type.kind != "void" and key.type.names != ("time",):
            refuse(f"ordering values of the type {key.type}")
    args = [_operand(arg) for arg in window.args]
    match window.name:
        case "row_number" | "rank":
            return ((_FIRST_PEER if window.name == "rank" else _ROW) - _START + 1).cast(pl.Int32)
        case "dense_rank":
            seen = (_ROW == _FIRST_PEER).cum_sum()
            return (seen - seen.gather(_START) + 1).cast(pl.Int32)
        case "lag" | "lead":
            offset = window.args[1].value * (-1 if window.name == "lag" else 1)
            default = call.compile(window.args[2]) if window.args[2].is_literal else args[2]
            return pl.when(_reaches(offset)).then(args[0].shift(-offset)).otherwise(default)
    assert window.frame is not None
    if window.name in ("first", "last"):
        return _end(window.name, args[0], window.frame, ignore_nulls=window.args[1] is TRUE)
    aggregate = Call(window.aggregate, call.compile)
    if window.frame != WHOLE:
        return _framed(aggregate, args, window.frame)
    whole = TRANSLATORS[window.name](aggregate, *args)
    return whole.over(_operand(key) for key in window.partition_by) if window.partition_by else whole


def _span(frame: Frame) -> tuple[pl.Expr, pl.Expr]:
    """The positions of each frame's first and last row. They are NULL where it is empty."""
    low, high = _START, _END
    if frame.start is not None:
        low = _FIRST_PEER if frame.unit == "range" else pl.max_horizontal(_ROW + frame.start, _START)
    if frame.end is not None:
        high = _LAST_PEER if frame.unit == "range" else pl.min_horizontal(_ROW + frame.end, _END)
    return pl.when(low <= high).then(low), pl.when(low <= high).then(high)


def _end(name: str, value: pl.Expr, frame: Frame, *, ignore_nulls: bool) -> pl.Expr:
    if (name, frame, ignore_nulls) == ("last", PRECEDING, True):
        is_settled = _OPENS | value.shift().is_not_null()
        found = pl.when(is_settled).then(~_OPENS).forward_fill()
        return pl.when(found).then(value.forward_fill().shift())
    low, high = _span(frame)
    position = low if name == "first" else high
    if ignore_nulls:
        present = pl.when(value.is_not_null()).then(_ROW)
        nearest = (present.backward_fill() if name == "first" else present.forward_fill()).gather(position)
        position = pl.when(nearest.is_between(low, high)).then(nearest)
    return value.gather(position)


def _framed(call: Call, args: Sequence[pl.Expr], frame: Frame) -> pl.Expr:
    name, value = call.node.value, args[0]
    is_running = None in (frame.start, frame.end)
    if name == "count_if":
        return _exact_total(frame, value).cast(pl.Int64)
    if name in ("sum", "avg") and (call.type.is_exact or is_running):
        total = partial(_exact_total if call.type.is_exact else _running_total, frame)
        return (sum_of if name == "sum" else average_of)(call, value, total)
    if name in ("min", "max") and is_running and is_sortable(call.type):
        return _running_extreme(name, value, call.type, frame)
    if name == "covar_pop" or frame.start is None or frame.end is None or frame.end - frame.start >= _MAX_LISTED_ROWS:
        refuse(f'"{name}" of {call.arg_types[0]} over this frame')
    if frame.unit == "range":
        return TRANSLATORS[name](call, *args).over(_FIRST_PEER)
    members = (pl.when(_reaches(offset)).then(value.shift(-offset)) for offset in range(frame.start, frame.end + 1))
    return pl.concat_list(members).list.agg(TRANSLATORS[name](call, pl.element(), *args[1:]))


def _exact_total(frame: Frame, value: pl.Expr) -> pl.Expr:
    low, high = _span(frame)
    value = value.cast(pl.Int128).fill_null(0)
    so_far = value.cum_sum()
    return (so_far.gather(high) - (so_far - value).gather(low)).fill_null(0)


def _running_total(frame: Frame, value: pl.Expr) -> pl.Expr:
    """Doubles cannot be taken out of a total again, so each partition has its own."""
    backwards = frame.start is not None
    so_far = value.cast(pl.Float64).fill_null(0).cum_sum(reverse=backwards).over(_START)
    return so_far.gather(_span(frame)[0 if backwards else 1])


def _running_extreme(name: str, value: pl.Expr, type: DataType, frame: Frame) -> pl.Expr:
    backwards = frame.start is not None
    size = as_ordered_integer(value, type).cast(pl.Int128)
    # Each partition is lifted above all that come before it, so that one running maximum serves them all.
    lift = _START.cast(pl.Int128) * pl.lit(-(2**65) if backwards else 2**65, pl.Int128)
    height = lift + size if name == "max" else lift - size
    records = pl.when(height == height.cum_max(reverse=backwards)).then(value)
    return _end("first" if backwards else "last", records, frame, ignore_nulls=True)
