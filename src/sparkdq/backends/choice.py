"""Choose the backend for some frames."""

from __future__ import annotations

from collections.abc import Mapping

from sparkdq.backends.base import Backend
from sparkdq.backends.stored import Dataset, library_of
from sparkdq.exceptions import RuntimeCheckConfigurationError


def require_frame(data: object, on_spark: bool, otherwise: str = "") -> None:
    if not (library := library_of(data)) or (library == "pyspark") != on_spark:
        kinds = "a Spark DataFrame" if on_spark else "a Polars or pandas frame, an Arrow table or stream"
        found = f"{type(data).__module__}.{type(data).__name__}"
        raise RuntimeCheckConfigurationError(f"this run takes {kinds}{otherwise}, but was given a {found}.")


def backend_for(datasets: Mapping[str | None, Dataset], time_zone: str | None = None) -> Backend:
    """The data under test decides."""
    on_spark = library_of(datasets[None].frame) == "pyspark"
    for each in datasets.values():
        require_frame(each.frame, on_spark)
    if on_spark:
        from sparkdq.backends.spark.backend import open_on_spark

        return open_on_spark(datasets, time_zone)
    if any(each.remote for each in datasets.values()):
        from sparkdq.backends.database.backend import open_on_databases

        return open_on_databases(datasets, time_zone)
    from sparkdq.backends.polars.backend import open_on_polars

    return open_on_polars(datasets, time_zone)
