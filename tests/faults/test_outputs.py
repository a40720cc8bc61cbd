"""Saving rows loses nothing, repeats nothing, and says truly what went wrong."""

import csv
import datetime as dt
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from deltalake import write_deltalake

import sparkdq
from sparkdq.exceptions import SparkDQError
from tests.faults.support import check, cli, column, ids, or_refused, parquet, positive, put, suite

NOTES = ["=1+1", "@SUM(A1)", "-5", "+4930123"]


def notes_in(path):
    return [row["note"] for row in csv.DictReader(Path(path).read_text("utf-8-sig").splitlines())]


@pytest.mark.parametrize(
    "source", [["in/a.parquet", "in/b.parquet"], "in/*.parquet", "in"], ids=["list", "glob", "folder"]
)
def test_overwriting_one_file_of_a_lazy_input_loses_no_row(source):
    put("in/a.parquet", {"id": [1]})
    put("in/b.parquet", {"id": [2, -3]})
    with or_refused():
        sparkdq.validate(pl.scan_parquet(source), [positive("id")]).write(passed="in/b.parquet", overwrite=True)
    assert ids(parquet("in")) == [-3, 1, 2]


def test_one_url_as_input_and_output_loses_no_row(spark, folder):
    put("in/a.parquet", {"id": [1, 2, 3]})
    url = f"file://{folder}/in"
    with or_refused():
        sparkdq.validate(url, [positive("id")], spark=spark).write(passed=url, overwrite=True)
    assert ids(parquet("in")) == [1, 2, 3]


@pytest.mark.parametrize(("mode", "expected"), [("overwrite", [10, 11]), ("append", [1, 2, 10, 11])])
def test_writing_to_a_delta_table_by_url_is_a_commit(spark, folder, mode, expected):
    write_deltalake("table", pa.table({"id": [1, 2]}))
    with or_refused():
        sparkdq.validate(spark.range(10, 12), [positive("id")]).write(passed=f"file://{folder}/table", **{mode: True})
        assert ids(pl.read_delta("table")) == expected
    assert ids(pl.read_delta("table", version=0)) == [1, 2]


def test_overwriting_a_folder_by_url_keeps_foreign_files(spark, folder):
    put("lake/notes.txt", "keep me")
    with or_refused():
        sparkdq.validate(spark.range(1, 3), [positive("id")]).write(passed=f"file://{folder}/lake", overwrite=True)
        assert ids(parquet("lake")) == [1, 2]
    assert Path("lake/notes.txt").read_text() == "keep me"


def test_overwriting_a_folder_inside_a_delta_table_leaves_the_table_whole():
    write_deltalake("table", pa.table({"id": [1, 2], "k": ["a", "b"]}), partition_by=["k"])
    with or_refused():
        sparkdq.validate(pl.DataFrame({"id": [3]}), [positive("id")]).write(passed="table/k=a", overwrite=True)
        assert sorted(pl.read_delta("table").rows()) == [(2, "b"), (3, "a")]
    assert ids(pl.read_delta("table", version=0)) == [1, 2]


def test_a_day_appended_to_a_partitioned_table_keeps_its_day():
    write_deltalake("table", pa.table({"id": [1], "day": [dt.date(2022, 6, 1)]}), partition_by=["day"])
    put("landing/day=2022-06-02/a.csv", "id\n2\n")
    cli("check", suite(positive("id")), "landing/day=2022-06-02", "--passed", "table", "--append")
    assert sorted(pl.read_delta("table").rows()) == [(1, dt.date(2022, 6, 1)), (2, dt.date(2022, 6, 2))]


@pytest.mark.parametrize(("ending", "read"), [(".delta", pl.read_delta), ("/", parquet)], ids=["delta", "parquet"])
def test_a_repeated_append_leaves_each_row_once_and_another_file_is_still_added(ending, read):
    checks, first, second = suite(positive("id")), put("a.csv", "id\n1\n-2\n"), put("b.csv", "id\n3\n-4\n")
    for data in (first, first, second):
        cli("check", checks, data, "--passed", f"passed{ending}", "--failed", f"failed{ending}", "--append")
    assert (ids(read(f"passed{ending}")), ids(read(f"failed{ending}"))) == ([1, 3], [-4, -2])


def test_only_the_failed_csv_defuses_formulas_and_it_reads_back_as_it_was():
    put("in.csv", "id,note\n" + "".join(f"{n},{note}\n" for n in (1, -1) for note in NOTES))
    sparkdq.validate("in.csv", [positive("id")]).write(passed="passed.csv", failed="failed.csv")
    cells = notes_in("failed.csv")
    assert notes_in("passed.csv") == NOTES
    assert cells[2:] == NOTES[2:]
    assert column(sparkdq.validate("failed.csv", [check("null", columns=["note"])]).pass_df(), "note") == NOTES
    assert [cell for cell in cells if cell.startswith(("=", "@"))] == []


def test_a_damaged_input_is_named_and_the_output_is_not():
    pl.select(id=pl.int_range(50_000) % 100, s=pl.int_range(50_000).cast(pl.String)).write_parquet("source.parquet")
    data = Path("source.parquet").read_bytes()
    start, end = len(data) // 50, len(data) // 2
    put("source.parquet", data[:start] + b"\xff" * (end - start) + data[end:])
    with pytest.raises(SparkDQError, match=r"source\.parquet") as refusal:
        cli("check", suite(positive("id")), "source.parquet", "--passed", "target.parquet")
    assert "target.parquet" not in str(refusal.value)
    assert not Path("target.parquet").exists()


def test_a_column_is_written_or_else_named():
    frame = pd.DataFrame({"id": [4, 40], "age_band": pd.cut([4, 40], [0, 18, 99])})
    try:
        sparkdq.validate(frame, [positive("id")]).write(passed="passed.csv")
    except SparkDQError as refusal:
        assert "age_band" in str(refusal)
    else:
        assert ["99" in band for band in pl.read_csv("passed.csv")["age_band"]] == [False, True]


def test_temporary_copies_go_with_their_results_but_not_before_their_frames(folder):
    program = """if True:
        import gc, pathlib, sparkdq
        totals = {sparkdq.validate("in.jsonl", "suite.json").summary().passed_records for _ in range(5)}
        gc.collect()
        left = sum(path.is_file() for path in pathlib.Path("temporary").rglob("*"))
        frame = sparkdq.validate("in.jsonl", "suite.json").pass_df()
        gc.collect()
        print(f"passed {totals}, files left {left}, rows {frame.collect().height}")
    """
    put("in.jsonl", '{"id": 1}\n{"id": -2}\n')
    suite(positive("id"))
    Path("temporary").mkdir()
    environment = os.environ | {"TMPDIR": str(folder / "temporary")}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output.strip() == "passed {1}, files left 0, rows 1"
