"""A PostgreSQL table or query. The server casts what Arrow would give as raw bytes or get wrong."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

import polars as pl
import pyarrow as pa
from adbc_driver_postgresql import dbapi

from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io.remote.staging import stage
from sparkdq.io.remote.statements import enclosed, quoted

_HOST = r"(\[[\w:.%]+\]|[\w.%-]*)(:\d+)?"
_ADDRESS = re.compile(rf"((?![^@]*[?&]password=)[^@/]*@|(?![^/]*@)){_HOST}(,{_HOST})*(/[^@?]*)?(\?\w+=.*)?")
_ESCAPE = "Write @ / ? & % and spaces in a password as %40 %2F %3F %26 %25 and %20, or set PGPASSWORD."
# libpq's own messages quote parts of the URL.
_REFUSALS = {
    "authentication failed|no password supplied|role .* does not exist": "the user or the password is refused",
    "database .* does not exist": "no such database",
    "pg_hba.conf": "the server's pg_hba.conf does not admit this connection",
    "translate host name": "the host is unknown",
    "refused|timeout expired|No such file|unreachable|No route": "the server does not answer",
    "URI|percent-encoded|invalid .* value|unexpected spaces": f"the URL is malformed. {_ESCAPE}",
    "SSL|certificate": "the TLS connection failed",
    "too many|slots are reserved": "the server has too many connections",
}
_HARMLESS = r"cannot execute [\w() ]+ in a read-only transaction|canceling statement [a-z ]+|division by zero"
_AS_TEXT = ("uuid", "json", "jsonb", "bpchar", "time", "interval")
_EXACT = ("numeric", "money")
_TIMES = ("date", "timestamp", "timestamptz")
_CONSTRAINTS = """SELECT 'required', '', attnum::int, attname::text, '', '' FROM pg_attribute
WHERE attrelid = to_regclass($1) AND attnum > 0 AND attnotnull AND NOT attisdropped
UNION ALL SELECT 'key', indexrelid::text, k.n::int, coalesce(attname::text, ''), '', ''
FROM pg_index CROSS JOIN unnest(indkey::int2[]) WITH ORDINALITY k(own, n)
LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = k.own
WHERE indrelid = to_regclass($1) AND indisunique AND indisvalid AND indpred IS NULL AND k.n <= indnkeyatts
UNION ALL SELECT 'foreign', c.oid::text, k.n::int, a.attname::text, confrelid::regclass::text, b.attname::text
FROM pg_constraint c CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY k(own, other, n)
JOIN pg_attribute a ON a.attrelid = conrelid AND a.attnum = k.own
JOIN pg_attribute b ON b.attrelid = confrelid AND b.attnum = k.other
WHERE conrelid = to_regclass($1) AND contype = 'f' AND has_table_privilege(confrelid, 'SELECT')
AND has_schema_privilege((SELECT relnamespace FROM pg_class WHERE oid = confrelid), 'USAGE')
AND NOT EXISTS (SELECT FROM pg_constraint p WHERE p.oid = c.conparentid AND p.conrelid = c.conrelid)"""


def read_postgresql(url: str, options: ReadOptions) -> tuple[pl.LazyFrame, list[str]]:
    """The rows, and the columns that are text for want of a type that holds all their values."""
    relation = enclosed(options.query) if options.query else _table(str(options.table))
    with _connect(url) as connection, connection.cursor() as cursor:
        try:
            cursor.execute("SET TRANSACTION READ ONLY")
            cursor.execute(f"SELECT * FROM {relation} AS q LIMIT 0")
            fields = {f"c{n}": field for n, field in enumerate(cursor.fetch_arrow_table().schema)}
            if repeated := [name for name, n in Counter(field.name for field in fields.values()).items() if n > 1]:
                raise DataAccessError(f'the query gives two columns named "{repeated[0]}". Rename one with AS.')
            values = ", ".join(f"{_fetched(name, field)} AS {name}" for name, field in fields.items())
            # OFFSET keeps the server from computing a column again for each mention of it.
            rows = stage(cursor, f"SELECT {values} FROM (SELECT * FROM {relation} AS q OFFSET 0) q({','.join(fields)})")
        except (dbapi.Error, pa.ArrowException, OSError) as error:
            raise DataAccessError(_cause(error)) from None
    columns, untyped = [], []
    for name, field in fields.items():
        column, is_array = pl.col(name), pa.types.is_list(field.type)
        if _type_name(field) == "interval" and not is_array:
            column = column.cast(pl.Duration("us"))
        elif _type_name(field) in _EXACT:
            if decimal := _decimal(rows.select(column.explode() if is_array else column), field):
                column = column.cast(pl.List(decimal) if is_array else decimal)
            elif not is_array:
                untyped.append(field.name)
        columns.append(column.alias(field.name))
    return rows.select(columns), untyped


def constraint_rows(url: str, table: str) -> list[Any]:
    """A row for each column of each of the table's constraints. Keys to tables that may not be read are left out."""
    with _connect(url) as connection, connection.cursor() as cursor:
        try:
            cursor.execute(_CONSTRAINTS, (_table(table),))
            return list(cursor.fetchall())
        except dbapi.Error as error:
            raise DataAccessError(f"cannot read the table's constraints: {_cause(error)}") from None


def _connect(url: str) -> Any:
    address = url.partition("://")[2]
    if not (parts := _ADDRESS.fullmatch(address)):
        raise DataAccessError(f"the URL is not postgresql://user:password@host:port/database. {_ESCAPE}")
    if "connect_timeout=" not in address:
        address += f"{'&' if parts.groups()[-1] else '?'}connect_timeout=10"
    try:
        return dbapi.connect(f"postgresql://{address}")
    except dbapi.Error as error:
        causes = [cause for pattern, cause in _REFUSALS.items() if re.search(pattern, str(error))]
    # Raised out here, it does not keep the driver's error as its context.
    raise DataAccessError(f"cannot connect: {causes[0] if causes else 'the connection failed'}")


def _table(name: str) -> str:
    """`table` or `schema.table`, in its exact case. A part that holds a dot is written in double quotes."""
    parts = re.findall(r'"((?:[^"]|"")+)"(?=\.|$)|([^.]+)', name)
    return ".".join(quoted(plain or inner.replace('""', '"')) for inner, plain in parts)


def _type_name(field: pa.Field) -> str:
    """PostgreSQL's name for the field's type or, for an array, for its elements' type."""
    name: str = field.metadata[b"POSTGRESQL:type"].decode()
    return name.removeprefix("_") if pa.types.is_list(field.type) else name


def _fetched(column: str, field: pa.Field) -> str:
    name, is_array = _type_name(field), pa.types.is_list(field.type)
    type, array = (field.type.value_type, "[]") if is_array else (field.type, "")
    if name in _EXACT:
        return f"{column}::numeric{array}::text{array}"
    if name == "oid":
        return f"{column}::bigint{array}"
    if name in _TIMES:
        # The driver overflows on the infinities, which would put the end of time before its start.
        first, last = "'0001-01-01 00:00+00'", "'9999-12-31 00:00+00'"
        if is_array:
            return f"array_replace(array_replace({column}, 'infinity', {last}), '-infinity', {first})"
        return f"CASE {column} WHEN 'infinity' THEN {last} WHEN '-infinity' THEN {first} ELSE {column} END"
    if name == "interval" and not is_array:
        months = f"extract(year FROM {column}) * 12 + extract(month FROM {column})"
        rest = f"extract(epoch FROM {column} - date_trunc('month', {column}))"
        return f"((({months}) * 30 * 86400 + {rest}) * 1000000)::bigint"
    if pa.types.is_struct(type):
        return f"to_jsonb({column})::text"
    if name == "inet" and not is_array:
        return f"abbrev({column})"  # A cast would add /32.
    if name in _AS_TEXT or isinstance(type, pa.BaseExtensionType):
        return f"{column}::text{array}"
    return column


def _decimal(texts: pl.LazyFrame, field: pa.Field) -> pl.Decimal | None:
    """The declared decimal type, or else one that fits the values. None for NaN, infinity or over 38 digits."""
    text = pl.first()
    whole, scale, special = (
        texts.select(
            whole=text.str.extract(r"^-?0*([0-9]*)").str.len_bytes().max().fill_null(0),
            scale=text.str.extract(r"\.([0-9]*)").str.len_bytes().max().fill_null(0),
            special=text.str.contains("N|I").any(),
        )
        .collect(engine="streaming")
        .row(0)
    )
    if special or whole + scale > 38:
        return None
    declared = divmod(int(field.metadata.get(b"POSTGRESQL:typmod", -1)) - 4, 1 << 16)
    return pl.Decimal(*declared) if 0 <= declared[1] <= declared[0] <= 38 else pl.Decimal(38, scale)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    # Once rows flow, the driver gives a message alone.
    if known := re.search(_HARMLESS, str(error)):
        return known[0]
    state = getattr(error, "sqlstate", None) or ""
    message: str = dict(getattr(error, "details", ())).get(b"PG_DIAG_MESSAGE_PRIMARY", b"").decode(errors="replace")
    # These classes are about the statement. The messages of others may quote a row's value.
    if message and state[:2] in ("0A", "25", "3F", "42", "53", "57"):
        return message
    return "the query failed while its rows were read. The server's log has the cause, which may quote a value."
