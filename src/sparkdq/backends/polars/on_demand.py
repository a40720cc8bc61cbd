"""Columns that become Polars' only when a query reads them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from threading import Lock
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

_BATCH_ROWS = 100_000


def on_demand(arrays: Mapping[str, Any], height: int, convert: Callable[[Any], pl.Series]) -> pl.LazyFrame:
    """A frame of Arrow arrays. Each is converted at most once, and to a dtype that its own type decides."""
    if not arrays:
        return pl.DataFrame(height=height).lazy()
    schema = {name: convert(array.slice(0, 0)).dtype for name, array in arrays.items()}

    @cache
    def converted(name: str) -> pl.Series:
        return convert(arrays[name]).alias(name)

    return _source(schema, lambda names: pl.DataFrame([*map(converted, names)] or None, height=height))


def computed_once(schema: Mapping[str, pl.DataType], compute: Callable[[], pl.DataFrame]) -> pl.LazyFrame:
    """A frame whose rows are computed when a query first reads them, and then kept."""
    rows, lock = cache(compute), Lock()

    def columns(names: Sequence[str]) -> pl.DataFrame:
        with lock:  # Queries that run together read it from several threads.
            return rows().select(names) if names else pl.DataFrame(height=rows().height)

    return _source(schema, columns)


def _source(schema: Mapping[str, pl.DataType], columns: Callable[[Sequence[str]], pl.DataFrame]) -> pl.LazyFrame:
    def batches(
        names: list[str] | None, predicate: pl.Expr | None, limit: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        rows = columns(list(schema) if names is None else names).slice(0, limit)
        for start in range(0, rows.height or 1, _BATCH_ROWS):
            batch = rows.slice(start, _BATCH_ROWS)
            yield batch if predicate is None else batch.filter(predicate)

    return register_io_source(batches, schema=schema, is_pure=True)
