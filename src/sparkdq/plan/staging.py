"""Turn expressions into relations: what cannot be computed in place gets a step of its own first."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sparkdq.plan.relations import (
    Aggregate,
    Custom,
    Extend,
    Filter,
    Flag,
    Join,
    Relation,
    Select,
    computed,
    name_of,
    named,
)
from sparkdq.sql import Expr
from sparkdq.sql.expression import TRUE, column, find, replace, walk
from sparkdq.sql.functions.windows import Window
from sparkdq.sql.scope import is_foreign_window

# A backend may repeat an operand to guard it. Splitting deep trees into steps keeps that from compounding.
MAX_DEPTH = 10
# These have no meaning outside their place, or (foreign) may raise outside their CASE.
_IN_PLACE = frozenset({"aggregate", "subquery", "variable", "lambda", "foreign", "native", "matched"})
_STAGED = frozenset({"lookup", "window"})
WRAPPERS = ("key test", "speculation", "precise", "parsed")
"""Operations that only attach information to their first argument, for binding and for rewrites."""


@dataclasses.dataclass(frozen=True)
class Lookup:
    """Rows that are unique by their `keys`."""

    rows: Relation
    keys: tuple[Expr, ...]
    nulls_match: bool = False
    most_rows: float = math.inf
    is_small: bool = False
    """Whether to join it as a table of few rows."""

    def of(self, value: Expr, keys: Sequence[Expr]) -> Expr:
        """A `value` of the row that has these keys; NULL if none has."""
        return Expr("lookup", keys, value.type, LookedUp(self, value))


class LookedUp(NamedTuple):
    """The `value` of a `lookup` node."""

    lookup: Lookup
    column: Expr


def stage(rows: Relation, values: Sequence[Expr]) -> tuple[Relation, list[Expr]]:
    """The rows with the joins and the columns that the values need, and the values in terms of those."""
    values = unwrap(values)
    while ready := _ready(values):
        present = set(_added_columns(rows))
        needed = [node for node in ready if name_of(node) not in present]
        local = [node for node in needed if node.op not in _STAGED]
        if local:
            rows = Extend(rows, named(local))
        rows = _with_windows(rows, [node for node in needed if node.op == "window"])
        joins: dict[tuple[Lookup, tuple[Expr, ...]], list[Expr]] = {}
        for node in needed:
            if node.op == "lookup":
                joins.setdefault((node.value.lookup, node.args), []).append(node)
        for (lookup, keys), wanted in joins.items():
            rows = _join(rows, lookup, keys, wanted)
        values = replace(values, {node: computed(node) for node in ready})
    return rows, list(values)


def unwrap(values: Sequence[Expr], wrappers: Sequence[str] = WRAPPERS) -> Sequence[Expr]:
    """The values, with each wrapper replaced by the expression that it wraps."""
    for wrapper in wrappers:
        values = replace(values, {node: node.args[0] for node in find(values, wrapper)})
    return values


def _added_columns(rows: Relation) -> Iterator[str]:
    """The names of the columns that earlier steps have computed, and that the rows still have."""
    while isinstance(rows, Extend | Join | Filter | Flag | Custom):
        step = rows.other if isinstance(rows, Join) and rows.how not in ("anti", "semi") else rows
        if isinstance(step, Extend | Select | Aggregate):
            yield from dict(step.measures if isinstance(step, Aggregate) else step.columns)
        rows = rows.input


def _ready(values: Sequence[Expr]) -> list[Expr]:
    """The innermost nodes that need a step of their own."""
    found, waiting = [], set()
    for node in walk(values, stop_at=_stays_whole):
        if any(arg in waiting for arg in node.args):
            waiting.add(node)
        elif node.op in _STAGED or is_foreign_window(node) or (node.depth >= MAX_DEPTH and not node.ops & _IN_PLACE):
            found.append(node)
            waiting.add(node)
    return found


def _stays_whole(node: Expr) -> bool:
    """Whether to leave a node unsplit. An `either` is, as a step would compute its slow test for every row."""
    return (node.depth < MAX_DEPTH or node.op == "either") and not node.ops & {*_STAGED, "foreign"}


def _with_windows(rows: Relation, nodes: Sequence[Expr]) -> Relation:
    """Windows that have the same keys share a step, and so a sort. Such a step holds nothing else."""
    steps: dict[object, list[Expr]] = {}
    totals: dict[str, Expr] = {}
    for node in nodes:
        window = Window.of(node)
        if window.has_keys:
            steps.setdefault((window.partition_by, window.order_by), []).append(node)
        else:
            totals[name_of(node)] = window.aggregate
    if totals:
        # As a window, a total of all the rows would make Spark move them to one partition.
        rows = Join(rows, Aggregate(rows, (), tuple(totals.items())), on=())
    for step in steps.values():
        rows = Extend(rows, named(step))
    return rows


def _join(rows: Relation, lookup: Lookup, keys: Sequence[Expr], wanted: Sequence[Expr]) -> Relation:
    # The keys take names from this join's own nodes, so that a second join to the same rows cannot clash.
    theirs = [column(f"{name_of(wanted[0])}_key_{index}", key.type) for index, key in enumerate(lookup.keys)]
    other, values = stage(lookup.rows, [*lookup.keys, *(node.value.column for node in wanted)])
    columns = zip([*(key.value for key in theirs), *map(name_of, wanted)], values, strict=True)
    on = tuple(zip(keys, theirs, strict=True))
    return Join(rows, Select(other, tuple(columns)), on, lookup.nulls_match, is_small=lookup.is_small)


def unmatched(rows: Relation, keys: Sequence[Expr], other: Relation, other_keys: Sequence[Expr]) -> Relation:
    """The rows whose keys are not among the other rows' keys. A NULL matches nothing."""
    rows, staged = stage(rows, keys)
    theirs = select(other, other_keys, "other")
    return Join(rows, theirs, tuple(zip(staged, columns_of(theirs), strict=True)), how="anti")


def narrow(rows: Relation, condition: Expr) -> Relation:
    if condition is TRUE:
        return rows
    rows, (condition,) = stage(rows, [condition])
    return Filter(rows, condition)


def group(
    rows: Relation, keys: Sequence[Expr], values: Sequence[Expr] = (), mostly_unique: bool = False
) -> tuple[Relation, tuple[Expr, ...]]:
    """A row for each distinct key, and on it the keys and then the values, which are made of aggregates."""
    aggregates = find(values, "aggregate")
    inputs = list(dict.fromkeys([*keys, *aggregates]))
    rows, staged = stage(rows, inputs)
    pairs = [(name_of(wanted), ready) for wanted, ready in zip(inputs, staged, strict=True)]
    split = len(inputs) - len(aggregates)
    grouped = Aggregate(rows, tuple(pairs[:split]), tuple(pairs[split:]), mostly_unique)
    return grouped, tuple(replace([*keys, *values], {node: computed(node) for node in inputs}))


def select(rows: Relation, values: Sequence[Expr], label: str = "value") -> Select:
    """The values as columns, named by their positions. The two sides of a join need different labels."""
    rows, staged = stage(rows, values)
    return Select(rows, tuple((f"_dq_{label}_{index}", value) for index, value in enumerate(staged)))


def columns_of(selection: Select) -> tuple[Expr, ...]:
    return tuple(column(name, value.type) for name, value in selection.columns)
