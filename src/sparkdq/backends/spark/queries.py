"""Recast a query of one row that is about to run. Only files are read more than once for it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sparkdq.backends.spark import bitmaps
from sparkdq.backends.spark.stored import SparkStored
from sparkdq.plan.relations import Aggregate, Extend, Filter, Flag, Named, Relation, Scan, Select, steps
from sparkdq.plan.staging import narrow
from sparkdq.sql.expression import find

Datasets = Mapping[str | None, SparkStored]

# Spark generates whole-stage code for 100 fields at most, and a measure takes one to three.
_TOO_WIDE, _SLICE = 100, 50


def with_suspects_only(relation: Relation, datasets: Datasets) -> Relation:
    """A search for repeated keys first rules out the rows that have none. That holds for the data as it is now."""
    match relation:
        case Aggregate(Scan(dataset) as scan, keys, _, mostly_unique=True):
            if (stored := datasets[dataset]).files and stored.files.is_large:
                return replace(relation, input=narrow(scan, bitmaps.may_repeat([key for _, key in keys], stored.frame)))
        case Select() | Filter() | Aggregate():
            return replace(relation, input=with_suspects_only(relation.input, datasets))
    return relation


def in_slices(query: Select, datasets: Datasets) -> Sequence[Select]:
    """Queries that have its columns between them. Each reads only its own part of the files. Flags stay together."""
    totals = query.input
    if not isinstance(totals, Aggregate) or not all(_is_cheap(step, datasets) for step in steps(totals.input)):
        return [query]
    of_flags = {name for name, measure in totals.measures if "flagged" in measure.ops}
    if len(totals.measures) - len(of_flags) <= _TOO_WIDE:
        return [query]

    def reads(columns: Named) -> set[str]:
        return {each.value for each in find([value for _, value in columns], "column")}

    def sliced(columns: Named) -> Select:
        names = reads(columns)
        return Select(replace(totals, measures=tuple(each for each in totals.measures if each[0] in names)), columns)

    counts = tuple(each for each in query.columns if reads((each,)) & of_flags)
    others = tuple(each for each in query.columns if not reads((each,)) & of_flags)
    parts = [counts, *(others[start : start + _SLICE] for start in range(0, len(others), _SLICE))]
    return [sliced(columns) for columns in parts if columns]


def _is_cheap(step: Relation, datasets: Datasets) -> bool:
    if isinstance(step, Scan):
        return datasets[step.dataset].is_steady
    is_window = isinstance(step, Extend) and any(value.ops & {"window", "foreign"} for _, value in step.columns)
    return isinstance(step, Filter | Flag | Extend) and not is_window
