"""Of the columns whose names start with `_dq_`, only those that sparkdq adds are replaced."""

import polars as pl
import pytest

from tests.support.engines import check


@pytest.mark.parametrize("format", ["csv", "ndjson", "parquet"])
def test_a_column_that_only_starts_like_ours_is_checked_and_kept(engine, tmp_path, format):
    rows = pl.DataFrame({"_dq_score": [9, 1], "_dq_row": [5, 6], "_dq_mask_0": [7, 8], "_dq_passed": [False, True]})
    getattr(rows, f"write_{format}")(path := tmp_path / f"data.{format}")
    result = engine.open(path, [check("sql", condition="_dq_score > 5") | {"check-id": "c"}])
    assert engine.rows(result.pass_df()) == [{"_dq_score": 9, "_dq_row": 5, "_dq_mask_0": 7}]
