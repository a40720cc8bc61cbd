"""A small frame from rows that are held in Python."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import polars as pl

from sparkdq.backends.polars.types import to_polars
from sparkdq.sql import DataType


def frame_from(rows: Sequence[Sequence[object]], columns: Mapping[str, DataType]) -> pl.DataFrame:
    return pl.DataFrame(rows, {name: to_polars(type) for name, type in columns.items()}, orient="row")
