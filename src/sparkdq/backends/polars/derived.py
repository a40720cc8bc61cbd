"""Users' queries on embedded data. DuckDB runs them on Polars' frames, and can reach nothing else."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import polars as pl

from sparkdq.backends.polars.on_demand import computed_once
from sparkdq.backends.polars.stored import PolarsStored
from sparkdq.backends.stored import Dataset
from sparkdq.exceptions import (
    DataAccessError,
    InvalidSQLExpressionError,
    SparkDQError,
    UnsupportedExpressionError,
    needs_extra,
)
from sparkdq.plan.derivation import Derivation
from sparkdq.snapshot import Snapshot

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_NO_COLUMN = re.compile(r'(?:Referenced column|not have a column named) "(.+?)"|^column "?(.+?)"? does not exist')
_NO_TABLE = re.compile(r'(?:Table with name|^relation) "?(.+?)"? does not exist')
_LOCKED_DOWN: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}


def derived_in_duckdb(derivation: Derivation, sources: Sequence[pl.LazyFrame], time_zone: str) -> PolarsStored:
    """The query is bound on empty frames now, and runs when its rows are first read."""
    try:
        import duckdb
        import pyarrow  # noqa: F401
    except ImportError:
        raise UnsupportedExpressionError(needs_extra("a query on embedded data", "duckdb")) from None

    empty = [pl.LazyFrame(schema=each.collect_schema()) for each in sources]
    with _connected(derivation, empty, time_zone) as connection:
        try:
            if [each.type for each in connection.extract_statements(derivation.query)] != [duckdb.StatementType.SELECT]:
                raise InvalidSQLExpressionError("the query must be one SELECT. A PIVOT must list its values, with IN.")
            statement = derivation.selection(connection.sql(derivation.query).columns, _quoted)
            no_rows = connection.sql(statement).limit(0).to_arrow_table()
        except duckdb.Error as error:
            raise mistake(str(error), derivation, "DuckDB") from None

    if re.search("interval|union<", str(no_rows.schema.types)):  # Polars has no such type.
        raise UnsupportedExpressionError("embedded, a query's key cannot hold an interval or a union.")

    def run() -> pl.DataFrame:
        with _connected(derivation, sources, time_zone) as connection:
            try:
                return pl.DataFrame(connection.sql(statement).to_arrow_table())
            except duckdb.Error as error:
                kind = type(error).__name__
        raise DataAccessError(
            f'check "{derivation.check_id}": DuckDB stopped the query ({kind}). Its message is left out, as it may '
            "quote the data. Guard any cast or arithmetic that a value can break."
        )

    return stored_result(pl.DataFrame(no_rows).schema, run)


def require_own_dialect(data: Dataset) -> None:
    """A query that was written for PostgreSQL may mean something else to DuckDB: 1 / 2 is 0 there, and 0.5 here."""
    if re.match(r"(?i)postgres[\w+]*://", data.path or ""):
        why = f"as {data.why_copied}" if data.why_copied else 'by the engine "polars"'
        raise UnsupportedExpressionError(
            f"a query on a table of PostgreSQL runs only in that server, but the table is copied out of it, {why}. "
            "Check it in place, or skip this check."
        )


def stored_result(schema: pl.Schema, run: Callable[[], pl.DataFrame]) -> PolarsStored:
    """A query's result. It is kept, so every pass sees the same rows whatever the query draws."""
    rows = computed_once(schema, run)
    return PolarsStored(Dataset(rows, snapshot=Snapshot()), rows)


def mistake(message: str, derivation: Derivation, engine: str) -> SparkDQError:
    """DuckDB's or PostgreSQL's error at binding, as ours. A struct's fields may be data, so none is named."""
    message = re.sub(r"STRUCT\(.*\)", "STRUCT", message.partition("\n")[0])
    if column := _NO_COLUMN.search(message):
        return derivation.no_column(column[1] or column[2])
    if table := _NO_TABLE.search(message):
        return derivation.no_table(table[1])
    if message.startswith("Permission Error"):
        return InvalidSQLExpressionError("a query cannot read files or URLs. Give that table as a reference.")
    return InvalidSQLExpressionError(f"{engine} refuses the query: {message}")


@contextmanager
def _connected(derivation: Derivation, frames: Sequence[pl.LazyFrame], zone: str) -> Iterator[DuckDBPyConnection]:
    import duckdb

    with (
        TemporaryDirectory(prefix="sparkdq-") as spill,
        duckdb.connect(config=_LOCKED_DOWN | {"temp_directory": spill}) as connection,
    ):
        for index, (source, frame) in enumerate(zip(derivation.sources, frames, strict=True)):
            try:
                connection.register(f"_dq_source_{index}", frame)
            except duckdb.Error:
                raise UnsupportedExpressionError(f'DuckDB lacks the type of a column of "{source.name}".') from None
            columns = ", ".join(map(_quoted, source.columns))
            connection.execute(f"CREATE VIEW {_quoted(source.name)} ({columns}) AS FROM _dq_source_{index}")
        connection.execute("SET TimeZone = ?", [zone])
        connection.execute("SET enable_progress_bar = false; SET lock_configuration = true")
        yield connection


def _quoted(name: str) -> str:
    return '"' + (name or " ").replace('"', '""') + '"'
