"""Failed rows are safe to open, and are the same rows when they are checked again."""

import csv
import itertools

import pandas as pd
import polars as pl
import pytest

import sparkdq
from sparkdq.io import open_source
from tests.support.engines import check

POSITIVE = [check("numeric-min", check_id="positive", columns=["id"], min_value=0)]
HAS_ID = [check("null", check_id="has-id", columns=["id"])]


def cells(path, delimiter=","):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter=delimiter))


@pytest.mark.parametrize(("name", "delimiter"), [("failed.csv", ","), ("failed.tsv", "\t")])
def test_any_text_comes_back_from_a_quarantine_and_none_is_a_formula(tmp_path, name, delimiter):
    texts = ["".join(each) for size in (1, 2, 3) for each in itertools.product("'=+-@\t\r 1a,\"", repeat=size)]
    rows = pl.DataFrame({"id": -1, "=a": texts, "'=a": pl.Series(texts, dtype=pl.Categorical)})
    sparkdq.validate(rows, POSITIVE).write(failed=tmp_path / name)
    header, *body = cells(tmp_path / name, delimiter)
    assert header[:3] == ["id", "'=a", "''=a"]
    written = {cell for row in body for cell in row}
    live = {cell for cell in written if cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@"))}
    assert {"-1", "+1", "-"} <= live
    assert set("".join(live)) == set("+-1, ")
    again = open_source(tmp_path / name).frame.collect()
    assert again["=a"].to_list() == again["'=a"].to_list() == texts


def test_passed_rows_and_other_files_keep_their_text(engine, tmp_path):
    (tmp_path / "in.csv").write_text("id,note\n1,=1+1\n2,'=1+1\n3,\n4,NA\n-5,=1+1\n")
    engine.open(tmp_path / "in.csv", POSITIVE).write(tmp_path / "passed.csv", tmp_path / "failed.csv")
    assert sorted((tmp_path / "passed.csv").read_text().split()) == ["1,=1+1", "2,'=1+1", "3,", "4,NA", "id,note"]
    assert cells(tmp_path / "failed.csv")[1][:2] == ["-5", "'=1+1"]


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "xlsx", "parquet"])
def test_a_broken_record_stays_broken(tmp_path, ending):
    (tmp_path / "in.csv").write_text("id,amount\n1,2.99\n2,0,99\n-3,1.99\n")
    first, second = tmp_path / f"first.{ending}", tmp_path / f"second.{ending}"
    sparkdq.validate(tmp_path / "in.csv", POSITIVE).write(failed=first)
    sparkdq.validate(first, POSITIVE).write(failed=second)
    failed = sparkdq.validate(second, HAS_ID).fail_df().lazy().collect()
    assert failed.select("id", "_dq_record").rows() == [("2", "line 3: expected 2 fields, found 3: 2,0,99")]


def test_a_broken_record_stays_broken_in_a_frame_of_failed_rows(engine, tmp_path):
    (tmp_path / "in.csv").write_text("id,amount\n1,2.99\n2,0,99\n-3,1.99\n")
    failed = engine.open(tmp_path / "in.csv", POSITIVE).fail_df()
    assert engine.errors(failed, HAS_ID) == {"2": ["readable-record"]}


def test_a_value_that_breaks_its_declared_type_is_quarantined_and_stays_so(engine, tmp_path):
    (tmp_path / "in.csv").write_text("id,n,day\n1,7,31/01/2024\n2,1.5,\n3,,soon\n-4,7,31/01/2024\n")
    read = {"types": {"n": "int", "day": "date"}, "date-format": "dd/MM/yyyy"}
    result = engine.open(tmp_path / "in.csv", {"read": read, "checks": POSITIVE})
    result.write(tmp_path / "passed.parquet", tmp_path / "failed.parquet")
    passed = open_source(tmp_path / "passed.parquet").frame.collect()
    assert (passed["id"].to_list(), passed.dtypes[1:]) == ([1], [pl.Int32, pl.Date])
    failed = engine.load(open_source(tmp_path / "failed.parquet").frame.select("id", "n", "day").collect())
    assert engine.errors(failed, {"read": read, "checks": HAS_ID}) == {"2": ["read.types.n"], "3": ["read.types.day"]}


def test_a_record_is_mended_by_clearing_its_cause(tmp_path):
    (tmp_path / "failed.csv").write_text("id,amount,_dq_record,_dq_errors\n2,0.99,,[]\n")
    report = sparkdq.validate(tmp_path / "failed.csv", HAS_ID).report()
    assert [(each.check_id, each.status) for each in report.checks] == [("has-id", "passed")]


def test_the_bins_of_pandas_are_written(tmp_path):
    rows = pd.DataFrame({"id": [4, 200], "band": pd.cut([4, 200], [0, 18, 99])})
    sparkdq.validate(rows, POSITIVE).write(tmp_path / "passed.csv")
    assert cells(tmp_path / "passed.csv")[1:] == [["4", "(0, 18]"], ["200", ""]]
