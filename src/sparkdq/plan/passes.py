"""Fuse the measures of a whole suite into the fewest passes.

A measure is an expression over aggregates of the data's rows, and over subqueries: aggregates of other rows, such
as a grouping's or a reference's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Flag, OneRow, Relation, Scan
from sparkdq.plan.staging import group, select, stage, unwrap
from sparkdq.sql import Expr, literal
from sparkdq.sql.expression import replace, walk


class Subquery(NamedTuple):
    """The `value` of a `subquery` node."""

    rows: Relation
    measure: Expr
    batch: int = 0
    """Measures of the same rows share a pass if they are of the same batch."""


def subquery(rows: Relation, measure: Expr, batch: int = 0) -> Expr:
    return Expr("subquery", (), measure.type, Subquery(rows, measure, batch))


@dataclass(frozen=True)
class Plan:
    """Conditions to evaluate on some rows, and measures to take of them. `flagged` reads the conditions' outcome."""

    measures: Sequence[Expr] = ()
    conditions: Sequence[Expr] = ()
    rows: Relation = field(default_factory=Scan)
    keeps_rows: bool = False
    """Whether the flagged rows themselves are wanted, and not only measures of them."""
    held: frozenset[int] | None = None
    """The positions of the conditions that a count of these very rows found true of none. None if not counted."""
    reason: str = ""
    rewrites: tuple[str, ...] = ()

    @cached_property
    def ops(self) -> frozenset[str]:
        """Every operation in its expressions."""
        return frozenset().union(*(each.ops for each in (*self.measures, *self.conditions)))

    @cached_property
    def flagged(self) -> Flag:
        rows, staged = stage(self.rows, self.conditions)
        return Flag(rows, tuple(staged))

    @cached_property
    def _plain_measures(self) -> Sequence[Expr]:
        return unwrap(self.measures, ["speculation"])

    @cached_property
    def passes(self) -> list[tuple[Query, list[Expr]]]:
        """One query for each relation that is measured, and the parts of measures that its one row holds."""
        rows = self.flagged if self.conditions else self.rows
        wanted: dict[tuple[Relation, int], dict[Expr, Expr]] = {}
        for node in parts_of(self._plain_measures):
            part = node.value if node.op == "subquery" else Subquery(rows, node)
            wanted.setdefault((part.rows, part.batch), {})[node] = part.measure
        return [
            (self._query(select(*group(source, [], [*parts.values()]))), list(parts))
            for (source, _), parts in wanted.items()
        ]

    def _query(self, rows: Relation) -> Query:
        return Query(rows, reason=self.reason, rewrites=self.rewrites)

    def values(self, ask: Callable[[Query], Any]) -> list[Any] | None:
        """Each measure's value. None if `ask`, which gives a query's answer, has none for some query."""
        answers, measures = [ask(query) for query, _ in self.passes], self._plain_measures
        if None in answers:
            return None
        known = {each: each.value for each in measures if each.is_literal}
        for (_, parts), (row,) in zip(self.passes, answers, strict=True):
            known.update(zip(parts, row, strict=True))
        # What spans several passes is now a matter of constants, but its arithmetic is still the engine's.
        if spanning := [each for each in dict.fromkeys(measures) if each not in known]:
            constants = {part: literal(known[part], part.type) for part in parts_of(spanning)}
            arithmetic = Query(select(OneRow(), replace(spanning, constants)), reason="combine the figures of passes")
            if (answer := ask(arithmetic)) is None:
                return None
            known.update(zip(spanning, answer[0], strict=True))
        return [known[each] for each in measures]


def parts_of(measures: Iterable[Expr]) -> list[Expr]:
    """The largest subexpressions that one pass can compute."""

    def is_whole(node: Expr) -> bool:
        return node.op == "subquery" or "subquery" not in node.ops

    nodes = walk(measures, stop_at=is_whole)
    return [node for node in nodes if is_whole(node) and node.ops & {"aggregate", "subquery"}]
