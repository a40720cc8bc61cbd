"""Excel, Arrow, Delta, standard input, and several text files as one."""

import datetime as dt
import io
import sys

import openpyxl
import polars as pl
import pytest
from deltalake import DeltaTable

from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source
from sparkdq.reports.sources import how_it_was_read

FRAME = pl.DataFrame({"a": [1, 2, 3], "b": ["x", None, "z"]})


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_sheet_is_read_like_a_text_file(tmp_path):
    day, noon = dt.date(2024, 1, 2), dt.datetime(2024, 1, 2, 12)
    rows = [
        [],
        [None, "Sales report"],
        [],
        [None, "zip", "v", "day", "at", "clock", 2024],
        [None, "007", 1.5e-12, day, noon, dt.time(3, 4), True],
        [],
        [None, 120, "#DIV/0!", "2024-01-03", day, None, False],
        [None, "NA", "2", day, None, None, None],
    ]
    source = open_source(save_workbook(tmp_path / "d.xlsx", Sales=rows))
    assert source.frame.collect()[:, :6].to_dict(as_series=False) == {
        "zip": ["007", "120", None],
        "v": ["1.5e-12", "#DIV/0!", "2"],
        "day": ["2024-01-02", "2024-01-03", "2024-01-02"],
        "at": ["2024-01-02 12:00:00", "2024-01-02 00:00:00", None],
        "clock": ["03:04:00", None, None],
        "2024": ["true", "false", None],
    }
    assert list(source.description["types"].values()) == [
        "string",
        "double",
        "date",
        "timestamp_ntz",
        "string",
        "boolean",
    ]
    assert how_it_was_read(source.description) == (
        'Read as excel: sheet "Sales"; header on line 4; 1 empty row skipped; stray values in v (double).'
    )


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    path = save_workbook(tmp_path / "d.xlsx", A=[["a"], [1]], B=[["b"], [2]])
    with pytest.raises(DataAccessError, match='Set `sheet` under `read`, or --sheet, to one of "A", "B"'):
        open_source(path)
    with pytest.raises(DataAccessError, match='no sheet "C"'):
        open_source(path, ReadOptions(sheet="C"))
    assert open_source(path, ReadOptions(sheet="B")).frame.collect()["b"].to_list() == ["2"]


@pytest.mark.parametrize("write", [FRAME.write_ipc, FRAME.write_ipc_stream], ids=["file", "stream"])
def test_arrow(tmp_path, write):
    write(tmp_path / "d.arrow")
    assert open_source(tmp_path / "d.arrow").frame.collect().equals(FRAME)


def test_rows_deleted_from_a_delta_table_stay_deleted(tmp_path):
    FRAME.write_delta(tmp_path / "t")
    DeltaTable(tmp_path / "t").delete("a = 2")
    source = open_source(tmp_path / "t")
    assert (sorted(source.frame.collect()["a"]), source.description["version"]) == ([1, 3], 1)
    for path, format in ((tmp_path, None), (tmp_path / "t", "parquet")):
        with pytest.raises(DataAccessError, match="t is a Delta table"):
            open_source(path, format=format)


@pytest.mark.parametrize(("format", "module"), [("excel", "python_calamine"), ("delta", "deltalake"), ("arrow", None)])
def test_a_damaged_file_and_a_missing_extra_are_named(tmp_path, monkeypatch, format, module):
    (tmp_path / "d").write_text("not what it should be")
    with pytest.raises(DataAccessError, match=r"damaged|cannot be read"):
        open_source(tmp_path / "d", format=format)
    if module:
        monkeypatch.setitem(sys.modules, module, None)
        with pytest.raises(DataAccessError, match=f'the "{format}" extra'):
            open_source(tmp_path / "d", format=format)


@pytest.mark.parametrize(("format", "content"), [(None, b"a\n1\n"), ("jsonl", b'{"a": 1}')])
def test_standard_input(monkeypatch, format, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    source = open_source("-", format=format)
    assert (source.frame.collect()["a"].to_list(), how_it_was_read(source.description)) == (["1"], "")


@pytest.mark.parametrize(
    ("suffix", "first", "second"),
    [
        ("csv", "a,b\n1,x\n", "c;a\ny;2.5\noops\n"),
        ("jsonl", '{"a": 1, "b": "x"}', '\n{"c": "y", "a": 2.5}\noops'),
    ],
)
def test_text_files_are_one_table(tmp_path, suffix, first, second):
    for shop, content in (("007", first), ("8", second)):
        (tmp_path / f"shop={shop}").mkdir()
        (tmp_path / f"shop={shop}" / f"d.{suffix}").write_text(content)
    source = open_source(tmp_path)
    rows = source.frame.collect()
    assert rows.select("a", "b", "c", "shop").rows()[:2] == [("1", "x", None, "007"), ("2.5", None, "y", "8")]
    assert source.description["types"]["a"] == "double"
    assert rows["_dq_record"][2].replace("\\", "/").startswith(f"shop=8/d.{suffix}, line 3: ")
    (tmp_path / f"z.{suffix}").write_bytes(b"\xff")
    with pytest.raises(DataAccessError, match=rf"z\.{suffix}: .*`encoding`"):
        open_source(tmp_path)
    (tmp_path / "z.parquet").touch()
    with pytest.raises(DataAccessError, match="mixes formats"):
        open_source(tmp_path)


def test_points_that_may_mark_thousands_are_not_guessed(read, tmp_path):
    def numbers(source):
        return source.frame.collect()[source.texts["v"].parsed_column].to_list()

    text = "v\n227\n1.400\n"
    book = open_source(save_workbook(tmp_path / "d.xlsx", A=[["v"], ["227"], ["1.400"]]))
    for source in (read(text), book, read("id,v\n1,227\n2,1.400\n"), read("w,v\n1.25,227\n2,1.400\n")):
        assert "points may mark thousands" in source.texts["v"].ambiguity.refusal
    assert numbers(read("id,v\n1,227\n2,1.400\n3,1.25\n")) == [227, 1.4, 1.25]
    assert numbers(read("id,v\n1,227\n2,1.25\n", types={"v": "bigint"})) == [227, None]
    assert numbers(read(text, decimal_mark=".")) == [227, 1.4]
    assert numbers(read(text, types={"v": "bigint"})) == [227, 1400]
    assert numbers(read(text, types={"v": "double"})) == [227, 1.4]
    assert numbers(read("v\n2.125\n1.400\n")) == [2.125, 1.4]
    assert numbers(read(text + "5\n" * 1000 + "0.5\n"))[:2] == [227, 1.4]
    assert numbers(read('{"v": 227}\n{"v": 1.400}', "d.jsonl")) == [227, 1.4]
    assert numbers(open_source(save_workbook(tmp_path / "d.xlsx", A=[["v"], [227], [1.545]]))) == [227, 1.545]
