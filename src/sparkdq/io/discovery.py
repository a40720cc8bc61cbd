"""Find the live data files that a local path names."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Callable, Mapping
from functools import cache
from operator import attrgetter
from pathlib import Path

from sparkdq.exceptions import DataAccessError
from sparkdq.files import real_path
from sparkdq.io.table_formats import STREAM_SINK, HasMarker, committed_by_stream, find_tables, has_local_marker
from sparkdq.locations import before_glob, is_within

RUN_FILE = re.compile(r"[a-z0-9-]+-[0-9a-f]{12}_\d{8}T\d{6}\.\d{6}Z\.parquet")


def fixed_part(path: Path) -> Path:
    """The path itself or, of a glob, the folder that its first pattern is in. A path that exists is no glob."""
    return path if path.exists() else Path(*before_glob(path.parts))


def find_files(path: Path) -> tuple[Path, list[Path]]:
    """The folder below which `key=value` names are partitions, and the data files."""
    root, addresses = find_addresses(path)
    return root, list(map(Path, addresses))


def find_addresses(path: Path) -> tuple[Path, list[str]]:
    """As `find_files`, with the files' absolute paths as text."""
    if path.is_file():
        root, real = path.absolute().parent, {str(path.absolute()): str(real_path(path))}
    else:
        root, real = fixed_part(path).absolute(), files_below(path)
        if any(RUN_FILE.search(each) for each in real if each.endswith("Z.parquet")):
            real = {str(each): real[str(each)] for each in without_history(list(map(Path, real)), root)}
    if real and not any(find_tables([each.replace(os.sep, "/") for each in real.values()])):
        return root, list(real)
    return root, list(map(str, live_files({Path(each): Path(real[each]) for each in real}, real_path(path))))


def is_hidden(name: str) -> bool:
    """Whether readers skip a file or a folder. Hadoop marks a folder in S3 with a file named `..._$folder$`."""
    return name.startswith(".") or (name.startswith("_") and "=" not in name) or name.endswith("_$folder$")


def files_below(path: Path) -> dict[str, str]:
    """Each file's absolute path, in order, to that with its links resolved. They are text, as a `Path` is slow."""
    root = fixed_part(path)
    if path.exists() and not path.is_dir():
        raise DataAccessError("it is neither a regular file nor a folder")
    matches = [path] if path.is_dir() else [Path(each) for each in glob.glob(str(path), recursive=True)]  # noqa: PTH207
    if not matches:
        raise DataAccessError("no such file or folder" if root == path else "no file matches it")
    files: dict[str, str] = {}
    real_folder = cache(real_path)
    for match in matches:
        if not any(map(is_hidden, match.parts[len(root.parts) :])):
            if match.is_dir():
                _walk(str(match.absolute()), files)
            elif match.is_file():
                real = real_path(match) if match.is_symlink() else real_folder(match.parent) / match.name
                files[str(match.absolute())] = str(real)
    return files if len(matches) == 1 else dict(sorted(files.items(), key=lambda each: Path(each[0]).parts))


def _walk(folder: str, files: dict[str, str]) -> None:
    real = os.path.join(real_path(folder), "")  # noqa: PTH118
    for entry in sorted(os.scandir(folder), key=attrgetter("name")):
        if is_hidden(entry.name):
            continue
        if entry.is_dir():
            _walk(entry.path, files)
        else:
            files[entry.path] = str(real_path(entry.path)) if entry.is_symlink() else real + entry.name


def without_history(files: list[Path], root: Path) -> list[Path]:
    """The files without a history's run files, unless the path is that history itself."""
    data = [file for file in files if not RUN_FILE.fullmatch(file.name)]
    return data or [file for file in files if file.parent == root]


def live_files(
    real: Mapping[Path, Path],
    pattern: Path,
    has_marker: HasMarker = has_local_marker,
    committed_in: Callable[[str], set[Path]] = committed_by_stream,
) -> list[Path]:
    """The files without those that a stream never committed. Raises for any other table that keeps a log.

    `real` has each file's path with its links resolved, and `pattern` is what they were found by.
    """
    files = list(real)
    for table in find_tables([each.as_posix() for each in real.values()], has_marker):
        if table.format is not STREAM_SINK:
            raise table.refusal()
        committed = committed_in(table.root)
        if missing := [each for each in committed - {*real.values()} if is_within(each.parts, pattern.parts)]:
            raise DataAccessError(f"{min(missing).name} is in the stream's log, but is missing")
        files = [each for each in files if real[each] in committed or not real[each].is_relative_to(table.root or "/")]
    if not files:
        raise DataAccessError("it holds no data files")
    return files
