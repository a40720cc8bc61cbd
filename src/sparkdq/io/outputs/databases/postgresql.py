"""Write to PostgreSQL."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeVar

import adbc_driver_manager as adbc
import polars as pl
import pyarrow as pa

from sparkdq.backends.database.connection import StatementError, native_name
from sparkdq.backends.database.selection import SelectedRows
from sparkdq.backends.sql.common.dialect import quoted
from sparkdq.backends.sql.postgresql import POSTGRESQL
from sparkdq.exceptions import DataAccessError
from sparkdq.io.databases.connection import Connection
from sparkdq.io.databases.postgresql import catalog, errors
from sparkdq.io.databases.postgresql.connection import PostgreSQL, connect
from sparkdq.io.databases.statements import name_parts, qualified
from sparkdq.io.outputs.databases.side_effects import TREE, refuse_side_effects
from sparkdq.io.outputs.databases.writer import GENERATED, UNCOMPUTABLE, TableName, Writer
from sparkdq.io.outputs.text import flat

# A replica has the same as its primary.
_DATABASE = """SELECT system_identifier || '/' || oid AS id FROM pg_control_system(), pg_database
WHERE datname = current_database()"""
# Planning a query locks each table that it reads, also through a view.
_READ = """SELECT relation::bigint AS id FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation'
AND NOT EXISTS (SELECT * FROM {relation} AS q OFFSET 0 LIMIT 0)"""
_FAMILY = """WITH RECURSIVE own(id) AS (SELECT to_regclass({table})::oid),
above AS (TABLE own UNION SELECT inhparent FROM pg_inherits JOIN above ON inhrelid = id),
below AS (TABLE own UNION SELECT inhrelid FROM pg_inherits JOIN below ON inhparent = id)
SELECT id::bigint FROM (TABLE above UNION TABLE below) AS t"""
_TYPES = """SELECT attname::text AS name, format_type(atttypid, atttypmod) AS type FROM pg_attribute
WHERE attrelid = to_regclass({table}) AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
# A composite value is read as JSON, which is not its own text.
_OWN_TYPES = """SELECT n::int, format('%I.%I', nspname, t.typname) AS type, nspname = 'pg_catalog' AS is_built_in
FROM (SELECT 1) AS one LEFT JOIN (SELECT * FROM {source} LIMIT 0) AS q ON true
CROSS JOIN unnest(ARRAY[{types}]::oid[]) WITH ORDINALITY AS own(id, n) JOIN pg_type t ON t.oid = own.id
JOIN pg_namespace s ON s.oid = t.typnamespace LEFT JOIN pg_type item ON item.oid = t.typelem AND t.typcategory = 'A'
WHERE coalesce(item.typcategory, t.typcategory) NOT IN ('A', 'C', 'P', 'S', 'X')"""
_LONGEST_NAME = 63
_WIDER: dict[object, Any] = {pl.Int8: pl.Int16, pl.UInt8: pl.Int16, pl.UInt16: pl.Int32, pl.UInt32: pl.Int64}
_IN_ARRAYS = (pl.Boolean, pl.Int16, pl.Int32, pl.Int64, pl.Float32, pl.Float64, pl.String, pl.Binary, pl.Date)

Outcome = TypeVar("Outcome")


class PostgreSQLWriter(Writer):
    kind, dialect = "postgresql", POSTGRESQL
    overriding = "OVERRIDING SYSTEM VALUE"

    def __init__(self, url: str) -> None:
        self._url = url
        self._connection, self.close = connect(url)
        self.identity, self.role = self.value(_DATABASE), self.value("SELECT current_user::text")

    def resolve(self, table: str) -> TableName:
        self.require_fitting_names(parts := name_parts(table))
        ((database, schema),) = self.rows(
            "SELECT current_database()::text, coalesce((SELECT nspname FROM pg_namespace n JOIN pg_class c ON n.oid = "
            f"relnamespace WHERE c.oid = to_regclass({self.dialect.text(qualified(table))})), current_schema())::text"
        )
        if len(parts) == 1 and schema is None:
            raise DataAccessError("the search path has no schema to create it in. Give schema.table")
        return TableName(*[database, schema][: 3 - len(parts)], *parts)

    def exists(self, name: TableName) -> bool:
        kinds = self.rows(f"SELECT relkind IN ('r', 'p') FROM pg_class WHERE oid = to_regclass({self._text(name)})")
        if kinds == [(False,)]:
            raise DataAccessError("it is not a table")
        return bool(kinds)

    def ensure_schema(self, name: TableName) -> None:
        # IF NOT EXISTS alone would need the right to create one.
        if not self.rows(f"SELECT 1 FROM pg_namespace WHERE nspname = {self.dialect.text(name.schema)}"):
            self.create_shared(f"SCHEMA IF NOT EXISTS {quoted(name.schema)}")

    def types(self, relation: str) -> dict[str, str]:
        return dict(self.rows(_TYPES.format(table=self.dialect.text(relation))))

    def is_read(self, name: TableName, reader: Connection, relation: str) -> bool:
        if not self._is_on(reader):
            return False
        family = {each for (each,) in self.rows(_FAMILY.format(table=self._text(name)))}
        return not family.isdisjoint(reader.fetch(_READ.format(relation=relation))["id"])

    def own_types(self, reader: Connection, relation: str) -> Mapping[str, str]:
        table, is_here = reader.describe(relation), self._is_on(reader)
        types = ", ".join(f"pg_typeof({native_name(index)})" for index in range(len(table.columns)))
        found = reader.fetch(_OWN_TYPES.format(source=table.source, types=types)).rows()
        return {table.columns[n - 1].name: type for n, type, is_built_in in found if is_here or is_built_in}

    def _is_on(self, reader: Any) -> bool:
        return bool(reader.fetch(_DATABASE).item() == self.identity)

    def keep(self, selected: SelectedRows) -> str | None:
        reader = selected.table.database
        if not (isinstance(reader, PostgreSQL) and self._is_on(reader)):
            return None
        snapshot = reader.export_snapshot()
        # The table is published by a later transaction, as this one cannot see what other writers have done since.
        with self.transaction("BEGIN ISOLATION LEVEL REPEATABLE READ"):
            self.execute(f"SET TRANSACTION SNAPSHOT {self.dialect.text(snapshot)}")
            kept = self.temporary(selected.sql)
            for (name,) in self.rows(catalog.REPLACED)[:1]:
                raise DataAccessError(f"{name} was truncated or replaced while it was being checked. Run again")
            self.commit()
        # For another role, or under other settings, the same SQL may give other rows.
        return kept if reader.url == self._url or self._has_same_rows(kept, selected) else None

    def portable(self, value: pl.Expr, dtype: pl.DataType) -> tuple[pl.Expr, str | None]:
        if isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested():
            items, inner = value.cast(pl.List(dtype.inner)), pl.Series(dtype=dtype.inner).dtype
            item, type = self.portable(pl.element(), inner)
            if type or inner in (*_IN_ARRAYS, *_WIDER) or inner in (pl.Datetime("us"), pl.Datetime("us", "UTC")):
                return items.list.eval(item), type and f"{type}[]"
        if dtype.is_nested():
            return flat(value, dtype), "jsonb"
        if isinstance(dtype, pl.Decimal):
            return value.cast(pl.String), f"numeric({dtype.precision},{dtype.scale})"
        if dtype in (pl.UInt64, pl.Int128, pl.UInt128):
            return value.cast(pl.String), "numeric"
        if dtype == pl.Time:
            return value.dt.to_string("%T%.f"), "time"
        return value.cast(_WIDER.get(dtype.base_type(), dtype)), None

    @contextmanager
    def holding(self, names: Collection[TableName]) -> Iterator[None]:
        with self.transaction("BEGIN ISOLATION LEVEL READ COMMITTED"):
            for name in sorted(names):
                self._lock(name)
            yield

    def create_shared(self, what: str) -> None:
        self._lock("creating")
        super().create_shared(what)

    def _lock(self, what: object) -> None:
        key = int.from_bytes(hashlib.sha256(json.dumps(["sparkdq", what]).encode()).digest()[:7])
        self.execute(f"SELECT pg_advisory_xact_lock({key})")

    def parts(self, name: TableName) -> set[object]:
        found = self.rows(f"{TREE.format(table=self._text(name))} SELECT id::bigint FROM tree WHERE id IS NOT NULL")
        return {name, *found}

    def require_plain(self, name: TableName, deletes: bool) -> None:
        if self.is_in_transaction:
            self.execute(f"LOCK TABLE {name.sql} IN {'SHARE ' if deletes else ''}ROW EXCLUSIVE MODE")
        refuse_side_effects(self, name, deletes)
        if deletes and self._may_hide_rows(name):
            raise DataAccessError("its row security may hide rows from this role, and those would stay")

    def is_empty(self, name: TableName) -> bool:
        return super().is_empty(name) and not self._may_hide_rows(name)

    def _may_hide_rows(self, name: TableName) -> bool:
        return bool(self.value(f"SELECT row_security_active({self._text(name)})"))

    def mark(self, added: str) -> str:
        """A row bears the number of the transaction that wrote it, also after VACUUM FULL."""
        return str(self.value("SELECT txid_current()") % 2**32)

    def has_marked(self, name: TableName, mark: str, rows: int) -> bool:
        return bool(rows == self.value(f"SELECT count(*) FROM {name.sql} WHERE xmin = {self.dialect.text(mark)}::xid"))

    def check_constraints(self) -> None:
        self.execute("SET CONSTRAINTS ALL IMMEDIATE")

    def require_fitting_names(self, names: Collection[str]) -> None:
        super().require_fitting_names(names)
        for name in names:
            if len(name.encode()) > _LONGEST_NAME:
                raise DataAccessError(f'PostgreSQL would cut the name "{name}" to {_LONGEST_NAME} bytes')

    def _text(self, name: TableName) -> str:
        return self.dialect.text(name.sql)

    def _rows(self, sql: str) -> list[tuple[Any, ...]]:
        def read(statement: adbc.AdbcStatement) -> list[tuple[Any, ...]]:
            statement.set_options(**{"adbc.postgresql.use_copy": "false"})
            table = pa.RecordBatchReader.from_stream(statement.execute_query()[0]).read_all()
            return list(zip(*(each.to_pylist() for each in table.columns), strict=True))

        return self._guarded(read, sql)

    def _execute(self, sql: str) -> int:
        return self._guarded(lambda statement: int(statement.execute_update()), sql)

    def _ingest(self, batches: Any, name: str) -> None:
        def send(statement: adbc.AdbcStatement) -> None:
            statement.set_options(**{"adbc.ingest.target_table": name, "adbc.ingest.temporary": "true"})
            statement.bind_stream(batches)
            statement.execute_update()

        self._guarded(send, None)

    def _cancel(self) -> None:
        with suppress(adbc.Error):
            self._connection.cancel()

    def _guarded(self, run: Callable[[adbc.AdbcStatement], Outcome], sql: str | None) -> Outcome:
        try:
            with closing(adbc.AdbcStatement(self._connection)) as statement:
                if sql:
                    statement.set_sql_query(sql)
                return run(statement)
        except (adbc.Error, pa.ArrowException, OSError) as error:
            failure = _failure(error, sql)
        raise failure


def _failure(error: Exception, sql: str | None) -> DataAccessError:
    """In words that hold no row's value."""
    state = getattr(error, "sqlstate", None) or ""
    message = dict(getattr(error, "details", ())).get(b"PG_DIAG_MESSAGE_PRIMARY", b"").decode(errors="replace")
    if state.startswith(("08", "57P")) or (not state and "connection" in str(error)):
        outcome = "during the commit. Look whether the rows are there" if sql == "COMMIT" else "and nothing was saved"
        return DataAccessError(f"the connection was lost {outcome}")
    if state == "428C9":
        return DataAccessError(f"{message}: {GENERATED}")
    if state.startswith(("23", "40")):  # These name the constraint, and leave values to their details.
        return DataAccessError(message)
    if state.startswith("22") or not state:
        if sql and sql.startswith("INSERT"):  # Each value is known to fit its column by then.
            return StatementError(UNCOMPUTABLE)
        return StatementError("PostgreSQL cannot hold one of the values, such as a text with the character NUL")
    return (StatementError if state[:2] in ("0A", "42", "54") else DataAccessError)(errors.cause(error))
