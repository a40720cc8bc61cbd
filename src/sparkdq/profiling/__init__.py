"""Describe each column of a dataset, in a number of passes that does not grow with the columns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from sparkdq.io.databases.tables import Connections
from sparkdq.io.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.profiling.run import profile_inputs

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from sparkdq.reports.profiles import Profile

__all__ = ["profile", "profile_inputs"]


def profile(
    data: Any,
    *,
    read: Mapping[str, Any] | None = None,
    time_zone: str | None = None,
    spark: SparkSession | None = None,
    engine: Literal["polars"] | None = None,
) -> Profile:
    """Describe each column of a dataset: its type, NULLs, range, distribution and most frequent values.

    Args:
        data: A Spark, Polars or pandas frame, an Arrow table or stream, or a path.
        read: How to read the data, with the keys of a suite's `read`.
        time_zone: The zone of times that have no offset.
        spark: A session on which to run a path. Without one, it runs embedded.
        engine: "polars" copies a table out of PostgreSQL or DuckDB, where it would otherwise be profiled in place.

    Returns:
        A `Profile`. On large data some figures are estimates, and each column's `approximate` names them.

    Raises:
        SparkDQError: For a mistake in the options, or an unreadable path.

    Example:
        for column in sparkdq.profile("orders.parquet").columns:
            print(column.name, column.nulls, column.distinct)
    """
    settings = Settings().with_read(read)
    with Connections() as connections:
        return profile_inputs(
            open_inputs(data, None, settings, time_zone, spark=spark, engine=engine, connections=connections)
        )
