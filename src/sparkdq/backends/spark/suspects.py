"""Narrow a query that is about to run by a look at its keys. Only files are read more than once for it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from pyspark.sql import DataFrame

from sparkdq.backends.spark import bitmaps
from sparkdq.backends.spark.parquet import Files
from sparkdq.backends.spark.stored import Datasets, is_cheap
from sparkdq.plan.relations import Aggregate, Extend, Filter, Flag, Join, Relation, Scan, Select, steps
from sparkdq.plan.staging import narrow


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
    if isinstance(source, Scan) and all(is_cheap(step, datasets) for step in others):
        return datasets[source.dataset].files
    return None
