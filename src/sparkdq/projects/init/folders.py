"""The datasets in a folder or below a prefix in a store, going by the files' names."""

from __future__ import annotations

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from sparkdq.exceptions import DataAccessError
from sparkdq.files import real_path
from sparkdq.io.databases.addresses import is_database
from sparkdq.io.discovery import RUN_FILE, is_hidden
from sparkdq.io.extensions import format_by_extension
from sparkdq.io.remote.objects import Listing, copied, markers_in
from sparkdq.io.remote.store import is_in_bucket, locate
from sparkdq.io.table_formats import TABLE_FORMATS, HasMarker, has_local_marker
from sparkdq.projects.init.found import Found

_NOT_DATA = re.compile(
    r"(read_?me|licen[cs]e|copying|notice|changelog|requirements([-_]\w+)?)(\.txt)?|package(-lock)?\.json"
    r"|node_modules|venv|~\$.*",  # Excel marks an open workbook with `~$`.
    re.IGNORECASE,
)
_PART = re.compile(
    r"(part|data|chunk|batch)([-_.]?\d.*)?|\d[\d_T:. -]*Z?|\d+[-_].*_[0-9a-f]{8}.*|(\d+-)?[0-9a-f-]{32}.*"
)
"""The stem of a file that has no name of its own."""
_DATED = re.compile(r"(.*?[^\W\d_])([-_. ]?)(?:19|20)\d\d[-_]?[01]\d[\d_T:.-]*Z?")
_DEFAULT_SHEET = re.compile(r"sheet ?\d*", re.IGNORECASE)

File = PurePosixPath


class Folder:
    def __init__(self, address: str) -> None:
        self.address, self._unreadable = address.rstrip("/"), list[Found]()
        self._root = address
        self._has_marker: HasMarker = has_local_marker

    def datasets(self, only: str | None = None) -> list[Found]:
        """Those of all its files, or of only one."""
        if only:
            return list(self._within(File(), [File(only)]))
        listed = self._list_keys() if is_in_bucket(self.address) else self._walk()
        files = sorted(each for each in listed if not any(map(is_hidden, each.parts)))
        return [*self._below(File(), [each for each in files if not RUN_FILE.fullmatch(each.name)]), *self._unreadable]

    def _list_keys(self) -> list[File]:
        bucket, key = locate(self.address)
        keys = bucket.keys(key)
        self._root, self._has_marker = f"/{key}", markers_in(bucket, key, keys)
        return [File(each).relative_to(key) for each in keys]

    def _walk(self) -> Iterator[File]:
        def note(error: OSError) -> None:
            path = Path(error.filename).relative_to(self._root)
            self._unreadable.append(Found((path.name,), path=path.as_posix(), obstacle=error.strerror))

        seen = set()
        for folder, folders, names in os.walk(self._root, onerror=note, followlinks=True):
            is_new = real_path(folder) not in seen  # Links may form a loop.
            seen.add(real_path(folder))
            folders[:] = sorted(
                each for each in folders if is_new and not (is_hidden(each) or _NOT_DATA.fullmatch(each))
            )
            yield from (File(Path(folder, each).relative_to(self._root).as_posix()) for each in names if is_new)

    def _below(self, folder: File, files: Sequence[File]) -> Iterator[Found]:
        data = [each for each in files if _is_data(each)]
        names = self._names(folder.parent, folder.name or File(self._root).name)
        if any(self._has_marker(str(self._root / folder).rstrip("/"), each) for each in TABLE_FORMATS):
            yield Found(names, path=str(folder))
        elif data and _are_parts(folder, data):
            # A reader refuses a folder that holds other files too.
            path = folder if data == files else File(glob.escape(str(folder)), "**", f"*{_extension(data[0])}")
            yield Found(names, path=str(path), format=format_by_extension(data[0].name))
        else:
            groups = defaultdict(list)
            for file in files:
                if file.parent != folder:
                    groups[file.parts[len(folder.parts)]].append(file)
            yield from self._within(folder, [each for each in data if each.parent == folder])
            for file in files:
                if file.parent == folder and is_database(file.name):
                    yield Found((_stem(file),), path=str(file), obstacle="it is a database. Give it to init by itself")
            for name, group in groups.items():
                yield from self._below(folder / name, group)

    def _within(self, folder: File, files: Sequence[File]) -> Iterator[Found]:
        """Files that differ only by a date, as `orders-2024-06.csv` and `orders-2024-07.csv` do, are one dataset."""
        series = defaultdict(list)
        for file in files:
            dated = _can_be_a_part(file) and _DATED.fullmatch(_stem(file))
            series[(dated[1], dated[2], _extension(file)) if dated else (file.name, "", "")].append(file)
        for (name, mark, extension), (file, *others) in series.items():
            format = format_by_extension(file.name)
            if others:
                pattern = f"{glob.escape(str(folder / name))}{mark}[12][0-9][0-9][0-9]*{extension}"
                yield Found(self._names(folder, name, extension), path=pattern, format=format)
            elif format == "excel" and len(sheets := self._sheets(file)) > 1:
                for sheet in sheets:
                    long = self._names(folder, f"{_stem(file)}_{sheet}", _extension(file))
                    names = long if _DEFAULT_SHEET.fullmatch(sheet) else (sheet, *long)
                    yield Found(names, path=str(file), sheet=sheet, format=format)
            else:
                yield Found(self._names(folder, _stem(file), _extension(file)), path=str(file), format=format)

    @staticmethod
    def _names(folder: File, stem: str, extension: str = "") -> tuple[str, ...]:
        stem = stem if extension else re.sub(r"\.(delta|parquet|csv|jsonl?)$", "", stem)
        return stem, str(folder / stem), f"{folder / stem}{extension}"

    def _sheets(self, file: File) -> list[str]:
        """A workbook's visible sheets, or none if it cannot be opened, which reading it will explain."""
        address = f"{self.address}/{file}"
        with suppress(ImportError, OSError, DataAccessError):
            from sparkdq.io.excel.workbook import Workbook

            if is_in_bucket(address):
                (stored,) = Listing.of(address).matches
                with copied([stored]) as copy_of:
                    book = Workbook(copy_of(stored.resolve()))
            else:
                book = Workbook(Path(address))
            return [name for name in book.names if name in book.visible]
        return []


def _extension(file: File) -> str:
    return "".join(file.suffixes[-2 if file.suffix.lower() == ".gz" else -1 :])


def _stem(file: File) -> str:
    return file.name.removesuffix(_extension(file))


def _is_data(file: File) -> bool:
    # Hive and Trino write parts without an extension.
    is_known = format_by_extension(file.name) or (not file.suffix and _PART.fullmatch(file.name))
    return bool(is_known) and not _NOT_DATA.fullmatch(file.name)


def _can_be_a_part(file: File) -> bool:
    return format_by_extension(file.name) not in ("excel", "arrow")


def _are_parts(folder: File, files: Sequence[File]) -> bool:
    """Whether the files are one dataset: they lie in partitions, or have no names of their own."""
    if len({format_by_extension(each.name) for each in files}) > 1 or not _can_be_a_part(files[0]):
        return False
    between = [each.relative_to(folder).parts[:-1] for each in files]
    if not all("=" in name or name[0].isdigit() for names in between for name in names):
        return False
    stems = {"" if _PART.fullmatch(_stem(each)) else re.sub(r"[\W\d_]+$", "", _stem(each)) for each in files}
    is_partitioned = all(between) and len(stems) == 1
    return is_partitioned or stems <= {"", folder.name.partition(".")[0]}
