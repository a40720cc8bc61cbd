"""From a path to the reader of its format."""

from __future__ import annotations

import glob
import os
import zlib
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from sparkdq.exceptions import DataAccessError

if TYPE_CHECKING:
    from sparkdq.core.reading import ReadOptions
    from sparkdq.io.source import Source

FORMATS = ("csv", "tsv", "parquet")
_EXTENSIONS = {
    ".csv": "csv",
    ".txt": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
}


def open_source(
    path: str | os.PathLike[str], options: ReadOptions | None = None, *, format: str | None = None
) -> Source:
    """Open a file, a folder or a glob. Without `format`, the extension decides."""
    name = os.fspath(path)
    if "://" in name:
        # The rest of a URL may hold a password.
        raise DataAccessError(f"{name.partition('://')[0]}://...: only local paths can be read")
    try:
        source = _open(Path(name).expanduser(), options, format)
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


def _open(path: Path, options: ReadOptions | None, format: str | None) -> Source:
    root, files = _find_files(path)
    format = format.lower() if format else _format_of(files[0])
    if format not in FORMATS:
        raise DataAccessError(f'unknown format "{format}"; the formats are {", ".join(FORMATS)}')
    if format == "parquet":
        from sparkdq.io.parquet import read_parquet

        return read_parquet(root, files)
    if len(files) > 1:
        raise DataAccessError(f"it holds {len(files)} files, and text such as {files[0].name} is read singly")
    from sparkdq.core.reading import ReadOptions
    from sparkdq.io.text.delimited import read_delimited

    return read_delimited(files[0], options or ReadOptions(), format)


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
        if (match / "_delta_log").is_dir():
            # Its folder also holds the files of deleted rows.
            raise DataAccessError("it is a Delta table, which cannot be read as plain Parquet")
        for folder, _, names in os.walk(match, onerror=_raise, followlinks=True) if match.is_dir() else ():
            files.update(Path(folder, name) for name in names)
    data = sorted(file.absolute() for file in files if not any(map(_is_hidden, file.relative_to(root).parts)))
    if not data:
        raise DataAccessError("it holds no data files")
    return root.absolute(), data


def _raise(error: OSError) -> None:
    raise error


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def _format_of(file: Path) -> str:
    if known := _EXTENSIONS.get(Path(file.name.lower().removesuffix(".gz")).suffix):
        return known
    with file.open("rb") as stream:
        if stream.read(4) == b"PAR1":  # Hive and Trino write Parquet without an extension.
            return "parquet"
    raise DataAccessError(f"unknown format of {file.name}; give `format` as one of {', '.join(FORMATS)}")
