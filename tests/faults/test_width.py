"""A wide table of few rows takes little memory."""

import polars as pl
import pytest

from tests.faults.memory import measured
from tests.faults.support import check, positive, suite


def table(columns, rows):
    return pl.DataFrame({f"c{n}": range(n, n + rows) for n in range(columns)})


@pytest.mark.parametrize(
    ("name", "write"), [("in.csv", "write_csv"), ("in.jsonl", "write_ndjson")], ids=["csv", "jsonl"]
)
def test_a_text_file_of_1000_columns_takes_under_400_mb(name, write):
    getattr(table(1000, 10), write)(name)
    status, report, peak = measured("check", suite(positive("c0")), name)
    assert (status, report["summary"]["passed_records"], report["summary"]["failed_records"]) == (1, 9, 1)
    assert peak < 400


def test_checking_50_text_columns_as_doubles_takes_under_400_mb():
    rows = table(50, 10).cast(pl.String).with_columns(pl.col("c49").replace("49", "many"))
    rows.write_parquet("in.parquet")
    status, report, peak = measured("check", suite(check("type", columns=rows.columns, type="double")), "in.parquet")
    assert (status, report["summary"]["passed_records"], report["summary"]["failed_records"]) == (1, 9, 1)
    assert peak < 400


def test_unique_rows_of_2000_columns_take_under_500_mb():
    rows = table(2000, 999)
    pl.concat([rows, rows.head(1)]).write_parquet("in.parquet")
    status, report, peak = measured("check", suite(check("unique-rows")), "in.parquet")
    assert (status, report["checks"][0]["metrics"]["duplicate_row_groups"]) == (1, 1)
    assert peak < 500


def test_a_profile_of_2000_columns_takes_under_1_gb():
    table(2000, 100).write_parquet("in.parquet")
    status, report, peak = measured("profile", "in.parquet")
    assert (status, [each["max"] for each in report["columns"]]) == (0, list(range(99, 2099)))
    assert peak < 1024


def test_a_million_rows_of_which_half_fail_100_checks_are_written_in_under_1_gb():
    pl.select(id=pl.int_range(1_000_000), v=pl.int_range(1_000_000) % 2 * 200 - 1).write_parquet("in.parquet")
    checks = suite(*(positive("v") | {"check-id": f"over-{n}", "min-value": n} for n in range(100)))
    outputs = ("--passed", "passed.parquet", "--failed", "failed.parquet")
    status, report, peak = measured("check", checks, "in.parquet", *outputs)
    failed = pl.scan_parquet("failed.parquet")
    assert (status, report["summary"]["passed_records"], failed.select(pl.len()).collect().item()) == (
        1,
        500_000,
        500_000,
    )
    assert [each["check-id"] for each in failed.tail(1).collect()["_dq_errors"][0]] == [f"over-{n}" for n in range(100)]
    assert peak < 1024
