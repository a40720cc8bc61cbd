"""What the connections to PostgreSQL and DuckDB share."""

from __future__ import annotations

import threading
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, TypeVar

import polars as pl

from sparkdq.backends.database.connection import Database, RemoteTable
from sparkdq.exceptions import DataAccessError
from sparkdq.io.databases.interruption import interruptibly
from sparkdq.io.lazy import on_each_run
from sparkdq.io.scratch import Scratch

Outcome = TypeVar("Outcome")


class Connection(Database):
    def __init__(self, address: str) -> None:
        super().__init__(address)
        self._lock = threading.RLock()
        self.is_closed = False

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
    def _fetch(self, sql: str) -> pl.DataFrame: ...

    @abstractmethod
    def _download(self, sql: str) -> pl.LazyFrame: ...

    @abstractmethod
    def _cancel(self) -> None:
        """Stop the statement that another thread is running."""

    def fetch(self, sql: str) -> pl.DataFrame:
        return self.interruptibly(lambda: self._fetch(sql))

    def download(self, sql: str) -> pl.LazyFrame:
        with (scratch := Scratch(())).collecting():
            return on_each_run(self.interruptibly(lambda: self._download(sql)), lambda: scratch)

    def interruptibly(self, call: Callable[[], Outcome]) -> Outcome:
        with self._lock:
            if self.is_closed:
                raise DataAccessError(f"{self.address}: the run is closed, so its rows can no longer be read.")
            return interruptibly(call, self._cancel)
