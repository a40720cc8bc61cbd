"""A stream's outputs. Each micro-batch has a partition to itself, so that a replay replaces just its own rows."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import TYPE_CHECKING

from sparkdq.io.outputs.targets import Key, Target, overlap, target_at

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def find_tables(paths: Mapping[Key, str | os.PathLike[str] | None], others: Iterable[str]) -> dict[Key, Target]:
    """The targets of those paths that are given. They must be apart from each other, and from the other places."""
    tables = {key: target_at(os.fspath(path), None, "overwrite") for key, path in paths.items() if path is not None}
    for table in tables.values():
        if table.format != "parquet":
            raise table.refusal("a stream's output is a folder of Parquet files")
    pairs = [(table, other.name) for table, other in combinations(tables.values(), 2)]
    for table, other in pairs + [(table, other) for other in others for table in tables.values()]:
        if overlap(table.name, other):
            raise table.refusal(f"it overlaps {other}")
    return tables


def replace_batch(rows: DataFrame, table: Target, batch: str) -> None:
    # Spark's errors stay as they are: it reads their text to tell `query.stop()` from a failure.
    rows.write.parquet(f"{table.name.rstrip('/')}/_dq_batch={batch}", mode="overwrite")
