"""A session of DuckDB. A file is opened read-only, and a user's connection is left as it was."""

from __future__ import annotations

import json
import re
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import polars as pl

from sparkdq.backends.database.connection import RemoteTable, StatementError, native_name
from sparkdq.backends.database.stored import dtype_of, shown_type
from sparkdq.backends.sql.duckdb import DUCKDB
from sparkdq.exceptions import DataAccessError
from sparkdq.io.databases.connection import Connection
from sparkdq.io.databases.constraints import collected
from sparkdq.io.databases.duckdb.columns import described
from sparkdq.io.databases.duckdb.sessions import Sessions, can_be_shared, cause, open_file
from sparkdq.io.databases.staging import stage
from sparkdq.io.databases.statements import enclosed, name_parts, qualified
from sparkdq.snapshot import Snapshot

_RELATION, _BATCH_ROWS = "_dq_relation", 122_880
_CONSTRAINTS = """SELECT
CASE constraint_type WHEN 'NOT NULL' THEN 'required' WHEN 'FOREIGN KEY' THEN 'foreign' ELSE 'key' END AS kind,
constraint_index::text AS name, generate_subscripts(constraint_column_names, 1) AS n,
unnest(constraint_column_names) AS own, IF(schema_name = 'main', '', schema_name || '.') || referenced_table AS target,
unnest(referenced_column_names) AS other, constraint_type <> 'FOREIGN KEY' AS holds FROM duckdb_constraints()
WHERE constraint_type <> 'CHECK' AND database_name || '.' || schema_name || '.' || table_name = {table}"""
# A schema that has the database's own name is ambiguous without it.
_TABLES = """SELECT table_schema, table_name, table_type = 'VIEW' AS is_view,
CASE lower(table_schema) WHEN 'main' THEN 1 WHEN lower(table_catalog) THEN 3 ELSE 2 END AS parts, table_catalog
FROM information_schema.tables WHERE table_catalog = current_database()"""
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
        self._is_file = isinstance(place, str)
        self._start(open_file(Path(place).expanduser()) if self._is_file else place)
        self.is_alone = self._is_file and self._is_frozen
        """Whether nothing else can write to its file."""

    def _start(self, origin: Any) -> None:
        self._origin, self.is_closed = origin, False
        is_ours = self._is_file or (self._relation is None and can_be_shared(origin))
        self._sessions = Sessions(self._origin) if is_ours else None
        closing = ExitStack()
        for each in filter(None, (self._origin if self._is_file else None, self._sessions)):
            closing.callback(each.close)
        self._closing = weakref.finalize(self, closing.close)

    @property
    def session(self) -> Any:
        return self._sessions.current if self._sessions else self._origin

    @property
    def _is_frozen(self) -> bool:
        return self._sessions is not None and self._sessions.is_frozen

    @contextmanager
    def beside_a_writer(self) -> Iterator[None]:
        """A process can have a file open in only one way. In this block, that way lets another session write."""
        if not (self._is_file and self._is_frozen):
            yield
            return
        path = Path(self.address).expanduser()
        files = Snapshot.of_local_files((), [str(path), f"{path}.wal"])
        try:
            self.close()
            self._start(duckdb.connect(path))
            files.require_unchanged()
            yield
        finally:
            self.close()
            with suppress(DataAccessError):  # If another process has taken the file, the run stays closed.
                self._start(open_file(path))

    def tables_read(self, relation: str) -> set[str]:
        """The full names of the tables behind a relation, even those that the optimiser finds it can skip."""
        shown = self._fetch("SELECT current_setting('explain_output')").item()
        self._guarded(lambda: self._sql("SET explain_output = 'all'"))
        try:
            plan = self._guarded(lambda: self._sql(f"EXPLAIN (FORMAT json) FROM {relation} AS q").fetchall()[0][1])
        finally:
            self._guarded(lambda: self._sql(f"SET explain_output = {self.dialect.text(shown)}"))
        return {name for each in _steps(json.loads(plan)[0]) if (name := each["extra_info"].get("Table"))}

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
            is_repeatable=self._sessions is not None and scans_only_tables,
            may_read_files=not scans_only_tables,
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

    def table_rows(self) -> list[Any]:
        return self.fetch(_TABLES).rows()

    def _constraint_rows(self, identity: str) -> list[Any]:
        return self._fetch(_CONSTRAINTS.format(table=self.dialect.text(identity))).rows()

    def copy(self, table: RemoteTable, with_rows: bool) -> tuple[pl.LazyFrame, list[str]]:
        values = (
            f"{each.nanoseconds[0] if each.nanoseconds else each.sql} AS c{n}" for n, each in enumerate(table.columns)
        )
        rows = self._download_copy(table, ", ".join(values), f"{table.source}{'' if with_rows else ' LIMIT 0'}")
        return rows.select(
            pl.nth(n).cast(dtype_of(shown_type(each))).alias(each.name) for n, each in enumerate(table.columns)
        ), []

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
            problem = cause(error)
        goes_on = self._sessions is None or self._sessions.recover()
        failure = (
            StatementError(problem)
            if goes_on
            else DataAccessError(f"{problem}, which ended its snapshot. Give the engine polars, to check a copy")
        )
        raise failure


def _steps(step: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield step
    for each in step["children"]:
        yield from _steps(each)


def _is_constant_or_table(step: Mapping[str, Any]) -> bool:
    return "Table" in step["extra_info"] or step["name"] in ("DUMMY_SCAN", "EMPTY_RESULT", "CTE_SCAN", "DELIM_SCAN")
