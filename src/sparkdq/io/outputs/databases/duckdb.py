"""Write to DuckDB."""

from __future__ import annotations

import gc
import json
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import polars as pl

from sparkdq.backends.database.connection import StatementError
from sparkdq.backends.database.selection import SelectedRows
from sparkdq.backends.sql.common.dialect import quoted
from sparkdq.backends.sql.duckdb import DUCKDB
from sparkdq.exceptions import DataAccessError
from sparkdq.files import real_path
from sparkdq.io.databases.connection import Connection
from sparkdq.io.databases.duckdb.connection import DuckDB
from sparkdq.io.databases.duckdb.sessions import beside, cause
from sparkdq.io.databases.statements import name_parts
from sparkdq.io.outputs import renaming
from sparkdq.io.outputs.databases.writer import GENERATED, UNCOMPUTABLE, TableName, Writer
from sparkdq.io.scratch import hidden_folder

# A file admits one process, so only this one's threads can meet in it.
_PUBLISHING = threading.RLock()
_FILES = "SELECT lower(database_name) AS name, path FROM duckdb_databases()"
# DuckDB does not always say which of the two kinds a key is.
_CONSTRAINTS = {"PRIMARY KEY OR UNIQUE": "PRIMARY KEY or UNIQUE"} | {
    each: each for each in ("NOT NULL", "CHECK", "FOREIGN KEY", "PRIMARY KEY", "UNIQUE")
}

Outcome = TypeVar("Outcome")


class DuckDBWriter(Writer):
    kind, dialect = "duckdb", DUCKDB
    takes_any_time = True

    def __init__(self, place: Any, reader: Connection | None) -> None:
        """`place` is a file's path or a connection, and `reader` the run's own session there."""
        self._place, self._reader, self._stack = place, reader, ExitStack()
        self._new: tuple[Path, Path] | None = None
        self.close = self._stack.close
        with ExitStack() as stack:
            session = self._guarded(lambda: self._open(stack))
            self._session = stack.enter_context(closing(session))
            self._stack.push(stack.pop_all())
        self.execute("SET python_enable_replacements = false")
        file = dict(self.rows(_FILES))[self.value("SELECT lower(current_database())")]
        self.identity = real_path(place) if isinstance(place, str) else real_path(file) if file else id(place)

    def _open(self, stack: ExitStack) -> Any:
        if not isinstance(self._place, str):
            return beside(self._place)
        if not (path := real_path(self._place)).exists():
            nearest = next(each for each in path.parents if each.exists())
            self._new = stack.enter_context(hidden_folder(nearest)) / path.name, path
            return duckdb.connect(self._new[0])
        gc.collect()  # Runs that are garbage keep the file open until they are collected.
        if isinstance(self._reader, DuckDB):
            stack.enter_context(self._reader.beside_a_writer())
        return duckdb.connect(path)

    def resolve(self, table: str) -> TableName:
        self.require_fitting_names(parts := name_parts(table))
        ((catalog, schema),) = self.rows("SELECT current_database(), current_schema()")
        name = TableName(*[catalog, schema][: 3 - len(parts)], *parts)
        if len(parts) == 2 and not self._has_schema(name) and parts[0].lower() in dict(self.rows(_FILES)):
            return TableName(parts[0], "main", parts[1])
        return name

    def exists(self, name: TableName) -> bool:
        if self._lists("duckdb_views()", ("database_name", "schema_name", "view_name"), name):
            raise DataAccessError("it is not a table")
        return self._lists("duckdb_tables()", ("database_name", "schema_name", "table_name"), name)

    def _has_schema(self, name: TableName) -> bool:
        return self._lists("duckdb_schemas()", ("database_name", "schema_name"), name)

    def _lists(self, catalog: str, columns: tuple[str, ...], name: TableName) -> bool:
        found = self.rows(f"SELECT {', '.join(columns)} FROM {catalog}")
        return [*map(self.fold, name[: len(columns)])] in ([*map(self.fold, each)] for each in found)

    def fold(self, name: str) -> str:
        return name.encode().lower().decode()  # Only ASCII letters have a case.

    def types(self, relation: str) -> dict[str, str]:
        return {name: type for name, type, *_ in self.rows(f"DESCRIBE {relation}")}

    def is_read(self, name: TableName, reader: Connection, relation: str) -> bool:
        assert isinstance(reader, DuckDB)

        def placed(files: Mapping[str, str | None], catalog: str, *rest: str) -> list[object]:
            file = files.get(catalog.lower())
            return [real_path(file) if file else catalog.lower(), *map(self.fold, rest)]

        theirs = dict(reader.fetch(_FILES).rows())
        read = (placed(theirs, *name_parts(each)) for each in reader.tables_read(relation))
        return placed(dict(self.rows(_FILES)), *name) in read

    def own_types(self, reader: Connection, relation: str) -> Mapping[str, str]:
        found = reader.fetch(f"SELECT column_name, column_type FROM (DESCRIBE SELECT * FROM {relation} AS q)")
        return {name: type for name, type in found.rows() if type.startswith(("UUID", "JSON", "ENUM(", "BIT", "TIME "))}

    def keep(self, selected: SelectedRows) -> str | None:
        reader = selected.table.database
        if reader is not self._reader or not isinstance(reader, DuckDB):
            return None
        kept = self.temporary(selected.sql)
        # Sessions cannot share a snapshot, and another may have written since the run's.
        return kept if reader.is_alone or self._has_same_rows(kept, selected) else None

    def portable(self, value: pl.Expr, dtype: pl.DataType) -> tuple[pl.Expr, str | None]:
        if dtype in (pl.Int128, pl.UInt128):
            return value.cast(pl.String), "hugeint" if dtype == pl.Int128 else "uhugeint"
        return value, None

    @contextmanager
    def holding(self, names: Collection[TableName]) -> Iterator[None]:
        with _PUBLISHING, self.transaction():
            yield

    def mark(self, added: str) -> str:
        """A table has no lasting identity here, so rows are known by the sum of their hashes."""
        names = list(self.types(added))
        return json.dumps([names, str(self.value(f"SELECT sum({self._hash(added, names)}) FROM ({added})"))])

    def has_marked(self, name: TableName, mark: str, rows: int) -> bool:
        """Rows that were added together stay next to each other."""
        with suppress(StatementError, ValueError):  # A column may be gone.
            names, total = json.loads(mark)
            hashes = f"SELECT row_number() OVER () AS n, {self._hash(name.sql, names)} AS hash FROM {name.sql}"
            run = f"sum(hash) OVER (ORDER BY n ROWS {rows - 1} PRECEDING)"
            return bool(self.rows(f"SELECT 1 FROM ({hashes}) QUALIFY {run} = {int(total)} LIMIT 1"))
        return False

    def _hash(self, relation: str, names: Collection[str]) -> str:
        zoned = {self.fold(name) for name, type in self.types(relation).items() if type == "TIMESTAMP WITH TIME ZONE"}
        values = (f"epoch_us({quoted(name)})" if self.fold(name) in zoned else quoted(name) for name in names)
        return f"md5_number_lower(CAST(row({', '.join(values)}) AS text))"

    def ensure_schema(self, name: TableName) -> None:
        self.create_shared(f"SCHEMA IF NOT EXISTS {quoted(name.catalog)}.{quoted(name.schema)}")

    def commit(self) -> None:
        super().commit()
        if self._new:
            self._guarded(lambda: self._session.execute("CHECKPOINT").close())
            made, path = self._new
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                renaming.place(made, path)
            except FileExistsError:
                raise DataAccessError("another run has just made the file. Run again") from None

    def _rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._guarded(lambda: list(self._session.execute(sql).fetchall()), sql)

    def _execute(self, sql: str) -> int:
        return next((count for (count,) in self._rows(sql)), 0)

    def _ingest(self, batches: Any, name: str) -> None:
        self._guarded(lambda: self._session.register(f"{name}_stream", batches))
        self._execute(f"CREATE TEMPORARY TABLE {name} AS FROM {name}_stream")

    def _cancel(self) -> None:
        self._session.interrupt()

    def _guarded(self, run: Callable[[], Outcome], sql: str = "") -> Outcome:
        try:
            return run()
        except duckdb.Error as error:
            failure = _failure(error, sql)
        raise failure


def _failure(error: duckdb.Error, sql: str) -> DataAccessError:
    """In words that hold no row's value."""
    text = str(error)
    if isinstance(error, duckdb.ConstraintException | duckdb.TransactionException):
        kinds = [kind for words, kind in _CONSTRAINTS.items() if words in text.upper()]
        problem = f"the rows break a {kinds[0]} constraint" if kinds else "another session has changed it. Run again"
        return DataAccessError(problem)
    if isinstance(error, duckdb.BinderException) and "generated column" in text:
        return DataAccessError(GENERATED)
    if isinstance(error, duckdb.DataError) and sql.startswith("INSERT"):  # Each value is known to fit by then.
        return DataAccessError(UNCOMPUTABLE)
    if isinstance(error, duckdb.ConnectionException) and "configuration" in text:
        return DataAccessError("this process has it open in another way. Close that connection, or that other run")
    if isinstance(error, duckdb.IOException):
        return DataAccessError("another process has it open" if "lock" in text else cause(error))
    return DataAccessError("it is open read-only") if "read-only mode" in text else StatementError(cause(error))
