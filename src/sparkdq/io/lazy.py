"""Tie a call to a lazy frame, and so to every frame that is made from it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


def is_lazy(frame: object) -> bool:
    """Whether it is a Polars or a Spark frame that has yet to read its rows."""
    return type(frame).__name__ == "LazyFrame" or type(frame).__module__.startswith("pyspark.")


def on_each_run(frame: pl.LazyFrame, call: Callable[[], object]) -> pl.LazyFrame:
    """The same rows. Polars makes the call whenever it plans a query of them, and keeps what the call refers to."""

    def planned(rows: pl.LazyFrame, _: object) -> pl.LazyFrame:
        call()
        return rows

    return frame.pipe_with_schema(planned)
