"""JSON objects that a contract calls maps are read as maps, and written back as they were."""

import json
from pathlib import Path

import openpyxl
import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source
from tests.faults.support import failed_ids

LOWER = {"logicalType": "string", "logicalTypeOptions": {"pattern": "^[a-z]+[0-9]*$"}}
POSITIVE = {"logicalType": "number", "logicalTypeOptions": {"minimum": 0}}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def map_of(value, key=LOWER):
    return {"logicalType": "map", "map": {"key": key, "value": value}}


def contract(property):
    table = {"name": "t", "properties": [{"name": "x", **property}]}
    return {"apiVersion": "v3.2.0", "kind": "DataContract", "schema": [table]}


def lines(*values):
    Path("in.jsonl").write_text("".join(f'{{"id":{n},"x":{each}}}\n' for n, each in enumerate(values)), "utf-8")
    return "in.jsonl"


@pytest.mark.parametrize(
    ("property", "good", "bad"),
    [
        (map_of({}), ['{"a":null}', "{}", "null", '{"a":[1],"b":"}"}'], ['{"BAD":null}', '{"":1}', "[]"]),
        (map_of({}), ["{}"], ['{"BAD":null}']),
        (map_of({}), ["{}", "null"], []),
        (map_of({"required": True}), ['{"a":1}', '{"b":"null"}', "{}"], ['{"a":null}']),
        (map_of(POSITIVE), ['{ "a" : 1.5 , "\\u0062":1e3 }'], ['{"a":-1}', '{"a":"x"}', '{"a":{}}']),
        (map_of(POSITIVE), ['{"a":1}'], ['{"a":-1,"a":1}', '{"a":1,"\\u0061":1}']),
        (map_of({"logicalType": "string"}), ['{"a":"5"}', '{"a":"\\":,{"}'], ['{"a":5}']),
        (map_of({"logicalType": "date"}), ['{"a":"2024-02-29"}'], ['{"a":"2023-02-29"}']),
        (map_of(map_of(POSITIVE)), ['{"a":{"b":1},"c":null,"d":{}}'], ['{"a":{"B":null}}', '{"a":1}']),
        (map_of({"properties": [{"name": "n", "required": True}]}), ['{"a":{"n":1},"b":null}'], ['{"a":{}}']),
        ({"items": map_of({})}, ['[{"a":1},null,{}]', "[]"], ['[{"a":1},{"B":null}]']),
        ({"properties": [{"name": "m", **map_of({})}]}, ['{"m":{"a":1}}', "{}"], ['{"m":{"B":null}}']),
        ({"logicalType": "map"}, ['{"a":1}', "{}"], ["1"]),
    ],
)
def test_rules_hold_for_every_entry(property, good, bad):
    assert failed_ids(lines(*good, *bad), contract(property)) == list(range(len(good), len(good) + len(bad)))


def test_a_map_may_have_any_number_of_different_keys():
    rows = [json.dumps({f"sku{n}": n - 1}) for n in range(3000)]
    assert failed_ids(lines(*rows), contract(map_of(POSITIVE))) == [0]


def test_outputs_keep_each_entry(engine):
    values = ['{"b":1.10,"a":null}', "{}", "null", '{"a":2e3,"A":null}']
    result = engine.open(lines(*values), contract(map_of(POSITIVE)))
    result.write("passed.jsonl", "failed.csv")
    assert sorted(Path("passed.jsonl").read_text().splitlines()) == Path("in.jsonl").read_text().splitlines()[:3]
    assert pl.read_csv("failed.csv")["x"].to_list() == values[3:]
    result.write("passed.parquet", "failed.jsonl")
    assert values[3] in Path("failed.jsonl").read_text()
    saved = open_source("passed.parquet").frame.sort("id").collect()
    assert saved["x"].to_list() == [{"b": 1.1, "a": None}, {}, None]


def test_a_workbook_has_each_map_as_it_was_written():
    values = ['{"b":1.10,"a":null}', '{"A":null}']
    sparkdq.validate(lines(*values), contract(map_of({}))).write("passed.xlsx", "failed.xlsx")
    assert [openpyxl.load_workbook(f"{view}.xlsx").active["B2"].value for view in ("passed", "failed")] == values


def test_a_map_that_also_has_properties_is_refused():
    with pytest.raises(DataAccessError, match=r'"x\.logicalType".*"map" or "properties"'):
        sparkdq.validate(lines('{"a":1}'), contract(map_of({}) | {"properties": [{"name": "a"}]}))


def test_a_nested_date_takes_its_century_from_first_year():
    born = {"check": "sql-check", "check-id": "born", "condition": "year(x.born) = 1945"}
    suite = {"read": {"date-format": "dd/MM/yy", "first-year": 1930}, "checks": [born]}
    assert failed_ids(lines('{"born":"01/02/45"}', '{"born":"01/02/29"}'), suite) == [1]
