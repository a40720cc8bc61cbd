"""A table's data files, for a run that reads only some of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sparkdq.io.remote.paths import DataPath, RemotePath

if TYPE_CHECKING:
    import polars as pl
    from pyspark.sql import DataFrame, SparkSession

POSITION = "_dq_file_position"

Footers = Mapping[str, tuple[int, int]]
"""By a Parquet file's name: its `kind`, and its number of rows."""


@dataclass(frozen=True)
class DataFiles:
    """Each row of the table is in exactly one file. Nothing is computed until one of these is called."""

    versions: Callable[[], Mapping[str, str]]
    """By each file's name in the table: a text that changes whenever its rows do, as they do by a delete."""
    scan: Callable[[Sequence[str]], pl.LazyFrame]
    """The live rows of one or more files, with exactly the columns and types of the whole table."""
    scan_on_spark: Callable[[Sequence[str], SparkSession], DataFrame | None] | None = None
    """The same, read in place. Of several files, each row gets its file's position among them as `POSITION`.

    Without it, or if it gives None, Spark is handed the rows of `scan`.
    """
    fields: Callable[[], Mapping[str, str]] = dict
    """By column: a text that changes if its name passes to other values of the same files, as a field id does."""
    row_counts: Callable[[Sequence[str]], Mapping[str, int]] = lambda _: {}
    """For those of these files that have no deletes. Given them in this order, `scan` keeps it."""
    footers: Callable[[], Footers] = dict
    """What a later run can open these files by."""


def version_of(path: DataPath) -> str:
    return path.version.id if isinstance(path, RemotePath) else local_version(path)


def local_version(path: str | os.PathLike[str]) -> str:
    """A program can put a file's modification time back, but not the time of its last change of status."""
    status = os.stat(path)  # noqa: PTH116
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
