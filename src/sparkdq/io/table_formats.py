"""Recognise tables that keep a log of their files. Their folders also hold deleted and uncommitted rows."""

from __future__ import annotations

import glob
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from sparkdq.exceptions import DataAccessError


class TableFormat(NamedTuple):
    title: str
    marker: str
    """A glob, below the table's root, that matches part of its log."""


DELTA = TableFormat("a Delta table", "_delta_log")
STREAM_SINK = TableFormat("the output of a Spark stream", "_spark_metadata")
ICEBERG = TableFormat("an Iceberg table", "metadata/[v0-9]*.metadata.json*")
TABLE_FORMATS = (
    DELTA,
    STREAM_SINK,
    ICEBERG,
    TableFormat("a Hudi table", ".hoodie"),
    TableFormat("a Paimon table", "schema/schema-0"),
)
# These keep their log in a database, and are known by the names that they give.
_BY_NAME = {
    TableFormat("a transactional Hive table", ""): re.compile(r"(base|(delete_)?delta_\d{7,})_\d{7,}(_\w+)?"),
    TableFormat("a DuckLake table", ""): re.compile(r"ducklake-[0-9a-f-]{36}(-delete)?\.parquet"),
}
_ANY_BY_NAME = re.compile("|".join(each.pattern for each in _BY_NAME.values()))
_NEVER_IN_A_TABLE = re.compile(r".*\.(csv|tsv|tab|txt|jsonl?|ndjson|xls.?|ods|arrows?|feather|ipc)(\.gz)?", re.I)

HasMarker = Callable[[str, TableFormat], bool]
"""Whether a folder of some store holds a format's marker."""


class LoggedTable(NamedTuple):
    root: str
    format: TableFormat

    @property
    def name(self) -> str:
        return PurePosixPath(self.root).name or "its root"

    def refusal(self) -> DataAccessError:
        ours = "by its own path or a partition's, as `delta`" if self.format is DELTA else "by its own path"
        advice = ours if self.format in (DELTA, ICEBERG, STREAM_SINK) else "through Spark's catalog, or as a frame"
        return DataAccessError(
            f"{self.name} is {self.format.title}, whose files also hold rows that are not in it. Read it {advice}."
        )


def is_never_in_a_table(name: str) -> bool:
    """Whether a file of this name, such as a CSV, cannot be a table's data. Only a stream writes any format."""
    return not name.endswith(".parquet") and bool(_NEVER_IN_A_TABLE.fullmatch(name))


def has_local_marker(folder: str, format: TableFormat) -> bool:
    first, _, rest = format.marker.partition("/")
    below = f"{folder}/{first}"
    return os.path.isdir(below) and (not rest or any(glob.iglob(rest, root_dir=below)))  # noqa: PTH112, PTH207


def find_tables(paths: Iterable[str], has_marker: HasMarker = has_local_marker) -> Iterator[LoggedTable]:
    """The tables that hold these files, the innermost first. Write a folder with a `/` at its end."""
    seen: set[tuple[str, bool]] = set()
    for path in paths:
        folder, _, name = path.rpartition("/")
        is_text = is_never_in_a_table(name)
        formats: Sequence[TableFormat] = (STREAM_SINK,) if is_text else TABLE_FORMATS
        while True:
            if _ANY_BY_NAME.fullmatch(name):
                yield from (LoggedTable(folder, each) for each, names in _BY_NAME.items() if names.fullmatch(name))
            if (folder, is_text) in seen:
                break
            seen.add((folder, is_text))
            if found := next((each for each in formats if has_marker(folder, each)), None):
                yield LoggedTable(folder, found)
            if not folder:
                break
            folder, _, name = folder.rpartition("/")


def table_around(folder: str, has_marker: HasMarker = has_local_marker) -> LoggedTable | None:
    """The table whose root is this folder or holds it."""
    return next(find_tables([f"{folder.rstrip('/')}/"], has_marker), None)


def problem_with_delta_path(path: str) -> str | None:
    """Why a Delta table cannot have this path, or None. The deltalake package panics on some characters."""
    return "a Delta table's path cannot hold [, ] or |" if re.search(r"[\[\]|]", path) else None


def committed_by_stream(root: str) -> set[Path]:
    """The files of a stream's finished batches. Every tenth batch's entry also lists those before it."""
    entries = {int(each.stem): each for each in Path(root, STREAM_SINK.marker).glob("[0-9]*") if each.stem.isdigit()}
    first = max((number for number, each in entries.items() if each.suffix == ".compact"), default=0)
    files = set()
    for number in range(first, max(entries, default=-1) + 1):
        try:
            _version, *lines = entries[number].read_text("utf-8").splitlines()
            paths = [unquote(json.loads(line)["path"]).split("/") for line in lines]
        except (ValueError, KeyError, TypeError):
            raise DataAccessError(f"batch {number} is missing or damaged in {STREAM_SINK.marker}") from None
        # The log has each file's URL as the cluster saw it. Below the root there are only partitions.
        for *folders, name in paths:
            partition = list(takewhile(lambda each: "=" in each and each != Path(root).name, reversed(folders)))
            files.add(Path(root, *reversed(partition), name))
    return files
