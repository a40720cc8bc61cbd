import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from sparkdq.cli.catalogue.entries import entries
from sparkdq.cli.catalogue.json_schema import suite_schema
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.management import CheckSet
from sparkdq.management.short_form import COLUMN_RULES

ROOT = Path(__file__).parents[2]
ENTRIES = [entry for group in entries(built_in_only=True).values() for entry in group]
NULL_CHECK = "{check: null-check, check-id: a, columns: [id]}"


@pytest.fixture(scope="module")
def fits():
    validator = Draft7Validator(suite_schema())
    yaml = YAML(typ="safe", pure=True)
    # To an editor, a date is text.
    return lambda text: validator.is_valid(json.loads(json.dumps(yaml.load(text), default=str)))


def load(text, tmp_path):
    (tmp_path / "suite.yml").write_text(text)
    return CheckSet.from_file(tmp_path / "suite.yml")


def test_the_command_prints_a_schema_that_describes_each_check_and_key(sparkdq):
    status, out, err = sparkdq("schema")
    schema = json.loads(out)
    Draft7Validator.check_schema(schema)
    assert (status, err) == (0, "")
    assert set(re.findall(r'"\$ref": "#/definitions/(.*)"', out)) == set(schema["definitions"])
    branches = {branch["then"]["title"]: branch["then"] for branch in schema["definitions"]["check"]["allOf"]}
    for entry in ENTRIES:
        keys = branches[entry.name]["properties"]
        assert branches[entry.name]["description"].startswith(entry.summary)
        assert all("_" not in key and value["description"] for key, value in keys.items() if key != "check")


def test_the_schema_has_every_short_rule():
    sections = suite_schema()["anyOf"][1]["properties"]
    mapping = sections["columns"]["anyOf"][0]["additionalProperties"]["anyOf"][-2]
    assert mapping["properties"].keys() >= COLUMN_RULES.keys()


def test_the_example_suite_fits(fits):
    assert fits((ROOT / "examples/flights/checks.yml").read_text("utf-8"))


@pytest.mark.parametrize("page", ["cookbook", "short-suites", "suite-files"])
def test_the_manuals_suites_fit_unless_shown_as_wrong(fits, page):
    suites = re.findall(r"^```yaml\n(.*?)^```", (ROOT / f"docs/{page}.md").read_text("utf-8"), re.M | re.S)
    assert suites
    assert [fits(suite) for suite in suites] == [not suite.startswith("# wrong") for suite in suites]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_a_catalogue_example_fits_and_not_with_a_stray_key(fits, entry):
    assert fits(entry.yaml)
    assert not fits(entry.yaml + "\n  stray: 1")


@pytest.mark.parametrize(
    "suite",
    [
        "[{check: null-check, check-id: 2024, columns: [2024], severity: WARNING, tags: one}]",
        "[{check: numeric-min-check, check-id: a, columns: [x], min-value: '0.10', nulls: Fail, tolerance: 1%}]",
        "[{check: row-count-min-check, check-id: a, min-count: 1e6, group-by: day}]",
        "[{check: date-min-check, check-id: a, columns: [day], min-value: 2024-06-01}]",
        "[{check: null-check, columns: [id]}, a > 0]",
        "{columns: {a: [required, {length: {max: 3}, not-in-future: {grace: 1 hour}, tolerance: 1%}], b: finite}}",
        "{rows: [anomaly, {min: 1}], unique: [[a, b], {columns: [c], severity: warning}]}",
        f"{{variables: , references: , checks: [{NULL_CHECK}]}}",
        f"{{references: {{a: a.csv, b: {{path: b.csv, read: {{null-values: [-999]}}}}}}, checks: [{NULL_CHECK}]}}",
        """
        variables: {kind: null-check, low: 0, names: [x], level: warning, flag: true}
        allow-empty: ${flag}
        checks:
          - {check: "${kind}", check-id: a, columns: [id]}
          - check: numeric-between-check
            check-id: b
            columns: ${names}
            min-value: ${low}
            max-value: 9
            severity: ${level}
            inclusive: ["${flag}", false]
        """,
    ],
)
def test_what_loads_fits(fits, suite, tmp_path):
    assert load(suite, tmp_path).get_all()
    assert fits(suite)


@pytest.mark.parametrize(
    "suite",
    [
        "[]",
        NULL_CHECK,
        "{name: no checks}",
        f"{{checks: [{NULL_CHECK}], timezone: UTC}}",
        f"{{checks: [{NULL_CHECK}], read: {{separator: x}}}}",
        f"{{checks: [{NULL_CHECK}], references: {{a: {{read: {{}}}}}}}}",
        "[null-check]",
        "[{check-id: a, columns: [id]}]",
        "[{check: nul-check, check-id: a, columns: [id]}]",
        "{columns: {a: uniqe}}",
        "{columns: {a: [min]}}",
        "{columns: {a: {min: 1, severty: warning}}}",
        "{columns: {a: {format: mail}}}",
        "{columns: {a: {length: {least: 1}}}}",
        "{unique: [a, b]}",
        "{rows: {minimum: 1}}",
        "[{check: null-check, check-id: a}]",
        "[{check: null-check, check-id: a, columns: {id: 1}}]",
        "[{check: null-check, check-id: a, columns: [id], severity: fatal}]",
        "[{check: null-check, check-id: a, columns: [id], group-by: day}]",
        "[{check: row-count-min-check, check-id: a, min-count: 1.5}]",
        "[{check: row-count-min-check, check-id: a, min-count: '${a} rows'}]",
        "[{check: numeric-min-check, check-id: a, columns: [x], min-value: low}]",
        "[{check: numeric-between-check, check-id: a, columns: [x], min-value: 0, max-value: 1, inclusive: [true, 7]}]",
    ],
)
def test_a_wrong_suite_neither_loads_nor_fits(fits, suite, tmp_path):
    with pytest.raises(InvalidCheckConfigurationError):
        load(suite, tmp_path)
    assert not fits(suite)
