"""A read-only transaction in PostgreSQL. Between statements it holds its snapshot, and no lock."""

from __future__ import annotations

import gc
import json
import re
import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

import adbc_driver_manager as adbc
import adbc_driver_postgresql
import polars as pl
import pyarrow as pa

from sparkdq.backends.database.connection import RemoteTable, StatementError, native_name
from sparkdq.backends.polars.types import to_polars
from sparkdq.backends.sql.postgresql import POSTGRESQL
from sparkdq.exceptions import DataAccessError
from sparkdq.io.databases.connection import Connection
from sparkdq.io.databases.constraints import collected
from sparkdq.io.databases.postgresql import catalog, errors
from sparkdq.io.databases.postgresql.columns import NativeColumn
from sparkdq.io.databases.staging import stage
from sparkdq.io.databases.statements import enclosed, qualified
from sparkdq.io.urls import shown
from sparkdq.sql import types

_HOST = r"(\[[\w:.%]+\]|[\w.%-]*)(:\d+)?"
_ADDRESS = re.compile(rf"((?![^@]*[?&]password=)[^@/]*@|(?![^/]*@)){_HOST}(,{_HOST})*(/[^@?]*)?(\?\w+=.*)?")
_OLDEST = 13
_LONGEST_COMPILED = 30_000
"""PostgreSQL takes seconds to compile a longer statement to machine code, which saves a sixth of its time at best."""
_SERVER = """SELECT current_setting('server_version_num')::int / 10000 AS version,
current_setting('server_encoding') AS encoding"""

Outcome = TypeVar("Outcome")


def connect(url: str) -> tuple[adbc.AdbcConnection, Callable[[], object]]:
    """A connection, and what closes it."""
    address = url.partition("://")[2]
    if not (parts := _ADDRESS.fullmatch(address)):
        raise DataAccessError(f"the URL is not postgresql://user:password@host:port/database. {errors.ESCAPE}")
    if added := [
        each for each in ("connect_timeout=10", "client_encoding=UTF8") if each.split("=")[0] + "=" not in address
    ]:
        address += ("&" if parts.groups()[-1] else "?") + "&".join(added)
    for is_last in (False, True):
        try:
            with ExitStack() as stack:
                database = stack.enter_context(adbc_driver_postgresql.connect(f"postgresql://{address}"))
                return stack.enter_context(adbc.AdbcConnection(database)), stack.pop_all().close
        except adbc.Error as error:
            cause = errors.refusal(error)
        # Runs that are garbage keep their connections until they are collected.
        if is_last or "too many" not in cause or not gc.collect():
            break
    # Raised out here, it does not keep the driver's error as its context.
    raise DataAccessError(f"cannot connect: {cause}")


class PostgreSQL(Connection):
    name, dialect = "postgresql", POSTGRESQL

    def __init__(self, url: str) -> None:
        super().__init__(shown(url))
        self.url = url
        self._connection, close = connect(url)
        self._closing = weakref.finalize(self, close)
        self._natives: dict[str, list[NativeColumn]] = {}
        self._execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        version, encoding = self._rows(_SERVER).row(0)
        self._is_old = version < _OLDEST
        self._unfit = f"the server is older than PostgreSQL {_OLDEST}" if self._is_old else None
        self._unfit = self._unfit if encoding == "UTF8" else f"the database's encoding is {encoding}, and not UTF8"
        self._execute("SAVEPOINT unlocked")

    def describe(self, relation: str) -> RemoteTable:
        schema = self.interruptibly(lambda: self._guarded(self._schema, f"SELECT * FROM {relation} AS q"))
        natives = self._natives[relation] = [NativeColumn.of(each, native_name(n)) for n, each in enumerate(schema)]
        return RemoteTable(self, relation, [each.assumed() for each in natives], 0, needs_copy=self._unfit)

    def open(self, table: str | None, query: str | None) -> RemoteTable:
        found = self.describe(relation := enclosed(query) if query else qualified(str(table)))
        if repeated := [name for name, n in Counter(each.name for each in found.columns).items() if n > 1]:
            raise DataAccessError(f'the query gives two columns named "{repeated[0]}". Rename one with AS.')
        if self._unfit:
            return found
        # A role may be granted only some of a table's columns.
        allowed = "*" if query else self.fetch(catalog.ALLOWED.format(table=self.dialect.text(relation))).item()
        explained = self.fetch(f"EXPLAIN (VERBOSE, FORMAT JSON) SELECT {allowed} FROM {relation} AS q")
        plan = json.loads(explained.item())[0]["Plan"]
        part = catalog.varying_part(plan) or self._volatile_function(plan)
        needs_copy = part and f"with {part}, it may give other rows each time that it is read"
        found = replace(found, estimated_rows=plan["Plan Rows"], needs_copy=needs_copy)
        if query:
            return found
        identity = self.fetch(f"SELECT to_regclass({self.dialect.text(relation)})::text AS name").item()
        return replace(found, constraints=collected(self.constraint_rows(str(table)), enforced=True), identity=identity)

    def _volatile_function(self, plan: Any) -> str | None:
        if not (names := catalog.functions_in(plan)):
            return None
        return next(iter(self.fetch(catalog.VOLATILE.format(names=self.dialect.texts(names)))["name"]), None)

    def constraint_rows(self, table: str) -> list[Any]:
        return self.fetch(catalog.CONSTRAINTS.format(table=self.dialect.text(qualified(table)))).rows()

    def table_rows(self) -> list[Any]:
        return self.fetch(catalog.TABLES).rows()

    def examined(self, table: RemoteTable) -> RemoteTable:
        natives, columns, needs_copy = self._natives[table.relation], list(table.columns), table.needs_copy
        wanted = {
            n: natives[n].size() if natives[n].is_decimal else [f"bool_or({each.odd})"]
            for n, each in enumerate(columns)
            if each.odd
        }
        if not (measures := [each for own in wanted.values() for each in own]):
            return table
        listed = ", ".join(f"to_jsonb({each})" for each in measures)
        found = iter(json.loads(self.fetch(f"SELECT to_jsonb(ARRAY[{listed}])::text FROM {table.source}").item()))
        for n, own in wanted.items():
            native, values = natives[n], list(islice(found, len(own)))
            if not native.is_decimal:
                columns[n] = native.for_any_value() if values[0] else columns[n]._replace(odd=None)
            elif type := native.fitting_size(*values):
                columns[n] = native.as_decimal(type, native.flat)
            else:
                needs_copy = f'the column "{native.name}" has a number that no decimal holds, such as NaN'
        return replace(table, columns=columns, needs_copy=needs_copy)

    def copy(self, table: RemoteTable, with_rows: bool) -> tuple[pl.LazyFrame, list[str]]:
        natives = self._natives[table.relation]
        described = [each.for_any_value() for each in natives]
        values = ", ".join(f"{each.sql} AS c{n}" for n, each in enumerate(described))
        # OFFSET keeps the server from computing a column again for each mention of it.
        source = f"(SELECT * FROM {table.source} {'OFFSET' if with_rows else 'LIMIT'} 0) AS q"
        rows = self._download_copy(table, values, source)
        columns, untyped = [], []
        for n, (native, each) in enumerate(zip(natives, described, strict=True)):
            type = each.type
            if native.is_decimal and (decimal := native.fitting_texts(rows.select(f"c{n}"))):
                type = types.array(decimal) if native.is_array else decimal
            elif native.is_decimal and not native.is_array:
                untyped.append(native.name)
            columns.append(pl.col(f"c{n}").cast(to_polars(type)).alias(native.name))
        return rows.select(columns), untyped

    def export_snapshot(self) -> str:
        """The name by which another connection to this server can see the same rows."""

        def export(_: str) -> str:
            self._execute("RELEASE unlocked")  # A subtransaction cannot export it.
            try:
                return str(self._rows("SELECT pg_export_snapshot()").item())
            finally:
                self._execute("SAVEPOINT unlocked")

        return self.interruptibly(lambda: self._guarded(export, ""))

    def _fetch(self, sql: str) -> pl.DataFrame:
        return self._guarded(self._rows, sql)

    def _download(self, sql: str) -> pl.LazyFrame:
        return self._guarded(self._staged, sql)

    def _cancel(self) -> None:
        with suppress(adbc.Error):
            self._connection.cancel()

    def _guarded(self, read: Callable[[str], Outcome], sql: str) -> Outcome:
        """Going back to the savepoint gives up the statement's locks, and survives its failure."""
        failure: DataAccessError | None = None
        try:
            if len(sql) > _LONGEST_COMPILED and not self._is_old:
                self._execute("SET LOCAL jit = off")
            outcome = read(sql)
            for name in () if self._is_old else self._rows(catalog.REPLACED)["name"][:1]:
                failure = DataAccessError(
                    f"{name} was truncated or replaced while it was being checked, so there is no verdict and nothing "
                    "was saved. Run again."
                )
        except (adbc.Error, pa.ArrowException, OSError) as error:
            failure = (StatementError if errors.is_about_a_value(error) else DataAccessError)(errors.cause(error))
        try:
            self._execute("ROLLBACK TO unlocked")
        except adbc.Error:
            failure = DataAccessError(
                "the connection was lost, so there is no verdict and nothing was saved. Run again."
            )
        if failure:
            raise failure
        return outcome

    @contextmanager
    def _statement(self, sql: str, **options: str) -> Iterator[adbc.AdbcStatement]:
        with adbc.AdbcStatement(self._connection) as statement:
            statement.set_options(**options)
            statement.set_sql_query(sql)
            yield statement

    def _execute(self, sql: str) -> None:
        with self._statement(sql) as statement:
            statement.execute_update()

    def _schema(self, sql: str) -> pa.Schema:
        with self._statement(sql) as statement:
            return pa.schema(statement.execute_schema())

    def _rows(self, sql: str) -> pl.DataFrame:
        # Without COPY, an error comes with its code.
        with self._statement(sql, **{"adbc.postgresql.use_copy": "false"}) as statement:
            return pl.DataFrame(statement.execute_query()[0])

    def _staged(self, sql: str) -> pl.LazyFrame:
        with (
            self._statement(sql) as statement,
            pa.RecordBatchReader.from_stream(statement.execute_query()[0]) as batches,
        ):
            return stage(batches)
