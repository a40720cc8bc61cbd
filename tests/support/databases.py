"""The engines that run inside a database. Frames reach it as real tables, in a schema of their own."""

import gc
import uuid
from contextlib import closing, contextmanager

import polars as pl
import pytest

from sparkdq.backends.polars.types import from_polars
from sparkdq.backends.sql.common.dialect import quoted
from sparkdq.io import open_table
from tests.support.engines import Engine
from tests.support.servers import SESSION_ZONE

_POSTGRESQL_TYPES = {
    pl.Boolean: "boolean",
    pl.Int16: "smallint",
    pl.Int32: "integer",
    pl.Int64: "bigint",
    pl.Float32: "real",
    pl.Float64: "double precision",
    pl.String: "text",
    pl.Binary: "bytea",
    pl.Date: "date",
    pl.Duration: "interval",
}
_END_READERS = """SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_class ON oid = relation
WHERE relnamespace = '{schema}'::regnamespace AND pid <> pg_backend_pid()
AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""


class DatabaseEngine(Engine):
    """`address` is what `open_table` takes."""

    def __init__(self, address):
        self.address, self.schema, self._tables = address, f"sparkdq_test_{uuid.uuid4().hex[:12]}", []
        self.execute(f"CREATE SCHEMA {self.schema}")

    @contextmanager
    def active(self):
        try:
            yield self
        finally:
            gc.collect()  # A run holds a connection until its result is garbage.

    def lacks(self, frame):
        """The names of the columns that no table here can hold."""
        return [name for name, dtype in frame.schema.items() if from_polars(dtype).holds("void")]

    def fit(self, frame):
        """The nearest frame that a table here can hold. Both sides of a comparison get this."""
        return frame.select(column for column in frame if column.name not in self.lacks(frame))

    def create(self, frame):
        """Store a frame, and give its table's name."""
        if lacking := self.lacks(frame):
            pytest.skip(f"{self.name} cannot hold the type {from_polars(frame.schema[lacking[0]])}")
        self._tables.append(name := f"t{len(self._tables)}")
        self._store(self.fit(frame), name)
        return f"{self.schema}.{name}"

    def load(self, frame):
        return open_table(self.address, self.create(frame))

    def rows(self, frame):
        return super().rows(_as_frame(frame))

    def columns(self, frame):
        return super().columns(_as_frame(frame))

    def close(self):
        # One statement for them all would run out of locks.
        for name in self._tables:
            self.execute(f"DROP TABLE IF EXISTS {self.schema}.{name} CASCADE")
        self.execute(f"DROP SCHEMA {self.schema} CASCADE")
        self.connection.close()


class PostgreSQLEngine(DatabaseEngine):
    name = label = "postgresql"

    def __init__(self, url):
        from adbc_driver_postgresql import dbapi

        self.connection = dbapi.connect(url, autocommit=True)
        super().__init__(url)

    def execute(self, statement):
        with self.connection.cursor() as cursor:
            cursor.execute(statement)

    def lacks(self, frame):
        return [name for name, dtype in frame.schema.items() if not _postgresql_type(_widened(dtype))]

    def fit(self, frame):
        held = super().fit(frame)
        return held.select(column.cast(_widened(column.dtype)) for column in held)

    def _store(self, frame, name):
        if any(column.str.contains("\0").any() for column in frame if column.dtype == pl.String):
            pytest.skip("postgresql cannot hold the character NUL")
        columns = ", ".join(f"{quoted(column.name)} {_postgresql_type(column.dtype)}" for column in frame)
        self.execute(f"CREATE TABLE {self.schema}.{name} ({columns})")
        with self.connection.cursor() as cursor:
            cursor.adbc_ingest(name, frame.to_arrow(), mode="append", db_schema_name=self.schema)

    def close(self):
        # The traceback of a failed test keeps its run alive, and with it a lock on our tables.
        self.execute(_END_READERS.format(schema=self.schema))
        super().close()


class DuckDBEngine(DatabaseEngine):
    name = label = "duckdb"

    def __init__(self, path):
        import duckdb

        self.connection = duckdb.connect(path)
        self.execute(f"SET GLOBAL TimeZone = '{SESSION_ZONE}'")
        super().__init__(self.connection)

    def execute(self, statement):
        self.connection.execute(statement)

    def _store(self, frame, name):
        if len({column.lower() for column in frame.columns}) < frame.width:
            pytest.skip("duckdb cannot hold names that differ only in case")
        self.connection.from_arrow(frame.to_arrow()).create(f"{self.schema}.{name}")


ENGINES = {engine.name: engine for engine in (PostgreSQLEngine, DuckDBEngine)}
KINDS = list(ENGINES)


def kind_of(address):
    return "postgresql" if address.startswith(("postgresql://", "postgres://")) else "duckdb"


def engine(kind, addresses, own_postgres):
    """A context with the engine of a kind: at the one of `addresses` that is of this kind, or else in our own."""
    given = (address for address in addresses if kind_of(address) == kind)
    return closing(ENGINES[kind](next(given, None) or (own_postgres() if kind == "postgresql" else ":memory:")))


def _as_frame(data):
    return data if isinstance(data, pl.DataFrame | pl.LazyFrame) else data.copy().frame


def _widened(dtype):
    if isinstance(dtype, pl.List):
        return pl.List(_widened(dtype.inner))
    return pl.Int16() if dtype == pl.Int8 else dtype


def _postgresql_type(dtype):
    match dtype:
        case pl.Decimal():
            return f"numeric({dtype.precision},{dtype.scale})"
        case pl.Datetime():
            return "timestamptz" if dtype.time_zone else "timestamp"
        case pl.List() if not dtype.inner.is_nested():
            return (element := _postgresql_type(dtype.inner)) and f"{element}[]"
    return _POSTGRESQL_TYPES.get(dtype.base_type())
