"""After a pass has failed, find the file and the column that Polars cannot read."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import polars as pl

from sparkdq.backends.polars.types import named
from sparkdq.exceptions import describe_without_values
from sparkdq.snapshot import Snapshot

READ_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def why_unreadable(snapshots: Iterable[Snapshot], error: BaseException) -> str | None:
    """The place and the cause of a failed pass over these datasets, if they can be found."""
    places = (
        each.why_unreadable(error) if each.why_unreadable else first_unreadable(file.name for file in each.files)
        for each in snapshots
    )
    return next(filter(None, places), None)


def first_unreadable(files: Iterable[str], scan: Callable[[str], pl.LazyFrame] | None = None) -> str | None:
    """The first Parquet file and column that cannot be decoded, with the cause. None if there is none."""
    for file in files:
        rows = scan(file) if scan else pl.scan_parquet(file, glob=False, hive_partitioning=False)
        try:
            names = rows.collect_schema().names()
        except READ_ERRORS:
            continue  # It was opened, so it is of another format, or not Polars' to read.
        for name in names:
            try:
                rows.select(named(name).hash().sum()).collect(engine="streaming")
            except READ_ERRORS as error:
                return f'{file}: column "{name}" cannot be read: {_cause(error)}'
    return None


def _cause(error: BaseException) -> str:
    if isinstance(error, pl.exceptions.PanicException):
        return "Polars cannot decode its pages"
    return "Polars lacks its encoding" if "not yet supported" in str(error).lower() else describe_without_values(error)
