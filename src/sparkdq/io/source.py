"""An opened dataset, as either engine sees it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sparkdq.exceptions import DataAccessError
from sparkdq.io.scratch import scratch_folder

if TYPE_CHECKING:
    import polars as pl
    from pyspark.sql import DataFrame, SparkSession


@dataclass(frozen=True)
class Source:
    """A dataset's rows, and how they were read."""

    frame: pl.LazyFrame
    """The file's columns in order, then hidden columns whose names start with `_dq_`."""
    typed: Mapping[str, str]
    """Text files only: a column's name, to the name of its hidden twin of the working type."""
    lossy: frozenset[str]
    """Those of `typed` that hold a text which their type cannot read."""
    description: Mapping[str, object]
    """How it was read, for the report."""
    spark_reader: Callable[[SparkSession], DataFrame] | None = field(default=None, repr=False)
    """Set where Spark's own reader gives the same values as `frame`."""

    def to_spark(self, session: SparkSession) -> DataFrame:
        """The same columns and values as `frame`."""
        if self.spark_reader:
            return self.spark_reader(session)
        return session.read.parquet(spark_path(self._staged)).toDF(*self.frame.collect_schema())

    @cached_property
    def _staged(self) -> Path:
        import polars as pl

        path = scratch_folder() / "rows.parquet"
        # Spark refuses a file with names that differ only by case.
        numbered = {name: f"c{n}" for n, name in enumerate(self.frame.collect_schema())}
        try:
            self.frame.rename(numbered).sink_parquet(path, compression="snappy")
        except OSError as error:
            raise DataAccessError(f"{self.description['path']}: cannot stage it for Spark: {error}") from None
        except pl.exceptions.PolarsError:
            raise DataAccessError(f"{self.description['path']}: it is damaged, or has changed") from None
        return path


def spark_path(path: Path) -> str:
    """A local path that Spark takes neither for a pattern nor for one on its default file system."""
    return "file:" + re.sub(r"([\[\]{}*?\\])", r"\\\1", path.absolute().as_posix())
