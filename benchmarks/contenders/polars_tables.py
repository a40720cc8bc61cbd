"""The same input for every embedded contender."""

from functools import cache
from pathlib import Path

import polars as pl

from benchmarks.case import Case


@cache
def loaded(folder: Path) -> pl.DataFrame:
    """Read during the warm-up, so a job that starts from memory does not time it."""
    return pl.read_parquet(folder / "*.parquet")


def source(case: Case) -> pl.DataFrame | str:
    """`lineitem` as a frame or as a glob, for a library that opens files itself."""
    folder = case.data / "lineitem"
    return loaded(folder) if case.in_memory else str(folder / "*.parquet")


def table(case: Case, name: str) -> pl.LazyFrame:
    folder = case.data / name
    return loaded(folder).lazy() if case.in_memory else pl.scan_parquet(folder / "*.parquet")
