"""Describe each column of a dataset, in a number of passes that does not grow with the columns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from sparkdq.io.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.profiling.run import profile_inputs

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from sparkdq.reports.profiles import Profile

__all__ = ["profile", "profile_inputs"]


def profile(
    data: Any, *, read: Mapping[str, Any] | None = None, time_zone: str | None = None, spark: SparkSession | None = None
) -> Profile:
    """Describe each column of a frame or a path.

    `read` says how to read a path, as a suite's `read` does. It runs embedded, unless `spark` gives a session.
    """
    return profile_inputs(open_inputs(data, None, Settings().with_read(read), time_zone, spark=spark))
