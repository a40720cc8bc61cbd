"""Refuse a Parquet map that repeats a key, of which Polars would keep only the last value."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import repeat
from threading import Lock
from typing import Any

import polars as pl

from sparkdq.backends.polars.nested import map_leaves, parts
from sparkdq.backends.polars.types import named
from sparkdq.exceptions import DataAccessError
from sparkdq.io.parquet_footer import Footer
from sparkdq.io.remote.paths import DataPath, scan_parquet


class RepeatedKeyError(DataAccessError):
    """Polars raises a callback's error anew, with its own expression after the message. That part is left out."""

    def __init__(self, message: str) -> None:
        super().__init__(message.partition("\n\nThis error occurred in")[0])


def refusing_repeated_keys(
    rows: pl.LazyFrame, schema: pl.Schema, files: Mapping[str, DataPath], through_pyarrow: bool = False
) -> pl.LazyFrame:
    """The rows of these files, given by their names. A column is looked at once, and only if a query reads it."""

    def repeats(name: str, column: str) -> bool:
        return has_repeats(rows, column) if through_pyarrow else _loses_entries(files[name], name, column)

    return guarding_maps(rows, schema, files, repeats)


def guarding_maps(
    rows: pl.LazyFrame, schema: pl.Schema, names: Collection[str], repeats: Callable[[str, str], bool]
) -> pl.LazyFrame:
    """As `refusing_repeated_keys`. `repeats` tells whether the file of a name repeats a key in a column."""

    def guarded(column: str, dtype: pl.DataType) -> pl.Expr:
        def look() -> None:
            for name in names:
                if repeats(name, column):
                    raise RepeatedKeyError(
                        f'{name}: column "{column}" has a map that repeats a key, and only its last value would be '
                        "read. Store the entries as a list of structs"
                    )

        return named(column).map_batches(_once_before(look), dtype, is_elementwise=True)

    nested = (column for column, dtype in schema.items() if dtype.is_nested())
    maps = [column for column in nested if any(isinstance(part, pl.Map) for part in parts(schema[column]))]
    return rows.with_columns(guarded(column, schema[column]) for column in maps) if maps else rows


def _once_before(look: Callable[[], None]) -> Callable[[pl.Series], pl.Series]:
    """Passes batches on, and calls `look` with the first. If that raises, the next query calls it again."""
    claim = Lock()

    def pass_on(batch: pl.Series) -> pl.Series:
        # Other batches must not wait: `look` needs the threads that they hold.
        if claim.acquire(blocking=False):
            try:
                look()
            except BaseException:
                claim.release()
                raise
        return batch

    return pass_on


def _loses_entries(path: DataPath, name: str, column: str) -> bool:
    """Polars drops repeats as it decodes, so they show only as fewer values than the footer counts."""
    rows = scan_parquet([path])
    dtype = rows.collect_schema().get(column)
    return dtype is not None and _count(rows, named(column), dtype) < Footer.read(path, name).count_values(column)


def has_repeats(rows: pl.LazyFrame, column: str) -> bool:
    """pyarrow keeps repeats, but they would go as soon as the map was rebuilt in another type."""
    value, dtype = named(column), rows.collect_schema()[column]
    return _count(rows, map_leaves(value, dtype, repeat(None)), dtype) < _count(rows, value, dtype)


def _count(rows: pl.LazyFrame, value: pl.Expr, dtype: Any) -> int:
    counts = (each.len().alias(str(n)) for n, each in enumerate(_stored_values(value, dtype)))
    return sum(rows.select(counts).collect(engine="streaming").row(0))


def _stored_values(value: pl.Expr, dtype: Any) -> Iterator[pl.Expr]:
    """Each leaf as Parquet stores it, with one NULL for each list above it that is empty or NULL."""
    match dtype:
        case pl.List() | pl.Array():
            yield from _stored_values(value.explode(empty_as_null=True, keep_nulls=True), dtype.inner)
        case pl.Map():
            yield from _stored_values(value.map.keys(), pl.List(dtype.key))
            yield from _stored_values(value.map.values(), pl.List(dtype.value))
        case pl.Struct():
            for n, (_, each) in enumerate(dtype):
                yield from _stored_values(value.struct[n], each)
        case pl.BaseExtension():
            yield from _stored_values(value.ext.storage(), dtype.ext_storage())
        case _:
            yield value
