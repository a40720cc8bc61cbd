"""`overwrite_partitions`: a day that is delivered again takes the place of the old one, in both outputs."""

import datetime as dt
from pathlib import Path

import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError
from tests.loads.lakes import deliver, suite

AGAIN = {"overwrite_partitions": True}


def test_a_day_is_replaced_and_meets_only_the_keys_of_other_days(lake):
    lake.load(deliver(1, {1: 5, 2: 5, 3: -1}), **AGAIN)
    lake.load(deliver(2, {4: 5, 5: -1}))
    for _ in range(2):
        loaded = lake.load(deliver(1, {1: 6, 3: 5, 4: 5}), **AGAIN)
        assert lake.ids == ([1, 3, 4], [4, 5])
        assert loaded.report.checks[0].failed_rows == 1
    lake.load(deliver(1, {1: -1}), **AGAIN)
    assert lake.ids == ([4], [1, 5])


def test_a_replaced_delivery_comes_back_only_by_overwriting(lake):
    lake.load(deliver(1, {1: 5}))
    lake.load(deliver(1, {2: 5}), **AGAIN)
    assert lake.load(deliver(1, {1: 5})).saved["passed"].is_repeat
    assert lake.ids == ([2], [])
    lake.load(deliver(1, {1: 5}), **AGAIN)
    assert lake.ids == ([1], [])


def test_a_closed_gate_keeps_the_old_day_and_its_quarantine(lake_of):
    lake = lake_of("delta")
    lake.load(deliver(1, {1: 5, 2: -1}))
    lake.load(deliver(1, {3: 5, 4: -1}), suite(tolerance=0), only_if_open=True, **AGAIN)
    assert lake.ids == ([1], [2, 4])
    lake.load(deliver(1, {3: 5, 4: 5}), suite(tolerance=0), only_if_open=True, **AGAIN)
    assert lake.ids == ([3, 4], [])


def test_the_folders_inside_an_input_name_its_partitions(lake):
    def delivery(name, *rows):
        frame = pl.DataFrame(rows, ["id", "amount", "land", "hour"], orient="row")
        frame.write_parquet(name, partition_by=["land", "hour"])
        return name

    lake.load(delivery("all", (1, 5, "d'a", 1), (2, 5, "d'a", 2), (3, 5, "FR", 1), (4, 5, "FR", 2)))
    lake.load(delivery("some", (1, 5, "d'a", 1), (2, 5, "FR", 2)), **AGAIN)
    assert lake.ids == ([1, 2, 3], [2])


def test_a_failed_row_of_another_day_replaces_nothing_there(lake):
    def delivery(day, text):
        Path(folder := deliver(day, {}), "orders.csv").write_text(f"id,amount,day\n{text}")
        return folder

    lake.load(delivery(2, "1,5,2024-06-02\n2,-1,2024-06-02\n"))
    for _ in range(2):
        lake.load(delivery(1, "3,-1,2024-06-01\n4,-1,2024-06-02\n5,-1,\n"), **AGAIN)
        assert lake.ids == ([1], [2, 3, 4, 5])
    with pytest.raises(DataAccessError, match='"day" is NULL or is not that of its folder'):
        lake.load(delivery(1, "6,5,2024-06-02\n"), **AGAIN)
    assert lake.ids == ([1], [2, 3, 4, 5])


def test_a_load_id_that_is_used_again_loses_no_row(lake):
    for day in (1, 2):
        text = f"id,amount,day\n{day},5,2024-06-0{day}\n1{day},-1,2024-06-09\n"
        Path(folder := deliver(day, {}), "orders.csv").write_text(text)
        lake.load(folder, load_id="nightly", **AGAIN)
    assert lake.ids == ([1, 2], [11, 12])


def test_a_quarantine_is_replaced_though_it_spells_the_day_as_its_file_did(lake_of):
    lake = lake_of("folder")
    for key in (1, 2):
        Path(day := deliver(1, {}), "orders.csv").write_text(f"id,amount,day\n{key},-1,01.06.2024\n")
        lake.load(day, read={"date-format": "dd.MM.yyyy"}, **AGAIN)
    assert lake.ids == ([], [2])


@pytest.mark.costly
@pytest.mark.frames_only
def test_a_partitioned_table_takes_the_partitions_of_the_rows(engine, lake_of):
    lake, (one, two) = lake_of("delta"), (dt.date(2024, 6, day) for day in (1, 2))
    there = pl.DataFrame({"id": [1, 2], "amount": [5, 5], "day": [one, two]})
    there.write_delta("orders.delta", delta_write_options={"partition_by": ["day"]})
    columns = "id bigint, amount bigint, day date"
    with pytest.raises(DataAccessError, match="that partition would be emptied"):
        lake.load(engine.frame(columns, [(3, 5, one), (4, -1, two)]), **AGAIN)
    lake.load(engine.frame(columns, [(1, 6, one), (3, 5, one), (4, -1, None)]), samples=0, **AGAIN)
    assert lake.ids == ([1, 2, 3], [4])


@pytest.mark.parametrize(
    ("passed", "cause"),
    [
        ("shop.duckdb#orders", "in a database's table"),
        ("s3://bucket/orders", "a prefix's partitions cannot be replaced in one step"),
        ("orders.csv", "can be appended to"),
        ("orders/day=2024-06-01", "there are no partitions to overwrite"),
        ("undated", 'it has no column "day"'),
    ],
)
def test_what_has_no_partitions_to_replace_is_refused(lake_of, passed, cause):
    lake = lake_of("folder")
    lake.load(pl.DataFrame({"id": [1], "amount": [5]}), passed="undated", failed=None)
    with pytest.raises(DataAccessError, match=cause):
        lake.load(deliver(1, {1: 5}), suite()[1:], passed=passed, **AGAIN)
    assert not Path("quarantine").exists()


@pytest.mark.parametrize("is_replayed", [False, True])
def test_a_replaced_file_still_says_how_many_rows_its_load_had(lake_of, is_replayed):
    lake = lake_of("folder")
    lake.load(deliver(1, {1: 5, 2: -1, 3: -9}))
    (file,) = Path("quarantine").glob("*.parquet")
    if is_replayed:
        assert sparkdq.replay("quarantine", suite(low=-5), passed="orders").moved == 1
    lake.load(deliver(1, {4: 5}), overwrite_partitions=True)
    assert (pl.read_parquet(file).height, pl.read_parquet_metadata(file)["sparkdq.rows"]) == (0, "2")
