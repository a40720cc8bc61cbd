"""Fuse the measures of a whole suite into the fewest passes.

A measure is an expression over aggregates of the data's rows, and over subqueries: aggregates of other rows, such
as a grouping's or a reference's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from sparkdq.plan.relations import OneRow, Relation, Select
from sparkdq.plan.sharing import shared_while_in_use
from sparkdq.plan.staging import group, select
from sparkdq.sql import Expr, literal
from sparkdq.sql.expression import replace, walk

Collect = Callable[[Sequence[Select]], Sequence[Sequence[Any]]]


def subquery(rows: Relation, measure: Expr) -> Expr:
    return Expr("subquery", (), measure.type, (rows, measure))


class Pass(NamedTuple):
    parts: list[Expr]
    query: Select
    """Its one row has a column for each part."""


class Passes(list[Pass]):
    """Unlike a plain list, it can be referred to weakly."""


@shared_while_in_use
def fuse(measures: Sequence[Expr], rows: Relation) -> Passes:
    """One pass over `rows` for all that it can answer, and one for each other relation. Equal work is done once."""
    parts: dict[Relation, dict[Expr, Expr]] = {}
    for node in _parts(measures):
        source, value = node.value if node.op == "subquery" else (rows, node)
        parts.setdefault(source, {})[node] = value
    return Passes(Pass(list(each), select(*group(source, [], [*each.values()]))) for source, each in parts.items())


def _parts(measures: Iterable[Expr]) -> list[Expr]:
    """The largest subexpressions that one pass can compute."""

    def is_whole(node: Expr) -> bool:
        return node.op == "subquery" or "subquery" not in node.ops

    nodes = walk(measures, stop_at=is_whole)
    return [node for node in nodes if is_whole(node) and node.ops & {"aggregate", "subquery"}]


def compute(measures: Sequence[Expr], rows: Relation, collect: Collect) -> dict[Expr, Any]:
    passes = fuse(measures, rows)
    values = {each: each.value for each in measures if each.is_literal}
    for each, row in zip(passes, collect([each.query for each in passes]), strict=True):
        values.update(zip(each.parts, row, strict=True))
    # What spans several passes is now a matter of constants, but its arithmetic is still the engine's.
    if spanning := [each for each in dict.fromkeys(measures) if each not in values]:
        constants = {part: literal(values[part], part.type) for part in _parts(spanning)}
        (row,) = collect([select(OneRow(), replace(spanning, constants))])
        values.update(zip(spanning, row, strict=True))
    return values
