"""Iceberg's column types in Polars, and back. A UUID is its text, as it is in Spark."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import polars as pl
import pyarrow as pa
from pyiceberg import types
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.schema import Schema

from sparkdq.backends.polars.nested import map_leaves
from sparkdq.backends.polars.types import named
from sparkdq.exceptions import DataAccessError

_UUID = r"^(.{8})(.{4})(.{4})(.{4})(.{12})$"


def polars_types(schema: Schema) -> pl.Schema:
    stored = pl.Schema(schema_to_pyarrow(schema, include_field_ids=False))
    return with_uuids_as_text(pl.LazyFrame(schema=stored), schema).collect_schema()


def with_uuids_as_text(rows: pl.LazyFrame, schema: Schema) -> pl.LazyFrame:
    own, columns = rows.collect_schema(), []
    for field in schema.fields:
        if any(is_uuid := [isinstance(each, types.UUIDType) for each in _leaves(field.field_type)]):
            changes = (_uuid_text if each else None for each in is_uuid)
            columns.append(map_leaves(named(field.name), own[field.name], changes).alias(field.name))
    return rows.with_columns(columns) if columns else rows


def to_arrow(rows: pl.DataFrame, schema: Schema) -> pa.Table:
    """The rows, which have `polars_types`, as the table stores them."""
    columns = {}
    stored = schema_to_pyarrow(schema, include_field_ids=False)
    for field in schema.fields:
        if field.name in rows.columns:
            columns[stored.field(field.name)] = _stored(rows[field.name], field, stored.field(field.name).type)
        elif field.required and field.write_default is None:
            raise DataAccessError(f'it requires the column "{field.name}", which these rows lack')
    return pa.Table.from_arrays([*columns.values()], schema=pa.schema([*columns]))


def _stored(column: pl.Series, field: types.NestedField, wanted: pa.DataType) -> pa.Array:
    if field.required and column.has_nulls():
        raise DataAccessError(f'it requires a value in "{field.name}", and a row has NULL. Add a not-null check')
    changes = (_uuid_bytes if isinstance(each, types.UUIDType) else None for each in _leaves(field.field_type))
    try:
        values = column.to_frame().select(map_leaves(pl.first(), column.dtype, changes)).to_series()
        return values.to_arrow(compat_level=pl.CompatLevel.oldest()).cast(wanted)
    except (pa.ArrowException, pl.exceptions.PolarsError):
        raise DataAccessError(f'it holds "{field.name}" as {field.field_type}, which a value does not fit') from None


def _uuid_text(value: pl.Expr) -> pl.Expr:
    return value.ext.storage().bin.encode("hex").str.replace(_UUID, "${1}-${2}-${3}-${4}-${5}")


def _uuid_bytes(value: pl.Expr) -> pl.Expr:
    return value.str.replace_all("-", "", literal=True).str.decode("hex")


def _leaves(type: Any) -> Iterator[types.IcebergType]:
    match type:
        case types.StructType():
            parts = [each.field_type for each in type.fields]
        case types.ListType():
            parts = [type.element_type]
        case types.MapType():
            parts = [type.key_type, type.value_type]
        case _:
            yield type
            return
    for part in parts:
        yield from _leaves(part)
