"""Write Spark's rows: to this machine by way of Parquet, or to wherever only the cluster can reach."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.draft import Draft, blaming
from sparkdq.io.outputs.targets import Target
from sparkdq.io.parquet import read_parquet
from sparkdq.io.remote.store import is_s3
from sparkdq.io.spark import is_local

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

_SAVE_MODES = {"new": "errorifexists", "overwrite": "overwrite", "append": "append"}


def is_for_the_cluster(target: Target, session: SparkSession) -> bool:
    """A local Spark seldom has an S3 connector, so we upload for it."""
    return target.is_url and not (is_s3(target.name) and is_local(session))


def write_on_cluster(outputs: Mapping[Target, DataFrame]) -> None:
    """Spark's own commit protocol decides when these rows show."""
    for target in outputs:
        if target.format not in ("parquet", "delta"):
            raise target.refusal("a cluster writes Parquet or Delta")
    for target, rows in outputs.items():
        with blaming(target), _in_plain_words():
            rows.write.format(target.format).mode(_SAVE_MODES[target.mode]).save(target.name)


def fill(draft: Draft, rows: DataFrame, sink: Callable[[Draft, pl.LazyFrame], pl.LazyFrame]) -> int:
    """Gives the number of rows. But for a new Parquet folder, Polars writes the format, so that it is the same."""
    target = draft.target
    with blaming(target):
        here, folder = _bring_here(rows, draft.folder)
        count: int = here.select(pl.len()).collect().item()
        if folder and target.format == "parquet" and target.mode != "append" and not target.is_url:
            draft.adopt(folder)
        else:
            sink(draft, here).collect(engine="streaming")
    return count


def _bring_here(rows: DataFrame, folder: Path) -> tuple[pl.LazyFrame, Path | None]:
    """The rows for Polars, and the Parquet folder that holds them if Spark could write to this machine."""
    with _in_plain_words():
        if not is_local(rows.sparkSession):
            if not hasattr(rows, "toArrow"):
                raise DataAccessError("a cluster cannot write to this machine's disk. Give a URL, such as hdfs://...")
            return pl.DataFrame(rows.toArrow()).lazy(), None
        written = folder / "spark"
        rows.write.parquet(f"file:{written.as_posix()}")
    return read_parquet(written, sorted(written.glob("part-*.parquet"))).frame, written


@contextmanager
def _in_plain_words() -> Iterator[None]:
    """Spark's errors quote rows and addresses."""
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        cause = re.search("No space left on device|Permission denied", str(error))
        cause = cause or re.search(r"\[[A-Z_.]+\]|\w+Exception", str(error))
        raise DataAccessError(f"Spark failed: {cause[0] if cause else type(error).__name__}") from None
