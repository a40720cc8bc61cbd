"""A connection that may write, and what it has to know of its kind of database."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, ClassVar, NamedTuple

import polars as pl

from sparkdq.backends.database.connection import native_name
from sparkdq.backends.database.selection import SelectedRows
from sparkdq.backends.sql.common.dialect import DatabaseDialect, quoted
from sparkdq.exceptions import DataAccessError
from sparkdq.io.databases.connection import Connection
from sparkdq.io.databases.interruption import interruptibly
from sparkdq.io.databases.statements import enclosed, qualified
from sparkdq.io.databases.tables import DatabaseTable

GENERATED = "the table computes a column that these rows have too. Leave that column out, or write to a plain table"
UNCOMPUTABLE = "a CHECK, an index, a default or a generated column of the table cannot be computed for one of the rows"


class TableName(NamedTuple):
    catalog: str
    schema: str
    table: str

    @property
    def sql(self) -> str:
        return ".".join(map(quoted, self))


class Writer(ABC):
    """Outside `transaction`, it changes only temporary tables of its own."""

    kind: ClassVar[str]
    dialect: ClassVar[DatabaseDialect]
    takes_any_time: ClassVar[bool] = False
    """Whether `ingest` keeps infinite timestamps, and those with nanoseconds."""
    overriding: ClassVar[str] = ""
    """What makes an INSERT keep its own values for a column that numbers itself."""
    identity: object
    """Equal for two writers to one database, however its address is spelled."""
    close: Callable[[], object]
    role = ""
    is_in_transaction = False

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return interruptibly(lambda: self._rows(sql), self._cancel)

    def value(self, sql: str) -> Any:
        return self.rows(sql)[0][0]

    def execute(self, sql: str) -> int:
        """Gives the number of rows that an INSERT added."""
        return interruptibly(lambda: self._execute(sql), self._cancel)

    @contextmanager
    def transaction(self, begin: str = "BEGIN") -> Iterator[None]:
        """It is rolled back unless the block calls `commit`."""
        self.is_in_transaction = True
        try:
            self.execute(begin)
            yield
        finally:
            if self.is_in_transaction:
                self.is_in_transaction = False
                with suppress(DataAccessError):  # The server rolls back for a connection that is lost.
                    self.execute("ROLLBACK")

    def check_constraints(self) -> None:  # noqa: B027
        """Raise now for what would fail the commit, when the other output may be published already."""

    def commit(self) -> None:
        self.execute("COMMIT")
        self.is_in_transaction = False

    def temporary(self, select: str, kind: str = "TABLE") -> str:
        """The name of a new table or view of these rows, which lasts as long as the connection."""
        name = temporary_name()
        self.execute(f"CREATE TEMPORARY {kind} {name} AS {select}")
        return name

    @abstractmethod
    def resolve(self, table: str) -> TableName:
        """The table that a name means, whether or not it exists."""

    @abstractmethod
    def exists(self, name: TableName) -> bool:
        """Raises if it is anything but a table."""

    @abstractmethod
    def ensure_schema(self, name: TableName) -> None: ...

    @abstractmethod
    def types(self, relation: str) -> dict[str, str]:
        """Each column's type, in full and in order."""

    @abstractmethod
    def is_read(self, name: TableName, reader: Connection, relation: str) -> bool:
        """Whether a relation, of any database of this kind, has its rows from that table."""

    @abstractmethod
    def own_types(self, reader: Connection, relation: str) -> Mapping[str, str]:
        """For a relation of any database of this kind, the types of its columns that their text can be cast to here."""

    @abstractmethod
    def keep(self, selected: SelectedRows) -> str | None:
        """A temporary table of rows of the run's snapshot. None if this connection cannot see just those."""

    @abstractmethod
    def portable(self, value: pl.Expr, dtype: pl.DataType) -> tuple[pl.Expr, str | None]:
        """A column as `ingest` takes it, and the type that it is then to be cast to."""

    def ingest(self, batches: Any) -> str:
        """A temporary table of the rows of an Arrow reader."""
        name = temporary_name()
        interruptibly(lambda: self._ingest(batches, name), self._cancel)
        return name

    @abstractmethod
    def holding(self, names: Collection[TableName]) -> AbstractContextManager[None]:
        """A transaction, during which no other run writes to these tables."""

    def create_shared(self, what: str) -> None:
        """Run a CREATE ... IF NOT EXISTS that a run with other outputs may be running too."""
        self.execute(f"CREATE {what}")

    def parts(self, name: TableName) -> set[object]:
        """What holds a table's rows. Two tables share rows only if they have a part in common."""
        return {TableName(*map(self.fold, name))}

    def require_plain(self, name: TableName, deletes: bool) -> None:  # noqa: B027
        """Raise if adding rows, or deleting them all, may do anything else. In a transaction, it then stays so."""

    def is_empty(self, name: TableName) -> bool:
        return not self.rows(f"SELECT 1 FROM {name.sql} LIMIT 1")

    @abstractmethod
    def mark(self, added: str) -> str:
        """What to know the rows of a query by, which this transaction has just added to a table."""

    @abstractmethod
    def has_marked(self, name: TableName, mark: str, rows: int) -> bool:
        """Whether a table is sure to have all of those rows still."""

    def require_fitting_names(self, names: Collection[str]) -> None:
        """Raise if the database would change one of them."""
        if "" in names:
            raise DataAccessError("a table and each of its columns need a name")

    def fold(self, name: str) -> str:
        """Equal for names that the database takes for one."""
        return name

    @abstractmethod
    def _rows(self, sql: str) -> list[tuple[Any, ...]]: ...

    @abstractmethod
    def _execute(self, sql: str) -> int: ...

    @abstractmethod
    def _ingest(self, batches: Any, name: str) -> None: ...

    @abstractmethod
    def _cancel(self) -> None: ...

    def _has_same_rows(self, kept: str, selected: SelectedRows) -> bool:
        columns = {native_name(index): selected.table.columns[index].type for index in selected.positions}
        there = selected.table.database.fetch(self.dialect.digest(columns, f"({selected.sql}) AS t")).item()
        return bool(there == self.value(self.dialect.digest(columns, kept)))


def temporary_name() -> str:
    return f"_dq_rows_{os.urandom(8).hex()}"


def relation_of(table: DatabaseTable) -> str:
    """What follows FROM on its reader."""
    query, name = table.options.query, table.options.table
    return enclosed(query) if query else qualified(name) if name else "_dq_relation"
