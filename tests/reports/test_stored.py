import json
from dataclasses import fields, replace
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import sparkdq
from sparkdq.exceptions import DataAccessError
from sparkdq.reports import Report
from sparkdq.reports.schema import report_schema
from sparkdq.reports.trends import Point

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())
# Written by the first version. It must never be regenerated.
FORMAT_1 = Path(__file__).with_name("format-1.json")


def holds(whole, part):
    """Whether they are equal, but for keys that `whole` has added."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_the_published_schema_is_current():
    Draft202012Validator.check_schema(SCHEMA)
    assert report_schema() == SCHEMA, "Run: python -m sparkdq.reports.schema > docs/report.schema.json"


def test_a_real_report_fits_the_schema_and_opens_whole(tmp_path):
    folder = ROOT / "examples/flights"
    report = sparkdq.validate(folder / "flights.csv", folder / "checks.yml").report(samples=3)
    report.save(tmp_path / "report.json")
    stored = json.loads((tmp_path / "report.json").read_bytes())
    Draft202012Validator(SCHEMA).validate(stored)
    assert set(stored) == set(SCHEMA["properties"]) > {field.name for field in fields(Report)}
    loaded = Report.load(tmp_path / "report.json")
    assert (loaded.to_dict(), loaded.summary, loaded.verdict) == (stored, report.summary, report.verdict)
    assert loaded.to_frame().equals(report.to_frame())


def test_odd_values_and_unknown_keys_survive_an_editor(report_of, tmp_path):
    trend = [Point(report_of().summary.timestamp, "failed", 3, 2, float("nan"), float("-inf"), 1.5)]
    stored = replace(report_of({"check_id": "\ud800", "trend": trend, "tolerance": "5"}), name="é\0").to_dict()
    later = stored | {"new": 1, "checks": [stored["checks"][0] | {"new": 1}]}
    Draft202012Validator(SCHEMA).validate(later)
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "report.json").write_text(json.dumps(later), encoding)
        assert Report.load(tmp_path / "report.json").to_dict() == stored


def test_a_report_of_format_1_opens_and_shows_in_every_form(tmp_path):
    report = Report.load(FORMAT_1)
    assert holds(report.to_dict(), json.loads(FORMAT_1.read_bytes()))
    Draft202012Validator(SCHEMA).validate(report.to_dict())
    assert report.verdict in str(report)
    assert "failing since 2024-06-02 00:00+00:00" in str(report)
    assert report.to_frame().height == len(report.checks)
    for extension in ("html", "md", "xml"):
        report.save(path := tmp_path / f"report.{extension}")
        assert report.blocking[0].check_id in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 3}, "it has format 3, and this sparkdq reads up to 2. Upgrade"),
        ({"format_version": None}, "is not a report"),
        ({"timestamp": "secret"}, '"timestamp": input should be a valid datetime'),
        ({"checks": [{"samples": [{"a": "secret"}]}]}, '"checks.0.check_id": field required'),
        ({"summary": []}, '"summary": input should be'),
        (b"[]", "is not a report"),
        (b'{\n"secret', "line 2 is not JSON"),
        (b"PAR1\xff", "it is not JSON"),
        (None, "no such file"),
    ],
)
def test_what_is_not_a_report_is_refused_with_its_cause(report_of, tmp_path, change, cause):
    path = tmp_path / "report.json"
    if isinstance(change, dict):
        change = json.dumps(report_of({}).to_dict() | change).encode()
    if change:
        path.write_bytes(change)
    with pytest.raises(DataAccessError, match=f"report.json: cannot read the report: .*{cause}") as raised:
        Report.load(path)
    assert "secret" not in str(raised.value)
    assert raised.value.__context__ is None
