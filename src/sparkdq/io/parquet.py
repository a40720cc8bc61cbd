"""Parquet files as one table, though their columns may differ."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import polars as pl

from sparkdq.backends.polars.estimates import estimated_rows
from sparkdq.backends.polars.types import from_polars
from sparkdq.backends.spark.render import type_sql
from sparkdq.exceptions import DataAccessError
from sparkdq.io.partitions import partition_keys, typed_partitions
from sparkdq.io.source import Source
from sparkdq.io.spark import parquet_reader, scheme_on_cluster, spark_path
from sparkdq.sql.syntax.tokens import quote_name

if TYPE_CHECKING:
    from polars.datatypes import DataTypeClass
    from pyspark.sql import DataFrame, SparkSession
    from pyspark.sql.types import StructField

_SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata"


@dataclass(frozen=True)
class _File:
    path: Path
    stored: pl.Schema
    """What to scan it as."""
    schema: pl.Schema
    rows: int
    is_from_spark: bool
    """Whether its footer has Spark's own schema."""
    partition: dict[str, object]


def read_parquet(root: Path, paths: list[Path]) -> Source:
    """Columns are matched by name; one that a file lacks is NULL in its rows."""
    keys = [partition_keys(path, root) for path in paths]
    partitions = typed_partitions(keys)
    files = [
        _File(path, *_read_footer(path), {key: partitions[key][n] for key in keys[n]}) for n, path in enumerate(paths)
    ]
    types = _column_types(files)
    added = {name: values.dtype for name, values in partitions.items() if name not in types}
    scans = [
        _scan([file.path for file in run], stored, schema, _constants(partition, added))
        for (stored, schema, partition), run in groupby(files, lambda file: (file.stored, file.schema, file.partition))
    ]
    columns = [*types, *added]
    frame = scans[0] if len(scans) == 1 else pl.concat(scans, how="diagonal_relaxed").select(map(_named, columns))
    native = all(map(_is_read_alike, {dtype for dtypes in types.values() for dtype in dtypes}))
    # By default, Spark takes names that differ only in case for one.
    native = native and len({name.lower() for name in columns}) == len(columns)
    return Source(
        frame,
        description={"format": "parquet", "files": len(files), "partitions": list(partitions)},
        estimated_rows=sum(file.rows for file in files),
        spark_reader=partial(_read_on_spark, root, files, added, columns) if native else None,
    )


def _constants(partition: dict[str, object], types: dict[str, pl.DataType]) -> list[pl.Expr]:
    return [pl.lit(partition.get(name), dtype).alias(name) for name, dtype in types.items()]


def _scan(paths: list[Path], stored: pl.Schema, schema: pl.Schema, added: list[pl.Expr]) -> pl.LazyFrame:
    rows = pl.scan_parquet(paths, schema=stored, glob=False, hive_partitioning=False)
    casts = [_named(name).cast(dtype) for name, dtype in schema.items() if dtype != stored[name]]
    return rows.with_columns(*casts, *added) if casts or added else rows


def _named(name: str) -> pl.Expr:
    return pl.selectors.by_name(name).as_expr()


def _is_read_alike(dtype: pl.DataType | DataTypeClass) -> bool:
    """Whether Spark's own reader gives this dtype the type and the values that Polars does."""
    if isinstance(dtype, pl.List | pl.Array):
        return _is_read_alike(dtype.inner)
    if isinstance(dtype, pl.Struct):
        return all(_is_read_alike(field.dtype) for field in dtype.fields)
    if isinstance(dtype, pl.Datetime):
        return dtype.time_unit != "ns"
    return dtype.base_type() not in (pl.Null, pl.Duration, pl.Time, pl.Int128, pl.UInt128, pl.Float16)


def _read_footer(path: Path) -> tuple[pl.Schema, pl.Schema, int, bool]:
    if not path.stat().st_size:
        raise DataAccessError(f"{path.name} is empty")
    try:
        with path.open("rb") as stream:
            scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
            schema = scan.collect_schema()
            written_by_spark = pl.read_parquet_metadata(stream).get(_SPARK_SCHEMA)
    except pl.exceptions.PolarsError:
        raise DataAccessError(f"{path.name} is not Parquet, or is damaged or cut short") from None
    rows = estimated_rows(scan) or 0
    if not written_by_spark:
        return schema, schema, rows, False
    columns, spark_type = pl.Struct(schema), json.loads(written_by_spark)
    stored, meant = (pl.Schema(_as_spark_meant(columns, spark_type, each).to_schema()) for each in (False, True))
    return stored, meant, rows, True


def _as_spark_meant(dtype: Any, spark_type: Any, by_cast: bool) -> Any:
    """Spark stores an instant as INT96, which Polars takes for wall-clock time, and an interval as an integer.

    A scan can be told of the instants, unless they are in a map. The rest takes a cast.
    """
    match dtype, spark_type:
        case pl.Datetime(time_unit="ns"), "timestamp":
            return pl.Datetime("us", "UTC")
        case pl.Int64(), str() if by_cast and spark_type.startswith("interval"):
            return pl.Duration("us")
        case pl.List(), {"elementType": element}:
            return pl.List(_as_spark_meant(dtype.inner, element, by_cast))
        case pl.Map(), {"keyType": key, "valueType": value} if by_cast:
            return pl.Map(_as_spark_meant(dtype.key, key, by_cast), _as_spark_meant(dtype.value, value, by_cast))
        case pl.Struct(), {"fields": fields}:
            types = {each["name"]: each["type"] for each in fields}
            return pl.Struct({name: _as_spark_meant(each, types.get(name), by_cast) for name, each in dtype})
    return dtype


def _column_types(files: list[_File]) -> dict[str, list[pl.DataType]]:
    """Each column's types over all files, provided that one type can hold them."""
    seen: dict[str, dict[pl.DataType, Path]] = {}
    for file in files:
        for name, dtype in file.schema.items():
            seen.setdefault(name, {}).setdefault(dtype, file.path)
    for name, places in seen.items():
        if len(places) == 1:
            continue
        kinds = {_kind(dtype): f"{dtype} in {path}" for dtype, path in places.items() if dtype != pl.Null}
        if len(kinds) > 1:
            raise DataAccessError(f'column "{name}" is {" but ".join(kinds.values())}')
    return {name: list(places) for name, places in seen.items()}


def _kind(dtype: pl.DataType) -> object:
    if isinstance(dtype, pl.Datetime):
        return "time", dtype.time_zone
    if isinstance(dtype, pl.Categorical | pl.Enum):
        return pl.String
    return "number" if dtype.is_numeric() else dtype.base_type()


def _read_on_spark(
    root: Path, files: list[_File], added: dict[str, pl.DataType], columns: list[str], session: SparkSession
) -> DataFrame | None:
    """The files read in place. None if the cluster cannot see them, or would misread their folders' names."""
    from pyspark.sql.types import StructType

    paths = [file.path for file in files]
    corrections = _partition_corrections({folder for path in paths for folder in path.relative_to(root).parts[:-1]})
    if corrections is None or (scheme := scheme_on_cluster(session, paths)) is None:
        return None
    alike: dict[object, list[_File]] = {}
    for file in files:
        alike.setdefault((*file.schema.items(), file.is_from_spark, *file.partition), []).append(file)
    frames = []
    for group in alike.values():
        # Stated types keep Spark from reading the partition `007` as 7, and from inferring by the session's settings.
        keys = {key: added[key] for key in group[0].partition if key in added}
        if group[0].is_from_spark:
            fields = parquet_reader(session).parquet(spark_path(group[0].path, scheme)).schema.fields
        else:
            fields = _spark_fields(group[0].schema, session)
        reader = parquet_reader(session).schema(StructType([*fields, *_spark_fields(keys, session)]))
        if keys:
            reader = reader.option("basePath", scheme + root.absolute().as_posix())
        frame = reader.parquet(*(spark_path(file.path, scheme) for file in group))
        for key in keys.keys() & corrections.keys():
            frame = frame.replace(corrections[key], subset=[quote_name(key)])
        frames.append(frame)
    if len(frames) == 1:
        return frames[0]
    united = reduce(lambda left, right: left.unionByName(right, allowMissingColumns=True), frames)
    return united.select(*map(quote_name, columns))


def _spark_fields(types: Mapping[str, pl.DataType], session: SparkSession) -> list[StructField]:
    from pyspark.sql.types import StructField

    if not types:
        return []
    ddl = ", ".join(f"c{index} {type_sql(from_polars(dtype))}" for index, dtype in enumerate(types.values()))
    parsed = session.createDataFrame([], ddl).schema
    return [StructField(name, field.dataType) for name, field in zip(types, parsed, strict=True)]


def _partition_corrections(folders: Iterable[str]) -> dict[str, dict[Any, Any]] | None:
    """For each key, the values that Spark misreads, with their right ones. It takes each `%XX` for a character.

    None if that cannot be mended: a key is misread, two values become one, or a value is empty.
    """
    meanings: dict[str, dict[str, str]] = {}
    for key, value in (folder.split("=", 1) for folder in folders if "=" in folder):
        if not value or unquote(key, "latin-1") != unquote(key):
            return None
        right, known = unquote(value), meanings.setdefault(unquote(key), {})
        if any(known.setdefault(read, right) != right for read in (unquote(value, "latin-1"), right)):
            return None
    wrong = {key: {read: right for read, right in known.items() if read != right} for key, known in meanings.items()}
    return {key: values for key, values in wrong.items() if values}
