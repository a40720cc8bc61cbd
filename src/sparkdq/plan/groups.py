"""An assessment's verdict for each group. The groups stay in the engine, however many there are."""

from __future__ import annotations

from sparkdq.plan.assessment import Assessment
from sparkdq.plan.queries import FailedGroups
from sparkdq.plan.relations import Join, Relation
from sparkdq.plan.staging import Lookup, columns_of, group, narrow, select
from sparkdq.plan.table import Table
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.expression import TRUE, replace
from sparkdq.sql.functions.aggregates import ROW_COUNT
from sparkdq.sql.functions.keys import presentable

LISTED_GROUPS = 100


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
        self._failed, self._keys, self._groups = narrow(verdicts, failed), keys, table.groups
        shown = select(verdicts, [failed, size, *map(presentable, keys), passed, *metrics])
        self.query = FailedGroups(
            shown, width, LISTED_GROUPS, reason=f"give a verdict for each {', '.join(table.group_by)}"
        )
        """Each listed group comes with its keys, and then the assessment's measures."""

    def failing(self, failed_groups: int) -> Expr:
        """True on the rows of a failing group."""
        failed = Lookup(self._failed, self._keys, nulls_match=True, most_rows=failed_groups)
        return logic.is_true(failed.of(TRUE, self._groups))


def _with_other_groups(
    rows: Relation, columns: tuple[Expr, ...], width: int, other: Relation, other_keys: tuple[Expr, ...]
) -> tuple[Relation, tuple[Expr, ...]]:
    other = select(other, other_keys, "other")
    pairs = tuple(zip(columns[:width], columns_of(other), strict=True))
    either = {ours: sql("coalesce(:ours, :theirs)", ours=ours, theirs=theirs) for ours, theirs in pairs}
    return Join(rows, other, pairs, nulls_match=True, how="full"), tuple(replace(columns, either))
