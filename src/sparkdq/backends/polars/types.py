"""Polars' types as Spark's, and back."""

from __future__ import annotations

from functools import partial

import polars as pl
from polars.datatypes import DataTypeClass

from sparkdq.backends.polars import nested
from sparkdq.exceptions import UnsupportedExpressionError
from sparkdq.sql import DataType, types

OPAQUE = "sparkdq.opaque"
"""The extension type for the text of values that Polars has no type for. Its metadata names their own type."""

_DTYPES: dict[str, pl.DataType] = {
    "void": pl.Null(),
    "boolean": pl.Boolean(),
    "tinyint": pl.Int8(),
    "smallint": pl.Int16(),
    "int": pl.Int32(),
    "bigint": pl.Int64(),
    "float": pl.Float32(),
    "double": pl.Float64(),
    "string": pl.String(),
    "binary": pl.Binary(),
    "date": pl.Date(),
    "timestamp": pl.Datetime("us", "UTC"),
    "timestamp_ntz": pl.Datetime("us"),
    "day_time": pl.Duration("us"),
    "year_month": pl.Int32(),
}

# Spark lacks the types after the first two lines. It reads them from Parquet as these.
_TYPES: dict[type, DataType] = {
    **{type(dtype): DataType(kind) for kind, dtype in _DTYPES.items() if kind != "year_month"},
    pl.Duration: types.interval("day", "second"),
    pl.UInt8: types.SMALLINT,
    pl.UInt16: types.INT,
    pl.UInt32: types.BIGINT,
    pl.UInt64: types.decimal(20, 0),
    pl.Int128: types.decimal(38, 0),
    pl.UInt128: types.decimal(38, 0),
    pl.Float16: types.FLOAT,
    pl.Categorical: types.STRING,
    pl.Enum: types.STRING,
}


def from_polars(dtype: pl.DataType | DataTypeClass) -> DataType:
    match dtype:
        case pl.Decimal():
            return types.decimal(dtype.precision or types.MAX_PRECISION, dtype.scale)
        case pl.Datetime():
            return types.TIMESTAMP if dtype.time_zone else types.TIMESTAMP_NTZ
        case pl.List() | pl.Array():
            return types.array(from_polars(dtype.inner))
        case pl.Map():
            return types.map_of(from_polars(dtype.key), from_polars(dtype.value))
        case pl.BaseExtension() if dtype.ext_name() == OPAQUE:
            return types.other(str(dtype.ext_metadata()))
        case pl.BaseExtension() if dtype.ext_storage().is_numeric():
            # The number stands for something else, as a period's does.
            return types.other(dtype.ext_name())
        case pl.BaseExtension():
            return from_polars(dtype.ext_storage())
        case pl.Struct():
            return types.struct((field.name, from_polars(field.dtype)) for field in dtype.fields)
    return _TYPES.get(dtype.base_type()) or types.other(dtype.base_type().__name__.lower())


def to_polars(type: DataType) -> pl.DataType:
    """The dtype in which values of a type are computed."""
    parts = [to_polars(part) for part in type.parts]
    match type.kind:
        case "decimal":
            return pl.Decimal(type.precision, type.scale)
        case "array":
            return pl.List(*parts)
        case "map":
            return pl.Map(*parts)
        case "struct":
            return pl.Struct(dict(zip(type.names, parts, strict=True)))
        case "other":
            if type.names == ("time",):
                return pl.Time()
            raise UnsupportedExpressionError(f"the embedded engine cannot compute with the type {type}.")
    return _DTYPES[type.kind]


def normalize(value: pl.Expr, dtype: pl.DataType | DataTypeClass) -> tuple[pl.Expr | None, pl.Expr | None]:
    """The column in its Spark type's dtype, and the remainder that this drops. Each is None if not needed."""
    type = from_polars(dtype)
    if isinstance(dtype, pl.BaseExtension) and type.kind != "other":
        converted, rest = normalize(value.ext.storage(), dtype.ext_storage())
        return value.ext.storage() if converted is None else converted, rest
    if type.holds("other") or dtype == to_polars(type):
        return None, None
    if dtype in (pl.Int128, pl.UInt128):
        least, greatest = type.limits
        clipped = value.clip(pl.lit(least if dtype == pl.Int128 else 0, dtype), pl.lit(greatest, dtype))
        return clipped.cast(pl.Int128).cast(to_polars(type)), (value - clipped).cast(pl.Float64)
    if any(isinstance(part, pl.Map) and part.key != to_polars(from_polars(part.key)) for part in nested.parts(dtype)):
        # Polars casts no map's keys.
        casts = (partial(pl.Expr.cast, dtype=each, strict=False) for each in nested.leaves(to_polars(type)))
        value = nested.map_leaves(value, dtype, casts, keep_repeats=True)
    converted = value.cast(to_polars(type), strict=False)
    if isinstance(dtype, pl.Datetime | pl.Duration) and dtype.time_unit == "ns":
        return converted, (value.to_physical() - converted.to_physical() * 1000).cast(pl.Float64)
    return converted, None


def type_name(dtype: pl.DataType) -> str:
    """A type for an error. The names of fields and of categories may be data, so such a type has only its kind."""
    may_hold_data = dtype.is_nested() or isinstance(dtype, pl.Enum | pl.BaseExtension)
    return dtype.base_type().__name__ if may_hold_data else str(dtype)


def named(name: str) -> pl.Expr:
    """The column of this name, which `pl.col` may take for a pattern."""
    return pl.selectors.by_name(name).as_expr()


def uuid_text(value: pl.Expr) -> pl.Expr:
    """The usual text of a UUID's 16 bytes."""
    digits = value.bin.encode("hex")
    groups = ((0, 8), (8, 4), (12, 4), (16, 4), (20, 12))
    return pl.concat_str([digits.str.slice(*group) for group in groups], separator="-")
