"""Find the live data files that a local path names."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Callable, Mapping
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
    if path.is_file():
        root, files = path.absolute().parent, [path.absolute()]
    else:
        root, files = fixed_part(path).absolute(), files_below(path)
        files = without_history(files, root)
    # A new `Path` for each of many files is slow, so a file with no link in its path stands for itself.
    places = [os.path.split(file) for file in files]
    folders = {folder: str(real_path(folder)) for folder in {folder for folder, _ in places}}
    real = {
        file: real_path(file)
        if file.is_symlink()
        else file
        if folders[folder] == folder
        else Path(folders[folder], name)
        for file, (folder, name) in zip(files, places, strict=True)
    }
    return root, live_files(real, real_path(path))


def is_hidden(name: str) -> bool:
    """Whether readers skip a file or a folder. Hadoop marks a folder in S3 with a file named `..._$folder$`."""
    return name.startswith(".") or (name.startswith("_") and "=" not in name) or name.endswith("_$folder$")


def files_below(path: Path) -> list[Path]:
    root = fixed_part(path)
    if path.exists() and not path.is_dir():
        raise DataAccessError("it is neither a regular file nor a folder")
    matches = [path] if path.is_dir() else [Path(each) for each in glob.glob(str(path), recursive=True)]  # noqa: PTH207
    if not matches:
        raise DataAccessError("no such file or folder" if root == path else "no file matches it")
    files = {match for match in matches if match.is_file()}
    for match in matches:
        for folder, _, names in os.walk(match, onerror=_raise, followlinks=True) if match.is_dir() else ():
            files.update(map(Path(folder).joinpath, names))
    depth = len(root.parts)
    shown = (file.absolute() for file in files if not any(map(is_hidden, file.parts[depth:])))
    return sorted(shown, key=lambda file: file.parts)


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


def _raise(error: OSError) -> None:
    raise error
