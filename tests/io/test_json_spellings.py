"""One record's spelling of a key never hides another's from the checks."""

import json

import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError
from tests.faults.support import failed_ids, positive
from tests.io.test_json_maps import POSITIVE, map_of

Q = {"name": "q", **POSITIVE}


def contract(*properties):
    return {"apiVersion": "v3.2.0", "kind": "DataContract", "schema": [{"name": "t", "properties": list(properties)}]}


# A path, where its objects go in a record, and the properties that lead to theirs.
PLACES = [
    ("q", lambda each: each, lambda *own: own),
    ("x.q", lambda each: {"x": each}, lambda *own: [{"name": "x", "properties": list(own)}]),
    ("x[*].q", lambda each: {"x": [each]}, lambda *own: [{"name": "x", "items": {"properties": list(own)}}]),
    ("x.a.q", lambda each: {"x": {"a": each}}, lambda *own: [{"name": "x", **map_of({"properties": list(own)})}]),
]


@pytest.fixture
def saved(tmp_path):
    def save(records):
        path = tmp_path / "in.jsonl"
        path.write_text("".join(json.dumps({"id": n, **each}) + "\n" for n, each in enumerate(records)))
        return path

    return save


@pytest.mark.parametrize(("path", "place", "properties"), PLACES)
@pytest.mark.parametrize("good", [1, 1200])
def test_a_good_record_does_not_hide_a_bad_one(saved, path, place, properties, good):
    data = saved(map(place, [{"Q": -1}, *[{"q": 1}] * good, {"Q": 1}, {"Q": -1}]))
    assert failed_ids(data, [positive(path)]) == failed_ids(data, contract(*properties(Q))) == [0, good + 2]


@pytest.mark.parametrize(("path", "place", "properties"), PLACES)
def test_keys_that_one_record_has_both_of_stay_apart(saved, path, place, properties):
    data = saved(map(place, [{"q": 1, "Q": -1}, {"q": -1, "Q": 1}, {"q": 1}]))
    assert failed_ids(data, [positive(path)]) == failed_ids(data, contract(*properties(Q))) == [1]


@pytest.mark.parametrize(("path", "place", "properties"), PLACES)
@pytest.mark.parametrize("records", [[{"Q": -1}, {"q": 1, "Q": 1}], [{"q": None, "Q": -1}] * 1200])
def test_a_contract_refuses_a_value_that_its_rules_would_miss(saved, path, place, properties, records):
    data = saved(map(place, records))
    with pytest.raises(DataAccessError, match=r'rules on ".*q" cannot be enforced.*differs from it in case'):
        sparkdq.validate(data, contract(*properties(Q)))
    assert failed_ids(data, contract(*properties(Q, Q | {"name": "Q"})))[0] == 0


@pytest.mark.parametrize(("path", "place", "properties"), PLACES)
def test_keys_that_a_contract_has_both_of_stay_apart(saved, path, place, properties):
    data = saved(map(place, [{"Q": -1}, {"q": 1}, {"q": -1}]))
    assert failed_ids(data, contract(*properties(Q, {"name": "Q", "logicalType": "number"}))) == [2]


@pytest.mark.parametrize("checks", [[positive("q")], contract(Q)])
def test_a_column_is_written_as_the_checks_spell_it(saved, tmp_path, checks):
    sparkdq.validate(saved([{"Q": -1}, {"q": 1}]), checks).write(tmp_path / "passed.jsonl")
    assert (tmp_path / "passed.jsonl").read_text() == '{"id":1,"q":1}\n'


def test_a_suite_means_one_column_by_any_spelling(saved):
    checks = [positive("q"), {"check": "null-check", "check-id": "given", "columns": ["Q"]}]
    assert failed_ids(saved([{"Q": -1}, {"q": 1}]), checks) == [0]
