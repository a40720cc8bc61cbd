"""Some steps are quicker in Polars once one of their inputs has been read."""

from __future__ import annotations

from dataclasses import replace

from sparkdq.optimize.rewrite import Facts, rewrite
from sparkdq.plan.relations import Aggregate, Join, Relation
from sparkdq.sql.functions.windows import is_sortable


@rewrite("read-first", on_steps=True)
def read_first(step: Relation, _: Facts) -> Relation | None:
    """Read one row of totals, a small side of a join, or the keys of a search for repeats, ahead of the pass."""
    match step:
        case Join(on=()) | Join(is_small=True):
            return replace(step, reads_first=True)
        case Join(on=[(key, _)], how="anti") if key.type.is_integer:
            return replace(step, reads_first=True)
        case Aggregate(keys=keys, mostly_unique=True) if all(is_sortable(key.type) for _, key in keys):
            return replace(step, reads_first=True)
    return None
