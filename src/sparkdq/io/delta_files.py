"""The rows of a Delta table's data files, under the names and types of its schema."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

import polars as pl

from sparkdq.backends.polars.nested import entries_of
from sparkdq.backends.polars.types import named
from sparkdq.exceptions import DataAccessError
from sparkdq.io.data_files import DataFiles, version_of
from sparkdq.io.parquet_file import ParquetFile, is_plain, open_all
from sparkdq.io.parquet_footer import Footer
from sparkdq.io.parquet_maps import refusing_repeated_keys
from sparkdq.io.remote.paths import DataPath, size_of
from sparkdq.io.widening import converted
from sparkdq.locations import local_path

if TYPE_CHECKING:
    from deltalake import DeltaTable

_FEATURES_OF_POLARS = {"deletionVectors", "timestampNtz", "variantType", "variantType-preview"}
_FEATURES = {
    *_FEATURES_OF_POLARS,
    *("columnMapping", "v2Checkpoint", "vacuumProtocolCheck", "typeWidening", "typeWidening-preview"),
}
_MAPPING = "delta.columnMapping."
_POSITION = "_dq_position"


def scan_files(table: DeltaTable, paths: Mapping[str, DataPath]) -> pl.LazyFrame:
    """At least the rows of these live files, which are given by their names in the log."""
    protocol = table.protocol()
    features = set(protocol.reader_features or ())
    if unknown := sorted(features - _FEATURES):
        raise DataAccessError(f"it has the Delta feature {unknown[0]}. Read it with Spark, and give the frame")
    is_for_polars = protocol.min_reader_version != 2 and features <= _FEATURES_OF_POLARS
    # Polars' scan would reach a store with settings of its own, and keys that it cannot renew.
    is_for_polars &= table.table_uri.startswith("file:")
    # It also ignores the deletion vector of a file whose path has an escape, as that of the partition `a b` has.
    is_for_polars = is_for_polars and not _deleted_rows(table)
    # And it looks for a footer where the log's size puts it.
    is_for_polars = is_for_polars and _has_logged_sizes(table, paths)
    if is_for_polars and all(is_plain(Footer.read(path, name)) for name, path in paths.items()):
        frame = pl.scan_delta(table)
        return refusing_repeated_keys(frame, frame.collect_schema(), paths)
    return _scanner(table)(paths)


def _has_logged_sizes(table: DeltaTable, paths: Mapping[str, DataPath]) -> bool:
    actions = pl.DataFrame(table.get_add_actions()).select("path", "size_bytes")
    logged = {unquote(name): size for name, size in actions.rows()}
    return all(size_of(path) == logged[name] for name, path in paths.items())


def data_files(table: DeltaTable, paths: Mapping[str, DataPath]) -> DataFiles:
    """These live files, each with its deletion vector."""
    scanner, deleted = cache(partial(_scanner, table)), cache(partial(_deleted_rows, table))

    def versions() -> dict[str, str]:
        actions = pl.DataFrame(table.get_add_actions()).select("path", "size_bytes", "modification_time")
        added = {unquote(name): f"{size} {time}" for name, size, time in actions.rows()}
        own = table.metadata().id
        return {name: f"{own} {added[name]} {vector(path)} {version_of(path)}" for name, path in paths.items()}

    def vector(path: DataPath) -> str:
        positions = deleted().get(path.resolve()) if deleted() else None
        return "" if positions is None else sha256(str(positions.to_list()).encode()).hexdigest()

    def fields() -> dict[str, str]:
        return {each.name: each.to_json() for each in table.schema().fields}

    def row_counts(names: Sequence[str]) -> dict[str, int]:
        whole = {name: paths[name] for name in sorted(names) if not vector(paths[name])}
        return {file.name: file.rows for file in open_all(whole, has_microseconds=True)}

    def scan(names: Sequence[str]) -> pl.LazyFrame:
        return scanner()({name: paths[name] for name in names})

    return DataFiles(versions, scan, fields=fields, row_counts=row_counts)


def _scanner(table: DeltaTable) -> Callable[[Mapping[str, DataPath]], pl.LazyFrame]:
    """Scan the files ourselves: Polars' scan lacks column mapping and newer checkpoints, and misreads some times."""
    schema, keys = pl.Schema(table.schema()), table.metadata().partition_columns
    mode = table.metadata().configuration.get(_MAPPING + "mode", "none")
    logical = json.loads(table.schema().to_json())
    actions = pl.DataFrame(table.get_add_actions(flatten=True))
    rows_of = {unquote(name): row for row, name in enumerate(actions["path"])}
    deleted = _deleted_rows(table)

    def run_key(file: ParquetFile) -> tuple[Any, ...]:
        ids = Footer.read(file.path, file.name).names_by_id if mode == "id" else None
        partition = {key: actions[f"partition.{key}"][rows_of[file.name]] for key in keys}
        return partition, ids, file.layout, file.path.resolve() in deleted and file.path

    def scan(paths: Mapping[str, DataPath]) -> pl.LazyFrame:
        scans = []
        for (partition, ids, *_), run in groupby(open_all(dict(sorted(paths.items())), has_microseconds=True), run_key):
            files = list(run)
            rows = files[0].scan(files)
            if (positions := deleted.get(files[0].path.resolve())) is not None:
                rows = rows.with_row_index(_POSITION).filter(~pl.col(_POSITION).is_in(positions.implode()))
            values = {key: pl.lit(value, schema[key]) for key, value in partition.items()}
            stored = pl.Struct(files[0].schema)
            for (own, dtype), (name, renamed) in zip(
                stored, _with_logical_names(stored, logical, mode, ids), strict=True
            ):
                if name in schema and name not in values:
                    values[name] = converted(_renamed(named(own), dtype, renamed), renamed, schema[name])
            columns = (values.get(name, pl.lit(None, dtype)).alias(name) for name, dtype in schema.items())
            scans.append(rows.with_columns(columns).select(pl.selectors.by_name(schema)))
        return pl.concat(scans) if scans else pl.LazyFrame(schema=schema)

    return scan


def _deleted_rows(table: DeltaTable) -> dict[Path, pl.Series]:
    """The positions of the rows that deletion vectors remove, for each file that has one."""
    if "deletionVectors" not in (table.protocol().reader_features or ()):
        return {}
    vectors = pl.DataFrame(table.deletion_vectors())
    return {
        _resolved(address): (~kept).arg_true()
        for address, kept in zip(vectors["filepath"], vectors["selection_vector"], strict=True)
    }


def _resolved(url: str) -> Path:
    """What `resolve` gives for the data file at this URL."""
    path = local_path(unquote(url))
    return Path(path).resolve() if path else Path(unquote(urlsplit(url).path))


def _with_logical_names(dtype: Any, logical: Any, mode: str, ids: Mapping[int, str] | None) -> Any:
    """A file's type with the table's names for its fields. One that the table has dropped gets a name of no use."""
    match dtype, logical:
        case pl.List(), {"elementType": element}:
            return pl.List(_with_logical_names(dtype.inner, element, mode, ids))
        case pl.Map(), {"keyType": key, "valueType": value}:
            pairs = ((dtype.key, key), (dtype.value, value))
            return pl.Map(*(_with_logical_names(*pair, mode, ids) for pair in pairs))
        case pl.Struct(), {"fields": fields}:
            known = {_stored_name(each, mode, ids).lower(): each for each in fields}
            renamed = {}
            for n, (name, each) in enumerate(dtype):
                field = known.get(name.lower(), {"name": f"_dq_dropped_{n}", "type": None})
                renamed[field["name"]] = _with_logical_names(each, field["type"], mode, ids)
            return pl.Struct(renamed)
    return dtype


def _stored_name(field: dict[str, Any], mode: str, ids: Mapping[int, str] | None) -> str:
    about = field.get("metadata", {})
    if ids:
        return ids.get(about.get(_MAPPING + "id"), "")
    return str(field["name"] if mode == "none" else about.get(_MAPPING + "physicalName", field["name"]))


def _renamed(value: pl.Expr, own: Any, renamed: Any) -> pl.Expr:
    """The value in a type that differs only in the names of its fields."""
    if own == renamed:
        return value
    if isinstance(own, pl.Map):
        return _renamed(value.map.entries(), entries_of(own), entries_of(renamed)).list.to_map()
    if isinstance(own, pl.List):
        return value.list.eval(_renamed(pl.element(), own.inner, renamed.inner))
    pairs = enumerate(zip(own.fields, renamed.fields, strict=True))
    fields = (_renamed(value.struct[n], old.dtype, new.dtype).alias(new.name) for n, (old, new) in pairs)
    return pl.when(value.is_not_null()).then(pl.struct(fields))
