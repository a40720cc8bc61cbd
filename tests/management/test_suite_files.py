import json
from decimal import Decimal
from pathlib import Path

import pytest

from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.management import CheckSet
from sparkdq.management.document import MAX_BYTES

ONE_CHECK = "[{check: null-check, check-id: a, columns: [größe]}]"


def test_every_mistake_is_told_at_once_with_its_line(mistakes):
    found = mistakes("""
        time-zone: Europe/Berln
        read: {delimeter: ";"}
        sensitiv: [a]
        checks:
          - check: timestamp-min-check
            check-id: min-ts
            columns: []
            min-value: yesterday
            severity: fatal
            inclusiv: true
          - check: nul-check
            check-id: b
          - {check: null-check, check-id: b, colums: [a]}
          - check: numeric-min-check
            columns: a
            min-value: low
            nulls: maybe
          - check-id: c
            check-id: d
          - {check: row-count-between-check, check-id: e, min-count: 5, max-count: 1}
    """)
    assert found[0].startswith('checks.yml:1: unknown time zone "Europe/Berln". Did you mean "Europe/Berlin"')
    assert found[1:-1] == [
        'checks.yml:2: unknown key "delimeter". Did you mean "delimiter"?',
        'checks.yml:3: unknown key "sensitiv". Did you mean "sensitive"?',
        'checks.yml:7: check "min-ts": "columns" must not be empty.',
        'checks.yml:8: check "min-ts": "min-value" must be an ISO date or timestamp, '
        'such as "2024-01-31" or "2024-01-31 12:00:00".',
        'checks.yml:9: check "min-ts": unknown severity "fatal". Use "critical" or "warning".',
        'checks.yml:10: check "min-ts": unknown key "inclusiv". Did you mean "inclusive"?',
        'checks.yml:11: check "b": unknown check "nul-check". Did you mean "null-check"?',
        'checks.yml:13: check "b": the check on line 11 has the same id.',
        'checks.yml:13: check "b": unknown key "colums". Did you mean "columns"?',
        'checks.yml:15: check "a.numeric-min": "columns" must be a list.',
        'checks.yml:16: check "a.numeric-min": "min-value" must be a number.',
        "checks.yml:17: check \"a.numeric-min\": \"nulls\" must be 'pass' or 'fail'.",
        'checks.yml:18: check "c": the key "check", which names the kind of check, is missing.',
        'checks.yml:19: the key "check-id" is already given on line 18.',
    ]
    assert found[-1].startswith('checks.yml:20: check "e": "min-count"')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no checks"),
        ("checks:\n  # - none", "has no checks"),
        ("name: x", '"checks" is missing'),
        ("a,b\n1,2\n", "a suite is a list of checks"),
        ("check: null-check", 'Start it with "- "'),
        ("checks: {a: 1}", '"checks" must be a list'),
        ("- a: 1\n\tb: 2", ":2: not valid YAML or JSON"),
        ('- pattern: "\\d+"', "single quotes"),
        ("- {min-value: ${low}}", "put a variable in quotes"),
        ("- [a, b", "not valid YAML"),
        ("- where: *x", 'starts with "*" in quotes'),
        ("&a [*a]", 'no anchor "&a"'),
        ("- {[a]: b}", "a key must be text"),
        (f"{ONE_CHECK}\n---\n{ONE_CHECK}", ":3: a suite is one YAML document"),
        (ONE_CHECK.encode("cp1252"), "in UTF-8"),
        ('- "\\UFFFFFFFF"', "not valid YAML"),
        ("%YAML 1.9\n---\n[]", "not valid YAML"),
    ],
)
def test_a_file_that_is_no_suite_gets_a_message_with_the_cause(mistakes, text, message):
    found = "\n".join(mistakes(text))
    assert found.startswith("checks.yml")
    assert message in found


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InvalidCheckConfigurationError, match=r"gone\.yml: cannot read the suite: no such file"):
        CheckSet.from_file(tmp_path / "gone.yml")


def test_a_tag_runs_no_code(mistakes):
    assert "tags are not allowed" in mistakes("- !!python/object/apply:os.mkdir [made]")[0]
    assert not Path("made").exists()


def test_input_past_a_limit_is_refused(mistakes):
    doubling = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(20)]
    deepening = [f"a{n + 1}: &a{n + 1} [*a{n}]" for n in range(2000)]
    assert "aliases add more than" in mistakes("\n".join(["a0: &a0 x", *doubling]))[0]
    assert "nested deeper" in mistakes("\n".join(["a0: &a0 x", *deepening]))[0]
    assert "nested deeper" in mistakes("[" * 100_000)[0]
    assert "larger than" in mistakes("#" * (MAX_BYTES + 1))[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_loads_as_editors_save_it(load, encoding):
    (check,) = load(f"---\r\n{ONE_CHECK}\r\n".encode(encoding))
    assert check.columns == ["größe"]


@pytest.mark.parametrize("layout", [{"indent": "\t"}, {"separators": (",", ":")}])
def test_json_loads_too(load, layout):
    values = {"a": ["😀", "a/b", 1.5, 7, None, "7"]}
    suite = {"checks": [{"check": "is-contained-in-check", "check-id": "x", "allowed-values": values}]}
    (check,) = load(json.dumps(suite, **layout), "checks.json")
    assert check.allowed_values == values


@pytest.mark.parametrize("bound", ["0.10000000000000000001", "9007199254740993", "0.00000001", "1e3", "+5", "010"])
def test_a_bound_keeps_its_digits(load, bound):
    (check,) = load(f"- {{check: numeric-min-check, check-id: a, columns: [a], min-value: {bound}}}")
    assert Decimal(str(check.min_value)) == Decimal(bound)


def test_a_listed_value_stays_as_it_was_typed(load):
    typed = ["01067", "1e3", "+49", "0x1F", "1_000", "1.10", "NO", "on", "12:30", "2024-01-01", "7", "0.5"]
    (check,) = load(f"- {{check: is-contained-in-check, check-id: a, allowed-values: {{007: [{', '.join(typed)}]}}}}")
    assert [str(value) for value in check.allowed_values["007"]] == typed
    assert check.allowed_values["007"][-2:] == [7, 0.5]


def test_a_value_without_quotes_is_read_as_its_parameter_needs(load):
    checks = load("""
        read: {null-values: [NULL, -999]}
        checks:
          - {check: null-check, check-id: 1.10, columns: [2024, true]}
          - {check: row-count-min-check, check-id: rows, min-count: 1e6}
    """)
    first, second = checks
    assert (first.check_id, first.columns, second.min_count) == ("1.10", ["2024", "true"], 1_000_000)
    assert checks.settings.read.null_values == ("NULL", "-999")


def test_anchors_share_parameters_and_a_check_knows_its_line(load):
    checks = load("""
        - &base {check: null-check, check-id: a, columns: [x], severity: warning}
        - <<: *base
          check-id: b
    """)
    assert [(check.check_id, check.severity) for check in checks] == [("a", "warning"), ("b", "warning")]
    assert (checks.origin("b"), checks.origin("other")) == ("checks.yml:2", None)


def test_references_are_beside_the_suite_and_read_as_the_data_unless_they_say_otherwise(load, tmp_path):
    Path("suites").mkdir()
    text = f"""
        key: id
        read: {{delimiter: ";", types: {{zip: string}}}}
        references:
          planes: planes.csv
          ports: {{path: /data/ports.csv, read: {{null-values: ["-"]}}}}
        checks: {ONE_CHECK}
    """
    settings = load(text, "suites/daily.yml").settings
    planes, ports = settings.references.values()
    inherited = settings.reference_options("planes")
    assert (settings.name, settings.key) == ("daily", ["id"])
    assert (planes.path, inherited.delimiter, inherited.types) == (
        str(tmp_path / "suites/planes.csv"),
        ";",
        {},
    )
    assert (ports.path, ports.read.delimiter) == ("/data/ports.csv", None)

    changed = settings.with_read({"null-values": ["?"]})
    assert [changed.reference_options(name).null_values for name in ("planes", "ports")] == [("?",), ("-",)]
