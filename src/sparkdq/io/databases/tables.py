"""A table or a query of a database, and how a run opens it: in place if it can, and else as a copy."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from sparkdq.exceptions import DataAccessError, errors_within, needs_extra
from sparkdq.io.databases.addresses import Kind, database_file, kind_of
from sparkdq.io.databases.constraints import collected
from sparkdq.io.lazy import on_each_run
from sparkdq.io.scratch import Scratch
from sparkdq.io.source import Source
from sparkdq.io.urls import shown
from sparkdq.locations import Location, local_path
from sparkdq.snapshot import Snapshot
from sparkdq.sql.syntax.type_names import parse_type

if TYPE_CHECKING:
    from sparkdq.backends.database.connection import RemoteTable
    from sparkdq.core.read_options import ReadOptions
    from sparkdq.io.databases.connection import Connection
    from sparkdq.optimize.rewrite import Constraints

Looks = Literal["never", "if needed", "always"]
"""When a table's values are looked at as it is opened, to tell its types."""


def require_relation(options: ReadOptions) -> None:
    if not (options.table or options.query):
        raise DataAccessError("say what to read, with --table or --query, or with `table` or `query` under `read`")
    if variable := re.search(r"\$\{[^{}]*\}", options.table or options.query or ""):
        raise DataAccessError(f'{variable[0]} has no value. Declare it under "variables" in the suite')


@dataclass(frozen=True, eq=False)
class DatabaseTable:
    """Names a table or a query. Each run that is given it sees its rows as they are then."""

    place: Any = field(repr=False)
    """A URL, a file's path, or a connection or a relation of DuckDB."""
    options: ReadOptions = field(repr=False)

    @property
    def file(self) -> str | None:
        return database_file(self.place) or local_path(self.place) if isinstance(self.place, str) else None

    @property
    def name(self) -> str:
        """Its database's address, as it may be shown."""
        return shown(database_file(self.place) or self.place) if isinstance(self.place, str) else "duckdb"

    @property
    def kind(self) -> Kind:
        if kind := kind_of(self.place) if isinstance(self.place, str) else "duckdb":
            return kind
        raise DataAccessError("a table or a query is read from sqlite://, postgresql://, duckdb:// or catalog://")

    def copy(self) -> Source:
        """Its rows, as they are now."""
        with Connections() as connections:
            return connections.open(self, in_place=False)

    def constraints(self, connections: Connections) -> Constraints:
        """Those that the table declares, whether or not they are enforced."""
        with _blaming(self):
            if self.kind != "sqlite":
                return collected(connections.to(self).constraint_rows(str(self.options.table)))
            from sparkdq.io.databases.sqlite import constraint_rows

            return collected(constraint_rows(Path(str(self.file)).expanduser(), str(self.options.table)))

    def neighbours(self, connections: Connections) -> list[Any]:
        """A row for each table and view of its database."""
        with _blaming(self):
            if self.kind != "sqlite":
                return connections.to(self).table_rows()
            from sparkdq.io.databases.sqlite import table_rows

            return table_rows(Path(str(self.file)).expanduser())


class Connections:
    """A run's connections, one to each database, so that its tables there share a snapshot and can be joined."""

    def __init__(self, looks: Looks = "always") -> None:
        self.looks = looks
        self._open: dict[object, Connection] = {}
        self.tables: dict[RemoteTable, DatabaseTable] = {}
        """Those that were opened in place."""
        self.read: dict[DatabaseTable, None] = {}
        """All that were opened."""

    def __enter__(self) -> Connections:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for connection in self._open.values():
            connection.close()

    def existing(self, table: DatabaseTable) -> Connection | None:
        """The connection to a table's database, if one is open."""
        connection = self._open.get(_key(table))
        return None if connection is None or connection.is_closed else connection

    def to(self, table: DatabaseTable) -> Connection:
        if (key := _key(table)) not in self._open:
            if table.kind == "duckdb":
                from sparkdq.io.databases.duckdb.connection import DuckDB

                self._open[key] = DuckDB(table.file or table.place)
            else:
                from sparkdq.io.databases.postgresql.connection import PostgreSQL

                self._open[key] = PostgreSQL(table.place)
        return self._open[key]

    def open(self, table: DatabaseTable, in_place: bool = True, is_reference: bool = False) -> Source:
        options, snapshot = table.options, Snapshot([table.file] if table.file else [])
        scratch = Scratch([str(Location.of(table.file or table.name))])
        self.read[table] = None
        with _blaming(table), scratch.collecting():
            about: dict[str, object] = {"path": table.name, "format": table.kind}
            about |= {"query": options.query} if options.query else {"table": options.table} if options.table else {}
            if table.kind == "sqlite":
                from sparkdq.io.databases.sqlite import read_sqlite

                rows, reason, altered = read_sqlite(Path(str(table.file)).expanduser(), options), None, None
            else:
                connection = self.to(table)
                remote = connection.open(options.table, options.query)
                snapshot = Snapshot(addresses=None) if remote.may_read_files else snapshot
                reason = remote.needs_copy or _reason_in(options, remote)
                if in_place and not reason and self._must_examine(remote, is_reference):
                    reason = (remote := connection.examined(remote)).needs_copy
                altered = partial(connection.altered_column, remote)
                if in_place and not reason:
                    from sparkdq.backends.database.stored import without_rows

                    self.tables[remote] = table
                    snapshot = replace(snapshot, is_repeatable=remote.is_repeatable)
                    frame = without_rows(remote)
                    return Source(frame, about, snapshot=snapshot, remote=remote, table=table, altered_column=altered)
                rows, reason = connection.copy(remote, with_rows=self.looks != "never"), reason if in_place else None
            from sparkdq.io.databases.copies import copied

            source = replace(copied(*rows, options, about), table=table, altered_column=altered)
        return replace(source, frame=on_each_run(source.frame, lambda: scratch), snapshot=snapshot, why_copied=reason)

    def close_idle(self) -> None:
        """Close the connections whose tables have all been copied."""
        used = [each.database for each in self.tables]
        for key in [key for key, connection in self._open.items() if connection not in used]:
            self._open.pop(key).close()

    def _must_examine(self, table: RemoteTable, is_reference: bool) -> bool:
        if self.looks != "if needed":
            return self.looks == "always"
        # A check of the schema reads no value, but needs the data's own types.
        is_sized = is_reference or all(each.is_sized for each in table.columns)
        return table.relation in table.database.doubted or not is_sized


def _key(table: DatabaseTable) -> object:
    place = str(Location.of(table.file)) if table.file else table.place
    return place if isinstance(place, str) else id(place)


def _reason_in(options: ReadOptions, table: RemoteTable) -> str | None:
    """Why the options call for a copy, if they do."""
    own = {each.name.lower(): each.type for each in table.columns}
    if any(own.get(name.lower()) != parse_type(type) for name, type in options.types.items()):
        return "`read.types` gives a column another type than its own"
    return "`read.null-values` is given" if options.null_values else None


@contextmanager
def _blaming(table: DatabaseTable) -> Iterator[None]:
    with errors_within(table.name):
        try:
            yield
        except ImportError:
            extra = "duckdb" if table.kind == "duckdb" else "db"
            raise DataAccessError(needs_extra("a database", extra)) from None
        except OSError as error:
            raise DataAccessError(str(error.strerror or error)) from None
