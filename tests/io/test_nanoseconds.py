"""Nanoseconds in a text file count as they do in Parquet."""

import polars as pl
import pytest

from tests.support.engines import Engine, check

NOON = "2024-01-01 12:00:00"
TIMES = [f"{NOON}.000000002", f"{NOON}.000000001", NOON, f"{NOON}.000000001", f"{NOON}.000001"]
RULES = {
    "key": (check("unique", columns=["v"]), [1, 3]),
    "bound": (check("timestamp-max", columns=["v"], max_value=NOON, inclusive=True), [0, 1, 3, 4]),
    "equal": (check("sql", condition=f"v = '{NOON}'"), [0, 1, 3, 4]),
    "order": (check("monotonic", column="v", order_by=["id"]), [1, 2]),
    "text": (check("sql", condition="v LIKE '%.000000001'"), [0, 2, 4]),
}


def failed(engine, path, names):
    rows = engine.rows(engine.open(path, [RULES[name][0] | {"check-id": name} for name in names]).fail_df())
    errors = [(error["check-id"], int(row["id"])) for row in rows for error in row["_dq_errors"]]
    return {name: sorted(id for each, id in errors if each == name and id < len(TIMES)) for name in names}


@pytest.mark.parametrize("strays", [[], ["soon"]])
def test_nanoseconds_count_in_keys_bounds_and_order(engine, tmp_path, strays):
    pl.DataFrame({"v": TIMES + strays}).with_row_index("id").write_csv(tmp_path / "t.csv")
    assert failed(engine, tmp_path / "t.csv", RULES) == {name: ids for name, (_, ids) in RULES.items()}


def test_nanoseconds_far_down_a_file_count(tmp_path):
    pl.DataFrame({"v": [NOON] * 3000 + TIMES[:1]}).with_row_index("id").write_csv(tmp_path / "t.csv")
    assert Engine().open(tmp_path / "t.csv", [RULES["bound"][0] | {"check-id": "c"}]).summary().failed_records == 1
