"""Fit rows to a table that exists, provided that no value changes."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from sparkdq.backends.database.connection import StatementError
from sparkdq.io.outputs.column_types import ColumnTypeError
from sparkdq.io.outputs.databases.writer import Writer

_ZONED = re.compile(r"(?i)with time zone|timestamptz")
_UNZONED = re.compile(r"(?i)\b(date|timestamp(_\w+)?)\b")


class StagedColumn(NamedTuple):
    sql: str
    type: str


def matching_name(name: str, ours: Collection[str], theirs: Collection[str]) -> str | None:
    """The table's column for one of ours. Letter case counts only where it tells two columns apart."""
    if name in theirs:
        return name
    alike, rivals = ([each for each in names if each.lower() == name.lower()] for names in (theirs, ours))
    return alike[0] if len(alike) == len(rivals) == 1 else None


def fitted(writer: Writer, staged: str, columns: Mapping[str, StagedColumn], types: Mapping[str, str]) -> list[str]:
    """The SQL of each column, in the type that `types` has for its name."""
    return [_fitted(writer, staged, name, column, types[name]) for name, column in columns.items()]


def _fitted(writer: Writer, staged: str, name: str, column: StagedColumn, wanted: str) -> str:
    value, own = column
    if own == wanted:
        return value
    if not writer.rows(f"SELECT 1 FROM {staged} WHERE {value} IS NOT NULL LIMIT 1"):
        return f"CAST(NULL AS {wanted})"
    cast = f"CAST({value} AS {wanted})"
    # Some types have no equality, and some collations a loose one. Only a plain numeric has several texts for a value.
    compared = "{}" if own in ("numeric", "numeric[]") else 'CAST({} AS text) COLLATE "C"'
    before, after = compared.format(value), compared.format(f"CAST({cast} AS {own})")
    with suppress(StatementError):
        changed = f"SELECT 1 FROM {staged} WHERE ({before}) IS DISTINCT FROM ({after}) LIMIT 1"
        if {_clock(own), _clock(wanted)} != {"instant", "local"} and not writer.rows(changed):
            return cast
    raise ColumnTypeError.of(name, wanted, own)


def _clock(type: str) -> str | None:
    """Going from one kind to the other would take a guess at the time zone."""
    return "instant" if _ZONED.search(type) else "local" if _UNZONED.match(type) else None
