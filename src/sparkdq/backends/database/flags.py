"""SQL has no step for flags. Each use of one is written as its condition."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sparkdq.plan.relations import Extend, Filter, Flag, Join, Limit, Relation
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import find, replace


def conditions_of(rows: Relation) -> Sequence[Expr]:
    """The conditions behind the flags that these rows have."""
    while isinstance(rows, Extend | Filter | Join | Limit):
        rows = rows.input
    return rows.conditions if isinstance(rows, Flag) else ()


def inlined(values: Sequence[Expr], conditions: Sequence[Expr]) -> list[Expr]:
    written = {node: logic.any_of(conditions[n] for n in node.value) for node in find(values, "flagged")}
    for node in find(values, "flag_mask"):
        written[node] = Expr("bits", [conditions[n] for n in node.value], node.type)
    for node in find(values, "several_flags"):
        written[node] = Expr("several", conditions[: node.value], node.type)
    return replace(values, written)


def columns_read(values: Iterable[Expr]) -> set[str]:
    return {each.value for each in find(values, "column")}
