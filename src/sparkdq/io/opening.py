"""From a path to the reader of its format."""

from __future__ import annotations

import glob
import os
import shutil
import sys
import zlib
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from sparkdq.core.reading import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io.remote.addresses import shown
from sparkdq.io.remote.cluster import CATALOG
from sparkdq.io.remote.database import is_database, read_database, sqlite_file
from sparkdq.io.remote.objects import mirrored
from sparkdq.io.remote.store import is_s3
from sparkdq.io.scratch import scratch_folder

if TYPE_CHECKING:
    from sparkdq.io.source import Source

FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "arrow", "excel", "delta")
STANDARD_INPUT = "-"
_EXTENSIONS = {
    ".csv": "csv",
    ".txt": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    **dict.fromkeys((".arrow", ".arrows", ".feather", ".ipc"), "arrow"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "excel"),
}


def open_source(
    path: str | os.PathLike[str], options: ReadOptions | None = None, *, format: str | None = None
) -> Source:
    """Open a file, a folder or a glob, here or in S3, or a database. Without `format`, the extension decides."""
    place = os.fspath(path)
    name = shown(sqlite_file(place) or place)
    try:
        source = _open_place(place, options or ReadOptions(), format)
    except DataAccessError as error:
        error.within(name)
        raise
    except UnicodeError:
        encoding = (options and options.encoding) or "UTF-8"
        raise DataAccessError(
            f"{name}: it is not {encoding} text. Set `encoding` under `read`, such as cp1252 or utf-16."
        ) from None
    except (EOFError, zlib.error):
        raise DataAccessError(f"{name}: the gzip data is damaged or cut short") from None
    except OSError as error:
        raise DataAccessError(f"{name}: {error.strerror or error}") from None
    return replace(source, description={"path": name, **source.description})


def _open_place(place: str, options: ReadOptions, format: str | None) -> Source:
    if place == CATALOG:
        raise DataAccessError("a catalog is Spark's. Add --engine spark or --remote.")
    if is_database(place) or options.table or options.query:
        return read_database(place, options)
    if is_s3(place):
        with mirrored(place) as copy:
            return _open(copy, options, format)
    if "://" in place:
        raise DataAccessError("without Spark, the URLs that can be read are s3://, postgresql:// and sqlite://")
    return _open(Path(place).expanduser(), options, format)


def _open(path: Path, options: ReadOptions | None, format: str | None) -> Source:
    format = format and format.lower()
    if format and format not in FORMATS:
        raise DataAccessError(f'unknown format "{format}"; the formats are {", ".join(FORMATS)}')
    if str(path) == STANDARD_INPUT:
        path, format = _save_standard_input(), format or "csv"
    if format == "delta" or (not format and (path / "_delta_log").is_dir()):
        from sparkdq.io.delta import read_delta

        return read_delta(path)
    root, files = _find_files(path)
    return _read(root, files, options or ReadOptions(), format or _common_format(files))


def _read(root: Path, files: list[Path], options: ReadOptions, format: str) -> Source:
    if format == "parquet":
        from sparkdq.io.parquet import read_parquet

        return read_parquet(root, files)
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
    """A run reads its input more than once."""
    if sys.stdin is None or sys.stdin.isatty():
        raise DataAccessError("nothing is piped to standard input")
    path = scratch_folder() / "input"
    with path.open("wb") as copy:
        shutil.copyfileobj(sys.stdin.buffer, copy)
    return path


def _find_files(path: Path) -> tuple[Path, list[Path]]:
    """The data files, and the folder below which `key=value` names are partitions."""
    if path.is_file():
        return path.absolute().parent, [path.absolute()]
    if path.is_dir():
        root, matches = path, [path]
    elif path.exists():
        raise DataAccessError("it is neither a regular file nor a folder")
    else:
        root = Path(*takewhile(lambda part: Path(part).name == glob.escape(Path(part).name), path.parts))
        matches = [Path(match) for match in glob.glob(str(path), recursive=True)]  # noqa: PTH207
    if not matches:
        raise DataAccessError("no such file or folder" if root == path else "no file matches it")
    files = {match for match in matches if match.is_file()}
    for match in matches:
        for folder, inner, names in os.walk(match, onerror=_raise, followlinks=True) if match.is_dir() else ():
            if "_delta_log" in inner:
                # Its folder also holds the files of deleted rows.
                raise DataAccessError(
                    f"{Path(folder).name} is a Delta table, which is read by its own path, as `delta`"
                )
            files.update(Path(folder, name) for name in names)
    data = sorted(file.absolute() for file in files if not any(map(_is_hidden, file.relative_to(root).parts)))
    if not data:
        raise DataAccessError("it holds no data files")
    return root.absolute(), data


def _raise(error: OSError) -> None:
    raise error


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def _common_format(files: list[Path]) -> str:
    examples = {_format_of(file): file.name for file in files}
    if len(examples) > 1:
        raise DataAccessError(f"it mixes formats, as in {' and '.join(examples.values())}. Choose files with a glob.")
    return next(iter(examples))


def _format_of(file: Path) -> str:
    if known := _EXTENSIONS.get(Path(file.name.lower().removesuffix(".gz")).suffix):
        return known
    with file.open("rb") as stream:
        if stream.read(4) == b"PAR1":  # Hive and Trino write Parquet without an extension.
            return "parquet"
    raise DataAccessError(f"unknown format of {file.name}; give `format` as one of {', '.join(FORMATS)}")


def open_table(database: str | os.PathLike[str], table: str | None = None, *, query: str | None = None) -> Source:
    """Read a table or a query of SQLite or PostgreSQL, to give to `validate` as the data or as a reference."""
    if bool(table) == bool(query):
        raise DataAccessError("give either a table or a query.")
    return open_source(database, ReadOptions(table=table or None, query=query or None))
