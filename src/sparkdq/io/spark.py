"""Find which of this machine's files Spark can see, and give it the rows that Polars has read."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sparkdq.backends.spark.clients import connect_frame, is_local, spark_errors
from sparkdq.backends.spark.listing import escape_glob
from sparkdq.exceptions import DataAccessError, describe_without_values, needs_extra
from sparkdq.io.scratch import scratch_folder
from sparkdq.io.spark_upload import upload

if TYPE_CHECKING:
    import polars as pl
    from pyspark.sql import DataFrame, DataFrameReader, SparkSession

MAX_UPLOAD_BYTES = 1 << 30
SMALL_UPLOAD_BYTES = 64 << 20
"""Up to this size, rows are uploaded without asking whether the cluster sees the temporary folder."""
_PROBES = 32
"""How often a file is looked for. Spark spreads the reads over as many tasks as it has cores, and so over its nodes."""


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
                rows = strict_reader(session).text([escape_glob(f"{address}/{file.name}")] * _PROBES).collect()
                if [row.value for row in rows] == [token] * _PROBES:
                    return address
        return None
    finally:
        file.unlink(missing_ok=True)


def scheme_on_cluster(session: SparkSession, files: Sequence[Path]) -> str | None:
    """What to put before these local files' paths for Spark's executors to read them, or None if they cannot.

    Nothing is written beside an input: a file there with the same path, size and time is taken for the same.
    """
    if is_local(session):
        return "file:"
    repeated = list(files) * -(-_PROBES // len(files))
    stats = {file: file.stat() for file in files}
    expected = sorted((stats[file].st_size, int(stats[file].st_mtime)) for file in repeated)
    for scheme in ("", "file:"):
        with suppress(*spark_errors()):
            found = strict_reader(session).format("binaryFile").load([spark_path(each, scheme) for each in repeated])
            if sorted(map(tuple, found.selectExpr("length", "unix_seconds(modificationTime)").collect())) == expected:
                return scheme
    return None


def strict_reader(session: SparkSession) -> DataFrameReader:
    """A reader that fails on a missing or damaged file, though the session may be set to skip those."""
    return session.read.options(ignoreMissingFiles=False, ignoreCorruptFiles=False)


def parquet_reader(session: SparkSession) -> DataFrameReader:
    """A strict reader that takes early dates as Polars does, unless a file is in the calendar of Spark 2."""
    return strict_reader(session).options(datetimeRebaseMode="CORRECTED", int96RebaseMode="CORRECTED")


def in_session(data: Any, session: SparkSession) -> Any:
    """The frame in this session. A stream runs in a clone, and Spark Connect joins only frames of one session."""
    if not type(data).__module__.startswith("pyspark.sql.connect"):
        return data
    return connect_frame(data._plan, session)


def spark_path(path: Path, scheme: str = "file:") -> str:
    """A local path that Spark takes neither for a pattern nor, with `file:`, for one on its default file system."""
    return scheme + escape_glob(path.absolute().as_posix())


def hand_over(
    frame: pl.LazyFrame, session: SparkSession, name: str, explain: Callable[[BaseException], str | None] | None = None
) -> DataFrame:
    """The rows as a Spark frame: staged as Parquet where Spark sees the temporary folder, and otherwise uploaded."""
    from sparkdq.backends.polars.nested import empty_struct_in
    from sparkdq.backends.polars.unreadable import READ_ERRORS

    if (empty := empty_struct_in(frame.collect_schema())) is not None:
        raise DataAccessError(f'{name}: column "{empty}" has a struct with no fields, which cannot be given to Spark')
    if (clash := case_clash_in(frame.collect_schema())) is not None:
        raise DataAccessError(
            f'{name}: column "{clash}" has nested keys that differ only in case, which Spark cannot tell apart. '
            "Check it without Spark, or rename one of the keys."
        )
    rows, names, ddl = _in_spark_types(frame)
    try:
        handed = None if is_local(session) else _uploaded(rows, ddl, session, SMALL_UPLOAD_BYTES)
        handed = handed or _staged(rows, ddl, session) or _uploaded(rows, ddl, session, MAX_UPLOAD_BYTES)
    except ImportError:
        raise DataAccessError(f"{name}: {needs_extra('uploading rows to a cluster', 'pandas')}") from None
    except READ_ERRORS as error:
        place = explain(error) if explain else None
        if not place and isinstance(error, OSError):
            raise DataAccessError(f"{name}: cannot stage it for Spark: {error}") from None
        raise DataAccessError(place or f"{name}: it cannot be read: {describe_without_values(error)}") from None
    if handed is None:
        raise DataAccessError(
            f"{name}: over 1 GiB is too much to upload. Put it where the cluster can read it as Parquet, "
            "or set TMPDIR to a folder that all its nodes share."
        )
    return handed.toDF(*names)


def case_clash_in(schema: pl.Schema) -> str | None:
    """The first column that holds a struct with two fields whose names differ only in case."""
    import polars as pl

    from sparkdq.backends.polars.nested import parts

    for name, dtype in schema.items():
        structs = (part.fields for part in parts(dtype) if isinstance(part, pl.Struct))
        if any(len({field.name.lower() for field in fields}) < len(fields) for fields in structs):
            return name
    return None


def _staged(rows: pl.LazyFrame, ddl: str, session: SparkSession) -> DataFrame | None:
    folder = scratch_folder()
    if (address := address_on_cluster(session, folder)) is None:
        return None
    rows.sink_parquet(folder / "rows.parquet", compression="snappy")
    return parquet_reader(session).schema(ddl).parquet(escape_glob(f"{address}/rows.parquet"))


def _uploaded(rows: pl.LazyFrame, ddl: str, session: SparkSession, max_bytes: int) -> DataFrame | None:
    import polars as pl

    batches, size = [rows.head(0).collect()], 0.0
    for batch in rows.collect_batches():
        batches.append(batch)
        if (size := size + batch.estimated_size()) > max_bytes:
            return None
    return upload(pl.concat(batches).to_arrow(compat_level=pl.CompatLevel.oldest()), ddl, session)


def _in_spark_types(frame: pl.LazyFrame) -> tuple[pl.LazyFrame, list[str], str]:
    """The rows under plain names, since Spark refuses some; their real names; and their schema."""
    import polars as pl

    from sparkdq.backends.polars.functions.to_text import time_of_day
    from sparkdq.backends.polars.types import from_polars, normalize
    from sparkdq.backends.sql.spark import type_sql

    schema = frame.collect_schema()
    columns, rests = {}, {}
    for index, (name, dtype) in enumerate(schema.items()):
        value, rest = normalize(pl.nth(index), dtype)
        columns[name] = pl.nth(index) if value is None else value
        if dtype == pl.Null:
            columns[name] = pl.nth(index).cast(pl.String)
        elif dtype == pl.Time:
            columns[name] = time_of_day(pl.nth(index))
        elif isinstance(dtype, pl.BaseExtension) and from_polars(dtype).kind == "other":
            # In a struct, no check can take the storage for the value.
            columns[name] = pl.when(pl.nth(index).is_not_null()).then(pl.struct(stored=pl.nth(index).ext.storage()))
        if rest is not None:
            rests[f"_dq_rest_{index}"] = rest
    columns |= rests
    rows = frame.select(value.alias(f"c{index}") for index, value in enumerate(columns.values()))
    ddl = ", ".join(f"{name} {type_sql(from_polars(dtype))}" for name, dtype in rows.collect_schema().items())
    return rows, list(columns), ddl
