"""Cut a pass of many measures into several, so that each keeps its generated code."""

from __future__ import annotations

import dataclasses

from sparkdq.optimize.rewrite import Facts, rewrite
from sparkdq.plan.passes import Plan, parts_of, subquery
from sparkdq.sql import Expr
from sparkdq.sql.expression import find, replace

_MAX_FIELDS = 100
"""Spark generates whole-stage code for no more."""
_WORTH_CODE = 20
"""From so many fields, generated code saves more than a second read costs."""
_FIELDS = {
    **dict.fromkeys(("count_if", "min", "max"), 1),
    "avg": 2,
    **dict.fromkeys(("sum", "stddev_samp", "stddev_pop", "var_samp", "var_pop"), 3),
    "covar_pop": 4,
}


@rewrite("slice-measures")
def slice_measures(plan: Plan, facts: Facts) -> Plan | None:
    """The counts of flags stay together. Each other slice reads only its own columns of the files."""
    parts = {each: find([each], "aggregate") for each in parts_of(plan.measures) if each.op != "subquery"}
    fields = {each: _fields(each) for own in parts.values() for each in own}
    movable = [each for each in parts if not each.ops & {"flagged", "window", "lookup"}]
    is_held_back = not all(fields.values()) and sum(fields[each] for each in find(movable, "aggregate")) >= _WORTH_CODE
    if not (sum(fields.values()) > _MAX_FIELDS or is_held_back) or not facts.table_behind(plan.rows):
        return None
    sliced, batch = {}, 0
    for is_generated in (True, False):
        batch, taken = batch + 1, set[Expr]()
        for part in (each for each in movable if all(map(fields.get, parts[each])) == is_generated):
            if sum(max(fields[each], 1) for each in taken.union(parts[part])) > _MAX_FIELDS:
                batch, taken = batch + 1, set()
            taken.update(parts[part])
            sliced[part] = subquery(plan.rows, part, batch)
    return dataclasses.replace(plan, measures=replace(plan.measures, sliced))


def _fields(measure: Expr) -> int:
    """The fields of its running state. 0 if that has no fixed size, which costs all beside it their generated code."""
    if measure.value in ("min", "max") and (measure.type.parts or measure.type.kind in ("string", "binary")):
        return 0
    return _FIELDS.get(measure.value, 0)
