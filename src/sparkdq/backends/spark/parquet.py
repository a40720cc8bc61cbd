"""What Spark's plan tells of a frame. Any but a bare Parquet scan may be costly to run twice, or differ each time."""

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
    size: int

    @property
    def is_large(self) -> bool:
        return self.size >= LARGE

    @property
    def is_large_to_join(self) -> bool:
        return self.size >= LARGE // 4


def files_behind(rows: DataFrame) -> Files | None:
    if not isinstance(rows.sparkSession, SparkSession):
        return None  # Connect does not show its plans as objects.
    plan: Any = rows._jdf.queryExecution().optimizedPlan()
    if not is_parquet_scan(plan):
        return None
    files = plan.relation()
    return Files(set(rows.columns) - set(files.partitionSchema().fieldNames()), files.sizeInBytes())


def is_parquet_scan(plan: Any) -> bool:
    if plan.nodeName() != "LogicalRelation" or plan.relation().toString().lower() != "parquet":
        return False
    # Delta also calls itself Parquet, but each query takes its latest version.
    return plan.relation().location().getClass().getSimpleName() in ("InMemoryFileIndex", "CatalogFileIndex")


def fits_a_broadcast(rows: DataFrame) -> bool:
    """Whether Spark's own estimate is small enough for it to join these rows with no shuffle."""
    if not isinstance(rows.sparkSession, SparkSession):
        return False
    session: Any = rows.sparkSession._jsparkSession
    estimate = rows._jdf.queryExecution().optimizedPlan().stats().sizeInBytes()
    return int(str(estimate)) <= int(session.sessionState().conf().autoBroadcastJoinThreshold())


def head(rows: DataFrame, values: Sequence[str]) -> list[Row]:
    """Some values of the first few rows. Spark reads one partition for them."""
    return rows.selectExpr(*values).limit(_HEAD_ROWS).collect()
