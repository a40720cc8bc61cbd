"""What a case is, and the pieces that hand-written queries share."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import polars as pl
from pyspark.sql import DataFrame

NOW = datetime(1998, 11, 1, tzinfo=UTC)  # A month before TPC-H's last shipment.

Figures = dict[str, Any]


@dataclass(frozen=True)
class Case:
    """A query takes `lines` and then the check's reference, if it has one."""

    id: str
    check: str  # YAML.
    spark: Callable[..., Figures]
    polars: Callable[..., Figures]


def spark_row(query: DataFrame) -> Figures:
    return query.collect()[0].asDict()


def polars_row(*queries: pl.LazyFrame) -> Figures:
    frames = pl.collect_all(queries, engine="streaming")
    return {name: value for frame in frames for name, value in frame.row(0, named=True).items()}


def spark_count(lines: DataFrame, fails: str) -> Figures:
    """A flag of NULL is no failure, here and in `polars_count`."""
    return spark_row(lines.selectExpr(f"{fails} fails").selectExpr("count(*) rows", "count_if(fails) failed"))


def polars_count(lines: pl.LazyFrame, fails: pl.Expr) -> Figures:
    return polars_row(lines.select(rows=pl.len(), failed=fails.sum()))
