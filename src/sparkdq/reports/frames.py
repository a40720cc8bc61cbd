"""A report as a table with a row for each check. Its columns are flat and never vary, so that runs can be appended."""

from __future__ import annotations

import datetime as dt
import json
from typing import TYPE_CHECKING, Any

from sparkdq.reports.json_values import to_json_value
from sparkdq.sql.types import BIGINT, BOOLEAN, DOUBLE, STRING, TIMESTAMP

if TYPE_CHECKING:
    import polars as pl
    from pyspark.sql import DataFrame, SparkSession

    from sparkdq.reports.model import CheckReport, Report

# `check` and `where` are SQL's words, so those two have other names than in JSON.
COLUMNS = {
    "suite": STRING,
    "run_at": TIMESTAMP,
    "engine": STRING,
    "gate_passed": BOOLEAN,
    "total_records": BIGINT,
    "check_id": STRING,
    "check_class": STRING,
    "kind": STRING,
    "severity": STRING,
    "status": STRING,
    "expectation": STRING,
    "checked_rows": BIGINT,
    "failed_rows": BIGINT,
    "failed_share": DOUBLE,
    "metrics": STRING,
    "row_filter": STRING,
    "group_by": STRING,
    "tolerance": STRING,
    "description": STRING,
    "tags": STRING,
}


def frame_of(report: Report, spark: SparkSession | None) -> pl.DataFrame | DataFrame:
    summary = report.summary
    run = (report.name, summary.timestamp.astimezone(dt.UTC), report.engine, report.passed, summary.total_records)
    rows = [tuple(map(_storable, (*run, *_cells(check)))) for check in report.checks]
    if report.error and all(check.status != "error" for check in report.checks):
        # Without a row, the run before would stay the latest in a table of runs.
        about = {"status": "error", "metrics": _json({"error": report.error})}
        rows.append(tuple(map(_storable, (*run, *map(about.get, list(COLUMNS)[len(run) :])))))
    if spark is not None:
        from sparkdq.backends.sql.spark import type_sql

        return spark.createDataFrame(rows, ", ".join(f"{name} {type_sql(type)}" for name, type in COLUMNS.items()))
    from sparkdq.backends.polars.records import frame_from

    return frame_from(rows, COLUMNS)


def _cells(check: CheckReport) -> tuple[Any, ...]:
    # Groups' keys are rows' values.
    metrics = {name: value for name, value in check.metrics.items() if name != "first_failed_groups"}
    return (
        check.check_id,
        check.check,
        check.kind,
        check.severity.value,
        "unjudged" if check.status == "passed" and not check.judged else check.status,
        check.expectation,
        check.checked_rows,
        check.failed_rows,
        check.failed_rows / check.checked_rows if check.checked_rows else None,
        _json({"error": check.error} if check.error else metrics),
        check.where,
        _json(check.group_by),
        str(check.tolerance),
        check.description,
        _json(check.tags),
    )


def _json(value: object) -> str:
    return json.dumps(to_json_value(value), ensure_ascii=False)


def _storable(cell: object) -> object:
    """The cell with any lone surrogate escaped, as UTF-8 cannot hold one."""
    return cell.encode(errors="backslashreplace").decode() if isinstance(cell, str) else cell
