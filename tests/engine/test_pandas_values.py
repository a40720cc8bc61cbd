"""A pandas column is judged and written by its values, whatever stores them and whichever comes first."""

import datetime as dt
import json
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import sparkdq
from sparkdq.exceptions import SparkDQError
from tests.faults.support import check, failed_ids

KEY = uuid.UUID(int=1)
DAY, NOON = dt.date(2024, 1, 1), dt.datetime(2024, 1, 1, 12)
FINE = pd.Timestamp("2024-01-01 12:00:00.000000001")


def objects(*values):
    return pd.Series(values, dtype=object)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series(["2024-01", None], dtype="period[M]"), ["2024-01", None]),
        (pd.Series(["2024-01", None], dtype="period[Q]").astype("category"), ["2024Q1", None]),
        (objects(pd.Period("2024"), pd.Period("2024-01")), ["2024", "2024-01"]),
        (pd.Series(pd.interval_range(0, 1, closed="left")), ["[0, 1)"]),
        (
            pd.Series(pd.interval_range(pd.Timestamp("2020", tz="UTC"), periods=1)).reindex([0, 1]),
            ["(2020-01-01 00:00:00+00:00, 2020-01-02 00:00:00+00:00]", None],
        ),
        (objects(KEY, None, "n/a"), [str(KEY), None, "n/a"]),
        (objects(KEY, None).astype("category"), [str(KEY), None]),
        (objects(1, "a", None).astype("category"), ["1", "a", None]),
        (objects(1.5, True), ["1.5", "True"]),
        (objects(np.float32(0.5), 0.1, 2**24 + 1), [0.5, 0.1, 2**24 + 1]),
        (objects(np.int8(1), 300, pd.NA), [1, 300, None]),
        (objects(Decimal("1.5"), Decimal("100.125"), 12345, Decimal("NaN")), [1.5, 100.125, 12345, None]),
        (objects(Decimal("1.5"), Decimal("Infinity")), [1.5, "Infinity"]),
        (objects(Decimal("1.5"), 0.1), [1.5, 0.1]),
        (objects(2**64, -1, None), [2**64, -1, None]),
        (objects(10**40 + 1, 0.5), [str(10**40 + 1), "0.5"]),
        (objects(Decimal(10**45), None), [str(10**45), None]),
        (objects(np.array(1), np.array([[2]])), ["1", "[[2]]"]),
        (objects(b"a", "b"), ["a", "b"]),
        (objects(dt.time(1, tzinfo=dt.UTC)), ["01:00:00+00:00"]),
        (objects([DAY], [NOON]), ['["2024-01-01"]', '["2024-01-01 12:00:00"]']),
        (objects({"a": 1.5}, {"a": True}), ['{"a": 1.5}', '{"a": true}']),
        (objects({"a": 1}, {"b": [2]}), [{"a": 1, "b": None}, {"a": None, "b": [2]}]),
        (objects(np.array([1, 2]), None, [3]), [[1, 2], None, [3]]),
    ],
)
@pytest.mark.parametrize("step", [1, -1], ids=["forwards", "backwards"])
def test_values_are_written_as_they_are(tmp_path, column, expected, step):
    sparkdq.validate(pd.DataFrame({"v": column[::step]}), []).write(passed=tmp_path / "out.jsonl")
    assert [json.loads(line)["v"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == expected[::step]


@pytest.mark.parametrize(
    "column",
    [objects(NOON, FINE), objects(DAY, NOON, FINE), objects(dt.timedelta(0), pd.Timedelta(1)), objects([NOON], [FINE])],
)
def test_objects_that_differ_by_a_nanosecond_are_distinct(column):
    assert failed_ids(pd.DataFrame({"id": column.index, "v": column}), [check("unique", columns=["v"])]) == []


def test_a_period_is_judged_as_it_is_shown():
    frame = pd.DataFrame({"id": [1, 2], "v": pd.period_range("2024-01-31", periods=2)})
    assert failed_ids(frame, [check("date-max", columns=["v"], max_value="2024-02-01")]) == [2]


@pytest.mark.parametrize("large", [2**63, 2**64, Decimal("0.5"), 1e300])
@pytest.mark.parametrize("kind", [int, float, Decimal])
def test_numbers_of_any_classes_are_compared_as_numbers(large, kind):
    frame = pd.DataFrame({"id": [1, 2, 3], "v": objects(large, kind(9), 100), "w": objects(large, kind(10), 20)})
    assert failed_ids(frame, [check("column-less-than", column="v", limit="w", inclusive=True)]) == [3]


@pytest.mark.parametrize("large", [10**40 + 1, Decimal(10**40 + 1), 10**80 + 1])
@pytest.mark.parametrize("dtype", [object, "category"])
def test_numbers_past_38_digits_are_told_apart_but_never_ordered_as_text(large, dtype):
    values = objects(large, 9, int(large) + 1, 100, Decimal("100.0")).astype(dtype)
    frame = pd.DataFrame({"id": range(5), "v": values, "w": values[::-1].array})
    assert failed_ids(frame, [check("unique", columns=["v"]), check("null", columns=["v"])]) == [3, 4]
    known = check("reference", columns=["v"], reference_dataset="known")
    assert failed_ids(frame, [known], references={"known": pd.DataFrame({"v": objects(large, 100)})}) == [1, 2]
    for rule in (check("column-less-than", column="v", limit="w"), check("sql", condition="v < w")):
        with pytest.raises(SparkDQError, match=r'": column "[vw]" has numbers that need over 38 digits'):
            failed_ids(frame, [rule])


def test_members_of_any_classes_are_compared_as_numbers_or_refused():
    def frame(first):
        return pd.DataFrame({"id": [1, 2], "v": objects({"a": first, "b": first}, {"a": 100.0, "b": 20.0})})

    rule = [check("sql", condition="v.a <= v.b")]
    assert failed_ids(frame(Decimal("0.5")), rule) == failed_ids(frame(2**64), rule) == [2]
    with pytest.raises(SparkDQError):
        failed_ids(frame(Decimal(10**40 + 1)), rule)


@pytest.mark.parametrize("step", [1, -1])
def test_an_integer_among_floats_keeps_its_digits(tmp_path, step):
    sparkdq.validate(pd.DataFrame({"v": objects(0.5, 2**53 + 1)[::step]}), []).write(passed=tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split()[1:] == ["0.5", "9007199254740993.0"][::step]


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (pd.Index([90017, 345]), "v\n5\n6\n"),
        (pd.Index([90017, 345], name="key"), "key,v\n90017,5\n345,6\n"),
        (pd.Index([5, 6], name="v"), "v\n5\n6\n"),
        (pd.Index(["a", "b"], name="v"), "index_0,v\na,5\nb,6\n"),
        (pd.MultiIndex.from_arrays([[1, 2], [3, 4]], names=["k", "k"]), "k,index_1,v\n1,3,5\n2,4,6\n"),
    ],
)
def test_an_index_is_written_unless_it_numbers_the_rows_or_repeats_a_column(tmp_path, index, expected):
    sparkdq.validate(pd.DataFrame({"v": [5, 6]}, index=index), []).write(passed=tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == expected


def test_a_mixed_member_leaves_the_rest_of_its_column_readable(tmp_path):
    rows = [{"n": 1, "note": "a", "tags": [1]}, {"n": -2, "note": 5, "tags": ["x", None]}, None, {"n": 3}]
    frame = pd.DataFrame({"v": objects(*rows), "id": [1, 2, 3, 4]})
    suite = [check("sql", condition="v IS NULL OR v.n > 0")]
    assert failed_ids(frame, suite) == [2]
    sparkdq.validate(frame, suite).write(failed=tmp_path / "out.jsonl")
    saved = json.loads((tmp_path / "out.jsonl").read_text())
    assert (list(saved)[:3], json.loads(saved["v"])) == (["v", "id", "_dq_errors"], rows[1])


def test_one_stray_member_fails_one_row_of_a_contract():
    member = {"name": "v", "logicalType": "object", "properties": [{"name": "n", "logicalType": "integer"}]}
    contract = {"apiVersion": "v3.2.0", "kind": "DataContract", "schema": [{"name": "t", "properties": [member]}]}
    frame = pd.DataFrame({"id": [1, 2, 3], "v": objects({"n": 10}, {"n": 11}, {"n": "x"})})
    assert failed_ids(frame, contract) == [3]
