"""DuckDB's columns in Spark's types."""

from __future__ import annotations

from typing import Any

from sparkdq.backends.database.connection import RemoteColumn
from sparkdq.backends.sql.duckdb import DUCKDB
from sparkdq.sql import DataType, types

_SAME = {
    "boolean": types.BOOLEAN,
    "tinyint": types.TINYINT,
    "smallint": types.SMALLINT,
    "integer": types.INT,
    "bigint": types.BIGINT,
    "float": types.FLOAT,
    "double": types.DOUBLE,
    "blob": types.BINARY,
}
_WIDENED = {
    "utinyint": types.SMALLINT,
    "usmallint": types.INT,
    "uinteger": types.BIGINT,
    "ubigint": types.decimal(20, 0),
    "hugeint": types.decimal(38, 0),
    "uhugeint": types.decimal(38, 0),
}
_TIMES = {
    "date": types.DATE,
    "timestamp with time zone": types.TIMESTAMP,
    **dict.fromkeys(["timestamp", "timestamp_s", "timestamp_ms"], types.TIMESTAMP_NTZ),
}


def described(name: str, value: str, native: Any) -> RemoteColumn:
    """`native` is DuckDB's own type."""
    if native.id == "time":
        return RemoteColumn(name, types.other("time"), value)
    if native.id == "timestamp_ns":
        rest = f"((epoch_ns({value}) % 1000 + 1000) % 1000)"
        micros = f"make_timestamp((epoch_ns({value}) - {rest}) // 1000)"
        finer = (value, f"CAST({rest} AS double)")
        return RemoteColumn(name, types.TIMESTAMP_NTZ, micros, nanoseconds=finer, altered=f"isinf({value})")
    if native.id == "interval":
        months = f"CAST(year({value}) AS bigint) * 12 + month({value})"
        micros = f"({months}) * 30 * 86400000000 + epoch_us({value} - to_months(CAST({months} AS integer)))"
        return RemoteColumn(name, types.interval("day", "second"), f"({micros})", altered=f"{months} <> 0")
    type = _type_of(native)
    own = DUCKDB.type_sql(type)
    if type.is_temporal:
        first, last = (f"CAST('{day} 00:00:00+00' AS {own})" for day in ("0001-01-01", "9999-12-31"))
        finite = (
            f"CASE WHEN isinf({value}) THEN IF({value} = 'infinity', {last}, {first}) ELSE CAST({value} AS {own}) END"
        )
        return RemoteColumn(name, type, finite, is_faithful=False, altered=f"isinf({value})")
    if type == types.STRING:
        return RemoteColumn(
            name, type, f'(CAST({value} AS text) COLLATE "binary")', is_faithful=native.id in ("varchar", "uuid")
        )
    return RemoteColumn(name, type, f"CAST({value} AS {own})")


def _type_of(native: Any) -> DataType:
    """Whatever Spark has no type for is text, which loses nothing."""
    if native.id == "decimal":
        return types.decimal(*(size for _, size in native.children))
    if native.id in ("list", "array"):
        return types.array(_type_of(native.children[0][1]))
    if native.id == "map":
        return types.map_of(*(_type_of(part) for _, part in native.children))
    if native.id == "struct" and native.children and all(name for name, _ in native.children):
        return types.struct((name, _type_of(part)) for name, part in native.children)
    return _SAME.get(native.id) or _WIDENED.get(native.id) or _TIMES.get(native.id) or types.STRING
