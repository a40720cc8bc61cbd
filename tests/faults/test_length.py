"""A long table is streamed, and never held whole."""

import polars as pl
import pytest

from tests.faults.memory import measured
from tests.faults.support import check, suite

ROWS, FILES, COLUMNS = 1_000_000, 16, [f"c{n}" for n in range(8)]


@pytest.mark.parametrize("checked", [COLUMNS, COLUMNS[:2]], ids=["samples", "causes"])
def test_the_evidence_from_a_gigabyte_of_values_takes_under_800_mb(tmp_path, checked):
    row = pl.int_range(ROWS)
    rows = pl.select(**{name: row % (1_000 + n) for n, name in enumerate(COLUMNS)})
    rows.write_parquet(first := tmp_path / "in" / "0.parquet", row_group_size=50_000, mkdir=True)
    for n in range(1, FILES):
        first.with_stem(str(n)).write_bytes(first.read_bytes())
    checks = [check("sql", condition=f"{name} > 0") | {"check-id": name} for name in checked]

    status, report, peak = measured("check", suite(*checks), str(first.parent), "--samples", "5")

    assert (status, report["checks"][0]["failed_rows"]) == (1, FILES * 1_000)
    assert all(each["samples"] for each in report["checks"])
    assert peak < 800
