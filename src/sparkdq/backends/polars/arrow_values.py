"""Arrow arrays as Polars series of the same values, where Polars would refuse them or see only their storage."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

import polars as pl
import pyarrow as pa

from sparkdq.backends.polars.types import OPAQUE, uuid_text
from sparkdq.sql import types

_SHOWN_BY_PANDAS = ("pandas.period", "pandas.interval")
_OFFSET_SIGNS = frozenset("+-:")


def to_series(array: Any) -> pl.Series:
    """Of a type that Polars cannot hold, outputs get the text, and checks see only which values are NULL."""
    if is_opaque(array.type):
        texts = [None if each is None else str(each) for each in array.to_pylist()]
        return pl.Series(texts, dtype=pl.String).ext.to(pl.Extension(OPAQUE, pl.String, str(array.type)))
    if not needs_conversion(array.type):
        return pl.Series(array)
    chunks = array.chunks if isinstance(array, pa.ChunkedArray) else [array]
    return pl.Series(pa.chunked_array([_plain(each) for each in chunks or [pa.nulls(0, array.type)]]))


def is_opaque(type: Any) -> bool:
    """Whether no type of Polars can hold its values."""
    return any(
        pa.types.is_union(part)
        or pa.types.is_interval(part)
        or (pa.types.is_decimal(part) and not 0 <= part.scale <= part.precision <= types.MAX_PRECISION)
        for part in _parts(type)
    )


def needs_conversion(type: Any) -> bool:
    return any(
        isinstance(part, pa.BaseExtensionType)
        or pa.types.is_run_end_encoded(part)
        or pa.types.is_decimal256(part)
        or pa.types.is_list_view(part)
        or pa.types.is_large_list_view(part)
        or (pa.types.is_timestamp(part) and part.tz and not _is_known_zone(part.tz))
        for part in _parts(type)
    )


@cache
def _is_known_zone(zone: str) -> bool:
    try:
        pl.Series(dtype=pl.Datetime("us", "UTC")).dt.convert_time_zone(zone)
    except pl.exceptions.ComputeError:
        return False
    return _OFFSET_SIGNS.isdisjoint(zone)


def _parts(type: Any) -> Iterator[Any]:
    yield type
    if isinstance(type, pa.BaseExtensionType):
        yield from _parts(type.storage_type)
    elif pa.types.is_dictionary(type):
        yield from _parts(type.value_type)
    else:
        for index in range(type.num_fields):
            yield from _parts(type.field(index).type)


def _plain(array: Any) -> Any:
    import pyarrow.compute as pc

    type = array.type
    if not needs_conversion(type):
        return array
    if isinstance(type, pa.BaseExtensionType):
        return _extension_values(array)
    if pa.types.is_dictionary(type):
        return _plain(array.dictionary).take(array.indices)
    if pa.types.is_run_end_encoded(type):
        return _plain(pc.run_end_decode(array))
    if pa.types.is_decimal256(type):
        return array.cast(pa.decimal128(type.precision, type.scale))
    if pa.types.is_timestamp(type):
        # Polars knows no zone such as +05:30 or Z, and an instant is the same in any.
        return array.cast(pa.timestamp(type.unit, "UTC"))
    if pa.types.is_struct(type):
        fields = [_plain(each) for each in array.flatten()]
        return pa.StructArray.from_arrays(fields, [each.name for each in type], mask=array.is_null())
    lists = array.cast(pa.list_(type.field(0))) if pa.types.is_map(type) else array
    ends = pc.cumulative_sum(pc.list_value_length(lists).fill_null(0).cast(pa.int64()))
    offsets, items = pa.concat_arrays([pa.array([0], pa.int64()), ends]), _plain(lists.flatten())
    if pa.types.is_map(type):
        return pa.MapArray.from_arrays(offsets.cast(pa.int32()), *items.flatten(), mask=array.is_null())
    return pa.LargeListArray.from_arrays(offsets, items, mask=array.is_null())


def _extension_values(array: Any) -> Any:
    name = array.type.extension_name
    if name == "arrow.uuid":
        texts = pl.select(uuid_text(pl.lit(pl.Series(array.storage)))).to_series()
        return texts.to_arrow(compat_level=pl.CompatLevel.oldest())
    if name == "arrow.bool8":
        return array.storage.cast(pa.bool_())
    if name in _SHOWN_BY_PANDAS:
        codes, distinct = _in_pandas(array).factorize()
        return pa.array(map(str, distinct), pa.large_string()).take(pa.array(codes, mask=codes < 0))
    return _plain(array.storage)


def _in_pandas(array: Any) -> Any:
    import pandas as pd

    if array.type.extension_name == "pandas.period":
        return array.type.to_pandas_dtype().__from_arrow__(array)
    # pandas' own conversion fails on ends that have a zone.
    left, right = (each.to_pandas() for each in array.storage.flatten())
    return pd.arrays.IntervalArray.from_arrays(left, right, array.type.closed)
