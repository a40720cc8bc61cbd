"""Users' queries on a table of a database. Each runs there once, in the run's snapshot, and only its keys come back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

import polars as pl

from sparkdq.backends.database.connection import Database, RemoteColumn, StatementError, native_name
from sparkdq.backends.database.flags import columns_read
from sparkdq.backends.database.statements import Datasets
from sparkdq.backends.database.stored import RemoteStored, dtype_of, shown_type
from sparkdq.backends.database.transfer import verify
from sparkdq.backends.polars.derived import mistake
from sparkdq.backends.sql.common.dialect import Compile, quoted
from sparkdq.backends.sql.dialect import InexactError
from sparkdq.exceptions import DataAccessError, UnsupportedExpressionError
from sparkdq.plan.derivation import Derivation, Source
from sparkdq.plan.staging import unwrap


def derived_in_database(
    derivation: Derivation, database: Database, datasets: Datasets, compile: Compile
) -> tuple[pl.Schema, Callable[[], pl.DataFrame]]:
    """Bind the query. Gives its result's schema, and what runs it."""
    sources = {source: _stored_in(database, source, datasets) for source in derivation.sources}
    tables = [_rows_of(source, stored, compile) for source, stored in sources.items()]

    def relation(select: str) -> str:
        return _with_tables(select, [source.name for source in sources], tables, database)

    try:
        if database.name == "duckdb":  # As a subquery, it would rename the columns that share a name.
            described = relation(f"SELECT column_name FROM (DESCRIBE (\n{derivation.query}\n))")
            names = database.fetch(f"FROM {described}").to_series().to_list()
        else:
            names = [each.name for each in database.describe(relation(f"SELECT * FROM {derivation.subquery}")).columns]
        result = database.describe(relation(derivation.selection(names, quoted)))
    except StatementError as error:
        raise mistake(str(error), derivation, database.dialect.name) from None
    database.queried.append(result.relation)
    schema = pl.Schema({each.name: _dtype(each) for each in result.columns})

    @cache
    def run() -> pl.DataFrame:
        for source, stored in sources.items():
            verify(stored, columns_read([source.scope]))
        try:
            rows, _ = database.copy(result, with_rows=True)
        except StatementError as error:  # No other engine could stand in for this statement.
            raise DataAccessError(f'check "{derivation.check_id}": {error}') from None
        return rows.cast(schema).collect()

    return schema, run


def _stored_in(database: Database, source: Source, datasets: Datasets) -> RemoteStored:
    stored = datasets[source.dataset]
    if isinstance(stored, RemoteStored) and stored.table and stored.table.database is database:
        return stored
    why = stored.dataset.why_copied
    problem = f"is read from a copy, as {why}" if why else "is not in that database"
    raise UnsupportedExpressionError(
        f'the query runs in {database.dialect.name}, where the data is, but the reference "{source.name}" {problem}. '
        "Name a table of that database, or use reference-check or lookup-check."
    )


def _rows_of(source: Source, stored: RemoteStored, compile: Compile) -> str:
    """A SELECT of the table's own columns, in their own types, and of the rows that the check sees."""
    assert stored.table is not None
    try:
        scope = compile(*unwrap([source.scope]))
    except InexactError as error:
        raise UnsupportedExpressionError(
            f'{compile.dialect.name} has no exact SQL for {error}, which "where" needs. Put that test in the query.'
        ) from None
    own = {native_name(index): each.name for index, each in enumerate(stored.table.columns)}
    read = (
        f"{stored.fields[name][0]} AS {quoted(name)}"
        for name in sorted(columns_read([source.scope]))
        if name not in own
    )
    shown = ", ".join(f"{native} AS {quoted(name)}" for native, name in own.items())
    return f"SELECT {shown} FROM (SELECT {', '.join([*own, *read])} FROM {stored.table.source}) AS t WHERE {scope}"


def _with_tables(select: str, names: Sequence[str], tables: Sequence[str], database: Database) -> str:
    """The SELECT in brackets, with the tables under their names. Those must not hide what the tables read."""
    hidden = {f"_dq_table_{index}": rows for index, rows in enumerate(tables)}
    # PostgreSQL reads a name without quotes in lower case.
    spellings = [[name, name.lower()] if database.name == "postgresql" else [name] for name in names]
    named = {each: f"SELECT * FROM {rows}" for own, rows in zip(spellings, hidden, strict=True) for each in own}
    outer, inner = (
        ", ".join(f"{quoted(name)} AS NOT MATERIALIZED ({rows})" for name, rows in each.items())
        for each in (hidden, named)
    )
    return f"(WITH {outer} SELECT * FROM (WITH {inner} {select}) AS q)"


def _dtype(column: RemoteColumn) -> pl.DataType:
    """A decimal whose type only its values could tell comes as text, which is matched by its exact value."""
    return pl.String() if column.type.kind == "decimal" and column.odd else dtype_of(shown_type(column))
