"""Maps in frames: pandas' dicts under a contract, and keys of types that Spark lacks."""

import datetime as dt
import json
from decimal import Decimal
from types import MappingProxyType

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError, InvalidCheckConfigurationError
from tests.faults.support import check
from tests.io.test_json_maps import POSITIVE, contract, map_of


def frame(*values):
    return pd.DataFrame({"id": range(len(values)), "x": pd.Series(values, dtype=object)})


@pytest.mark.parametrize(
    ("property", "good", "bad"),
    [
        (map_of({}), [{"a": None}, {}, None, np.nan, {"a": [1], "b": "x"}], [{"BAD": None}, {"BAD": pd.NA}]),
        (map_of({}), [{}], [{"BAD": None}]),
        (map_of({}), [{}, None], []),
        (map_of({}), [None], []),
        (map_of({}), [], ["text", ["a"]]),
        (map_of({}), [{"a": 1}, MappingProxyType({"b": 1}), None], ["oops", 5, ["ab"], [("a", 1, 2)], {"B": 1}]),
        (map_of(POSITIVE), [[("a", 1)], [], {"b": 1}], [[("a", -1)], [("a", -1), ("a", 1)], [([], 1)]]),
        (map_of(map_of(POSITIVE)), [{"a": [("b", 1)], "c": np.nan}], [{"a": "oops"}]),
        ({"items": map_of({})}, [[{"a": 1}], np.array([{"a": 1}])], [[1], {"a": 1}]),
        (map_of(POSITIVE), [{"a": 1}, {"a": Decimal("NaN")}], [{"a": Decimal("-Infinity")}]),
        (map_of({"required": True}), [{"a": 1}, {"b": np.int64(2)}, {}], [{"a": None}, {"a": np.nan}]),
        (map_of(POSITIVE), [{"a": 1.5, "b": 1}], [{"a": -1}, {"a": "x"}, {"a": {}}]),
        (map_of({"logicalType": "date"}), [{"a": dt.date(2024, 2, 29)}], [{"B": None}]),
        (map_of({}, key=POSITIVE), [{1: "a"}], [{-1: None}]),
        (map_of(map_of(POSITIVE)), [{"a": {"b": 1}, "c": None, "d": {}}], [{"a": {"B": None}}]),
        (map_of({"properties": [{"name": "n", "required": True}]}), [{"a": {"n": 1}, "b": None}], [{"a": {}}]),
        ({"items": map_of({})}, [[{"a": 1}, None, {}], [], np.array([{"a": 1}])], [[{"a": 1}, {"B": None}]]),
        ({"properties": [{"name": "m", **map_of({})}]}, [{"m": {"a": 1}, "n": 1}, {}], [{"m": {"B": None}}]),
    ],
)
def test_rules_hold_for_every_entry_of_a_dict(property, good, bad):
    data = frame(*good, *bad)
    result = sparkdq.validate(data, contract(property))
    assert result.fail_df()["id"].tolist() == list(range(len(good), len(data)))
    pd.testing.assert_frame_equal(result.pass_df(), data[: len(good)])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([{"a": "x"}, {"b": 5}], r'"x\.value\.logicalType".*mixes strings'),
        ([{"a": "x", 5: "x"}], r'"x\.key\.logicalType".*mixes strings'),
        ([{None: "x"}], '"x".*NULL key'),
        ([{"a": "\ud800"}], '"x".*not Unicode'),
        ([{"a": 10**40 + 1}], '"x".*38 digits'),
    ],
)
def test_dicts_that_no_map_holds_are_refused(values, cause):
    with pytest.raises(DataAccessError, match=cause):
        sparkdq.validate(frame(*values), contract(map_of({"logicalType": "string"})))


def test_maps_that_pandas_reads_from_parquet_are_maps(tmp_path):
    maps = pa.array([[("a", 1)], [], None, [("a", -1)]], pa.map_(pa.string(), pa.int64()))
    pq.write_table(pa.table({"id": range(4), "x": maps}), tmp_path / "in.parquet")
    result = sparkdq.validate(pd.read_parquet(tmp_path / "in.parquet"), contract(map_of(POSITIVE)))
    assert result.fail_df()["id"].tolist() == [3]


def test_a_cell_that_is_no_map_is_saved_as_a_broken_record(tmp_path):
    data = frame({"a": 1}, "oops")
    sparkdq.validate(data, contract(map_of({}))).write(tmp_path / "passed.jsonl", tmp_path / "failed.jsonl")
    assert json.loads((tmp_path / "passed.jsonl").read_text()) == {"id": 0, "x": {"a": 1}}
    record = json.loads((tmp_path / "failed.jsonl").read_text())["_dq_record"]
    assert record == 'row 1: "x" has another shape than the contract gives it: "oops"'
    assert list(data) == ["id", "x"]


def test_a_key_in_another_case_does_not_escape_its_rules():
    objects = map_of({"properties": [{"name": "q", **POSITIVE}]})
    with pytest.raises(DataAccessError, match=r'rules on "q".*differs from it in case'):
        sparkdq.validate(frame({"a": {"Q": -1}}, {"a": {"q": 1}}), contract(objects))


@pytest.mark.parametrize(
    ("more", "passes"),
    [
        ({}, False),
        ({"physicalType": "varchar(5)"}, False),
        ({"physicalType": "VARBINARY(5)"}, True),
        ({"physicalType": "bytea"}, True),
        ({"logicalTypeOptions": {"format": "binary"}}, True),
    ],
)
def test_bytes_are_a_string_only_where_the_contract_says_binary(more, passes):
    string = {"logicalType": "string", **more}
    cases = [(string, b"\xff"), (map_of(string), {"a": b"\xff"}), (map_of({}, key=string), {b"\xff": 1})]
    assert [sparkdq.validate(frame(value), contract(each)).passed for each, value in cases] == [passes] * 3
    assert sparkdq.validate(frame("text"), contract(string)).passed


def test_outputs_give_no_dict_the_keys_of_another(tmp_path):
    result = sparkdq.validate(frame({"b": np.int64(1), "a": pd.NA}, {}, None, {"B": None}), contract(map_of({})))
    passed = [{"b": 1, "a": None}, {}, None]
    result.write(tmp_path / "passed.csv", tmp_path / "failed.jsonl")
    assert pl.read_csv(tmp_path / "passed.csv")["x"].to_list() == ['{"b":1,"a":null}', "{}", None]
    assert json.loads((tmp_path / "failed.jsonl").read_text())["x"] == {"B": None}
    result.write(tmp_path / "passed.parquet")
    assert pl.read_parquet(tmp_path / "passed.parquet").to_dict(as_series=False) == {"id": [0, 1, 2], "x": passed}


@pytest.mark.parametrize(
    ("type", "key"),
    [
        (pa.uint8(), 255),
        (pa.uint64(), 2**64 - 1),
        (pa.dictionary(pa.int8(), pa.string()), "a"),
        (pa.timestamp("ms"), 1),
    ],
)
@pytest.mark.parametrize("held_as", [pa.table, pl.DataFrame])
@pytest.mark.parametrize("path", ["x", "x[0].m"])
def test_keys_of_any_type_keep_each_value(type, key, held_as, path):
    maps, type = [[(key, 1)], None, [], [(key, -1)], [(key, -1), (key, 1)]], pa.map_(type, pa.int64())
    if path != "x":
        maps, type = [[{"m": each}] for each in maps], pa.list_(pa.struct({"m": type}))
    data = held_as(pa.table({"id": range(5), "x": pa.array(maps, type)}))
    positive = check("sql", condition=f"{path} IS NULL OR forall(map_values({path}), v -> v > 0)")
    assert pl.DataFrame(sparkdq.validate(data, [positive]).fail_df())["id"].to_list() == [3, 4]


def test_passed_json_lines_have_each_dict_as_an_object(tmp_path):
    sparkdq.validate(frame({"a": None}), contract(map_of({}))).write(tmp_path / "passed.jsonl")
    assert json.loads((tmp_path / "passed.jsonl").read_text())["x"] == {"a": None}


@pytest.mark.parametrize("type", ["map<int, double>", "map<bigint, bigint>"])
def test_a_cast_keeps_each_value_of_a_repeated_key(type):
    data = pa.table({"id": [0, 1], "x": pa.array([[(1, 1)], [(1, -1), (1, 1)]], pa.map_(pa.int32(), pa.int64()))})
    positive = check("sql", condition=f"forall(map_values(CAST(x AS {type})), v -> v > 0)")
    assert sparkdq.validate(data, [positive]).fail_df()["id"].to_pylist() == [1]


@pytest.mark.parametrize("held_as", [pa.table, pl.DataFrame])
def test_a_rule_on_the_keys_of_a_struct_is_refused(held_as):
    with pytest.raises(InvalidCheckConfigurationError, match=r"x\.key\.pattern.*Store it as a map"):
        sparkdq.validate(held_as({"x": [{"a": 1}, {"BAD": None}]}), contract(map_of({}))).report()
