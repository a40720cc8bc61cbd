"""A stream's outputs. Each micro-batch has a partition to itself, so that a replay replaces just its own rows."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import combinations
from typing import TYPE_CHECKING

from sparkdq.backends.spark.clients import spark_errors
from sparkdq.backends.spark.listing import escape_glob
from sparkdq.io.outputs.targets import Key, Target, overlap, target_at
from sparkdq.io.spark import parquet_reader
from sparkdq.plan.queries import ERRORS, PASSED, VALIDATED_AT, View
from sparkdq.sql import literal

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


def split(verdicts: DataFrame, now: dt.datetime) -> dict[View, DataFrame]:
    """The passed and the failed rows of a result's `df`, as its `pass_df()` and `fail_df()` have them."""
    from pyspark.sql.functions import expr

    from sparkdq.backends.sql.spark import to_sql

    failed = verdicts.filter(f"NOT {PASSED}").drop(PASSED)
    return {
        "passed": verdicts.filter(PASSED).drop(PASSED, ERRORS),
        "failed": failed.withColumns({PASSED: expr("false"), VALIDATED_AT: expr(to_sql(literal(now)))}),
    }


def replace_batch(rows: DataFrame, table: Target, batch: str) -> None:
    # Spark's errors stay as they are: it reads their text to tell `query.stop()` from a failure.
    rows.write.parquet(f"{table.name.rstrip('/')}/_dq_batch={batch}", mode="overwrite")


@contextmanager
def computed_once(rows: DataFrame, folder: str) -> Iterator[DataFrame]:
    """The same rows for every query: cached or, where Spark refuses that, saved in `folder` for the while."""
    with ExitStack() as stack:
        try:
            stack.enter_context(_cached(rows))
        except spark_errors():
            rows = stack.enter_context(_saved(rows, folder))
        yield rows


@contextmanager
def _cached(rows: DataFrame) -> Iterator[None]:
    """Cache the frame during the block. One that the caller has cached stays cached."""
    level = rows.storageLevel
    if level.useMemory or level.useDisk:
        yield
        return
    rows.persist()
    try:
        yield
    finally:
        rows.unpersist()


@contextmanager
def _saved(rows: DataFrame, folder: str) -> Iterator[DataFrame]:
    session, names = rows.sparkSession, rows.columns
    numbered = rows.toDF(*(f"c{index}" for index in range(len(names))))
    numbered.write.parquet(folder, mode="overwrite")
    yield parquet_reader(session).schema(numbered.schema).parquet(escape_glob(folder)).toDF(*names)
    # Connect cannot delete a file. After a failure the rows stay, until the replay replaces them.
    session.range(0).write.parquet(folder, mode="overwrite")
