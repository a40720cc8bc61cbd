"""Bring Spark's rows into a draft on this machine, by way of Parquet."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from sparkdq.backends.spark.clients import is_local, spark_errors
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.draft import Draft
from sparkdq.io.parquet import read_parquet
from sparkdq.io.spark import address_on_cluster

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def fill(draft: Draft, rows: DataFrame, sink: Callable[[Draft, pl.LazyFrame], pl.LazyFrame]) -> int:
    """Gives the number of rows. But for a new Parquet folder, Polars writes the format, so that it is the same."""
    target = draft.target
    here, folder = _bring_here(rows, draft.folder)
    count: int = here.select(pl.len()).collect().item()
    stays_a_folder = target.is_parquet_folder or (target.format == "parquet" and is_local(rows.sparkSession))
    if folder and stays_a_folder and target.mode != "append" and not target.is_url:
        draft.adopt(folder)
    else:
        sink(draft, here).collect(engine="streaming")
    return count


def _bring_here(rows: DataFrame, folder: Path) -> tuple[pl.LazyFrame, Path | None]:
    """The rows for Polars, and the Parquet folder that holds them if Spark's executors could write it."""
    with in_plain_words():
        if (address := address_on_cluster(rows.sparkSession, folder)) is None:
            if not hasattr(type(rows), "toArrow"):
                raise DataAccessError("the cluster cannot see this folder. Give one that it shares, or a URL")
            return pl.DataFrame(rows.toArrow()).lazy(), None
        rows.write.parquet(f"{address}/spark")
    written = folder / "spark"
    if not (parts := sorted(written.glob("part-*.parquet"))):
        raise DataAccessError("the cluster's nodes do not share this folder. Give one that they do, or a URL")
    return read_parquet(written, parts).frame, written


@contextmanager
def in_plain_words() -> Iterator[None]:
    """Spark's errors quote rows and addresses."""
    try:
        yield
    except spark_errors() as error:
        cause = re.search("No space left on device|Permission denied", str(error))
        cause = cause or re.search(r"\[[A-Z_.]+\]|\w+Exception", str(error))
        raise DataAccessError(f"Spark failed: {cause[0] if cause else type(error).__name__}") from None
