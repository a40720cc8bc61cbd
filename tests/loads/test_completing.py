"""The retry of a load that only one output has, after other things have happened to them."""

import shutil

import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError
from tests.loads.lakes import deliver, suite

LOW = suite()[1:]


def replay(lake, low):
    return sparkdq.replay(lake.outputs["failed"], suite(low)[1:], passed=lake.outputs["passed"]).moved


@pytest.mark.parametrize("kind", ["delta", "iceberg"])
def test_a_quarantine_that_was_fixed_by_overwriting_it_gets_no_row_twice(lake_of, kind):
    lake, day = lake_of(kind), deliver(1, {1: 5, 2: -1})
    lake.load(day, LOW)
    if kind == "delta":
        lake.rows("quarantine").write_delta("quarantine.delta", mode="overwrite")
    else:
        table = lake.catalog.load_table("shop.quarantine")
        table.overwrite(table.scan().to_arrow())
    with pytest.raises(DataAccessError, match="would be there twice"):
        lake.load(day, LOW)
    assert lake.ids == ([1], [2])


def test_a_target_is_not_rebuilt_without_the_rows_that_were_replayed(lake):
    lake.load(day := deliver(1, {1: 5, 2: -1}), LOW)
    assert replay(lake, -5) == 1
    if lake.catalog:
        lake.catalog.drop_table("shop.orders")
    else:
        shutil.rmtree(lake.outputs["passed"])
    with pytest.raises(DataAccessError, match="would be in neither"):
        lake.load(day, LOW)


@pytest.mark.parametrize(("low", "ids"), [(0, ([1], [2])), (-5, ([1, 2], []))])
@pytest.mark.parametrize("kind", ["folder", "delta"])
def test_a_replay_may_come_between_the_two_halves_of_a_load(lake_of, kind, low, ids):
    lake, day = lake_of(kind), deliver(1, {1: 5, 2: -1})
    lake.load(day, LOW, passed=None)
    replay(lake, low)
    lake.load(day, LOW)
    assert lake.ids == ids


@pytest.mark.parametrize("unsaved", ["passed", "failed"])
def test_half_a_load_is_not_completed_once_its_day_is_replaced(lake, unsaved):
    lake.load(deliver(1, {1: 5, 2: -1}), LOW, **{unsaved: None})
    lake.load(deliver(1, {1: 6, 2: 6}), LOW, overwrite_partitions=True)
    lake.load(deliver(1, {1: 5, 2: -1}), LOW)
    assert lake.ids == ([1, 2], [])
