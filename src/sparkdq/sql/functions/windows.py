"""Windows. Each is one `window` node, which the planner gives a step of its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sparkdq.sql import logic
from sparkdq.sql.coercion import coerce
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import TRUE, Expr, find, literal, null, replace, walk
from sparkdq.sql.functions.keys import as_key
from sparkdq.sql.registry import FUNCTIONS, Function, constant, function
from sparkdq.sql.syntax.calls import Frame, Order
from sparkdq.sql.types import BOOLEAN, INT, DataType

SortKeys = Sequence[tuple[Expr, Order]]

WHOLE = Frame("rows", None, None)
RUNNING = Frame("range", None, 0)
"""SQL's default under ORDER BY: up to this row, and the rows that tie with it."""
PRECEDING = Frame("rows", None, -1)

_RANKS = ("row_number", "rank", "dense_rank")
_SHIFTS = ("lag", "lead")
_ENDS = ("first", "first_value", "last", "last_value")
WINDOW_ONLY = frozenset({*_RANKS, *_SHIFTS, *_ENDS, *(f"{name} ignore nulls" for name in _ENDS)})


class WindowSpec(NamedTuple):
    """The value of a `window` node: all that is not an expression."""

    name: str
    arity: int
    """How many of the node's arguments are the function's own."""
    orders: tuple[Order, ...]
    frame: Frame | None


class Window(NamedTuple):
    """A `window` node, taken apart. The node's arguments are the function's, the partition keys and the sort keys."""

    name: str
    type: DataType
    args: tuple[Expr, ...]
    partition_by: tuple[Expr, ...]
    order_by: tuple[tuple[Expr, Order], ...]
    frame: Frame | None

    @classmethod
    def of(cls, node: Expr) -> Window:
        spec: WindowSpec = node.value
        split = len(node.args) - len(spec.orders)
        order_by = tuple(zip(node.args[split:], spec.orders, strict=True))
        return cls(spec.name, node.type, node.args[: spec.arity], node.args[spec.arity : split], order_by, spec.frame)

    @property
    def node(self) -> Expr:
        args = [*self.args, *self.partition_by, *(key for key, _ in self.order_by)]
        if any("aggregate" in arg.ops for arg in args):
            raise TypeMismatchError("a window cannot hold an aggregate.")
        orders = tuple(order for _, order in self.order_by)
        return Expr("window", args, self.type, WindowSpec(self.name, len(self.args), orders, self.frame))

    @property
    def aggregate(self) -> Expr:
        """What an aggregate's window computes for each frame."""
        return Expr("aggregate", self.args, self.type, self.name)

    @property
    def has_keys(self) -> bool:
        return bool(self.partition_by or self.order_by)


@function(*_RANKS, *_SHIFTS, *_ENDS)
def _without_window(*args: Expr) -> Expr:
    raise TypeMismatchError("it needs a window: OVER (ORDER BY ...).")


def window(
    name: str,
    args: Sequence[Expr] = (),
    partition_by: Sequence[Expr] = (),
    order_by: SortKeys = (),
    frame: Frame | None = None,
    ties: Sequence[Expr] = (),
) -> Expr:
    """`name(args) OVER (...)`, for a window function or an aggregate. A name may end in " ignore nulls".

    `ties` order the rows that `order_by` does not, wherever that matters. They change no rank and no RANGE frame.
    """
    if name not in WINDOW_ONLY:
        return over(FUNCTIONS[name](*args), partition_by, order_by, frame, ties)
    partition_by = _partition_keys(partition_by)
    if name not in (*_RANKS, *_SHIFTS):
        ignoring = [TRUE] if name.endswith("ignore nulls") else []
        args = Function(name, _end_arguments)(*args, *ignoring).args
        end = "first" if name.startswith("first") else "last"
        return _end(Window(end, args[0].type, args, partition_by, tuple(order_by), _frame(frame, order_by)), ties)
    if not order_by or frame not in (None, Frame("rows", None, 0) if name in _RANKS else None):
        raise TypeMismatchError(f"{name} needs an ORDER BY, and takes no frame.")
    if name in _SHIFTS:
        args = Function(name, _shift_arguments)(*args).args
    elif args:
        raise TypeMismatchError(f"{name} takes no arguments.")
    order_by = _sort_keys(order_by, () if name in ("rank", "dense_rank") else ties)
    return Window(name, args[0].type if args else INT, tuple(args), partition_by, order_by, None).node


def over(
    measure: Expr,
    partition_by: Sequence[Expr] = (),
    order_by: SortKeys = (),
    frame: Frame | None = None,
    ties: Sequence[Expr] = (),
) -> Expr:
    """A measure, with each of its aggregates taken over a window."""
    aggregates = find([measure], "aggregate")
    if not aggregates or any(node.value == "count distinct" for node in aggregates):
        raise TypeMismatchError("only a window function, or an aggregate without DISTINCT, can have a window.")
    keys, frame = _partition_keys(partition_by), _frame(frame, order_by)
    order_by = () if frame == WHOLE else _sort_keys(order_by, ties if frame.unit == "rows" else ())
    windows = {node: Window(node.value, node.type, node.args, keys, order_by, frame).node for node in aggregates}
    return replace([measure], windows)[0]


def among(value: Expr, condition: Expr) -> Expr:
    """The same value, with windows in which a row that meets the condition sees no row that does not."""
    if condition is TRUE or "window" not in value.ops:
        return value
    done: dict[Expr, Expr] = {}
    for node in walk([value]):
        done[node] = node.with_args(done[arg] for arg in node.args)
        if node.op == "window":
            old = Window.of(done[node])
            if old.has_keys:
                done[node] = old._replace(partition_by=(*old.partition_by, condition)).node
            else:
                # With a key, Spark would have to move all of the rows to one place.
                done[node] = old._replace(args=(logic.when(condition, old.args[0]), *old.args[1:])).node
    return done[value]


def is_sortable(type: DataType) -> bool:
    """Whether both engines put a type's values in the same order."""
    return not type.parts and type.kind not in ("other", "void")


def _shift_arguments(value: Expr, offset: Expr | None = None, default: Expr | None = None) -> Expr:
    offset = literal(1) if offset is None else constant(coerce(offset, INT), "the offset")
    if offset.is_null or offset.value == INT.limits[0]:
        raise TypeMismatchError("the offset must be an INT.")
    return Expr("arguments", [value, offset, coerce(null() if default is None else default, value.type)])


def _end_arguments(value: Expr, ignore_nulls: Expr | None = None) -> Expr:
    ignoring = ignore_nulls is not None and constant(coerce(ignore_nulls, BOOLEAN), "the second argument") is TRUE
    return Expr("arguments", [value, literal(ignoring)])


def _end(wanted: Window, ties: Sequence[Expr]) -> Expr:
    """The first or the last value of a frame."""
    order_by, frame = _sort_keys(wanted.order_by, ties), wanted.frame
    assert frame is not None
    if frame.unit == "rows" or len(order_by) == len(wanted.order_by):
        return wanted._replace(order_by=order_by).node
    # More sort keys would split the peers. Their RANGE frame is the ROWS frame of the outermost of them.
    peers = (*wanted.partition_by, *(key for key, _ in wanted.order_by))
    among_peers = wanted._replace(partition_by=peers, order_by=_sort_keys((), ties), frame=WHOLE)
    if frame.start == frame.end:
        return among_peers.node
    by_rows = wanted._replace(order_by=order_by, frame=frame._replace(unit="rows")).node
    return among_peers._replace(name="last" if frame.start is None else "first", args=(by_rows, literal(False))).node


def _partition_keys(keys: Sequence[Expr]) -> tuple[Expr, ...]:
    return tuple(as_key(key) for key in dict.fromkeys(keys) if not key.is_literal)


def _sort_keys(order_by: SortKeys, ties: Sequence[Expr]) -> tuple[tuple[Expr, Order], ...]:
    if any(key.type.holds("map") for key, _ in order_by):
        raise TypeMismatchError("maps have no order.")
    sorted_already = {key for key, _ in order_by}
    more = (key for key in dict.fromkeys(ties) if key not in sorted_already and not key.is_literal)
    return (*order_by, *((key, Order()) for key in more if is_sortable(key.type))) or ((TRUE, Order()),)


def _frame(frame: Frame | None, order_by: SortKeys) -> Frame:
    frame = frame or (RUNNING if order_by else WHOLE)
    offsets = [offset for offset in (frame.start, frame.end) if offset is not None]
    if offsets != sorted(offsets) or any(abs(offset) > INT.limits[1] for offset in offsets):
        raise TypeMismatchError("a frame must start before it ends, and its offsets must fit an INT.")
    if frame.unit == "range" and offsets and (any(offsets) or not order_by):
        raise TypeMismatchError("a RANGE frame needs an ORDER BY, and bounds that are UNBOUNDED or CURRENT ROW.")
    return frame if offsets else WHOLE
