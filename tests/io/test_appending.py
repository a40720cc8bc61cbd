"""An append adds each input once, and loses no other."""

import datetime as dt
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from unittest import mock

import pandas as pd
import polars as pl
import pytest
from deltalake import DeltaTable, write_deltalake

import sparkdq
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_table
from sparkdq.io.outputs.draft import Draft
from tests.support.engines import check

STORED = Path(__file__).parent / "stored"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["", ".delta"], ids=["parquet", "delta"])
def table(request):
    return f"lake/table{request.param}"


def put(path, *ids):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("id,x\n" + "".join(f"{id},a\n" for id in ids))
    return path


def append(data, *targets, least=0, **options):
    result = sparkdq.validate(data, [check("numeric-min", check_id="low", columns=["id"], min_value=least)])
    return result.write(*targets, append=True, **options)


def held(table, *columns):
    rows = sparkdq.validate(table, []).df.collect().sort("id")
    return rows.select(columns).rows() if columns else list(map(int, rows["id"]))


def test_a_retry_says_that_it_added_nothing(table, caplog):
    assert append(put("a.csv", 1, 2), table)["passed"] == (table, 2, False)
    put("a.csv", 1, 2)  # Delivered again, with another time.
    assert append(Path("a.csv").absolute(), table)["passed"] == (table, 0, True)
    assert caplog.messages == [f"{table}: added nothing, as this input was appended to it before."]
    append(put("a.csv", 3), table)
    append(put("b.csv", 3), table)
    assert held(table) == [1, 2, 3, 3]


@pytest.mark.parametrize("ending", ["", ".delta"])
def test_in_s3_too(s3, ending):
    for data in (put("a.csv", 1), "a.csv", put("b.csv", 2)):
        append(data, f"{s3}/table{ending}")
    assert held(f"{s3}/table{ending}") == [1, 2]


def test_a_load_id_tells_equal_inputs_apart_and_joins_different_ones(table):
    for ids, load in (([1], "monday"), ([1], "tuesday"), ([7], "tuesday")):
        append(pl.DataFrame({"id": ids}), table, load_id=load)
    assert held(table) == [1, 1]


@pytest.mark.frames_only
def test_a_frame_is_known_by_its_rows_in_any_order(engine, table):
    for rows in ([(1, "a"), (2, None)], [(2, None), (1, "a")], [(1, None), (2, "a")]):
        make = engine.session.createDataFrame if engine.name == "spark" else None
        append(make(rows, "id bigint, x string") if make else engine.frame("id bigint, x string", rows), table)
    assert held(table) == [1, 1, 2, 2]


def test_a_frame_is_known_in_another_process_and_by_its_index(table):
    program = f"""if True:
        import polars as pl, sparkdq, sys
        other = pl.Series(sys.argv[1:], dtype=pl.Categorical)
        rows = pl.DataFrame({{"id": [1], "c": pl.Series(["x"], dtype=pl.Categorical), "l": [[{{"a": 1.5}}]]}})
        sparkdq.validate(rows, []).write("{table}", append=True)
    """
    for earlier_categories in ([], ["a", "b"]):
        subprocess.run([sys.executable, "-c", program, *earlier_categories], check=True)
    for day in ("mon", "tue"):
        append(pd.DataFrame({"id": [2]}, index=pd.Index([day], name="day")), table)
    assert held(table) == [1, 2, 2]


def test_each_table_of_a_database_and_each_sheet_is_an_input_of_its_own(table):
    with closing(sqlite3.connect("shop.db")) as shop:
        shop.executescript("CREATE TABLE a AS SELECT 1 AS id; CREATE TABLE b AS SELECT 1 AS id")
    with pd.ExcelWriter("book.xlsx") as book:
        for sheet, id in (("a", 2), ("b", 3)):
            pd.DataFrame({"id": [id]}).to_excel(book, sheet_name=sheet, index=False)
    for name in "aba":
        append(open_table("shop.db", name), table)
        sparkdq.validate("book.xlsx", {"read": {"sheet": name}, "checks": []}).write(table, append=True)
    assert held(table) == [1, 1, 2, 3]


def test_a_folder_that_has_grown_does_not_repeat_its_first_files(table):
    put("landing/a.csv", 1)
    append("landing", table)
    put("landing/b.csv", 2)
    with pytest.raises(DataAccessError, match=r"a\.csv were appended before"):
        append("landing", table)
    append("landing/b.csv", table)
    assert held(table) == [1, 2]


def test_a_retry_completes_a_run_that_died_between_its_outputs(table):
    publish = Draft.publish

    def die_before_the_passed_rows(draft):
        return publish(draft) if "failed" in draft.target.name else sys.exit()

    failed = table.replace("table", "failed")
    with mock.patch.object(Draft, "publish", die_before_the_passed_rows), pytest.raises(SystemExit):
        append(put("a.csv", -1, 1, 5), table, failed)
    with pytest.raises(DataAccessError, match="would lose or repeat rows"):
        append("a.csv", table, failed, least=3)
    other = [check("numeric-max", check_id="low", columns=["id"], max_value=3)]
    with pytest.raises(DataAccessError, match="would lose or repeat rows"):
        sparkdq.validate("a.csv", other).write(table, failed, append=True)
    saved = append("a.csv", table, failed)
    assert (saved["passed"].rows, saved["failed"].is_repeat) == (2, True)
    assert (held(table), held(failed)) == ([1, 5], [-1])


def test_runs_side_by_side_add_an_input_once(table):
    append(put("first.csv", 1), table)
    put("a.csv", 2)
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(append, "a.csv", table) for _ in range(4)]
    assert all(run.exception() is None or isinstance(run.exception(), DataAccessError) for run in runs)
    assert held(table) == [1, 2]


def test_an_output_that_was_replaced_has_forgotten_its_loads(table):
    append(put("a.csv", 1), table)
    sparkdq.validate(put("b.csv", 2), []).write(table, overwrite=True)
    append("a.csv", table)
    append("a.csv", table)
    assert held(table) == [1, 2]


@pytest.mark.parametrize(("undo", "kept"), [(lambda t: t.restore(0), [1]), (DeltaTable.delete, [])])
def test_a_delta_table_forgets_a_load_that_was_undone(undo, kept):
    append(put("a.csv", 1), "t.delta")
    append(put("b.csv", 2), "t.delta")
    undo(DeltaTable("t.delta"))
    assert held("t.delta") == kept
    append("a.csv", "t.delta")
    append("b.csv", "t.delta")
    DeltaTable("t.delta").optimize.compact()
    append("b.csv", "t.delta")
    assert held("t.delta") == [1, 2]


@pytest.mark.parametrize("name", ["parquet", "delta"])
def test_a_load_of_format_1_is_still_known(name):
    shutil.copytree(STORED / f"load-format-1-{name}", "table")
    assert append(pl.DataFrame({"id": [1]}), "table", load_id="first")["passed"].is_repeat


def test_the_partition_in_the_inputs_path_goes_with_its_rows(table):
    append(put("in/day=2024-06-01/month=10/a.csv", 1, -1), table, "failed")
    put("in/day=2024-06-02/month=06/a.csv", 2)
    append("in/day=2024-06-02/month=06/*.csv", table)
    assert held(table, "day", "month") == [(dt.date(2024, 6, 1), "10"), (dt.date(2024, 6, 2), "06")]
    assert held("failed", "id", "month") == [("-1", "10")]
    with pytest.raises(DataAccessError, match='"day" as Date'):
        append(put("in/day=late/a.csv", 3), table)
    append("in/day=late", "other/day=late")
    assert pl.read_parquet("other/day=late/*.parquet").columns == ["id", "x"]


def test_a_column_of_the_table_reads_the_partition_as_its_own_type(table):
    append(pl.DataFrame({"id": [1], "month": [10]}), table)
    append(put("in/month=06/a.csv", 2), table)
    assert held(table, "month") == [(10,), (6,)]


def test_equal_rows_of_other_files_and_equal_digits_of_other_numbers_are_added(table):
    for day in "12":
        pl.LazyFrame({"id": [1]}).sink_parquet(f"in/{day}.parquet", mkdir=True)
        append(pl.scan_parquet(f"in/{day}.parquet").sort("id"), table)
    for price in ("1.25", "12.5"):
        append(pl.DataFrame({"id": [2], "price": [Decimal(price)]}), table)
    assert held(table) == [1, 1, 2, 2]


def test_a_file_or_a_delta_table_that_has_grown_does_not_repeat_its_first_rows(table):
    write_deltalake("source", pl.DataFrame({"id": [1]}).to_arrow())
    for data in ("source", put("log.csv", 2), "source"):
        append(data, table)
    write_deltalake("source", pl.DataFrame({"id": [3]}).to_arrow(), mode="append")
    for data in ("source", put("log.csv", 2, 4)):
        with pytest.raises(DataAccessError, match="would be there twice"):
            append(data, table)
    assert held(table) == [1, 2]


def test_a_load_that_has_left_deltas_log_is_neither_repeated_nor_skipped():
    append(put("in/a.csv", 1), "t.delta")
    append(put("b.csv", 2), "t.delta")
    DeltaTable("t.delta").create_checkpoint()
    Path(f"t.delta/_delta_log/{0:020}.json").unlink()
    put("in/c.csv", 3)
    for data in ("in/a.csv", "in"):
        with pytest.raises(DataAccessError, match="so long ago"):
            append(data, "t.delta")
    append("in/c.csv", "t.delta")
    assert held("t.delta") == [1, 2, 3]


@pytest.mark.parametrize("name", ["a %20.delta", "lake.2024/", "a [1]|"])
def test_any_name_of_a_folder_will_do(name):
    for data in (put("a.csv", 1), put("b.csv", 2)):
        append(data, name)
    assert held(name) == [1, 2]
