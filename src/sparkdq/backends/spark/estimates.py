"""What Spark's plan tells of a frame, with no job."""

from __future__ import annotations

from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql.types import StringType

from sparkdq.backends.spark.clients import is_connect
from sparkdq.optimize.rewrite import Size, TableInfo

LARGE = 64 << 20
"""From so many bytes of files, a look at the data saves more than it costs."""


def describe(rows: DataFrame, is_repeatable: bool, names_files: bool = False) -> TableInfo:
    """`names_files` if our reader has added each row's file, which a query leaves out unless it reads it."""
    if rows.isStreaming or is_connect(rows.sparkSession):  # Neither shows its plan as objects.
        return TableInfo(Size.MEDIUM, is_repeatable, is_cheap=False)
    plan: Any = rows._jdf.queryExecution().optimizedPlan()
    if names_files and plan.nodeName() == "Project" and _only_adds_a_column(plan):
        plan = plan.child()
    session: Any = rows.sparkSession._jsparkSession
    size = int(str(plan.stats().sizeInBytes()))
    below_large = Size.SMALL if size <= session.sessionState().conf().autoBroadcastJoinThreshold() else Size.MEDIUM
    if not is_parquet_scan(plan):
        return TableInfo(below_large, is_repeatable, is_cheap=False)
    stored = set(rows.columns) - set(plan.relation().partitionSchema().fieldNames())
    collated = {field.name for field in rows.schema.fields if field.dataType != StringType()}
    return TableInfo(Size.LARGE if size >= LARGE else below_large, is_repeatable, True, stored, collated)


def _only_adds_a_column(project: Any) -> bool:
    return bool(project.outputSet().intersect(project.child().outputSet()).size() == project.output().size() - 1)


def is_parquet_scan(plan: Any) -> bool:
    if plan.nodeName() != "LogicalRelation" or plan.relation().toString().lower() != "parquet":
        return False
    # Delta also calls itself Parquet, but each query takes its latest version.
    return plan.relation().location().getClass().getSimpleName() in ("InMemoryFileIndex", "CatalogFileIndex")
