"""Whoever wrote a table, its passed and failed rows together are what was written, or the run is refused."""

import os
import random

import pyarrow.parquet as pq
import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError
from tests.hostile.tables import KINDS, draw_table, is_same
from tests.hostile.writers import WRITERS
from tests.support.engines import Engine, check

DRAWS = int(os.environ.get("HOSTILE_DRAWS", 16))
SUITE = [check("numeric-min", check_id="positive", columns=["id"], min_value=0)]


def is_kept(engine, name, seed, folder):
    """False if it is refused."""
    dice, writer = random.Random(f"{name} {seed}"), WRITERS[name]
    table, data = draw_table(dice, writer.kinds), folder / f"in{seed}.{writer.ending}"
    if writer.has_parts and seed % 2:
        (data := folder / f"in{seed}").mkdir()
        cut = dice.randrange(1, len(table))
        for number, part in enumerate([table[:cut], table[cut:]]):
            writer.write(
                part.select(dice.sample(table.column_names, table.num_columns)), data / f"{number}.{writer.ending}"
            )
    else:
        writer.write(table, data)
    outputs = folder / f"passed{seed}", folder / f"failed{seed}"
    try:
        sparkdq.validate(data, SUITE, spark=getattr(engine, "session", None)).write(*outputs)
    except DataAccessError:
        assert not any(each.exists() for each in outputs)
        return False
    passed, failed = (pq.read_table(each, coerce_int96_timestamp_unit="us").to_pylist() for each in outputs)
    written = {row["id"]: row for row in table.to_pylist()}
    ids = [sorted(int(row["id"]) for row in rows) for rows in (failed, passed)]
    assert ids == [sorted(id for id in written if id < 0), sorted(id for id in written if id > 0)], seed
    for row in passed + failed:
        for column, value in written[int(row["id"])].items():
            assert is_same(row.get(column), value, column != "id" and KINDS[column].is_code), (seed, column)
    return True


@pytest.mark.parametrize("writer", WRITERS)
def test_embedded_every_value_is_kept(writer, tmp_path):
    kept = [is_kept(Engine(), writer, seed, tmp_path) for seed in range(DRAWS)]
    assert sum(kept) >= 0.75 * DRAWS


@pytest.mark.parametrize(
    "writer", ["pyarrow-parquet", "pyarrow-int96", "duckdb-parquet", "csv", "json-lines", "openpyxl"]
)
def test_on_spark_every_value_is_kept(classic_spark, writer, tmp_path):
    kept = [is_kept(classic_spark, writer, seed, tmp_path) for seed in range(DRAWS // 4)]
    assert sum(kept) >= DRAWS // 8
