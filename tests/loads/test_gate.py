"""`only_if_open`: a closed gate holds the passed rows back, and a later run leaves each row in one place."""

from pathlib import Path

import duckdb
import polars as pl
import pytest

import sparkdq
from sparkdq.cli import main
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source
from tests.loads.lakes import deliver, suite

STRICT = suite(tolerance=0)


def test_a_fixed_delivery_takes_the_place_of_its_held_rows(lake):
    lake.load(deliver(2, {8: 1, 9: -1}), STRICT, only_if_open=True)
    loaded = lake.load(deliver(1, {1: 5, 2: -1, 3: -1}), STRICT, only_if_open=True)
    assert not loaded
    assert (loaded.saved["passed"].rows, loaded.saved["passed"].held, loaded.saved["failed"].rows) == (0, 1, 2)
    assert lake.ids == ([], [2, 3, 9])
    lake.load(deliver(1, {1: 5, 2: 5, 3: -1}), STRICT, only_if_open=True, held="replace")
    assert lake.ids == ([], [3, 9])
    assert lake.load(deliver(1, {1: 5, 2: 5, 3: 5}), STRICT, only_if_open=True, held="replace")
    assert lake.ids == ([1, 2, 3], [9])


@pytest.mark.parametrize(
    ("fixed", "only_if_open", "ids"), [(suite(low=-5), True, ([1, 2], [3])), (STRICT, False, ([1], [2, 3]))]
)
def test_held_rows_land_once_under_another_suite_or_by_force(lake_of, fixed, only_if_open, ids):
    lake, day = lake_of("folder"), deliver(1, {1: 5, 2: -1, 3: -9})
    lake.load(day, STRICT, only_if_open=True)
    for _ in range(2):
        lake.load(day, fixed, only_if_open=only_if_open)
        assert lake.ids == ids


def test_another_delivery_at_the_same_address_takes_no_held_row_away(lake):
    lake.load(deliver(1, {1: 5, 2: -1}), STRICT, only_if_open=True)
    for amounts in ({3: 5}, {}):
        with pytest.raises(DataAccessError, match=r"--held replace .* --held keep"):
            lake.load(deliver(1, amounts), STRICT, only_if_open=True)
    assert lake.ids == ([], [2])
    lake.load(deliver(1, {3: 5, 4: -1}), STRICT, only_if_open=True, held="keep")
    assert lake.ids == ([], [2, 4])
    lake.load(deliver(1, {1: 5, 2: -1}), STRICT, held="keep")
    assert lake.ids == ([1], [2, 4])


def test_the_retry_of_an_earlier_delivery_leaves_held_rows(lake_of):
    lake = lake_of("folder")
    lake.load(deliver(1, {1: 5}))
    lake.load(deliver(1, {2: -1}), STRICT, only_if_open=True)
    lake.load(deliver(1, {1: 5}))
    assert lake.ids == ([1], [2])


def test_held_files_are_known_under_another_address_or_a_new_id(lake_of):
    lake, day = lake_of("folder"), deliver(1, {1: 5, 2: -1})
    for address in (day, f"{day}/*.csv", f"{day}/orders.csv", day):
        lake.load(address, STRICT, only_if_open=True)
        assert lake.ids == ([], [2])
    lake.load(day, STRICT, load_id="monday", held="replace")
    assert lake.ids == ([1], [2])


def test_a_project_and_the_command_line_say_what_becomes_of_held_rows(lake_of):
    lake, day = lake_of("folder"), deliver(1, {1: -1})
    Path("orders.yml").write_text("columns:\n  amount: {min: 0}\n")
    table = f"path: {day}, suite: orders.yml, passed: orders, failed: quarantine, only-if-open: true, held: keep"
    Path("sparkdq.yml").write_text(f"tables:\n  deliveries: {{{table}}}\n")
    sparkdq.run()
    deliver(1, {2: 5})
    assert sparkdq.run()
    assert lake.ids == ([2], [1])
    deliver(1, {1: 5})
    with pytest.raises(SystemExit, match="0"):
        main(f"check orders.yml {day} --passed orders --failed quarantine --append --held replace".split())
    assert lake.ids == ([1, 2], [])


def test_a_load_that_has_landed_is_not_held_by_its_retry(lake_of):
    lake, day = lake_of("folder"), deliver(1, {1: 5, 2: -1})
    lake.load(day)
    saved = lake.load(day, STRICT, only_if_open=True).saved["passed"]
    assert (saved.is_repeat, saved.held) == (True, None)
    assert lake.ids == ([1], [2])


def test_load_ids_keep_two_held_deliveries_at_one_address_apart(lake_of):
    lake = lake_of("folder")
    lake.load(deliver(1, {1: -1}), STRICT, only_if_open=True, load_id="monday")
    lake.load(deliver(1, {2: -1}), STRICT, only_if_open=True, load_id="tuesday")
    assert lake.ids == ([], [1, 2])


@pytest.mark.costly
@pytest.mark.frames_only
def test_a_closed_gate_leaves_an_output_that_would_be_overwritten(engine, tmp_path):
    pl.DataFrame({"amount": [7]}).write_parquet(target := tmp_path / "orders.parquet")
    result = sparkdq.validate(engine.frame("amount int", [(1,), (-1,)]), STRICT[1:])
    assert result.write(target, overwrite=True, only_if_open=True)["passed"].held == 1
    assert pl.read_parquet(target).rows() == [(7,)]


@pytest.mark.parametrize("is_in_database", [False, True])
def test_a_database_holds_and_releases_rows(lake_of, is_in_database):
    lake_of("folder")

    def load(amounts, held=None):
        data = deliver(1, amounts)
        with duckdb.connect("shop.duckdb") as database:
            database.execute(f"CREATE OR REPLACE TABLE staged AS FROM '{data}/orders.csv'")
        data = "shop.duckdb#staged" if is_in_database else data
        sparkdq.load(
            data, STRICT[1:], passed="shop.duckdb#good", failed="shop.duckdb#bad", only_if_open=True, held=held
        )

    def ids(table):
        with duckdb.connect("shop.duckdb") as database:
            return sorted(map(int, database.sql(f"SELECT id FROM {table}").pl()["id"]))

    load({1: 5, 2: -1, 3: -1})
    with pytest.raises(DataAccessError, match="--held replace"):
        load({4: 5})
    load({1: 5, 2: 5, 3: -1}, "replace")
    assert ids("bad") == [3]
    load({1: 5, 2: 5, 3: 5}, "replace")
    assert (ids("good"), ids("bad")) == ([1, 2, 3], [])


@pytest.mark.parametrize("suffix", ["", ".delta"])
def test_a_store_holds_and_releases_rows_and_is_the_reference(lake_of, s3, suffix):
    lake, outputs = lake_of("folder"), {view: f"{s3}/{view}{suffix}" for view in ("passed", "failed")}
    checks = suite(tolerance=0)
    lake.load(deliver(1, {1: 5}), checks, **outputs)
    for amounts in ({1: 5, 2: -1, 3: -1}, {1: 5, 2: 5, 3: -1}, {1: 5, 2: 5, 3: 5}):
        lake.load(deliver(2, amounts), checks, only_if_open=True, held="replace", **outputs)
    saved = [sorted(map(int, open_source(each).frame.collect()["id"])) for each in outputs.values()]
    assert saved == [[1, 2, 3], [1]]


def test_the_command_line_says_that_rows_are_held(lake_of, capsys):
    lake = lake_of("folder")
    Path("orders.yml").write_text("columns:\n  id: {unique: {across: passed}}\n  amount: {min: 0}\n")
    command = f"check orders.yml {deliver(1, {1: 5, 2: -1})} --passed orders --failed quarantine --only-if-open"
    with pytest.raises(SystemExit, match="1"):
        main([*command.split(), "--overwrite-partitions"])
    assert "orders: held back 1 passed row, as the gate is closed." in capsys.readouterr().out
    assert lake.ids == ([], [2])


def test_a_project_gates_replaces_and_reads_its_target(lake_of):
    lake = lake_of("folder")
    Path("sparkdq.yml").write_text(
        """\
variables: {day: 1}
tables:
  deliveries:
    path: landing/day=2024-06-0${day}
    passed: orders
    failed: quarantine
    only-if-open: true
    overwrite-partitions: true
    columns:
      id: {unique: {across: passed}}
"""
    )
    deliver(1, {1: 5, 2: 5})
    assert sparkdq.run()
    deliver(2, {2: 5, 3: 5})
    assert not sparkdq.run(variables={"day": 2})
    assert lake.ids == ([1, 2], [2])
    deliver(1, {1: 5})
    assert sparkdq.run(record=False)
    assert lake.ids == ([1, 2], [2])
    assert sparkdq.run()
    assert sparkdq.run(variables={"day": 2})
    assert lake.ids == ([1, 2, 3], [])
