"""Parquet files as one table, though their columns may differ."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import polars as pl

from sparkdq.backends.polars.nested import leaves
from sparkdq.backends.polars.types import from_polars, named, type_name
from sparkdq.backends.sql.spark import type_sql
from sparkdq.backends.stored import INPUT_FILE
from sparkdq.exceptions import DataAccessError
from sparkdq.io.addresses import Address, path_at
from sparkdq.io.data_files import POSITION, DataFiles, Footers, version_of
from sparkdq.io.file_names import shared_folder
from sparkdq.io.known_footers import open_files
from sparkdq.io.parquet_file import ParquetFile
from sparkdq.io.partitions import Partition, cast_partition_values, partition_keys, typed_partitions, unescaped
from sparkdq.io.remote.paths import RemotePath
from sparkdq.io.source import Source
from sparkdq.io.spark import case_clash_in, parquet_reader, scheme_on_cluster, spark_path
from sparkdq.io.widening import common_type, converted, is_exact, spellings
from sparkdq.sql.syntax.tokens import quote_name

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession
    from pyspark.sql.types import StructField

_UNLIKE_ON_SPARK = (pl.Null, pl.Duration, pl.Time, pl.Int128, pl.UInt128, pl.Float16)


@dataclass(frozen=True)
class _Table:
    root: Path
    files: list[ParquetFile]
    partitions: list[Partition]
    """The keys and values in each file's folders."""
    names: dict[str, str]
    """The table's spelling of each column and key."""
    types: dict[str, pl.DataType]
    """Those of the files' columns, and then those of the keys."""
    stored: frozenset[str]
    """The columns that any file has."""
    folder: str | None
    """The folder that the files share, if rows are to name their file below it."""


def read_parquet(
    root: Path,
    paths: Sequence[Address],
    names_files: bool = False,
    known_versions: Callable[[], Mapping[str, str]] = dict,
) -> Source:
    """Columns are matched by name, in any case; one that a file lacks is NULL in its rows.

    `known_versions` gives those of the files that the caller has looked at, by their paths.
    """
    addresses = _by_name(root, paths)

    @cache
    def versions() -> dict[str, str]:
        known = known_versions()
        return {name: known.get(str(each)) or version_of(path_at(each)) for name, each in addresses.items()}

    files = open_files(addresses, versions)
    shared: dict[object, Partition] = {}

    @cache
    def keys_in(folder: str) -> Partition:
        found = partition_keys(root / folder / "file", root)
        return shared.setdefault(tuple(found.items()), found)

    partitions = [keys_in(file.name.rpartition("/")[0]) for file in files]
    schemas = {id(file.schema): file.schema for file in files}.values()  # Files of one kind share theirs.
    names = spellings([*schemas, *shared.values()])
    keys = typed_partitions([{names[key]: text for key, text in each.items()} for each in shared.values()])
    types = _column_types(files, names)
    added = {key: values.dtype for key, values in keys.items() if key not in types}
    folder = shared_folder(paths) if names_files and len(paths) > 1 and INPUT_FILE not in types else None
    table = _Table(root, files, partitions, names, types | added, frozenset(types), folder)
    values = {key: _key_values(table, key) for key in keys}
    positions = {file.name: n for n, file in enumerate(files)}

    def scan(chosen: Sequence[str]) -> pl.LazyFrame:
        def run_key(n: int) -> tuple[object, int]:
            return len(chosen) > 1 and files[n].layout, id(partitions[n])

        runs = (list(run) for _, run in groupby(map(positions.__getitem__, chosen), run_key))
        scans = [_scan(table, [files[n] for n in run], {key: values[key][run[0]] for key in keys}) for run in runs]
        return scans[0] if len(scans) == 1 else pl.concat(scans)

    def scan_on_spark(chosen: Sequence[str], session: SparkSession) -> DataFrame | None:
        own = [positions[name] for name in chosen]
        some = replace(table, files=[files[n] for n in own], partitions=[partitions[n] for n in own])
        return _numbered_on_spark(some, session)

    def row_counts(chosen: Sequence[str]) -> dict[str, int]:
        return {name: files[positions[name]].rows for name in chosen}

    def footers() -> Footers:
        return {file.name: (file.kind, file.rows) for file in files if file.kind is not None}

    return Source(
        scan(list(positions)),
        data_files=DataFiles(versions, scan, scan_on_spark, row_counts=row_counts, footers=footers),
        description={"format": "parquet", "files": len(files), "partitions": list(keys)},
        estimated_rows=sum(file.rows for file in files),
        spark_reader=partial(_read_on_spark, table),
    )


def _by_name(root: Path, files: Sequence[Address]) -> dict[str, Address]:
    """The files by their paths below the root."""
    depth, start = len(root.parts), len(str(root).rstrip(os.sep)) + 1

    def name(file: Address) -> str:
        if isinstance(file, str):
            return file[start:].replace(os.sep, "/")
        return "/".join((file.resolve() if isinstance(file, RemotePath) else file).parts[depth:])

    return {name(file): file for file in files}


def _scan(table: _Table, files: list[ParquetFile], partition: Mapping[str, object]) -> pl.LazyFrame:
    """The rows of files of one layout and one partition, with the table's columns."""
    if table.folder is None:
        rows = files[0].scan(files)
    elif len(files) == 1:
        rows = files[0].scan().with_columns(pl.lit(str(files[0].path).removeprefix(table.folder)).alias(INPUT_FILE))
    else:
        rows = files[0].scan(files, INPUT_FILE).with_columns(pl.col(INPUT_FILE).str.slice(len(table.folder)))
    schema, hidden = files[0].schema, [] if table.folder is None else [INPUT_FILE]
    if list(schema.items()) == list(table.types.items()):
        return rows
    own = {table.names[name]: name for name in schema}
    values = {}
    for name, dtype in table.types.items():
        if name not in own:
            values[name] = pl.lit(partition.get(name), dtype)
        elif own[name] != name or schema[name] != dtype:
            values[name] = converted(named(own[name]), schema[own[name]], dtype)
    rows = rows.with_columns(value.alias(name) for name, value in values.items())
    is_in_order = list(dict.fromkeys([*schema, *hidden, *values])) == [*table.types, *hidden]
    return rows if is_in_order else rows.select(pl.selectors.by_name([*table.types, *hidden]))


def _key_values(table: _Table, key: str) -> list[object]:
    """A key's value for each file that lacks such a column."""
    texts = []
    for file, partition in zip(table.files, table.partitions, strict=True):
        is_stored = key in table.stored and any(table.names[name] == key for name in file.schema)
        texts.append(
            None if is_stored else next((partition[each] for each in partition if table.names[each] == key), None)
        )
    has_texts = any(text is not None for text in texts)
    values = (
        cast_partition_values(pl.Series(texts, dtype=pl.String), table.types[key]).to_list() if has_texts else texts
    )
    for file, text, value in zip(table.files, texts, values, strict=True):
        if text is not None and value is None:
            dtype = type_name(table.types[key])
            raise DataAccessError(f'column "{key}" is {dtype}, which the folder of {file.name} does not fit')
    return list(values)


def _column_types(files: list[ParquetFile], names: Mapping[str, str]) -> dict[str, pl.DataType]:
    """For each column, the type that holds its values in all files exactly."""
    if all(file.schema is files[0].schema or file.schema == files[0].schema for file in files[1:]):
        return dict(files[0].schema)
    seen: dict[str, dict[pl.DataType, list[tuple[ParquetFile, str]]]] = {}
    for file in files:
        for name, dtype in file.schema.items():
            seen.setdefault(names[name], {}).setdefault(dtype, []).append((file, name))
    return {name: _column_type(name, places) for name, places in seen.items()}


def _column_type(name: str, places: Mapping[pl.DataType, list[tuple[ParquetFile, str]]]) -> pl.DataType:
    """`places` has, for each of a column's types, the files that have it and the column's name there."""

    def refusal(advice: str = "") -> DataAccessError:
        each = (f"{type_name(dtype)} in {found[0][0].path}" for dtype, found in places.items() if dtype != pl.Null)
        return DataAccessError(f'column "{name}" is {" but ".join(each)}{advice}')

    wanted: pl.DataType = pl.Null()
    for dtype in places:
        is_same_kind = dtype.is_nested() and dtype.base_type() == wanted.base_type()
        if (wanted := common_type(wanted, dtype)) is None:
            raise refusal(", with members of different types" if is_same_kind else "")
    for dtype, found in places.items():
        for file, own in found if dtype != wanted else ():
            if not is_exact(file.scan(), named(own), dtype, wanted):
                raise refusal(
                    f", and {type_name(wanted)} would change values of {file.name}. "
                    "Check those files apart, with a glob"
                )
    return wanted


def _is_read_alike(table: _Table) -> bool:
    """Whether Spark's own reader, with a cast, gives the types and the values that Polars does."""
    if case_clash_in(pl.Schema(table.types)) is not None:
        return False
    types = {(table.names[name], dtype) for file in table.files for name, dtype in file.schema.items()}
    if any(dtype.is_nested() and dtype != table.types[name] for name, dtype in types):
        return False
    for leaf in (leaf for dtype in {*table.types.values(), *(dtype for _, dtype in types)} for leaf in leaves(dtype)):
        if isinstance(leaf, (pl.BaseExtension, *_UNLIKE_ON_SPARK)) or getattr(leaf, "time_unit", None) == "ns":
            return False
    for file, partition in zip(table.files, table.partitions, strict=True):
        is_key_mixed = any(table.names[key] in table.stored and key not in file.schema for key in partition)
        if file.is_for_polars_only or is_key_mixed:
            return False
    # By default, Spark takes names that differ only in case for one.
    return len({name.lower() for name in table.types}) == len(table.types)


def _read_on_spark(table: _Table, session: SparkSession, is_part: bool = False) -> DataFrame | None:
    """The files read in place. None if the cluster cannot see them, or would misread them or their folders' names."""
    from pyspark.sql.types import StructType

    root, paths = table.root, {file.name: file.path for file in table.files if isinstance(file.path, Path)}
    if not paths:  # Spark may have neither a connector for the store nor its credentials.
        return None
    corrections = _partition_corrections(
        {folder for path in paths.values() for folder in path.relative_to(root).parts[:-1]}
    )
    if (
        corrections is None
        or not _is_read_alike(table)
        or (scheme := scheme_on_cluster(session, [*paths.values()])) is None
    ):
        return None
    alike: dict[tuple[object, tuple[str, ...]], list[ParquetFile]] = {}
    for file, partition in zip(table.files, table.partitions, strict=True):
        alike.setdefault(((*file.schema.items(), file.is_from_spark), tuple(partition)), []).append(file)
    # A column of that name would hide Spark's own.
    hidden = [] if table.folder is None or "_metadata" in map(str.lower, table.types) else [INPUT_FILE]
    frames = []
    for (_, folder_keys), group in alike.items():
        schema = group[0].schema
        # Stated types keep Spark from reading the partition `007` as 7, and from inferring by the session's settings.
        keys = {key: table.types[table.names[key]] for key in folder_keys if key not in schema}
        if group[0].is_from_spark:
            fields = parquet_reader(session).parquet(spark_path(paths[group[0].name], scheme)).schema.fields
        else:
            fields = _spark_fields(schema, session)
        reader = parquet_reader(session).schema(StructType([*fields, *_spark_fields(keys, session)]))
        if keys:
            reader = reader.option("basePath", scheme + root.absolute().as_posix())
        frame = reader.parquet(*(spark_path(paths[file.name], scheme) for file in group))
        if hidden:
            frame = frame.selectExpr("*", f"{_file_on_spark(str(table.folder))} AS {INPUT_FILE}")
        for key in keys.keys() & corrections.keys():
            frame = frame.replace(corrections[key], subset=[quote_name(key)])
        is_whole = len(alike) == 1 and not is_part
        frames.append(frame if is_whole else frame.selectExpr(*_as_in_table({**schema, **keys}, table), *hidden))
    if len(frames) == 1 and not is_part:
        return frames[0]
    united = reduce(lambda left, right: left.unionByName(right, allowMissingColumns=True), frames)
    present = set(united.columns)
    columns = (
        quote_name(name) if name in present else f"CAST(NULL AS {type_sql(from_polars(dtype))}) AS {quote_name(name)}"
        for name, dtype in table.types.items()
    )
    return united.selectExpr(*columns, *hidden)


def _numbered_on_spark(table: _Table, session: SparkSession) -> DataFrame | None:
    """Some of a table's files, with all its columns and types. Of several, each row has its file's position."""
    from pyspark.sql import functions

    frame = _read_on_spark(table, session, is_part=True)
    if frame is None or len(table.files) == 1:
        return frame
    if table.folder is None or INPUT_FILE not in frame.columns:
        return None
    names = functions.lit(json.dumps([str(file.path).removeprefix(table.folder) for file in table.files]))
    listed = functions.posexplode(functions.from_json(names, "array<string>")).alias(POSITION, "_dq_listed")
    joined = frame.join(
        session.range(1).select(listed).hint("broadcast"), functions.expr(f"{INPUT_FILE} = _dq_listed"), "left"
    )
    position = f"coalesce({POSITION}, raise_error('a row is of no file that was listed')) AS {POSITION}"
    return joined.selectExpr(*map(quote_name, frame.columns), position)


def _file_on_spark(folder: str) -> str:
    """The SQL for a row's path below the folder. Spark has it as a URL, in which a `+` is itself."""
    path = "url_decode(replace(regexp_replace(_metadata.file_path, '^[^/]*(//[^/]*)?', ''), '+', '%2B'))"
    return f"substring({path}, {len(Path(folder).absolute().as_posix().rstrip('/')) + 2})"


def _as_in_table(types: Mapping[str, pl.DataType], table: _Table) -> Iterator[str]:
    """The SQL that gives each column the table's name and type. Spark's own widening may round."""
    for own, dtype in types.items():
        name, value = table.names[own], quote_name(own)
        if dtype != table.types[name]:
            value = f"CAST({value} AS {type_sql(from_polars(table.types[name]))})"
        yield f"{value} AS {quote_name(name)}"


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
        if not value or unquote(key, "latin-1") != unescaped(key):
            return None
        right, known = unescaped(value), meanings.setdefault(unescaped(key), {})
        if any(known.setdefault(read, right) != right for read in (unquote(value, "latin-1"), right)):
            return None
    wrong = {key: {read: right for read, right in known.items() if read != right} for key, known in meanings.items()}
    return {key: values for key, values in wrong.items() if values}
