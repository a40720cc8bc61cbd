"""Reach the leaves of a nested type: the plain values inside its lists, structs and maps."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import polars as pl


def entries_of(dtype: pl.Map) -> pl.List:
    """The type of a map as a list of its entries."""
    return pl.List(pl.Struct({"key": dtype.key, "value": dtype.value}))


def parts(dtype: Any) -> Iterator[Any]:
    """The type and all the types inside it, depth first."""
    yield dtype
    match dtype:
        case pl.List() | pl.Array():
            yield from parts(dtype.inner)
        case pl.Map():
            yield from parts(entries_of(dtype))
        case pl.Struct():
            for field in dtype.fields:
                yield from parts(field.dtype)


def leaves(dtype: Any) -> list[Any]:
    return [part for part in parts(dtype) if not isinstance(part, pl.List | pl.Array | pl.Map | pl.Struct)]


def empty_struct_in(schema: pl.Schema) -> str | None:
    """The first column that holds a struct with no fields, which Parquet cannot store."""
    return next((name for name, dtype in schema.items() if any(part == pl.Struct([]) for part in parts(dtype))), None)


def with_leaves(dtype: Any, new: Iterator[Any]) -> Any:
    """The type with each leaf replaced by the next of `new`."""
    match dtype:
        case pl.List():
            return pl.List(with_leaves(dtype.inner, new))
        case pl.Array():
            return pl.Array(with_leaves(dtype.inner, new), dtype.size)
        case pl.Map():
            return pl.Map(with_leaves(dtype.key, new), with_leaves(dtype.value, new))
        case pl.Struct():
            return pl.Struct({name: with_leaves(each, new) for name, each in dtype})
    return next(new)


def to_map(entries: pl.Expr) -> pl.Expr:
    """As `list.to_map`, but a repeated key, which an Arrow map may have, keeps all its values."""
    return entries.map_batches(_to_map, pl.dtype_of(entries.list.to_map()), is_elementwise=True)


def _to_map(entries: pl.Series) -> pl.Series:
    if (maps := entries.list.to_map()).map.len().sum() == entries.list.len().sum():
        return maps
    import pyarrow as pa

    type = maps.clear().to_arrow().type
    return pl.Series(entries.to_arrow().cast(pa.list_(type.field(0))).view(type))


def map_leaves(
    value: pl.Expr, dtype: Any, changes: Iterator[Callable[[pl.Expr], pl.Expr] | None], keep_repeats: bool = False
) -> pl.Expr:
    """The value with the next of `changes` applied to each leaf. None leaves one as it is."""
    match dtype:
        case pl.List():
            return value.list.eval(map_leaves(pl.element(), dtype.inner, changes, keep_repeats))
        case pl.Array():
            return value.arr.eval(map_leaves(pl.element(), dtype.inner, changes, keep_repeats))
        case pl.Map():
            entries = map_leaves(value.map.entries(), entries_of(dtype), changes, keep_repeats)
            return to_map(entries) if keep_repeats else entries.list.to_map()
        case pl.Struct():
            fields = [map_leaves(value.struct[n], t, changes, keep_repeats).alias(k) for n, (k, t) in enumerate(dtype)]
            return pl.when(value.is_not_null()).then(pl.struct(fields)) if fields else value
    change = next(changes)
    return change(value) if change else value


def leaf_values(value: pl.Expr, dtype: Any) -> list[pl.Expr]:
    """For each leaf, all its values as a flat column."""
    match dtype:
        case pl.List() | pl.Array():
            return leaf_values(value.explode(empty_as_null=False), dtype.inner)
        case pl.Map():
            return leaf_values(value.map.entries(), entries_of(dtype))
        case pl.Struct():
            return [leaf for n, (_, each) in enumerate(dtype) for leaf in leaf_values(value.struct[n], each)]
    return [value]
