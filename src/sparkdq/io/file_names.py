"""Name each row's file or table.

A reader of several files adds the hidden column `_dq_input_file`: each row's path below the folder that all the files
share. Both engines leave it out of a query that does not read it. One file, or a table, needs no such column.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sparkdq.backends.stored import INPUT_FILE, Stored
from sparkdq.io.urls import shown
from sparkdq.plan.table import RowFiles
from sparkdq.sql import Expr, literal, types
from sparkdq.sql.binder import sql
from sparkdq.sql.expression import null

if TYPE_CHECKING:
    from sparkdq.io.inputs import Inputs
    from sparkdq.io.source import Source

_TABLE_FORMATS = ("delta", "iceberg")


def shared_folder(paths: Iterable[object]) -> str:
    """The folder that holds all these paths or URLs, with its last separator."""
    start = os.path.commonprefix([str(each) for each in paths])  # noqa: RUF071  (`commonpath` mangles URLs.)
    return start[: max(start.rfind("/"), start.rfind(os.sep)) + 1]


def row_source(inputs: Inputs) -> Expr:
    """Each row's file or table, without credentials, for a plan to read. It is NULL for a frame."""
    if files := inputs.catalog.files:
        return files.path()
    if (source := inputs.source) is None:
        return literal(shown(inputs.address)) if inputs.address else null(types.STRING)
    address, table = str(source.description["path"]), source.description.get("table")
    return literal(f"{address}#{table}" if source.table and table else address)


def row_files(source: Source | None, data: Stored) -> RowFiles | None:
    if source is None or not (files := source.files) or source.description.get("format") in _TABLE_FORMATS:
        return None
    if len(files) == 1:
        return RowFiles(lambda: literal(_shown(next(iter(files)))), None)
    if INPUT_FILE not in data.positions:
        return None
    file = data.column_named(INPUT_FILE)
    return RowFiles(lambda: sql("concat(:folder, :file)", folder=_shown(shared_folder(files)), file=file), file)


def _shown(address: str) -> str:
    return shown(address) if "://" in address else address
