"""A SQLite table or query. Each value has a type of its own there, whatever its column declares."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
from adbc_driver_sqlite import dbapi

from sparkdq.backends.sql.common.dialect import quoted
from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io.databases.staging import stage
from sparkdq.io.databases.statements import enclosed

# The driver fixes a column's type by its first rows, and stops at a value of another. So every value is fetched as
# text, after a letter for its type. `quote` gives all of a real's digits, and `CAST` would not.
_TAGGED = """CASE typeof({0}) WHEN 'null' THEN 'n' WHEN 'integer' THEN 'i' || {0} WHEN 'real' THEN 'r' || quote({0})
WHEN 'text' THEN 't' || {0} ELSE 'b' || quote({0}) END"""
_BATCH_ROWS = 32_768
# A foreign key that names no column refers to the other table's primary key.
_CONSTRAINTS = """SELECT 'required', '', cid, name, '', '' FROM pragma_table_xinfo(?1) WHERE "notnull" OR pk
UNION ALL SELECT 'key', '', pk, name, '', '' FROM pragma_table_xinfo(?1) WHERE pk
UNION ALL SELECT 'key', i.name, c.seqno, coalesce(c.name, ''), '', ''
FROM pragma_index_list(?1) i, pragma_index_info(i.name) c WHERE i."unique" AND NOT i.partial
UNION ALL SELECT 'foreign', '' || f.id, f.seq, f."from", f."table", coalesce((SELECT name FROM
pragma_table_xinfo(f."table") WHERE name = f."to" COLLATE NOCASE OR (f."to" IS NULL AND pk = f.seq + 1)), '')
FROM pragma_foreign_key_list(?1) f"""
# A shadow table holds the index of a virtual one.
_TABLES = """SELECT schema, name, type = 'view', 1, '' FROM pragma_table_list
WHERE schema = 'main' AND type <> 'shadow' AND name NOT GLOB 'sqlite_*'"""


def read_sqlite(path: Path, options: ReadOptions) -> tuple[pl.LazyFrame, list[str]]:
    """The rows, and the columns that are text for want of a type that holds all their values."""
    relation = enclosed(options.query) if options.query else quoted(str(options.table))
    try:
        with _connect(path) as connection, connection.cursor() as cursor:
            cursor.execute(f"SELECT * FROM {relation} LIMIT 0")
            names = {f"c{n}": name for n, name in enumerate(cursor.fetch_arrow_table().column_names)}
            values = ", ".join(f"{_TAGGED.format(quoted(name))} AS {column}" for column, name in names.items())
            cursor.adbc_statement.set_options(**{"adbc.sqlite.query.batch_rows": str(_BATCH_ROWS)})
            # OFFSET keeps SQLite from computing a column again for each mention of it.
            cursor.execute(f"SELECT {values} FROM (SELECT * FROM {relation} LIMIT -1 OFFSET 0)")
            rows = stage(cursor.fetch_record_batch()).cast(pl.String)
        found = rows.select(_kinds(column) for column in names).collect(engine="streaming").row(0, named=True)
    except (dbapi.Error, pa.ArrowException) as error:
        raise DataAccessError(_cause(error)) from None
    except pl.exceptions.ComputeError:
        raise DataAccessError("it holds text that is not UTF-8") from None
    columns, untyped = [], []
    for column, name in names.items():
        kinds = {kind for kind, present in found[column].items() if present}
        value: pl.Expr = pl.when(pl.col(column) != "n").then(pl.col(column).str.slice(1))
        if name.lower() in map(str.lower, options.types):
            untyped.append(name)
        elif kinds - {"long"} == {"i"}:
            value = value.cast(pl.Int64)
        elif kinds in ({"r"}, {"i", "r"}):
            value = value.cast(pl.Float64)
        elif kinds == {"b"}:
            value = value.str.strip_chars("X'").str.decode("hex")
        elif kinds != {"t"}:
            untyped.append(name)
        columns.append(value.alias(name))
    return rows.select(columns), untyped


def constraint_rows(path: Path, table: str) -> list[Any]:
    """A row for each column of each of the table's constraints. SQLite may not enforce them."""
    return [(*row, False) for row in _rows(path, _CONSTRAINTS, (table,))]


def table_rows(path: Path) -> list[Any]:
    """The users' tables and views, as `listing.list_tables` takes them."""
    return _rows(path, _TABLES)


def _rows(path: Path, query: str, parameters: tuple[str, ...] | None = None) -> list[Any]:
    try:
        with _connect(path) as connection, connection.cursor() as cursor:
            cursor.execute(query, parameters)
            return list(cursor.fetchall())
    except dbapi.Error as error:
        raise DataAccessError(_cause(error)) from None


def _cause(error: Exception) -> str:
    return re.sub(r"^\w+: (\[SQLite\] )?(Failed to [\w ]+: )?|:? '.*", "", str(error)).partition("\n")[0]


def _connect(path: Path) -> Any:
    if not path.is_file():
        raise DataAccessError("no such file")
    return dbapi.connect(f"{path.absolute().as_uri()}?mode=ro")


def _kinds(column: str) -> pl.Expr:
    """Which types a column holds. A `long` integer has more digits than a double keeps."""
    kinds = [pl.col(column).str.starts_with(kind).any().alias(kind) for kind in "irtb"]
    return pl.struct(kinds, long=pl.col(column).str.contains("^i-?[0-9]{16}").any()).alias(column)
