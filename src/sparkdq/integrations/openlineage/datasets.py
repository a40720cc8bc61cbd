"""What OpenLineage calls a dataset. Only by its naming conventions do our events join other producers'."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

from sparkdq.files import real_path
from sparkdq.io.databases.statements import name_parts
from sparkdq.io.extensions import format_by_extension
from sparkdq.locations import Location, before_glob

_POSTGRESQL = re.compile(r"[\w+]+://(?P<host>\[[\w:.%]+\]|[\w.-]+)(?::(?P<port>\d+))?/(?P<database>[^/]+)")
_STANDARD_INPUT, _DUCKDB_CONNECTION = "-", "duckdb"


class DatasetName(NamedTuple):
    namespace: str
    name: str


def dataset_name(source: Mapping[str, Any]) -> DatasetName | None:
    """The name of a report's `source`. None for a query, a stream of bytes, or an address that is withheld."""
    path, format = str(source["path"]), source.get("format")
    if "${env:" in path or path.endswith("...") or path == _STANDARD_INPUT:
        return None
    if format not in ("postgresql", "duckdb", "sqlite"):
        return _of_files(Location.of(path))
    if "table" not in source or path == _DUCKDB_CONNECTION:
        return None
    table = name_parts(source["table"])
    if format == "postgresql":
        return _of_postgresql(path, table)
    # The conventions leave both out. DuckDB's tables are named as OpenLineage's own dbt integration does it.
    file = real_path(path)
    parts = _completed(table, file.stem, "main") if format == "duckdb" else table
    return DatasetName(f"{format}://{file.as_posix()}", ".".join(parts))


def _of_postgresql(url: str, table: list[str]) -> DatasetName | None:
    if not (place := _POSTGRESQL.fullmatch(url)):
        return None
    parts = _completed(table, unquote(place["database"]), "public")
    return DatasetName(f"postgres://{place['host'].lower()}:{place['port'] or 5432}", ".".join(parts))


def _completed(table: list[str], database: str, schema: str) -> list[str]:
    return [*[database, schema][: max(3 - len(table), 0)], *table]


def _of_files(location: Location) -> DatasetName:
    """A glob or a partition goes by the folder above it, as each day's files are parts of one dataset."""
    is_literal = not location.scheme and real_path(str(location)).exists()
    parts = location.parts if is_literal else before_glob(location.parts)
    whole = list(takewhile(lambda part: "=" not in part or format_by_extension(part), parts))
    path = str(PurePosixPath(*whole))
    if not location.scheme:
        return DatasetName("file", path)
    return DatasetName(f"{location.scheme}://{location.host}", path.removeprefix("/") or "/")
