"""Judge an assessment for each group. The groups stay in the engine, however many there are."""

from __future__ import annotations

from sparkdq.plan.assessment import Assessment
from sparkdq.plan.relations import Join, Relation
from sparkdq.plan.staging import Lookup, columns_of, group, narrow, select
from sparkdq.plan.table import Table
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.expression import TRUE, replace
from sparkdq.sql.functions.aggregates import ROW_COUNT
from sparkdq.sql.functions.keys import presentable


class Groups:
    def __init__(self, table: Table, assessment: Assessment) -> None:
        rows, columns = group(table.rows, table.groups, [ROW_COUNT, *assessment.measures])
        width = len(table.groups)
        if table.other_groups:
            rows, columns = _with_other_groups(rows, columns, width, *table.other_groups)
        verdicts = select(rows, columns, "verdict")
        columns = columns_of(verdicts)
        keys, (size, passed, *metrics) = columns[:width], columns[width:]
        failed, size = logic.negate(passed), sql("coalesce(:size, 0)", size=size)
        self.failing = logic.is_true(Lookup(narrow(verdicts, failed), keys, nulls_match=True).of(TRUE, table.groups))
        """True on the rows of a failing group."""
        self.verdicts = select(verdicts, [failed, size, *map(presentable, keys), passed, *metrics])
        """For each group: whether it failed, its size, its keys, and the assessment's measures."""


def _with_other_groups(
    rows: Relation, columns: tuple[Expr, ...], width: int, other: Relation, other_keys: tuple[Expr, ...]
) -> tuple[Relation, tuple[Expr, ...]]:
    other = select(other, other_keys, "other")
    pairs = tuple(zip(columns[:width], columns_of(other), strict=True))
    either = {ours: sql("coalesce(:ours, :theirs)", ours=ours, theirs=theirs) for ours, theirs in pairs}
    return Join(rows, other, pairs, nulls_match=True, how="full"), tuple(replace(columns, either))
