"""Bring rows from this machine into a temporary table."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import polars as pl
import pyarrow as pa

from sparkdq.io.outputs.databases.writer import Writer
from sparkdq.io.outputs.far_dates import refusing_far_dates
from sparkdq.io.outputs.text import flat

_BATCH_ROWS = 50_000


def ingested(writer: Writer, rows: pl.LazyFrame, own_types: Mapping[str, str]) -> str:
    """The name of a temporary view of the rows. Text that was read from a type in `own_types` gets that back."""
    if not writer.takes_any_time:
        refusing_far_dates(rows).select(pl.all().null_count()).collect(engine="streaming")
    names = rows.collect_schema().names()
    rows = rows.select(pl.nth(index).alias(f"c{index}") for index in range(len(names)))
    rows = rows.select(_plain(rows, name, dtype, writer).alias(name) for name, dtype in rows.collect_schema().items())
    values, casts = [], []
    for name, (field, dtype) in zip(names, rows.collect_schema().items(), strict=True):
        value, type = writer.portable(pl.col(field), dtype)
        type = own_types.get(name) if dtype in (pl.String, pl.List(pl.String)) else type
        values.append(value.alias(field))
        casts.append(f"CAST({field} AS {type}) AS {field}" if type else field)
    table = writer.ingest(_as_arrow(rows.select(values)))
    return writer.temporary(f"SELECT {', '.join(casts)} FROM {table}", "VIEW")


def _plain(rows: pl.LazyFrame, name: str, dtype: pl.DataType, writer: Writer) -> pl.Expr:
    """A time is text if the database would drop its nanoseconds."""
    value = pl.col(name)
    if isinstance(dtype, pl.BaseExtension):
        value, dtype = value.ext.storage(), pl.Series(dtype=dtype.ext_storage()).dtype
    if dtype in (pl.Null, pl.Categorical, pl.Enum):
        return value.cast(pl.String)
    if dtype == pl.Float16:
        return value.cast(pl.Float32)
    if isinstance(dtype, pl.Datetime) and dtype.time_unit == "ns" and writer.takes_any_time:
        return value
    is_fine = dtype == pl.Time or getattr(dtype, "time_unit", None) == "ns"
    if is_fine and rows.select((value.to_physical() % 1000 != 0).any()).collect(engine="streaming").item():
        return value.dt.to_string("iso") if dtype == pl.Datetime else flat(value, dtype)
    if isinstance(dtype, pl.Datetime):
        return value.dt.cast_time_unit("us")
    return value.cast(pl.Duration("us")) if dtype == pl.Duration else value


def _as_arrow(rows: pl.LazyFrame) -> Any:
    level = pl.CompatLevel.oldest()
    schema = pl.DataFrame(schema=rows.collect_schema()).to_arrow(compat_level=level).schema
    frames = rows.collect_batches(chunk_size=_BATCH_ROWS, engine="streaming")
    batches = (batch for each in frames for batch in each.to_arrow(compat_level=level).to_batches())
    return pa.RecordBatchReader.from_batches(schema, batches)
