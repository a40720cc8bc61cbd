"""Recast a query that is about to run. Only files are read more than once for it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from pyspark.sql import DataFrame

from sparkdq.backends.spark import bitmaps
from sparkdq.backends.spark.parquet import Files
from sparkdq.backends.spark.stored import SparkStored
from sparkdq.plan.relations import Aggregate, Extend, Filter, Flag, Join, Named, Relation, Scan, Select, steps
from sparkdq.plan.staging import narrow
from sparkdq.sql.expression import find

Datasets = Mapping[str | None, SparkStored]

# Spark generates whole-stage code for 100 fields at most, and a measure takes one to three.
_TOO_WIDE, _SLICE = 100, 50


def with_suspects_only(relation: Relation, datasets: Datasets, frame: Callable[[Relation], DataFrame]) -> Relation:
    """A search for repeated or unknown keys first rules out most rows. That holds for the data as it is now."""

    def narrowed(step: Relation) -> Relation:
        match step:
            case Aggregate(rows, named, _, mostly_unique=True) if (files := _files(rows, datasets)) and files.is_large:
                return replace(step, input=narrow(rows, bitmaps.may_repeat([key for _, key in named], frame(rows))))
            case Join(rows, other, on, nulls_match=False, how="anti") if _files(rows, datasets):
                if (files := _files(other, datasets)) and files.is_large_to_join:
                    ours, theirs = bitmaps.may_be_absent(on, frame(rows), frame(other))
                    return replace(step, input=narrow(rows, ours), other=narrow(other, theirs))
            case Join(rows, other, is_small=True):
                return replace(step, input=narrowed(rows), other=narrowed(other))
            case Select() | Filter() | Aggregate() | Extend() | Flag() | Join():
                return replace(step, input=narrowed(step.input))
        return step

    return narrowed(relation)


def _files(rows: Relation, datasets: Datasets) -> Files | None:
    """Those that the rows come from, if it is by cheap steps."""
    source, *others = steps(rows)
    if isinstance(source, Scan) and all(_is_cheap(step, datasets) for step in others):
        return datasets[source.dataset].files
    return None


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
    if isinstance(step, Extend | Select):
        return not any(value.ops & {"window", "foreign"} for _, value in step.columns)
    return isinstance(step, Filter | Flag)
