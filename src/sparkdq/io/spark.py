"""Tell the kinds of Spark session apart, and give Spark the rows that Polars has read."""

from __future__ import annotations

import re
import uuid
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sparkdq.backends.spark.clients import is_connect as is_connect
from sparkdq.backends.spark.clients import setting
from sparkdq.backends.spark.clients import spark_errors as spark_errors
from sparkdq.exceptions import DataAccessError
from sparkdq.io.scratch import scratch_folder

if TYPE_CHECKING:
    import polars as pl
    from pyspark.sql import DataFrame, SparkSession

MAX_UPLOAD_BYTES = 1 << 30
_PROBES = 32
"""How often a token is read. Spark spreads the reads over as many tasks as it has cores, and so over its nodes."""


def is_local(session: SparkSession) -> bool:
    """Whether all of this Spark runs in one JVM on this machine."""
    return not is_connect(session) and bool(re.match(r"local(\[|$)", setting(session, "spark.master") or ""))


def address_on_cluster(session: SparkSession, folder: Path) -> str | None:
    """The address under which Spark's executors see this writable local folder, or None if they do not.

    The address is literal, as a write takes it. For a read, pass it through `escape_glob`.
    """
    path = folder.absolute().as_posix()
    if is_local(session):
        return f"file:{path}"
    token = uuid.uuid4().hex
    # Spark skips a file whose name starts with `_` or `.`, but not one inside a folder of such a name.
    file = folder / f"sparkdq-{token}"
    try:
        file.write_text(token)
        for address in (path, f"file:{path}"):
            with suppress(*spark_errors()):
                rows = session.read.text([escape_glob(f"{address}/{file.name}")] * _PROBES).collect()
                if [row.value for row in rows] == [token] * _PROBES:
                    return address
        return None
    finally:
        file.unlink(missing_ok=True)


def in_session(data: Any, session: SparkSession) -> Any:
    """A stream runs in a clone of its session, and Spark Connect joins only frames of one session."""
    if not type(data).__module__.startswith("pyspark.sql.connect"):
        return data
    return type(data)(data._plan, session)


def escape_glob(path: str) -> str:
    """Spark takes every path that it reads for a pattern."""
    return re.sub(r"([\[\]{}*?\\])", r"\\\1", path)


def spark_path(path: Path) -> str:
    """A local path that Spark takes neither for a pattern nor for one on its default file system."""
    return "file:" + escape_glob(path.absolute().as_posix())


def hand_over(frame: pl.LazyFrame, session: SparkSession, name: str) -> DataFrame:
    import polars as pl

    rows, names, ddl = _in_spark_types(frame)
    try:
        if not is_connect(session):
            path = scratch_folder() / "rows.parquet"
            rows.sink_parquet(path, compression="snappy")
            return session.read.schema(ddl).parquet(spark_path(path)).toDF(*names)
        # A Connect server may be on another machine, which cannot see this one's files.
        batches, size = [rows.head(0).collect()], 0.0
        for batch in rows.collect_batches():
            batches.append(batch)
            if (size := size + batch.estimated_size()) > MAX_UPLOAD_BYTES:
                raise DataAccessError(
                    f"{name}: over 1 GiB is too much to upload. Put it where the server can read it, and give its URL."
                )
        table = pl.concat(batches).to_arrow(compat_level=pl.CompatLevel.oldest())
        return session.createDataFrame(table, ddl).toDF(*names)
    except OSError as error:
        raise DataAccessError(f"{name}: cannot stage it for Spark: {error}") from None
    except pl.exceptions.PolarsError:
        raise DataAccessError(f"{name}: it is damaged, or has changed") from None


def _in_spark_types(frame: pl.LazyFrame) -> tuple[pl.LazyFrame, list[str], str]:
    """The rows under plain names, since Spark refuses some; their real names; and their schema."""
    import polars as pl

    from sparkdq.backends.polars.types import from_polars, normalize
    from sparkdq.backends.spark.render import type_sql

    schema = frame.collect_schema()
    columns, rests = {}, {}
    for index, (name, dtype) in enumerate(schema.items()):
        value, rest = normalize(pl.nth(index), dtype)
        columns[name] = pl.nth(index) if value is None else value
        if dtype in (pl.Null, pl.Time):
            columns[name] = pl.nth(index).cast(pl.String)
        if rest is not None:
            rests[f"_dq_rest_{index}"] = rest
    columns |= rests
    rows = frame.select(value.alias(f"c{index}") for index, value in enumerate(columns.values()))
    ddl = ", ".join(f"{name} {type_sql(from_polars(dtype))}" for name, dtype in rows.collect_schema().items())
    return rows, list(columns), ddl
