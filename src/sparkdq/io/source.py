"""An opened dataset, as either engine sees it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sparkdq.io.spark import hand_over
from sparkdq.snapshot import Snapshot

if TYPE_CHECKING:
    import polars as pl
    from pyspark.sql import DataFrame, SparkSession

    from sparkdq.backends.database.connection import RemoteTable
    from sparkdq.backends.stored import NestedColumn, TextColumn
    from sparkdq.io.data_files import DataFiles
    from sparkdq.io.databases.tables import DatabaseTable
    from sparkdq.io.remote.paths import DataPath


@dataclass(frozen=True)
class Source:
    """A dataset's rows, and how they were read."""

    frame: pl.LazyFrame
    """The file's columns in order, then hidden columns whose names start with `_dq_`."""
    description: Mapping[str, object]
    """How it was read, for the report."""
    texts: Mapping[str, TextColumn] = field(default_factory=dict)
    """The columns that were read from text."""
    has_broken_records: bool = False
    """Whether `_dq_record` has the line and the text of records that could not be read."""
    unquoted: Mapping[str, str | None] = field(default_factory=dict)
    """For each column of plain JSON values, the pattern of the texts that had no quotes, if any did."""
    json_texts: Mapping[str, str] = field(default_factory=dict)
    """For such a column with both strings and other values, the hidden column that has each as JSON."""
    nested: Mapping[str, NestedColumn] = field(default_factory=dict)
    """The structs and arrays that were read from JSON."""
    estimated_rows: int | None = None
    """If that is known without reading them. It only tells whether shortcuts would pay."""
    snapshot: Snapshot = field(default_factory=Snapshot)
    files: Mapping[str, DataPath] = field(default_factory=dict, repr=False)
    """Each data file's address, and where its bytes are. A database has none."""
    spark_reader: Callable[[SparkSession], DataFrame | None] | None = field(default=None, repr=False)
    """Set where Spark's own reader gives the same values as `frame`. It returns None if a session cannot use it."""
    data_files: DataFiles | None = field(default=None, repr=False)
    """Set for a table whose files can be read apart, which an incremental run needs."""
    publish: Callable[[], bool] | None = field(default=None, repr=False)
    """For a branch of an Iceberg table in a catalog. It moves `main` up to these rows. False if it is there."""
    remote: RemoteTable | None = None
    """The table in a database that has the rows. `frame` then has only the columns."""
    table: DatabaseTable | None = None
    """The table or the query that it is, whether or not it was copied."""
    why_copied: str | None = None
    """For a table that was copied out of a database in which it would otherwise have been checked."""
    altered_column: Callable[[], str | None] | None = field(default=None, repr=False)
    """For a database's table. It finds a column with a value that is read as another, as an infinite date is."""

    def to_spark(self, session: SparkSession) -> DataFrame:
        """The same columns and values as `frame`, read in place if Spark can."""
        in_place = self.spark_reader(session) if self.spark_reader else None
        return in_place or hand_over(self.frame, session, str(self.description["path"]), self.why_unreadable)

    def why_unreadable(self, error: BaseException) -> str | None:
        """The place and the cause of a failed pass over `frame`, if they can be found."""
        from sparkdq.backends.polars.unreadable import first_unreadable

        if self.snapshot.why_unreadable:
            return self.snapshot.why_unreadable(error)
        return first_unreadable(map(str, self.files.values()))
