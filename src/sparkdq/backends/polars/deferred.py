"""A lazy frame whose rows are not even looked for until it runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache

import polars as pl
from polars.io.plugins import register_io_source


def deferred(schema: pl.Schema, make: Callable[[], pl.LazyFrame]) -> pl.LazyFrame:
    """`make` is called when the frame first runs."""
    made = cache(make)

    def batches(
        columns: list[str] | None, predicate: pl.Expr | None, most: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        rows = made() if most is None else made().head(most)
        rows = rows if predicate is None else rows.filter(predicate)
        yield from (rows if columns is None else rows.select(pl.selectors.by_name(columns))).collect_batches(
            engine="streaming"
        )

    return register_io_source(batches, schema=schema)
