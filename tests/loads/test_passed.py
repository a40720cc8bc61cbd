"""The reference `passed`: the target as it stood before the load."""

from pathlib import Path
from unittest import mock

import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError, MissingReferenceDatasetError
from sparkdq.io.outputs.draft import Draft
from tests.loads.lakes import deliver, suite


def test_a_key_lands_once_and_a_retry_meets_neither_its_own_keys_nor_later_ones(lake):
    lake.load(first := deliver(1, {1: 5, 2: -1}))
    lake.load(second := deliver(2, {1: 5, 3: 5, 4: -1}))
    lake.load(deliver(3, {2: 5, 4: 5}))
    for day, repeats in ((first, 0), (second, 1)):
        again = lake.load(day)
        assert again.report.checks[0].failed_rows == repeats
        assert all(each.is_repeat for each in again.saved.values())
    assert lake.ids == ([1, 2, 3, 4], [1, 2, 4])


def test_a_retry_completes_the_quarantine_after_other_loads(lake):
    lake.load(deliver(1, {1: 5}))
    lake.load(day := deliver(2, {1: 5, 2: 5}), failed=None)
    lake.load(deliver(3, {3: 5}))
    lake.load(day)
    assert lake.ids == ([1, 2, 3], [1])


def test_a_retry_completes_the_target(lake_of):
    lake, day = lake_of("folder"), deliver(1, {1: 5, 2: -1})
    lake.load(day, passed=None, references={"passed": pl.DataFrame({"id": [7]})})
    lake.load(day)
    assert lake.ids == ([1], [2])


@pytest.mark.parametrize("exists", [False, True])
def test_a_load_that_is_overtaken_saves_nothing(lake, exists):
    if exists:
        lake.load(deliver(3, {}), allow_empty=True, read={"types": {"id": "bigint", "amount": "bigint"}})
    publish, ours = Draft.publish, deliver(1, {1: 5, 2: -1})

    def overtaken(draft):
        with mock.patch.object(Draft, "publish", publish):
            lake.load(deliver(2, {1: 5}))
        return publish(draft)

    with mock.patch.object(Draft, "publish", overtaken), pytest.raises(DataAccessError, match="Run again"):
        lake.load(ours)
    assert lake.ids == ([1], [])
    lake.load(ours)
    assert lake.ids == ([1], [1, 2])


@pytest.mark.costly
@pytest.mark.frames_only
def test_frames_are_loaded_on_every_engine(engine, lake_of):
    lake = lake_of("folder")
    first, second = (engine.frame("id int, amount int", rows) for rows in ([(1, 5)], [(1, 6), (2, 5)]))
    for frame in (first, second, first):
        lake.load(frame, samples=0)
    assert lake.ids == ([1, 2], [1])


def test_a_target_that_does_not_exist_has_the_columns_of_the_path(lake_of):
    lake = lake_of("folder")
    lake.load(deliver(1, {1: 5}), [suite()[0] | {"reference-where": "day > DATE '2024-01-01'"}])
    assert lake.ids == ([1], [])


def test_a_query_reads_the_target(lake_of):
    lake = lake_of("folder")
    query = "SELECT * FROM data WHERE id <= (SELECT max(id) FROM passed)"
    checks = [{"check": "query-check", "check-id": "rising", "query": query}]
    assert lake.load(deliver(1, {5: 1}), checks)
    assert not lake.load(deliver(2, {4: 1}), checks)


def test_a_reference_that_is_given_as_passed_stays_an_input(lake_of):
    lake = lake_of("folder")
    lake.load(deliver(1, {1: 5}))
    with pytest.raises(DataAccessError, match="it would change an input"):
        lake.load(deliver(2, {2: 5}), references={"passed": "orders"})


def test_what_cannot_be_the_reference_is_refused_by_name(lake_of):
    lake, day = lake_of("folder"), deliver(1, {1: 5})
    with pytest.raises(DataAccessError, match='cannot be the reference "passed": it is a table in a database'):
        lake.load(day, passed="shop.duckdb#orders")
    with pytest.raises(MissingReferenceDatasetError, match=r"give --passed, or call sparkdq\.load"):
        sparkdq.validate(day, suite())
    assert [each.name for each in Path().iterdir()] == ["landing"]
