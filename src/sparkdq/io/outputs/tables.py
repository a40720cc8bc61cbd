"""Outputs that grow: a Delta table, and a folder of Parquet files. A column keeps one type in all their files."""

from __future__ import annotations

from collections.abc import Mapping

import polars as pl
from polars.datatypes import DataTypeClass

from sparkdq.backends.polars.types import from_polars, type_name
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.column_types import ColumnTypeError
from sparkdq.io.partitions import Partition, cast_partition_values, is_date

Types = Mapping[str, pl.DataType]


def with_partition(rows: pl.LazyFrame, partition: Partition, types: Types) -> pl.LazyFrame:
    """The rows with a column for each key that they lack, under the name and in the type that the table has for it."""
    own, there = {name.lower() for name in rows.collect_schema()}, {name.lower(): name for name in types}
    for key, text in partition.items():
        if key.lower() in own:
            continue
        name = there.get(key.lower(), key)
        # One value does not tell whether `7` is a number, or a code beside `007`.
        dtype = types.get(name, pl.Date() if is_date(text) else pl.String())
        value = cast_partition_values(pl.Series([text], dtype=pl.String), dtype)
        if text is not None and value.has_nulls():
            raise DataAccessError(f'it holds "{name}" as {type_name(dtype)}, which the input\'s path does not fit')
        rows = rows.with_columns(pl.lit(value).first().alias(name))
    return rows


def conformed(rows: pl.LazyFrame, types: Types) -> pl.LazyFrame:
    """The rows with these types, provided that no value changes."""
    _require_one_spelling([*types, *rows.collect_schema()])
    casts = {}
    for index, (name, own) in enumerate(rows.collect_schema().items()):
        value, wanted = pl.nth(index), types.get(name, own)
        if wanted == own:
            continue
        if not rows.select(value.count()).collect().item():
            casts[name] = pl.lit(None, wanted)
            continue
        casts[name] = value.cast(wanted, strict=False)
        survives = casts[name].cast(own, strict=False).eq_missing(value).all()
        if not _may_become(own, wanted) or not rows.select(survives).collect(engine="streaming").item():
            raise ColumnTypeError.of(name, type_name(wanted), type_name(own))
    return rows.with_columns(**casts) if casts else rows


def _require_one_spelling(names: list[str]) -> None:
    spellings: dict[str, str] = {}
    for name in sorted(names):
        if (first := spellings.setdefault(name.lower(), name)) != name:
            raise DataAccessError(f'the columns "{first}" and "{name}" differ only in case, which a table forbids')


def _may_become(own: pl.DataType | DataTypeClass, wanted: pl.DataType | DataTypeClass) -> bool:
    if isinstance(own, pl.Struct) and isinstance(wanted, pl.Struct):
        fields = wanted.to_schema()
        return all(each.name in fields and _may_become(each.dtype, fields[each.name]) for each in own.fields)
    if isinstance(own, pl.List) and isinstance(wanted, pl.List):
        return _may_become(own.inner, wanted.inner)
    # Codes are integers on a day when none has a leading zero.
    if own == pl.Null or (own.is_integer() and wanted == pl.String):
        return True
    return (own.is_numeric() and wanted.is_numeric()) or from_polars(own).kind == from_polars(wanted).kind
