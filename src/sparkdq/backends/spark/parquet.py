"""Tell a bare Parquet scan from other frames, which may be costly to run twice, or differ each time."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from pyspark.sql import DataFrame, Row, SparkSession

# Below this many bytes of files, a look costs more than it saves.
LARGE = 64 << 20
_HEAD_ROWS = 4000


class Files(NamedTuple):
    columns: Collection[str]
    """Those that the files hold, and not their folders' names."""
    is_large: bool


def files_behind(rows: DataFrame) -> Files | None:
    if not isinstance(rows.sparkSession, SparkSession):
        return None  # Connect does not show its plans as objects.
    plan: Any = rows._jdf.queryExecution().optimizedPlan()
    if plan.nodeName() != "LogicalRelation" or plan.relation().toString().lower() != "parquet":
        return None
    files = plan.relation()
    return Files(set(rows.columns) - set(files.partitionSchema().fieldNames()), files.sizeInBytes() >= LARGE)


def head(rows: DataFrame, values: Sequence[str]) -> list[Row]:
    """Some values of the first few rows. Spark reads one partition for them."""
    return rows.selectExpr(*values).limit(_HEAD_ROWS).collect()
