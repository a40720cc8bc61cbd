import datetime as dt
import gzip
import json
import os
import signal
import subprocess
import sys
from decimal import Decimal

import openpyxl
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import sparkdq
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source
from tests.support import sessions
from tests.support.engines import NOW, check

SUITE = [check("numeric-min", check_id="positive", columns=["n"], min_value=0)]
ERROR = [{"check": "NumericMinCheck", "check-id": "positive", "severity": "critical"}]
TEXT = "id;n;price;day\n007;1;1,50;31.01.2024\n008;abc;NA;01.02.2024\n009;3;NULL;\n010;-4;2,25;02.02.2024\n011;5;1,0;\n"


def run(values, **others):
    return sparkdq.validate(pl.DataFrame({"n": values, **others}), SUITE, now=NOW)


@pytest.fixture
def text_file(tmp_path):
    (tmp_path / "in.csv").write_text(TEXT)
    return tmp_path / "in.csv"


@pytest.mark.parametrize(("format", "module"), [("excel", "xlsxwriter"), ("delta", "deltalake")])
def test_a_missing_extra_is_named_before_any_row_is_read(tmp_path, monkeypatch, format, module):
    unreadable = pl.LazyFrame({"n": ["x"]}).cast(pl.Int64)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(DataAccessError, match=rf'pip install "sparkdq\[{format}\]"'):
        sparkdq.validate(unreadable, SUITE).write(tmp_path / "out", format=format)
    assert not any(tmp_path.iterdir())


def test_csv_keeps_the_text_and_typed_formats_get_the_types(engine, text_file, tmp_path):
    result = engine.open(text_file, SUITE)
    result.write(tmp_path / "passed.csv", tmp_path / "failed.tsv.gz")
    assert sorted((tmp_path / "passed.csv").read_text().splitlines()) == [
        "007;1;1,50;31.01.2024",
        "009;3;NULL;",
        "011;5;1,0;",
        "id;n;price;day",
    ]
    text = gzip.decompress((tmp_path / "failed.tsv.gz").read_bytes())
    failed = pl.read_csv(text, separator="\t", infer_schema=False).sort("id")
    assert failed.select("id", "n", "price").rows() == [("008", "abc", "NA"), ("010", "-4", "2,25")]
    assert json.loads(failed["_dq_errors"][0]) == ERROR

    result.write(tmp_path / "passed.parquet")
    passed = open_source(tmp_path / "passed.parquet").frame.collect().sort("id")
    assert passed.rows() == [("007", 1, 1.5, dt.date(2024, 1, 31)), ("009", 3, None, None), ("011", 5, 1, None)]
    assert not list(tmp_path.glob(".*"))


def test_a_stray_that_passes_keeps_its_column_text(text_file, tmp_path):
    sparkdq.validate(text_file, []).write(tmp_path / "passed.parquet")
    assert pl.read_parquet(tmp_path / "passed.parquet")["n"].to_list() == ["1", "abc", "3", "-4", "5"]


def test_writing_counts_in_the_same_pass(tmp_path):
    batches = []
    rows = pl.LazyFrame({"n": [1, -1, 2]}).map_batches(lambda batch: batches.append(batch) or batch)
    result = sparkdq.validate(rows, SUITE)
    result.write(tmp_path / "passed.parquet", tmp_path / "failed.csv")
    assert result.report(samples=0).checks[0].failed_rows == result.summary().failed_records == 1
    assert len(batches) == 1


def test_a_failed_aggregate_check_sends_its_rows_to_the_quarantine(tmp_path):
    suite = [*SUITE, check("row-count-min", check_id="pairs", min_count=2, group_by="k")]
    result = sparkdq.validate(pl.DataFrame({"n": [1, -1, 2], "k": list("aab")}), suite)
    result.write(tmp_path / "passed", tmp_path / "failed")
    assert pl.read_parquet(tmp_path / "passed")["n"].to_list() == [1]
    assert pl.read_parquet(tmp_path / "failed")["n"].to_list() == [-1, 2]


def test_an_input_that_changes_between_passes_saves_nothing(tmp_path):
    versions = iter([[1, 2], [1, -2]])
    rows = pl.LazyFrame({"n": [0]}).map_batches(lambda _: pl.DataFrame({"n": next(versions)}))
    result = sparkdq.validate(rows, SUITE)
    result.summary()
    with pytest.raises(DataAccessError, match="The input changed"):
        result.write(tmp_path / "passed.parquet")
    assert not list(tmp_path.iterdir())


AWKWARD = {
    "*": ["=1+1", "{=A1}", "<r>x & y</r>", 'a "b",\n'],
    "f": [float("nan"), float("-inf"), 0.1, None],
    "big": [2**63 - 1, 0, 1, None],
    "d": [Decimal("1.50"), None, None, None],
    "raw": [b"\xff", b"", None, None],
    "span": [dt.timedelta(seconds=90), None, None, None],
    "items": [[{"b": b"a", "x": 1}], [], None, [None]],
    "at": [NOW, None, None, None],
    "day": [dt.date(2024, 1, 31), None, None, None],
    "none": [None] * 4,
}


def test_json_lines_are_strict_json_and_lose_no_value(tmp_path):
    run([1] * 4, **AWKWARD).write(tmp_path / "passed.jsonl")
    lines = (tmp_path / "passed.jsonl").read_text().splitlines()
    rows = [json.loads(line, parse_float=Decimal, parse_constant=pytest.fail) for line in lines]
    assert list(rows[0]) == ["n", *AWKWARD]
    assert list(rows[0].values()) == [
        *(1, "=1+1", "NaN", 2**63 - 1, Decimal("1.50"), "/w==", "PT1M30S"),
        *([{"b": "YQ==", "x": 1}], "2024-06-01T12:00:00+00:00", "2024-01-31", None),
    ]
    assert [row["f"] for row in rows[1:]] == ["-Infinity", Decimal("0.1"), None]
    assert [row["*"] for row in rows] == AWKWARD["*"]


def test_in_excel_text_stays_text_and_no_digit_is_lost(tmp_path):
    run([-1] * 4, **AWKWARD, **{"=A2": [True] * 4}).write(failed=tmp_path / "failed.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "failed.xlsx").active
    assert not [cell for row in sheet for cell in row if cell.data_type == "f"]
    columns = {name: values for name, *values in sheet.iter_cols(values_only=True)}
    assert columns["*"] == AWKWARD["*"]
    first = [columns[name][0] for name in ("n", "big", "f", "d", "day", "=A2")]
    assert first == [-1, str(2**63 - 1), "NaN", 1.5, dt.datetime(2024, 1, 31), True]
    assert json.loads(columns["_dq_errors"][0]) == ERROR
    with pytest.raises(DataAccessError, match="32,767 characters"):
        run([1], text=["x" * 40_000]).write(tmp_path / "long.xlsx")


@pytest.mark.parametrize("name", ["out.csv", "out.delta", "out.parquet"])
def test_every_type_can_be_written(tmp_path, name):
    pairs = pl.Series([{"a": 1}] * 4, dtype=pl.Map(pl.String, pl.Int64))
    run([1, 2, 3, 4], **AWKWARD, pairs=pairs, u=pl.Series([2**64 - 1] * 4, dtype=pl.UInt64)).write(tmp_path / name)
    read = {"out.csv": pl.read_csv, "out.delta": pl.read_delta, "out.parquet": pl.read_parquet}[name]
    found = read(str(tmp_path / name)).sort("n").to_dict(as_series=False)
    assert (found["*"], found["big"], found["u"][0]) == (AWKWARD["*"], AWKWARD["big"], 2**64 - 1)


def test_a_pandas_index_with_a_meaning_is_written(tmp_path):
    frame = pd.DataFrame({"n": [1, -1, 2]}, index=pd.Index(list("abc"), name="key"))
    sparkdq.validate(frame, SUITE).write(tmp_path / "passed.csv")
    assert (tmp_path / "passed.csv").read_text() == "key,n\na,1\nc,2\n"


@pytest.mark.parametrize(("name", "read"), [("table", pl.read_parquet), ("table.delta", pl.read_delta)])
def test_append_and_overwrite(tmp_path, name, read):
    path = str(tmp_path / name)
    run([1.5], note=["a"]).write(path, append=True)
    run([2], note=[None]).write(path, append=True)
    expected = pl.DataFrame({"n": [1.5, 2], "note": ["a", None]})
    with pytest.raises(DataAccessError, match="it exists"):
        run([3]).write(path)
    with pytest.raises(DataAccessError, match='"n" as Float64'):
        run([2**53 + 1], note=["b"]).write(path, append=True)
    assert_frame_equal(read(path), expected, check_row_order=False)
    run([4]).write(path, overwrite=True)
    assert read(path).rows() == [(4,)]


def test_spark_appends_one_file_and_replaces_a_file_with_a_folder(classic_spark, tmp_path):
    result = classic_spark.validate(classic_spark.frame("n bigint", [(1,), (-1,)]).repartition(2), SUITE)
    run([-2]).write(tmp_path / "passed.parquet", tmp_path / "failed")
    result.write(failed=tmp_path / "failed", append=True)
    result.write(tmp_path / "passed.parquet", overwrite=True)
    assert sorted(pl.read_parquet(tmp_path / "failed")["n"]) == [-2, -1]
    assert pl.read_parquet(tmp_path / "passed.parquet/*.parquet").rows() == [(1,)]
    again = classic_spark.validate(classic_spark.session.read.parquet(str(tmp_path / "passed.parquet")), SUITE)
    with pytest.raises(DataAccessError, match="an input of the run"):
        again.write(tmp_path / "passed.parquet", overwrite=True)


@pytest.mark.parametrize(
    ("data", "passed", "failed", "cause"),
    [
        ("in/a.parquet", "in/a.parquet", None, "an input of the run"),
        ("in/a.parquet", "link.parquet", None, "an input of the run"),
        ("in/a.parquet", "in", None, "an input of the run"),
        ("in", "in/clean.parquet", None, "an input of the run"),
        ("in/*.parquet", "in/clean.parquet", None, "an input of the run"),
        (lambda: pl.scan_parquet("in/a.parquet"), "in/a.parquet", None, "an input of the run"),
        ("in", "out.csv", "./out.csv", "the other output"),
        ("in", "home", None, "it holds notes.txt"),
        ("in", "home/notes.txt/out.csv", None, "notes.txt is a file"),
        ("in", "a[1]/out.delta", None, "path cannot hold"),
        ("in", "out.docx", None, "format is unknown"),
        ("in", "s3://key:secret@bucket/out.csv", None, "^an output's URL may hold neither"),
        ("in", None, None, "nothing to write"),
    ],
)
def test_what_must_not_be_written_is_refused(tmp_path, monkeypatch, data, passed, failed, cause):
    monkeypatch.chdir(tmp_path)
    pl.LazyFrame({"n": [1, -1]}).sink_parquet("in/a.parquet", mkdir=True)
    (tmp_path / "link.parquet").symlink_to("in/a.parquet")
    (tmp_path / "home").mkdir()
    (tmp_path / "home/notes.txt").touch()
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(DataAccessError, match=cause):
        sparkdq.validate(data() if callable(data) else data, SUITE).write(passed, failed, overwrite=True)
    assert sorted(tmp_path.rglob("*")) == before
    assert pl.read_parquet("in/a.parquet").height == 2


@pytest.mark.parametrize(("name", "again"), [("out.csv", "overwrite"), ("out", "append"), ("out.delta", "append")])
def test_outputs_on_s3(s3, name, again):
    url = f"{s3}/{name}"
    run([1.5, -1]).write(url)
    with pytest.raises(DataAccessError, match="it exists"):
        run([3]).write(url)
    run([2]).write(url, **{again: True})
    saved = sparkdq.validate(url, []).pass_df().collect()["n"]
    assert sorted(saved) == ([1.5, 2] if again == "append" else [2])


def test_missing_folders_are_made_only_for_an_output_that_is_published(tmp_path):
    with pytest.raises(DataAccessError):
        run([1], text=["x" * 40_000]).write(tmp_path / "a/b/long.xlsx")
    assert not list(tmp_path.iterdir())
    run([1]).write(f"file://{tmp_path}/a/b/out.csv")
    assert (tmp_path / "a/b/out.csv").read_text() == "n\n1\n"


@pytest.mark.parametrize(
    ("scan", "cause"),
    [
        (lambda: pl.scan_parquet("in/*.parquet").filter(pl.col("n") > 0), "an input of the run"),
        (lambda: pl.LazyFrame({"n": [1]}).join(pl.scan_parquet("in"), on="n"), "an input of the run"),
        (lambda: sparkdq.validate("in", [check("row-count-min", check_id="c", min_count=1)]).pass_df(), "an input"),
        (lambda: pl.defer(lambda: pl.read_parquet("in"), schema={"n": pl.Int64}), "cannot be listed"),
    ],
)
def test_no_file_of_a_lazy_frame_is_replaced(tmp_path, monkeypatch, scan, cause):
    monkeypatch.chdir(tmp_path)
    for name in "abcd":
        pl.LazyFrame({"n": [1]}).sink_parquet(f"in/{name}.parquet", mkdir=True)
    with pytest.raises(DataAccessError, match=cause):
        sparkdq.validate(scan(), SUITE).write("in/c.parquet", overwrite=True)
    sparkdq.validate(scan(), SUITE).write("new.parquet", overwrite=True)
    assert pl.read_parquet("new.parquet").height == 4


def test_a_scanned_delta_table_is_an_input(tmp_path):
    run([1]).write(tmp_path / "in.delta", tmp_path / "other.delta")
    result = sparkdq.validate(pl.scan_delta(str(tmp_path / "in.delta")), SUITE)
    with pytest.raises(DataAccessError, match="an input of the run"):
        result.write(tmp_path / "in.delta", overwrite=True)
    assert result.write(tmp_path / "other.delta", overwrite=True)["passed"].rows == 1


def test_a_program_that_is_hung_up_on_leaves_no_copy(tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "in.jsonl").write_text('{"n": 1}')
    program = """if True:
        import os, signal, sparkdq
        kept = sparkdq.validate("in.jsonl", [])
        print(os.listdir("tmp"), flush=True)
        signal.raise_signal(signal.SIGHUP)
    """
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
        capture_output=True,
    )
    assert (done.returncode, b"sparkdq-" in done.stdout) == (-signal.SIGHUP, True)
    assert not list((tmp_path / "tmp").glob("*sparkdq*"))


@pytest.mark.parametrize("name", ["in.jsonl", "in.csv"])
def test_the_input_of_an_earlier_stage_is_an_input_too(classic_spark, tmp_path, name):
    run([1, 2]).write(tmp_path / name)
    for session in (None, classic_spark.session):
        first = sparkdq.validate(tmp_path / name, SUITE, spark=session)
        with pytest.raises(DataAccessError, match="an input of the run"):
            sparkdq.validate(first.pass_df(), SUITE).write(tmp_path / name, overwrite=True)


@pytest.mark.parametrize("files", ["a", "abc"])
def test_scanned_arrow_files_are_inputs(tmp_path, files):
    for name in files:
        pl.DataFrame({"n": [1]}).write_ipc(tmp_path / f"{name}.arrow")
    result = sparkdq.validate(pl.scan_ipc(tmp_path / "*.arrow"), SUITE)
    with pytest.raises(DataAccessError, match="an input of the run"):
        result.write(tmp_path / f"{files[-1]}.arrow", format="csv", overwrite=True)
    assert result.write(tmp_path / "out.csv")["passed"].rows == len(files)


def test_spark_saves_a_column_that_is_always_null_and_a_variant(classic_spark, tmp_path):
    variant = "parse_json('[1]')" if sessions.IS_SPARK_4 else "'[1]'"
    rows = classic_spark.session.sql(f"SELECT n, NULL AS note, {variant} AS v FROM VALUES (1), (-1) t(n)")
    saved = sparkdq.validate(rows.repartition(2), SUITE).write(tmp_path / "passed.csv", tmp_path / "failed")
    assert ((tmp_path / "passed.csv").read_text(), saved["failed"].rows) == ("n,note,v\n1,,[1]\n", 1)


@pytest.mark.parametrize("name", ["csv", "jsonl", "parquet", "delta", "xlsx"])
@pytest.mark.parametrize("values", [[50], [50, 1, 28]], ids=["clean", "dirty"])
def test_a_large_suite_saves_the_same_errors_in_two_steps(tmp_path, monkeypatch, name, values):
    suite = [check("numeric-min", check_id=f"over-{n}", columns=["n"], min_value=n) for n in range(30)]
    rows = pl.DataFrame({"n": values, "kind": pl.Series(["a"] * len(values), dtype=pl.Categorical)})
    saved = []
    for limit in (24, 100):
        monkeypatch.setattr("sparkdq.io.outputs.many_errors.FEW_CHECKS", limit)
        sparkdq.validate(rows, suite, now=NOW).write(failed=(path := tmp_path / f"{limit}.{name}"))
        read = {"parquet": pl.read_parquet, "delta": pl.read_delta, "xlsx": pd.read_excel}.get(name)
        saved.append(pl.DataFrame(read(str(path))).sort("n").rows() if read else path.read_text())
    assert saved[0] == saved[1]
    assert ("over-29" in str(saved[0])) == (len(values) > 1)
