"""Fuse the measures of a whole suite into the fewest passes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sparkdq.plan.assessment import Assessment
from sparkdq.plan.relations import Relation, Scan, Select
from sparkdq.plan.staging import group, narrow, select
from sparkdq.sql import Expr
from sparkdq.sql.binder import only_where
from sparkdq.sql.expression import TRUE, find, replace


@dataclass(frozen=True)
class Grain:
    """What a pass aggregates: the rows, or the distinct keys among the rows in a scope."""

    keys: frozenset[Expr] = frozenset()
    scope: Expr = TRUE
    mostly_unique: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Measure:
    grain: Grain
    value: Expr


def measure(value: Expr, scope: Expr = TRUE) -> Measure:
    """A measure of the shared pass."""
    return Measure(Grain(), only_where(value, scope))


def measures_of(assessment: Assessment, scope: Expr) -> dict[Expr, Measure]:
    if assessment.per or any(value.ops & {"foreign", "native"} for value in assessment.measures):
        # There is no telling how an aggregate that is not ours treats NULL, so it gets filtered rows.
        grain = Grain(frozenset(assessment.per), scope, assessment.mostly_unique)
        return {value: Measure(grain, value) for value in assessment.measures}
    return {value: measure(value, scope) for value in assessment.measures}


@dataclass
class Pass:
    """One query, whose one row has a column for each measure."""

    grain: Grain
    measures: list[Measure] = field(default_factory=list)

    def query(self, flagged_rows: Relation) -> Select:
        values: Sequence[Expr] = [measure.value for measure in self.measures]
        rows = flagged_rows if self.grain == Grain() else narrow(Scan(), self.grain.scope)
        if self.grain.keys:
            rows, values = _per_key(rows, self.grain, values)
        return select(*group(rows, [], values))


def _per_key(rows: Relation, grain: Grain, values: Sequence[Expr]) -> tuple[Relation, list[Expr]]:
    keys = sorted(grain.keys, key=lambda key: key.serial)
    inner = find(values, "within_group")
    rows, columns = group(rows, keys, [node.value for node in inner], grain.mostly_unique)
    return rows, replace(values, dict(zip([*keys, *inner], columns, strict=True)))


def fuse(measures: Iterable[Measure]) -> list[Pass]:
    """One pass for each grain. Equal measures are computed once, and constants not at all."""
    passes: dict[Grain, Pass] = {}
    for each in dict.fromkeys(measures):
        if not each.value.is_literal:
            passes.setdefault(each.grain, Pass(each.grain)).measures.append(each)
    return list(passes.values())
