"""What may already be at an output's place, and stand in its way."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from sparkdq.io.table_formats import DELTA, ICEBERG, LoggedTable, problem_with_delta_path, table_around

if TYPE_CHECKING:
    from sparkdq.io.outputs.targets import Target

LOADS_FOLDER = "_sparkdq_loads"
_MARKERS = re.compile(r"_SUCCESS|\.DS_Store|_(started|committed)_\w+")


def local_problem(target: Target) -> str | None:
    path = target.path
    if not target.nearest_folder.is_dir():
        return f"{target.nearest_folder.name} is a file, and not a folder"
    if target.format == "delta" and (problem := problem_with_delta_path(str(path))):
        return problem
    table = table_around(path.as_posix())
    if problem := problem_in_table(target, table, path.as_posix()):
        return problem
    if not path.exists():
        return None
    if not path.is_dir():
        if not path.is_file():
            return "it is neither a regular file nor a folder"
        if target.is_parquet_folder or target.format == "delta":
            return "it is a file, and this output is a folder"
    elif target.format not in ("parquet", "delta"):
        return "it is a folder"
    elif not any(path.iterdir()):
        return None
    elif target.format == "delta" and not (path / "_delta_log").is_dir():
        return "it is a folder that is not a Delta table"
    elif target.format == "parquet" and (
        other := next((each for each in path.iterdir() if is_foreign(each.name, each.is_dir())), None)
    ):
        return f"it holds {other.relative_to(path)}, so it is not a plain folder of Parquet files"
    return "it exists. Give overwrite or append" if target.mode == "new" else None


def problem_in_table(target: Target, table: LoggedTable | None, path: str) -> str | None:
    """Why the target cannot be written in this table, which takes only a commit at its root. None if it can."""
    if table is None:
        return None
    if table.root != path.rstrip("/"):
        return f"it lies inside {table.name}, which is {table.format.title}"
    if table.format is ICEBERG:
        return "it is an Iceberg table, which is written through its catalog, as iceberg://CATALOG/db.table"
    if table.format is not DELTA:
        return f"it is {table.format.title}"
    return None if target.format == "delta" else "it is a Delta table. Give the format delta"


def is_foreign(name: str, is_folder: bool) -> bool:
    """Whether an entry of a Parquet folder is something that no run has put there."""
    if is_folder:
        return not name.startswith(".sparkdq-") and name != LOADS_FOLDER
    # Spark leaves checksums and markers of its commits.
    return not name.endswith((".parquet", ".crc")) and not _MARKERS.fullmatch(name)
