"""What an output holds when it is read back."""

import datetime as dt
import json

import openpyxl
import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source
from tests.support.engines import check

SUITE = [check("numeric-min", check_id="positive", columns=["n"], min_value=0)]


def save(path, append=False, **columns):
    sparkdq.validate(pl.DataFrame({"n": [1], **columns}), SUITE).write(path, append=append)


def test_json_values_keep_their_digits_and_their_quotes(tmp_path):
    lines = [
        '{"n":1.10,"code":"12","ok":true,"at":"2024-01-31T00:00:00Z"}',
        '{"n":-2,"code":"13","ok":false,"at":null}',
        '{"n":"a\\"b","code":null,"ok":"?","at":null}',
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    sparkdq.validate(tmp_path / "in.jsonl", SUITE).write(tmp_path / "passed.jsonl", tmp_path / "failed.jsonl")
    assert (tmp_path / "passed.jsonl").read_text().splitlines() == lines[:1]
    failed = (tmp_path / "failed.jsonl").read_text().splitlines()
    assert [line.partition(',"_dq_')[0] + "}" for line in failed] == lines[1:]


@pytest.mark.parametrize(
    "values",
    [
        ['"a"', '"1.10"', '"0"', "0", "1.10", "true", '"true"', "null", '"null"', '"[1]"', "[1]", '"\\"\\n"'],
        ['"0"'] * 1200 + ["0"],
        ["0"] * 1200 + ['"0"'],
    ],
    ids=["mixed", "one number", "one string"],
)
def test_each_json_value_keeps_its_own_quotes(engine, tmp_path, values):
    lines = [f'{{"n":{n},"v":{value}}}' for n in (1, -1) for value in values]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    engine.open(tmp_path / "in.jsonl", SUITE).write(tmp_path / "passed.jsonl", tmp_path / "failed.jsonl")
    passed, failed = ((tmp_path / f"{name}.jsonl").read_text().splitlines() for name in ("passed", "failed"))
    assert sorted(passed + [line.partition(',"_dq_')[0] + "}" for line in failed]) == sorted(lines)


@pytest.mark.parametrize("key", ["v", "V"])
def test_quotes_are_kept_across_files_and_stay_out_of_csv(tmp_path, key):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.jsonl").write_text('{"n":1,"v":"1"}')
    (folder / "b.jsonl").write_text(f'{{"n":2,"{key}":1}}')
    result = sparkdq.validate(folder, SUITE)
    result.write(tmp_path / "out.jsonl")
    result.write(tmp_path / "out.csv")
    assert (tmp_path / "out.jsonl").read_text() == '{"n":1,"v":"1"}\n{"n":2,"v":1}\n'
    assert (tmp_path / "out.csv").read_text() == "n,v\n1,1\n2,1\n"


def test_instants_are_written_in_utc(tmp_path):
    at = pl.Series([dt.datetime(2024, 1, 1, 5)]).dt.replace_time_zone("Europe/Berlin")
    save(tmp_path / "out.jsonl", at=at, within=at.implode())
    utc = "2024-01-01T04:00:00+00:00"
    assert json.loads((tmp_path / "out.jsonl").read_text()) == {"n": 1, "at": utc, "within": [utc]}


def test_excel_rounds_no_float(tmp_path):
    save(tmp_path / "out.xlsx", long=[0.1 + 0.2], short=[-1.5e20], single=pl.Series([0.1], dtype=pl.Float32))
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert rows[1] == (1, "0.30000000000000004", -1.5e20, 0.1)


def test_delta_keeps_nanoseconds_as_text(tmp_path):
    save(tmp_path / "out.delta", at=pl.Series([1]).cast(pl.Datetime("ns")))
    assert pl.read_delta(str(tmp_path / "out.delta"))["at"].item() == "1970-01-01 00:00:00.000000001"


@pytest.mark.parametrize("name", ["table", "table.delta"])
def test_appending_leaves_a_table_that_can_be_read(tmp_path, name):
    path = tmp_path / name
    save(path, append=True)
    save(path, append=True, code=["007"], to=[{"a": 1, "b": 2}])
    for index, part in enumerate(sorted(path.glob("*.parquet"), key=lambda each: each.stat().st_size)):
        if name == "table":  # The only file with these columns is neither the first nor the last.
            part.rename(path / f"{index}.parquet")
    save(path, append=True)
    save(path, append=True, code=[12], to=[{"b": 3}])
    with pytest.raises(DataAccessError, match='"Code" and "code" differ only in case'):
        save(path, append=True, Code=["x"])
    with pytest.raises(DataAccessError, match='it holds "to" as'):
        save(path, append=True, to=[{"x": 1, "y": 2}])
    rows = open_source(path).frame.drop_nulls().sort("code").select("code", "to").collect().rows()
    assert rows == [("007", {"a": 1, "b": 2}), ("12", {"a": None, "b": 3})]


def test_a_dash_is_not_taken_for_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DataAccessError, match="standard output"):
        save("-")


@pytest.mark.spark
def test_spark_writes_the_same_times_as_polars(classic_spark, tmp_path):
    at, span = dt.datetime(2024, 1, 1, 5, tzinfo=dt.UTC), dt.timedelta(days=1, seconds=5)
    far = at.replace(year=9999)
    columns = {"n": 1, "at": at, "span": span, "time": dt.time(1, 2), "within": [{"at": far, "span": span}]}
    pl.DataFrame([columns]).write_ipc(tmp_path / "in.arrow")
    for name, spark in (("polars.csv", None), ("spark.csv", classic_spark.session)):
        sparkdq.validate(tmp_path / "in.arrow", SUITE, spark=spark).write(tmp_path / name)
    assert (tmp_path / "spark.csv").read_text() == (tmp_path / "polars.csv").read_text()
    assert "9999-01-01T05:00:00+00:00" in (tmp_path / "spark.csv").read_text()

    pairs = classic_spark.session.sql("SELECT map('k', TIMESTAMP'2024-01-01 05:00:00Z') AS m")
    pairs.write.parquet(str(tmp_path / "pairs"))
    assert open_source(tmp_path / "pairs").frame.collect().rows() == [({"k": at},)]
