"""The tables and views that a database holds."""

from __future__ import annotations

from typing import NamedTuple

from sparkdq.backends.sql.common.dialect import quoted
from sparkdq.core.read_options import ReadOptions
from sparkdq.io.databases.statements import name_parts
from sparkdq.io.databases.tables import Connections, DatabaseTable


class Listed(NamedTuple):
    schema: str
    name: str
    is_view: bool
    table: str
    """As `read.table` takes it."""


def list_tables(place: str, connections: Connections) -> list[Listed]:
    """Those of the users, by schema and name. The role may not be allowed to read them all."""
    database, found = DatabaseTable(place, ReadOptions()), []
    # `needed` is how many parts of the full name it takes to find the table.
    for schema, name, is_view, needed, catalog in database.neighbours(connections):
        parts = [quoted(part) if {".", '"'} & set(part) else part for part in (catalog, schema, name)[-needed:]]
        found.append(Listed(schema, name, bool(is_view), name if database.kind == "sqlite" else ".".join(parts)))
    return sorted(found)


def identity(table: DatabaseTable, name: str) -> str:
    """One spelling of a name in this table's database, whether it comes from a listing or from a foreign key."""
    if table.kind == "sqlite":
        return name.lower()
    parts = name_parts(name)[-2:]
    return ".".join(parts).lower() if table.kind == "duckdb" else ".".join(map(quoted, parts))
