"""Some steps are quicker in Polars once one of their inputs has been read."""

from __future__ import annotations

from dataclasses import replace

from sparkdq.optimize.rewrite import Facts, rewrite
from sparkdq.plan.relations import Aggregate, Join, Relation
from sparkdq.sql.functions.windows import is_sortable


@rewrite("read-first", on_steps=True)
def read_first(step: Relation, facts: Facts) -> Relation | None:
    """Read one row of totals, a small side of a join, or the keys of a search for repeats, ahead of the pass."""
    match step:
        case Join(on=()) | Join(is_small=True):
            pays = True
        case Join(on=[(key, _)], how="anti"):
            pays = key.type.is_integer
        case Aggregate(keys=keys, mostly_unique=True):
            pays = all(is_sortable(key.type) for _, key in keys)
        case _:
            return None
    return replace(step, reads_first=True) if pays and not facts.is_tiny(step) else None
