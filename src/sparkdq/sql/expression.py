"""The expression tree that the parser, the checks, the planner and the backends share."""

from __future__ import annotations

import datetime as dt
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any
from weakref import WeakValueDictionary

from sparkdq.sql import types
from sparkdq.sql.types import DataType

_serials = itertools.count()
_interned: WeakValueDictionary[object, Expr] = WeakValueDictionary()


class Expr:
    """An operation on `args` that gives a `type`. `value` holds what is not an expression, such as a name.

    Equal expressions are one object, so comparing them is free and shared work is found by identity.
    """

    __slots__ = ("__weakref__", "args", "depth", "op", "ops", "serial", "size", "type", "value")

    op: str
    args: tuple[Expr, ...]
    type: DataType
    value: Any
    depth: int
    size: int
    """The number of operations in this tree, counting a shared subtree each time that it appears."""
    ops: frozenset[str]
    """Every operation in this tree."""
    serial: int

    def __new__(cls, op: str, args: Iterable[Expr] = (), type: DataType = types.VOID, value: Any = None) -> Expr:
        args = tuple(args)
        # A float is keyed by its repr, since -0.0 equals 0.0 and NaN differs from itself.
        key = (op, args, type, repr(value) if isinstance(value, float) else value)
        if (known := _interned.get(key)) is not None:
            return known
        node = super().__new__(cls)
        node.op, node.args, node.type, node.value = op, args, type, value
        depth, size, ops = 0, 1 if args else 0, {op}
        for arg in args:
            depth, size = max(depth, arg.depth), size + arg.size
            ops |= arg.ops
        node.depth, node.size, node.ops = 1 + depth, size, frozenset(ops)
        node.serial = next(_serials)
        return _interned.setdefault(key, node)

    def with_args(self, args: Iterable[Expr]) -> Expr:
        return Expr(self.op, args, self.type, self.value)

    @property
    def is_literal(self) -> bool:
        return self.op == "literal"

    @property
    def is_null(self) -> bool:
        return self.is_literal and self.value is None

    def __bool__(self) -> bool:
        raise TypeError("An expression has no truth value until it is run.")

    def __repr__(self) -> str:
        inside = self.args if self.value is None else (self.value, *self.args)
        return f"{self.op}({', '.join(map(repr, inside))})"


def walk(roots: Iterable[Expr], *, stop_at: Callable[[Expr], bool] = lambda _: False) -> Iterator[Expr]:
    """Each distinct node once, after its arguments. It does not look inside a node that `stop_at` accepts."""
    seen: set[Expr] = set()
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        node, opened = pending.pop()
        if opened:
            yield node
        elif node not in seen:
            seen.add(node)
            if not node.args or stop_at(node):
                yield node
            else:
                pending.append((node, True))
                pending += [(arg, False) for arg in reversed(node.args)]


def find(roots: Iterable[Expr], op: str) -> list[Expr]:
    """The outermost nodes of one operation."""
    if not (roots := [root for root in roots if op in root.ops]):
        return []
    nodes = walk(roots, stop_at=lambda node: node.op == op or op not in node.ops)
    return [node for node in nodes if node.op == op]


def replace(roots: Sequence[Expr], replacements: Mapping[Expr, Expr]) -> list[Expr]:
    if not replacements:
        return list(roots)
    done = dict(replacements)
    # A node can hold only shallower ones.
    least = min(node.depth for node in replacements)
    for node in walk(roots, stop_at=lambda node: node.depth <= least or node in replacements):
        if node not in done:
            args = tuple([done[arg] for arg in node.args]) if node.depth > least else node.args
            done[node] = node if args == node.args else node.with_args(args)
    return [done[root] for root in roots]


def column(name: str, type: DataType) -> Expr:
    return Expr("column", (), type, name)


def null(type: DataType = types.VOID) -> Expr:
    return Expr("literal", (), type)


def literal(value: object, type: DataType | None = None) -> Expr:
    """A constant, by default of the type that Spark gives it."""
    if type is not None:
        return Expr("literal", (), type, value)
    match value:
        case None:
            return null()
        case bool():
            return literal(value, types.BOOLEAN)
        case int():
            fitting = (t for t in (types.INT, types.BIGINT) if t.limits[0] <= value <= t.limits[1])
            return literal(value, type) if (type := next(fitting, None)) else literal(Decimal(value))
        case Decimal():
            return _decimal_literal(value)
        case float():
            return literal(float(value), types.DOUBLE)
        case str():
            return literal(value, types.STRING)
        case bytes():
            return literal(value, types.BINARY)
        case dt.datetime() if value.tzinfo:
            return literal(value.astimezone(dt.UTC), types.TIMESTAMP)
        case dt.datetime():
            return literal(value, types.TIMESTAMP_NTZ)
        case dt.date():
            return literal(value, types.DATE)
    raise TypeError(f"A {value.__class__.__name__} cannot be a SQL literal.")


def _decimal_literal(value: Decimal) -> Expr:
    _, digits, exponent = value.as_tuple()
    if isinstance(exponent, int):
        scale = max(-exponent, 0)
        precision = max(len(digits) + exponent, 0) + scale
        if precision <= types.MAX_PRECISION:
            return literal(value, types.decimal(precision, scale))
    return literal(float(value))


TRUE, FALSE = literal(True), literal(False)
