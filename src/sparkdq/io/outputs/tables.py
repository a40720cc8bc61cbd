"""Outputs that grow: a Delta table, and a folder of Parquet files. A column keeps one type in all their files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from polars.datatypes import DataTypeClass

from sparkdq.backends.polars.types import from_polars, to_polars
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.targets import Mode
from sparkdq.io.outputs.text import flat

_DELTA_MODES: dict[Mode, dict[str, Any]] = {
    "new": {"mode": "error"},
    "overwrite": {"mode": "overwrite", "schema_mode": "overwrite"},
    "append": {"mode": "append", "schema_mode": "merge"},
}


@dataclass(frozen=True)
class Place:
    address: str
    options: dict[str, str] | None = field(default=None, repr=False)


def conformed(rows: pl.LazyFrame, types: Mapping[str, pl.DataType]) -> pl.LazyFrame:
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
            raise DataAccessError(
                f'it holds "{name}" as {wanted}, and these rows have values of {own} that do not fit. '
                "`read.types` fixes the type of a text file's column"
            )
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


def for_delta(rows: pl.LazyFrame, table: Place | None) -> pl.LazyFrame:
    """The rows in types that Delta has, which are those of the table if they are to join one."""
    from deltalake import DeltaTable

    rows = rows.select(
        flat(pl.nth(index), dtype).cast(pl.String).alias(name)
        if _lacks_a_delta_type(rows, index, dtype)
        else pl.nth(index)
        for index, (name, dtype) in enumerate(rows.collect_schema().items())
    )
    types = {name: to_polars(from_polars(dtype)) for name, dtype in rows.collect_schema().items()}
    if table and DeltaTable.is_deltatable(table.address, table.options):
        types |= pl.scan_delta(table.address, storage_options=table.options).collect_schema()
    return conformed(rows, types)


def _lacks_a_delta_type(rows: pl.LazyFrame, index: int, dtype: pl.DataType) -> bool:
    if isinstance(dtype, pl.Datetime) and dtype.time_unit == "ns":
        return bool(rows.select((pl.nth(index).dt.nanosecond() % 1000 != 0).any()).collect().item())
    return any(map(from_polars(dtype).holds, ("void", "day_time", "other")))


def write_delta(rows: pl.LazyFrame, table: Place, mode: Mode) -> None:
    """One commit, which readers see whole or not at all."""
    import pyarrow as pa
    from deltalake import write_deltalake
    from deltalake.exceptions import DeltaError

    level = pl.CompatLevel.oldest()
    batches = (batch for frame in rows.collect_batches() for batch in frame.to_arrow(compat_level=level).to_batches())
    reader = pa.RecordBatchReader.from_batches(rows.head(0).collect().to_arrow(compat_level=level).schema, batches)
    try:
        write_deltalake(table.address, reader, storage_options=table.options, **_DELTA_MODES[mode])
    except DeltaError as error:
        # Its text may go on to quote rows.
        raise DataAccessError(str(error).splitlines()[0]) from None
