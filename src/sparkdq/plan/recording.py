"""Measure what an aggregate check wants a history to keep."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.plan.assessment import MAX_LISTED_VALUES, MAX_RECORDED_GROUPS, Assessment
from sparkdq.plan.measures import shared
from sparkdq.plan.past import Group
from sparkdq.plan.queries import FailedGroups, GroupVerdicts
from sparkdq.plan.recall import as_text
from sparkdq.plan.relations import Relation
from sparkdq.plan.staging import group, select
from sparkdq.plan.table import Table
from sparkdq.sql import Expr, literal
from sparkdq.sql.expression import TRUE

Recorded = dict[Group, dict[str, Any]]
Ask = Callable[[FailedGroups], GroupVerdicts]


class Recording(NamedTuple):
    measures: Sequence[Expr]
    """The measures that it adds to the shared pass."""
    collect: Callable[[Mapping[Expr, Any], Ask], Recorded]
    revealing: bool
    """Whether it may hold a row's value, other than a group's keys."""


def plan_recording(table: Table, assessment: Assessment) -> Recording | None:
    wanted, listed, width = assessment.recorded, assessment.listed, len(table.groups)
    if not (wanted or listed) or table.past is None:
        return None
    measures = {} if width else {name: shared(table, value) for name, value in wanted.items()}
    for key in table.groups:
        as_text(key)  # Refuses a type that has no text, before any row is read.

    def fetch(
        ask: Ask, rows: Relation, columns: Sequence[Expr], keys: int, limit: int, what: str
    ) -> list[Sequence[Any]]:
        columns = [TRUE, literal(0), *map(as_text, columns[:width]), *columns[width:]]
        found = ask(FailedGroups(select(rows, columns), keys, limit, reason=f"list the {what} that the history keeps"))
        if found.groups > limit:
            raise RuntimeCheckConfigurationError(
                f"it has {found.groups:,} {what}, but a history keeps at most {limit:,} for a check."
            )
        return [row[1:] for row in found.first]

    def collect(values: Mapping[Expr, Any], ask: Ask) -> Recorded:
        found: Recorded = {} if width else {(): {name: values[each] for name, each in measures.items()}}
        if width and wanted:
            rows, columns = group(table.rows, table.groups, list(wanted.values()))
            for row in fetch(ask, rows, columns, width, MAX_RECORDED_GROUPS, "groups"):
                found[tuple(row[:width])] = dict(zip(wanted, row[width:], strict=True))
        if listed:
            columns = (*listed.groups, listed.name, listed.value)
            for *keys, name, value in fetch(ask, listed.rows, columns, width + 1, MAX_LISTED_VALUES, "values"):
                found.setdefault(tuple(keys), {})[name] = value
        return found

    return Recording(list(measures.values()), collect, assessment.records_values)
