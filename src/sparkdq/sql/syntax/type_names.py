"""Read a type in any spelling that Spark reads."""

from __future__ import annotations

from sparkdq.exceptions import InvalidSQLExpressionError, did_you_mean
from sparkdq.sql import types
from sparkdq.sql.syntax.tokens import Cursor
from sparkdq.sql.types import DataType

_SPELLINGS = {
    types.VOID: ["void"],
    types.BOOLEAN: ["boolean"],
    types.TINYINT: ["tinyint", "byte"],
    types.SMALLINT: ["smallint", "short"],
    types.INT: ["int", "integer"],
    types.BIGINT: ["bigint", "long"],
    types.FLOAT: ["float", "real"],
    types.DOUBLE: ["double"],
    types.STRING: ["string", "varchar", "char", "character"],
    types.BINARY: ["binary"],
    types.DATE: ["date"],
    types.TIMESTAMP: ["timestamp", "timestamp_ltz"],
    types.TIMESTAMP_NTZ: ["timestamp_ntz"],
    types.other("time"): ["time"],
    types.other("variant"): ["variant"],
}
_SIMPLE = {spelling: type for type, spellings in _SPELLINGS.items() for spelling in spellings}


def parse_type(text: str) -> DataType:
    cursor = Cursor(text)
    type = read_type(cursor)
    cursor.finish()
    return type


def read_type(cursor: Cursor) -> DataType:
    with cursor:
        name = cursor.name().lower()
        if name in ("decimal", "dec", "numeric"):
            return _decimal(*_sizes(cursor))
        if name == "interval":
            return read_interval_units(cursor)
        if name in ("array", "map", "struct"):
            return _nested(name, cursor)
        if name not in _SIMPLE:
            known = [*_SIMPLE, "decimal", "array", "map", "struct"]
            raise InvalidSQLExpressionError(f'unknown type "{name}".{did_you_mean(name, known)}')
        if _SIMPLE[name].kind in ("string", "other"):
            _sizes(cursor)
        if name == "timestamp" and cursor.accept("without", "time", "zone"):
            return types.TIMESTAMP_NTZ
        return _SIMPLE[name]


def read_interval_units(cursor: Cursor) -> DataType:
    """`DAY`, or `DAY TO SECOND`."""
    for family in (types.YEAR_MONTH_UNITS, types.DAY_TIME_UNITS):
        if first := cursor.choose(*family):
            later = family[family.index(first) + 1 :]
            last = (cursor.choose(*later) or cursor.fail("a smaller unit")) if cursor.accept("to") else first
            return types.interval(first, last)
    return cursor.fail("a unit of time")


def _sizes(cursor: Cursor) -> list[int]:
    if not cursor.accept("("):
        return []
    sizes = [cursor.integer()]
    if cursor.accept(","):
        sizes.append(cursor.integer())
    cursor.expect(")")
    return sizes


def _decimal(precision: int = 10, scale: int = 0) -> DataType:
    if not max(scale, 1) <= precision <= types.MAX_PRECISION:
        raise InvalidSQLExpressionError(f"there is no type decimal({precision},{scale}).")
    return types.decimal(precision, scale)


def _nested(kind: str, cursor: Cursor) -> DataType:
    if kind == "struct" and cursor.accept("<>"):
        return types.struct([])
    cursor.expect("<")
    if kind == "array":
        type = types.array(read_type(cursor))
    elif kind == "map":
        key = read_type(cursor)
        cursor.expect(",")
        type = types.map_of(key, read_type(cursor))
    else:
        fields = [_field(cursor)]
        while cursor.accept(","):
            fields.append(_field(cursor))
        type = types.struct(fields)
    cursor.close_angle()
    return type


def _field(cursor: Cursor) -> tuple[str, DataType]:
    name = cursor.name()
    cursor.accept(":")
    type = read_type(cursor)
    cursor.accept("not", "null")
    if cursor.accept("comment"):
        cursor.take("string")
    return name, type
