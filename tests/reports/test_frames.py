import datetime as dt
from dataclasses import replace

import polars as pl
import pytest

from sparkdq.reports.frames import COLUMNS

NOON = dt.datetime(2024, 6, 1, 12, tzinfo=dt.UTC)


@pytest.fixture
def report(report_of):
    metrics = {"mean": float("nan"), "first_failed_groups": [{"group": {"shop": "secret"}}]}
    report = report_of(
        {"samples": [{"a": "secret"}], "tolerance": 1, "tags": ["é"], "where": "a > 1", "description": "\ud800"},
        {"kind": "aggregate", "metrics": metrics, "group_by": ["shop"], "checked_rows": 0, "failed_rows": 0},
    )
    elsewhere = NOON.astimezone(dt.timezone(dt.timedelta(hours=-5)))
    return replace(report, name=None, summary=replace(report.summary, timestamp=elsewhere))


def test_every_report_has_the_same_flat_columns_and_no_rows_values(report, report_of):
    frame = report.to_frame()
    assert frame.schema == report_of().to_frame().schema == report_of({"tolerance": "1%"}).to_frame().schema
    assert set(frame.dtypes) == {pl.String, pl.Int64, pl.Float64, pl.Boolean, pl.Datetime("us", "UTC")}
    assert frame.row(0) == (
        *(None, NOON, "polars", False, 3, "end-after-start", "ColumnGreaterThanCheck", "row", "critical", "failed"),
        *("end > start", 3, 2, 2 / 3, "{}", "a > 1", "[]", "1", r"\ud800", '["é"]'),
    )
    assert frame.select("failed_share", "metrics", "group_by").row(1) == (None, '{"mean": "NaN"}', '["shop"]')


def test_spark_gets_the_same_table(report, report_of, spark_engine):
    spark = spark_engine.session
    frame = report.to_frame(spark)
    assert frame.dtypes == report_of().to_frame(spark).dtypes == [(n, str(t)) for n, t in COLUMNS.items()]
    rows = frame.selectExpr("unix_seconds(run_at)", *(name for name in COLUMNS if name != "run_at")).collect()
    assert [tuple(row) for row in rows] == [(NOON.timestamp(), *row) for row in report.to_frame().drop("run_at").rows()]
