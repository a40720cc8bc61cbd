"""A session of DuckDB. A file is opened read-only, and a user's connection is left as it was."""

from __future__ import annotations

import json
import re
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import polars as pl

from sparkdq.backends.database.connection import RemoteTable, StatementError, native_name
from sparkdq.backends.database.stored import dtype_of, shown_type
from sparkdq.backends.sql.duckdb import DUCKDB
from sparkdq.exceptions import DataAccessError, system_cause
from sparkdq.io.databases.connection import Connection
from sparkdq.io.databases.constraints import collected
from sparkdq.io.databases.duckdb.columns import described
from sparkdq.io.databases.staging import stage
from sparkdq.io.databases.statements import enclosed, name_parts, qualified

_RELATION, _BATCH_ROWS = "_dq_relation", 122_880
_HAS_OWN_OBJECTS = """SELECT EXISTS (FROM duckdb_tables() WHERE temporary)
OR EXISTS (FROM duckdb_views() WHERE temporary AND NOT internal)
OR EXISTS (FROM duckdb_functions() WHERE database_name = 'temp') OR EXISTS (FROM duckdb_variables())"""
_SESSION = ("search_path", "TimeZone", "integer_division")
_CONSTRAINTS = """SELECT
CASE constraint_type WHEN 'NOT NULL' THEN 'required' WHEN 'FOREIGN KEY' THEN 'foreign' ELSE 'key' END AS kind,
constraint_index::text AS name, generate_subscripts(constraint_column_names, 1) AS n,
unnest(constraint_column_names) AS own, IF(schema_name = 'main', '', schema_name || '.') || referenced_table AS target,
unnest(referenced_column_names) AS other, constraint_type <> 'FOREIGN KEY' AS holds FROM duckdb_constraints()
WHERE constraint_type <> 'CHECK' AND database_name || '.' || schema_name || '.' || table_name = {table}"""
_VARYING = re.compile(r"LIMIT|TOP_N|SAMPLE|WINDOW")
_BY_ORDER = ("first", "last", "any_value", "arbitrary", "list", "array_agg", "string_agg", "arg_min", "arg_max", "mode")
_VOLATILE = (
    "SELECT DISTINCT function_name FROM duckdb_functions() WHERE stability <> 'CONSISTENT' AND function_name <> 'error'"
)

Outcome = TypeVar("Outcome")


class DuckDB(Connection):
    name, dialect = "duckdb", DUCKDB

    def __init__(self, place: Any) -> None:
        """`place` is a file's path, a connection or a relation."""
        super().__init__(place if isinstance(place, str) else "duckdb")
        self._relation = place if isinstance(place, duckdb.DuckDBPyRelation) else None
        self._has_transaction = self._has_read = False
        self.session: Any = _open_file(Path(place).expanduser()) if isinstance(place, str) else place
        self._is_ours = isinstance(place, str) or (self._relation is None and _can_be_shared(place))
        if self._is_ours and self.session is place:
            self.session = _beside(place)
        self._closing = weakref.finalize(self, self.session.close if self._is_ours else bool)
        if self._is_ours:
            # A missing table must not be looked for among this package's variables.
            self.session.execute("SET python_enable_replacements = false")
            self._has_transaction = not self._fetch("SELECT current_setting('access_mode') = 'read_only'").item()
            self._begin()

    def _begin(self) -> None:
        if self._has_transaction:
            self.session.execute("BEGIN TRANSACTION READ ONLY")

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            self._closing()

    def describe(self, relation: str) -> RemoteTable:
        everything = f"SELECT * FROM {relation} AS q"
        names, types = self._guarded(lambda: ((rows := self._sql(everything)).columns, rows.types))
        columns = [
            described(name, native_name(n), type) for n, (name, type) in enumerate(zip(names, types, strict=True))
        ]
        return RemoteTable(self, relation, columns, 0)

    def open(self, table: str | None, query: str | None) -> RemoteTable:
        relation = _RELATION if self._relation is not None else enclosed(query) if query else qualified(str(table))
        found = self.describe(relation)
        plan = self._guarded(lambda: self._sql(f"EXPLAIN (FORMAT json) SELECT * FROM {relation} AS q").fetchall()[0][1])
        steps = list(_steps(json.loads(plan)[0]))
        sizes = (each["extra_info"].get("Estimated Cardinality") for each in steps)
        scans_only_tables = all(each["children"] or _is_constant_or_table(each) for each in steps)
        found = replace(
            found,
            estimated_rows=max((int(size) for size in sizes if size), default=0),
            is_repeatable=self._is_ours and scans_only_tables,
            needs_copy=self._reason_to_copy(steps, plan),
        )
        if not (identity := table and self._identity(table, steps)):
            return found
        return replace(found, constraints=collected(self._constraint_rows(identity), enforced=True), identity=identity)

    def _reason_to_copy(self, steps: list[Mapping[str, Any]], plan: str) -> str | None:
        if collation := self._fetch("SELECT current_setting('default_collation')").item():
            return f"DuckDB's default_collation is {collation}"
        called = set(re.findall(r"(\w+)\W{0,2}\(", plan))
        parts = [each["name"] for each in steps if _VARYING.search(each["name"])]
        parts += sorted(called.intersection([*_BY_ORDER, *self._fetch(_VOLATILE).to_series()])) if called else []
        return f"with {parts[0]}, it may give other rows each time that it is read" if parts else None

    def _identity(self, table: str, steps: list[Mapping[str, Any]]) -> str | None:
        """The full name of a table. None for a view."""
        name = self.dialect.text(name_parts(table)[-1])
        is_view = self._fetch(f"SELECT count(*) FROM duckdb_views() WHERE lower(view_name) = lower({name})").item()
        return None if is_view else steps[-1]["extra_info"].get("Table")

    def constraint_rows(self, table: str) -> list[Any]:
        identity = self.open(table, None).identity
        return self._constraint_rows(identity) if identity else []

    def _constraint_rows(self, identity: str) -> list[Any]:
        return self._fetch(_CONSTRAINTS.format(table=self.dialect.text(identity))).rows()

    def copy(self, table: RemoteTable, with_rows: bool) -> tuple[pl.LazyFrame, list[str]]:
        values = (
            f"{each.nanoseconds[0] if each.nanoseconds else each.sql} AS c{n}" for n, each in enumerate(table.columns)
        )
        rows = self.download(f"SELECT {', '.join(values)} FROM {table.source}{'' if with_rows else ' LIMIT 0'}")
        return rows.select(
            pl.nth(n).cast(dtype_of(shown_type(each))).alias(each.name) for n, each in enumerate(table.columns)
        ), []

    def fetch(self, sql: str) -> pl.DataFrame:
        rows, self._has_read = super().fetch(sql), True
        return rows

    def download(self, sql: str) -> pl.LazyFrame:
        rows, self._has_read = super().download(sql), True
        return rows

    def _sql(self, sql: str) -> Any:
        if self._relation is not None:
            return self._relation.query(_RELATION, sql)
        (statement, *others) = self.session.extract_statements(sql)
        if others:
            raise DataAccessError("a query is one SELECT, and this is several statements")
        return self.session.sql(statement)

    def _fetch(self, sql: str) -> pl.DataFrame:
        return self._guarded(lambda: pl.DataFrame(self._sql(sql).materialize()))

    def _download(self, sql: str) -> pl.LazyFrame:
        return self._guarded(lambda: stage(self._sql(sql).to_arrow_reader(_BATCH_ROWS)))

    def _cancel(self) -> None:
        if self._relation is None:
            self.session.interrupt()

    def _guarded(self, read: Callable[[], Outcome]) -> Outcome:
        try:
            return read()
        except (duckdb.Error, OSError) as error:  # Arrow's reader raises the second kind.
            failure = StatementError(_cause(error))
        # A failure ends DuckDB's transaction. Another will do only while no figure has come from this one.
        if self._has_transaction and not self._has_read:
            self.session.execute("ROLLBACK")
            self._begin()
        raise failure


def _open_file(path: Path) -> Any:
    if not path.is_file():
        raise DataAccessError("no such file")
    try:
        try:
            return duckdb.connect(path, read_only=True)
        except duckdb.ConnectionException:  # This process has it open for writing, and may not open it in another way.
            return duckdb.connect(path)
    except duckdb.Error as error:
        is_locked = "lock" in str(error)
        raise DataAccessError("another process has it open for writing" if is_locked else _cause(error)) from None


def _can_be_shared(connection: Any) -> bool:
    """Whether a second session sees what this one does: it has no temporary objects, and no open transaction."""
    try:
        first, second = (connection.sql("SELECT txid_current()").fetchall() for _ in range(2))
        return first != second and not connection.sql(_HAS_OWN_OBJECTS).fetchall()[0][0]
    except duckdb.Error as error:
        raise DataAccessError(_cause(error)) from None


def _beside(connection: Any) -> Any:
    """A second session, in which names and times mean the same."""
    session = connection.cursor()
    for name in _SESSION:
        ((value,),) = connection.sql(f"SELECT current_setting('{name}')::text").fetchall()
        session.execute(f"SET SESSION {name} = {DUCKDB.text(value)}")
    return session


def _steps(step: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield step
    for each in step["children"]:
        yield from _steps(each)


def _is_constant_or_table(step: Mapping[str, Any]) -> bool:
    return "Table" in step["extra_info"] or step["name"] in ("DUMMY_SCAN", "EMPTY_RESULT", "CTE_SCAN", "DELIM_SCAN")


def _cause(error: Exception) -> str:
    """These kinds of error are about the statement. The messages of others may quote a row's value."""
    if cause := system_cause(error):
        return cause
    about_statement = (
        duckdb.ProgrammingError,
        duckdb.IOException,
        duckdb.ConnectionException,
        duckdb.TransactionException,
    )
    if isinstance(error, about_statement) and not isinstance(error, duckdb.InvalidInputException):
        return str(error).partition("\n")[0].partition(": ")[2].rstrip(".!")
    return f"the query failed while its rows were read ({type(error).__name__})"
