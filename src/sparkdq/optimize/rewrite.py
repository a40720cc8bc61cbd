"""What a rewrite is, and the facts that it may go by."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import Any, NamedTuple

from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Extend, Filter, Relation, Scan, Select, steps, transform
from sparkdq.sql import Expr

Size = IntEnum("Size", "TINY SMALL MEDIUM LARGE")
"""On a `TINY` table no extra query pays, and on a `LARGE` one any may. Up to `SMALL`, a join to it is cheap."""


class ForeignKey(NamedTuple):
    columns: tuple[str, ...]
    table: str
    """As `read.table` takes it."""
    keys: tuple[str, ...]


class Constraints(NamedTuple):
    """What a database's table declares of its rows."""

    required: frozenset[str] = frozenset()
    keys: Sequence[tuple[str, ...]] = ()
    foreign_keys: Sequence[ForeignKey] = ()


class TableInfo(NamedTuple):
    """What a backend can tell of a dataset without reading its rows."""

    size: Size
    is_repeatable: bool
    """Whether every pass gives the same rows."""
    is_cheap: bool
    """Whether it is also bare Parquet or in memory, so that reading a few columns again costs little."""
    statistics: Collection[str] = ()
    """The columns for which a filter can skip row groups."""
    collated: Collection[str] = ()
    """The columns in which different texts may be equal."""
    constraints: Constraints = Constraints()
    """Those that its database enforces."""
    identity: object = None
    """For a table of a database: that, and the name by which foreign keys know the table."""


class Facts:
    """What is known of a run's snapshot. A rewrite that lacks an answer leaves its plan, and is tried again with it."""

    def __init__(self, describe: Callable[[str | None], TableInfo], answers: Mapping[Query, Any]) -> None:
        self.table, self.answers = describe, answers
        self.asked: dict[Query, bool] = {}
        """Each query, and whether it is a measure's."""

    @property
    def unanswered(self) -> list[Query]:
        """What to run next. Measures come first, as they may settle what the other queries are about."""
        queries = [query for query in self.asked if query not in self.answers]
        return [query for query in queries if self.asked[query]] or queries

    def ask(self, query: Query, is_measure: bool = False) -> Any:
        """The query's answer, or None if it has yet to be run."""
        self.asked[query] = is_measure
        return self.answers.get(query)

    def measure(self, measure: Expr, reason: str) -> Any:
        """The value of a measure that is never NULL, or None if it has yet to be taken."""
        values = Plan([measure], reason=reason).values(lambda query: self.ask(query, is_measure=True))
        return values[0] if values else None

    def sources(self, rows: Relation) -> list[TableInfo]:
        """The tables that a relation reads."""
        return [self.table(step.dataset) for step in steps(rows) if isinstance(step, Scan)]

    def is_tiny(self, rows: Relation) -> bool:
        return all(table.size is Size.TINY for table in self.sources(rows))

    def table_behind(self, rows: Relation) -> TableInfo | None:
        """The repeatable table that the rows come from, if they are only a filter or a projection of it."""
        source, *others = steps(rows)
        for step in others:
            if not isinstance(step, Filter | Extend | Select):
                return None
            if not isinstance(step, Filter) and any(value.ops & {"window", "foreign"} for _, value in step.columns):
                return None
        return table if isinstance(source, Scan) and (table := self.table(source.dataset)).is_repeatable else None


class Rewrite(NamedTuple):
    name: str
    apply: Callable[[Any, Facts], Any]
    """Of a `Plan`, or of one step of a query. It gives None where it has nothing to change."""
    on_steps: bool
    for_any_rows: bool
    """Whether its result stays right when the data changes, so that a lazy frame may take it."""


def rewrite(name: str, *, on_steps: bool = False, for_any_rows: bool = False) -> Callable[..., Rewrite]:
    return lambda function: Rewrite(name, function, on_steps, for_any_rows)


def optimize_plan(plan: Plan, rewrites: Iterable[Rewrite], facts: Facts) -> Plan:
    for each in rewrites:
        if not each.on_steps and (changed := each.apply(plan, facts)) is not None:
            plan = replace(changed, rewrites=(*plan.rewrites, each.name))
    return plan


def optimize_query(query: Query, rewrites: Iterable[Rewrite], facts: Facts) -> Query:
    for each in rewrites:
        if each.on_steps and (changed := transform(query.input, each.apply, facts)) is not query.input:
            query = replace(query, input=changed, rewrites=(*query.rewrites, each.name))
    return query


def with_conditions(plan: Plan, conditions: Sequence[Expr]) -> Plan | None:
    """The plan with these conditions, or None if they are its own."""
    return None if list(conditions) == list(plan.conditions) else replace(plan, conditions=conditions)
