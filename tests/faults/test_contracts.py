"""Data that keeps its contract passes, and only the rows that break it fail."""

import json

import pytest

import sparkdq
from tests.faults.support import contract, failed_ids, put

ID = "{name: id, logicalType: integer, logicalTypeOptions: {minimum: 0}}"


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        ("object, properties: [{name: day, logicalType: string}]", {"day": "2024-01-31"}),
        ("array, items: {logicalType: string}", ["2024-01-31"]),
        ("object", {}),
        ("object, properties: [{name: x, required: true}, {name: note, logicalType: string}]", {"x": 1}),
        ("array, items: {logicalType: object, properties: [{name: qty, logicalType: integer}]}", []),
        ("object, properties: [{name: x, required: true}]", None),
    ],
    ids=[
        "string-field-like-a-date",
        "string-items-like-dates",
        "empty-object",
        "optional-field-in-no-record",
        "every-array-empty",
        "optional-object-always-null",
    ],
)
def test_valid_nested_json_breaks_no_rule(declared, value):
    put("in.jsonl", "".join(json.dumps({"id": n, "v": value}) + "\n" for n in (1, -2)))
    report = sparkdq.validate("in.jsonl", contract(ID, f"{{name: v, logicalType: {declared}}}")).report()
    assert [(each.check_id, each.failed_rows) for each in report.blocking] == [("id.minimum", 1)]


@pytest.mark.parametrize(
    ("kind", "spelling", "good"),
    [
        ("timestamp", "yyyy-MM-ddTHH:mm:ssZ", "2024-03-10T14:22:35Z"),
        ("string", "date-time", "2024-03-10T14:22:35Z"),
        ("string", "date", "2024-03-10"),
    ],
)
def test_the_usual_time_formats_are_enforced(kind, spelling, good):
    rules = contract(ID, f"{{name: at, logicalType: {kind}, logicalTypeOptions: {{format: '{spelling}'}}}}")
    assert failed_ids(put("in.csv", f"id,at\n1,{good}\n2,soon\n3,{good}\n"), rules) == [2]
