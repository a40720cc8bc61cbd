"""A key that a map repeats is kept, or its file is refused."""

import json
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import write_deltalake

import sparkdq
from sparkdq.exceptions import DataAccessError
from tests.faults.support import check, failed_ids, positive, put

MAP = pa.map_(pa.string(), pa.int64())
GOOD, REPEATED = [("a", 1), ("b", None)], [("a", -1), ("a", 1)]
POSITIVE = [check("sql", condition="forall(map_values(v), x -> x > 0)")]
OFFSET = pa.array([0], pa.timestamp("us", "+05:30"))


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(file):
    return pytest.raises(
        DataAccessError, match=rf'{file}: column "v" has a map that repeats a key.*list of structs\.?\Z'
    )


@pytest.mark.parametrize(
    ("type", "around"),
    [
        (MAP, lambda each: each),
        (pa.list_(MAP), lambda each: [each, None, []]),
        (pa.struct({"n": pa.list_(pa.int8()), "m": MAP}), lambda each: {"n": [], "m": each}),
        (pa.map_(pa.int8(), MAP), lambda each: [(1, each), (2, None)]),
    ],
)
def test_only_the_file_that_repeats_a_key_is_refused(type, around):
    for name, entries in (("a", GOOD), ("b", REPEATED)):
        values = pa.array([None, around([]), around(entries)], type)
        put(f"in/{name}.parquet", {"id": [1, 2, 3], "v": values}, row_group_size=2)
    assert failed_ids("in/a.parquet", [check("null", columns=["v"])]) == [1]
    result = sparkdq.validate("in", [positive("id")])
    assert result.report().passed
    for _ in range(2):
        with refusal(r"b\.parquet"):
            result.write(passed="out.parquet")
    assert not Path("out.parquet").exists()


@pytest.mark.parametrize("beside", [{}, {"at": OFFSET}], ids=["polars", "pyarrow"])
def test_a_check_never_passes_on_the_last_value(beside):
    put("good.parquet", {"id": [1], "v": pa.array([GOOD[:1]], MAP), **beside})
    assert failed_ids("good.parquet", POSITIVE) == []
    put("in.parquet", {"id": [1], "v": pa.array([REPEATED], MAP), **beside})
    with refusal(r"in\.parquet"):
        sparkdq.validate("in.parquet", POSITIVE).report()


def test_a_delta_table_is_refused_too():
    write_deltalake("in", pa.table({"id": [0]}))
    for entries in (GOOD[:1], REPEATED):
        assert sparkdq.validate("in", [positive("id") | {"inclusive": True}]).pass_df().collect().height
        write_deltalake("in", pa.table({"id": [1], "v": pa.array([entries], MAP)}), mode="append", schema_mode="merge")
    with refusal(r"\.parquet"):
        sparkdq.validate("in", POSITIVE).report()


def test_an_arrow_table_keeps_both_values_or_is_not_written():
    result = sparkdq.validate(pa.table({"id": [1], "v": pa.array([REPEATED], MAP)}), POSITIVE)
    result.write(failed="out.jsonl")
    assert [each["value"] for each in json.loads(Path("out.jsonl").read_text())["v"]] == [-1, 1]
    with refusal(r"out\.xlsx"):
        result.write(failed="out.xlsx")


@pytest.mark.spark
def test_spark_reads_both_values_in_place(spark):
    put("in.parquet", {"id": [1], "v": pa.array([REPEATED], MAP)})
    assert failed_ids("in.parquet", POSITIVE, spark=spark) == [1]
