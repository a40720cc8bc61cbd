"""A private copy of a frame, which gives the same rows in every pass."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import polars as pl

from sparkdq.backends.spark.clients import spark_errors
from sparkdq.backends.spark.listing import escape_glob
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.draft import Draft
from sparkdq.io.outputs.spark import in_plain_words, require_storable
from sparkdq.io.spark import address_on_cluster, in_session, parquet_reader
from sparkdq.sql.syntax.tokens import quote_name

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from sparkdq.io.outputs.cluster import ClusterDraft


def copy_into(draft: Draft | ClusterDraft, frame: Any, columns: Collection[str] | None = None) -> Any:
    """The copy lasts as long as the draft, whose store has to have room for these rows anyway.

    With `columns`, in lower case, it leaves out the others, but keeps one to hold the number of rows.
    """
    every = frame.collect_schema().names() if isinstance(frame, pl.LazyFrame) else frame.columns
    names = [name for name in every if columns is None or name.lower() in columns] or every[:1]
    name = f"input-{os.urandom(8).hex()}"
    if isinstance(frame, pl.LazyFrame):
        assert isinstance(draft, Draft)
        frame.select(names).sink_ipc(draft.folder / name, compression="lz4")
        return pl.scan_ipc(draft.folder / name, glob=False, hive_partitioning=False)
    with in_plain_words():
        folder = address_on_cluster(frame.sparkSession, draft.folder) if isinstance(draft, Draft) else draft.folder
        rows = frame.selectExpr(*map(quote_name, names))
        return _checkpointed(rows) if folder is None else _as_parquet(rows, f"{folder}/{name}").toDF(*names)


def _as_parquet(rows: DataFrame, folder: str) -> DataFrame:
    require_storable(rows)
    plain = rows.toDF(*(f"c{index}" for index in range(len(rows.columns))))
    # Parquet has no type for a column that is always NULL, and one that a file lacks is read as that.
    storable = [name for name, type in plain.dtypes if type != "void"]
    plain.selectExpr(*storable or ["true"]).write.parquet(folder)
    copy = parquet_reader(rows.sparkSession).schema(plain.select(*storable).schema).parquet(escape_glob(folder))
    return copy.selectExpr(*(name if name in storable else "NULL" for name in plain.columns))


def _checkpointed(rows: DataFrame) -> DataFrame:
    try:
        copy: DataFrame = in_session(rows.localCheckpoint(), rows.sparkSession)
    except spark_errors():
        raise DataAccessError(
            "the cluster has nowhere to keep a copy of the input, which could change while it is saved. "
            "Give a folder that the cluster shares, such as /Volumes/..., or a URL"
        ) from None
    return copy
