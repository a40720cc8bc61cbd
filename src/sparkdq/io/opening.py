"""From a path to the reader of its format."""

from __future__ import annotations

import os
import shutil
import sys
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError, errors_within
from sparkdq.files import real_path
from sparkdq.io.addresses import Paths
from sparkdq.io.databases.addresses import is_database, is_of_duckdb
from sparkdq.io.databases.table_addresses import table_address
from sparkdq.io.databases.tables import Connections, DatabaseTable, require_relation
from sparkdq.io.discovery import find_addresses, fixed_part
from sparkdq.io.extensions import format_by_extension
from sparkdq.io.iceberg.opening import is_iceberg, open_iceberg
from sparkdq.io.lazy import on_each_run
from sparkdq.io.remote.cluster import CATALOG
from sparkdq.io.remote.objects import Listing, copied
from sparkdq.io.remote.paths import DataPath, RemotePath
from sparkdq.io.remote.store import is_remote
from sparkdq.io.scratch import Scratch, scratch_folder
from sparkdq.io.table_formats import DELTA, ICEBERG, is_never_in_a_table, table_around
from sparkdq.io.urls import shown
from sparkdq.locations import Location, local_path
from sparkdq.snapshot import Snapshot

if TYPE_CHECKING:
    from sparkdq.io.source import Source

FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "arrow", "excel", "delta", "iceberg")
STANDARD_INPUT = "-"
_COPIED_FORMATS = ("jsonl", "json", "excel")
"""Once opened, these never read their files again."""


def open_source(
    path: str | os.PathLike[str], options: ReadOptions | None = None, *, format: str | None = None
) -> Source:
    """Open a file, a folder or a glob, here or in a store, or a database. Without `format`, the extension decides."""
    place = os.fspath(path)
    if table := table_at(place, options or ReadOptions()):
        return table.copy()
    name = shown(place)
    scratch = Scratch([str(Location.of(name))])
    try:
        with scratch.collecting():
            source = _open_place(place, options or ReadOptions(), format)
        (options or ReadOptions()).require_versions(source.description.get("format"))
    except DataAccessError as error:
        error.within(name)
        raise
    except UnicodeError:
        encoding = (options and options.encoding) or "UTF-8"
        raise DataAccessError(
            f"{name}: it is not {encoding} text. Set `encoding` under `read`, or --encoding, such as cp1252 or utf-16."
        ) from None
    except (EOFError, zlib.error):
        raise DataAccessError(f"{name}: the gzip data is damaged or cut short") from None
    except OSError as error:
        raise DataAccessError(f"{name}: {error.strerror or error}") from None
    frame = on_each_run(source.frame, lambda: scratch) if scratch.folders else source.frame
    return replace(source, frame=frame, description={"path": name, **source.description})


def _open_place(place: str, options: ReadOptions, format: str | None) -> Source:
    if place == CATALOG:
        raise DataAccessError("a catalog is Spark's. Add --engine spark or --remote.")
    format = format and format.lower()
    if format and format not in FORMATS:
        raise DataAccessError(f'unknown format "{format}"; the formats are {", ".join(FORMATS)}')
    if is_iceberg(place, format):
        return open_iceberg(place, options)
    if is_remote(place):
        return _open_in_store(Listing.of(place), options, format)
    if (path := local_path(place)) is None:
        raise DataAccessError(
            "without Spark, the URLs that can be read are file://, s3://, gs://, az://, abfss://, https://, http://, "
            "iceberg://, postgresql://, duckdb:// and sqlite://"
        )
    return _open(Path(path).expanduser(), options, format)


def _open_in_store(listing: Listing, options: ReadOptions, format: str | None) -> Source:
    """Parquet and Delta are scanned where they are. Other formats are read from a copy."""
    if not format and listing.folder == listing.key and listing.has_marker(f"/{listing.key}".rstrip("/"), ICEBERG):
        return open_iceberg(listing.address, options)
    if delta := _stored_as_delta(listing, format, options.as_of):
        return delta
    files = listing.data_files()
    # A file on the web has no ETag if its server cannot send parts of one version.
    is_in_place = all(file.version.etag for file in files)
    if is_in_place and (format := format or _common_format(files)) == "parquet":
        from sparkdq.io.parquet import read_parquet

        with (snapshot := listing.snapshot(files)).unchanged():
            source = read_parquet(listing.root, files, names_files=True)
        return replace(source, snapshot=snapshot, files={str(file): file for file in files})
    with copied(files) as copy_of:
        copies = {str(file): copy_of(file.resolve()) for file in files}
        paths = list(copies.values())
        source = _read(copy_of(listing.root), paths, options, format or _common_format(paths))
    return replace(source, snapshot=Snapshot([listing.address]), files=copies, data_files=None)


def _stored_as_delta(listing: Listing, format: str | None, as_of: str | None) -> Source | None:
    """As `_read_as_delta`, in a store."""
    if format == "delta" and listing.folder is None:
        raise DataAccessError("it is one file, and a Delta table is a folder in a bucket")
    if format not in (None, "delta") or listing.folder is None or is_never_in_a_table(Path(listing.key).name):
        return None
    table = table_around(listing.root.as_posix(), listing.has_marker)
    if not (format or (table and table.format is DELTA)):
        return None
    from sparkdq.io.delta import read_delta

    root = table.root if table and table.format is DELTA else listing.root.as_posix()
    if (inside := Path("/", listing.key).relative_to(root or "/").parts) and not listing.matches:
        raise DataAccessError("no such partition")
    source = read_delta(root, inside, listing, as_of)
    files = [each for each in source.files.values() if isinstance(each, RemotePath)]
    return replace(source, snapshot=listing.snapshot(files, may_change=False))


def _open(path: Path, options: ReadOptions, format: str | None) -> Source:
    if str(path) == STANDARD_INPUT:
        copy = _save_standard_input()
        source = _read(copy.parent, [copy], options, format or "csv")
        # The shell may have opened a file as standard input, which this name leads to.
        return replace(source, snapshot=Snapshot(["/dev/stdin"]), files={STANDARD_INPUT: copy})
    address = str(path.absolute())
    if delta := _read_as_delta(path, format, options.as_of):
        return replace(delta, snapshot=Snapshot([address]))
    root, files = find_addresses(path)
    paths = Paths(dict(zip(files, files, strict=True)))
    if not format:
        is_parquet = all(file.endswith(".parquet") for file in files)
        format = "parquet" if is_parquet else _common_format(list(paths.values()))
    snapshot = Snapshot.of_local_files([address], files)
    if format == "parquet":
        from sparkdq.io.parquet import read_parquet

        with snapshot.explaining():  # No row is read yet, and each pass looks for changes itself.
            source = read_parquet(root, files, names_files=True, known_versions=snapshot.versions)
    else:
        with snapshot.unchanged():
            source = _read(root, list(map(Path, files)), options, format)
    if format in _COPIED_FORMATS:
        snapshot = Snapshot([str(each) for each in snapshot.locations()])
    return replace(source, snapshot=snapshot, files=paths)


def _read_as_delta(path: Path, format: str | None, as_of: str | None) -> Source | None:
    """None unless the path is a Delta table, or a folder or a glob in one."""
    if format not in (None, "delta") or (path.is_file() and not format) or is_never_in_a_table(path.name):
        return None
    folder = real_path(fixed_part(path))
    table = table_around(folder.as_posix())
    if not (format or (table and table.format is DELTA)):
        return None
    from sparkdq.io.delta import read_delta

    if table is None or table.format is not DELTA:
        return read_delta(str(folder), as_of=as_of)
    inside = (*folder.relative_to(table.root).parts, *path.parts[len(fixed_part(path).parts) :])
    if inside and not any(Path(table.root).glob("/".join(inside))) and not path.exists():
        raise DataAccessError("no such partition")
    return read_delta(table.root, inside, as_of=as_of)


def _read(root: Path, files: list[Path], options: ReadOptions, format: str) -> Source:
    if format == "parquet":
        from sparkdq.io.parquet import read_parquet

        return read_parquet(root, files, names_files=True)
    if format in ("csv", "tsv"):
        from sparkdq.io.text.delimited import read_delimited

        return read_delimited(root, files, options, format)
    if format in ("jsonl", "json"):
        from sparkdq.io.json.reader import read_json

        return read_json(root, files, options, format)
    if len(files) > 1:
        raise DataAccessError(f"it holds {len(files)} files, and one such as {files[0].name} is read singly")
    if format == "excel":
        from sparkdq.io.excel import read_excel

        return read_excel(files[0], options)
    from sparkdq.io.arrow import read_arrow

    return read_arrow(files[0])


def _save_standard_input() -> Path:
    """Copy standard input to a temporary file, since a run reads its input more than once."""
    if sys.stdin is None or sys.stdin.isatty():
        raise DataAccessError("nothing is piped to standard input")
    path = scratch_folder() / "input"
    with path.open("wb") as copy:
        shutil.copyfileobj(sys.stdin.buffer, copy)
    return path


def _common_format(files: Sequence[DataPath]) -> str:
    examples = {_format_of(file): file.name for file in files}
    if len(examples) > 1:
        raise DataAccessError(f"it mixes formats, as in {' and '.join(examples.values())}. Choose files with a glob.")
    return next(iter(examples))


def _format_of(file: DataPath) -> str:
    if known := format_by_extension(file.name):
        return known
    with file.open("rb") as stream:
        if stream.read(4) == b"PAR1":  # Hive and Trino write Parquet without an extension.
            return "parquet"
    raise DataAccessError(f"unknown format of {file.name}; give `format` as one of {', '.join(FORMATS)}")


def table_at(data: Any, options: ReadOptions) -> DatabaseTable | None:
    """The table or the query that a path or an object of DuckDB stands for. None if it is not of a database."""
    place = os.fspath(data) if isinstance(data, os.PathLike) else data
    if type(place).__name__ == "DuckDBPyRelation":
        return DatabaseTable(place, options.model_copy(update={"table": None, "query": None}))
    if isinstance(place, str) and (address := table_address(place)) and address.database:
        if options.query or options.table not in (None, address.table):
            raise DataAccessError(f"{address}: it names a table, so give no other table or query.")
        place, options = address.database, options.model_copy(update={"table": address.table})
    is_path = isinstance(place, str) and place != CATALOG
    if not (is_of_duckdb(place) or (is_path and (is_database(place) or options.table or options.query))):
        return None
    options = options.in_database()
    with errors_within((table := DatabaseTable(place, options)).name):
        require_relation(options)
    return table


def open_table(database: Any, table: str | None = None, *, query: str | None = None) -> DatabaseTable | Source:
    """Name a table or a query of a database, to give to `validate` as the data or as a reference.

    Args:
        database: A URL of PostgreSQL, a file of DuckDB or SQLite, or a connection of DuckDB.
        table: `table` or `schema.table`.
        query: One SELECT in the database's own SQL, in place of a table.

    Raises:
        DataAccessError: If the database cannot be reached, or lacks the table, or refuses the query.
    """
    if bool(table) == bool(query):
        raise DataAccessError("give either a table or a query.")
    if (found := table_at(database, ReadOptions(table=table or None, query=query or None))) is None:
        raise DataAccessError("open_table takes a database's URL or file, or a connection of DuckDB.")
    with Connections(looks="never") as connections:
        source = connections.open(found)
    return source if found.kind == "sqlite" else found  # SQLite is always copied.
