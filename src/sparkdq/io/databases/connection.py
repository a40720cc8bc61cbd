"""What the connections to PostgreSQL and DuckDB share."""

from __future__ import annotations

import threading
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import polars as pl

from sparkdq.backends.database.connection import Database, RemoteTable
from sparkdq.exceptions import DataAccessError
from sparkdq.io.databases.interruption import interruptibly
from sparkdq.io.lazy import on_each_run
from sparkdq.io.scratch import Scratch

Outcome = TypeVar("Outcome")


class Connection(Database):
    _closing: Callable[[], object]
    """Gives back what the driver holds. It may be called more than once."""

    def __init__(self, address: str) -> None:
        super().__init__(address)
        self._lock = threading.RLock()
        self.is_closed = False
        self._copies: WeakKeyDictionary[RemoteTable, pl.LazyFrame] = WeakKeyDictionary()

    @abstractmethod
    def open(self, table: str | None, query: str | None) -> RemoteTable:
        """Describe a table or a query, and read none of its rows."""

    def examined(self, table: RemoteTable) -> RemoteTable:
        """The table, with columns that suit the values that it has, so that none of those is odd."""
        return table

    @abstractmethod
    def constraint_rows(self, table: str) -> list[Any]:
        """The constraints of a table, as `constraints.collected` takes them."""

    @abstractmethod
    def table_rows(self) -> list[Any]:
        """The users' tables and views, as `listing.list_tables` takes them."""

    @abstractmethod
    def _fetch(self, sql: str) -> pl.DataFrame: ...

    @abstractmethod
    def _download(self, sql: str) -> pl.LazyFrame: ...

    @abstractmethod
    def _cancel(self) -> None:
        """Stop the statement that another thread is running."""

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            self._closing()

    def fetch(self, sql: str) -> pl.DataFrame:
        return self.interruptibly(lambda: self._fetch(sql))

    def download(self, sql: str) -> pl.LazyFrame:
        with (scratch := Scratch(())).collecting():
            return on_each_run(self.interruptibly(lambda: self._download(sql)), lambda: scratch)

    def altered_column(self, table: RemoteTable) -> str | None:
        """A column with a value that is read as another. For a table that was copied, the copy tells."""
        if not (position := _altered_position(table)):
            return None
        if table in self._copies:
            found = self._copies[table].select(pl.last().min()).collect(engine="streaming").item()
        else:
            found = self.fetch(f"SELECT min({position}) AS n FROM {table.source}").item()
        return None if found is None else table.columns[found].name

    def _download_copy(self, table: RemoteTable, values: str, source: str) -> pl.LazyFrame:
        """These values of a table, and after them what `altered_column` needs once the snapshot has ended."""
        position = _altered_position(table)
        rows = self.download(f"SELECT {values}{f', {position} AS altered' if position else ''} FROM {source}")
        self._copies[table] = rows
        return rows

    def interruptibly(self, call: Callable[[], Outcome]) -> Outcome:
        with self._lock:
            if self.is_closed:
                raise DataAccessError(f"{self.address}: the run is closed, so its rows can no longer be read.")
            return interruptibly(call, self._cancel)


def _altered_position(table: RemoteTable) -> str | None:
    """SQL for the first column in which a row's value is read as another. None if there can be none."""
    cases = [f"WHEN {each.altered} THEN {n}" for n, each in enumerate(table.columns) if each.altered]
    return f"CASE {' '.join(cases)} END" if cases else None
