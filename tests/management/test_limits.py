import json

import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import InvalidCheckConfigurationError, SparkDQError
from sparkdq.management import CheckSet

pytestmark = pytest.mark.costly

ROWS = pl.DataFrame({"a": [2, -2], "s": ["a", "b"], "l": [[2], [-2]]})


def nest(template, levels, inside):
    for _ in range(levels):
        inside = template.replace("@", inside)
    return inside


def suite(*conditions):
    return [{"check": "sql-check", "check-id": f"c{n}", "condition": each} for n, each in enumerate(conditions)]


def case(branches):
    return f"CASE {' '.join(f'WHEN a = {n} THEN true' for n in range(branches))} ELSE false END"


PAST = {
    "1,000,000 characters": "a > 0" + " " * 1_000_000,
    "64 levels": nest("(@)", 64, "a > 0"),
    "of 64 levels": f"CAST(NULL AS {nest('array<@>', 64, 'int')}) IS NULL",
    "250 operations": "+".join("a" * 250) + " > 0",
    "20,000 operations": nest("CASE @ WHEN true THEN true WHEN false THEN false END", 20, "a > 0"),
    "1,000 branches": case(1001),
    "1,000,000 operations": nest("nullif(@, 1)", 60, "a") + " > 0",
    "a lambda expands": f"exists(l, v -> {nest('nullif(@, 1)', 15, 'v')} > 0)",
    "50 deep": f"s RLIKE '{nest('(@)', 51, 'a')}'",
    "100,000 characters": f"s RLIKE '{'a' * 100_001}'",
    "repeat counts too large": "s RLIKE '((a{1000}){1000}){1000}'",
}


@pytest.mark.parametrize("limit", PAST)
def test_sql_past_a_limit_is_refused_with_its_place(load, limit):
    with pytest.raises(SparkDQError, match=rf'^checks.yml:1: check "c0": .*{limit}'):
        sparkdq.validate(ROWS, load(json.dumps(suite(PAST[limit]))))


def test_sql_just_under_the_limits_runs(engine):
    checks = suite(
        nest("(@)", 63, "a > 0"),
        "NOT " * 62 + "a > 0",
        nest("CASE WHEN a > 0 THEN @ ELSE 0 END", 62, "a") + " > 0",
        "+".join("a" * 249) + " > 0",
        f"s RLIKE '{nest('(@)', 50, 'a')}'",
        f"exists(l, v -> {nest('greatest(@ / 1, -1)', 25, 'v')} > 0)",
    )
    report = engine.validate(engine.load(ROWS), checks).report(samples=0)
    assert [check.failed_rows for check in report.checks] == [1] * len(checks)


def test_guards_that_multiply_are_refused():
    result = sparkdq.validate(ROWS, suite(nest("@ DIV a", 60, "a") + " > 0"))
    with pytest.raises(SparkDQError, match="limit of 50,000,000"):
        result.explain()


def test_python_values_that_repeat_or_hold_themselves_are_refused():
    wide, circle = ["a"], []
    circle += [circle, circle]
    for _ in range(20):
        wide = [wide] * 9
    for data, limit in [(wide, "10,000,000 characters"), (circle, "32 levels"), ([{}] * 5001, "5,000 checks")]:
        with pytest.raises(InvalidCheckConfigurationError, match=limit):
            CheckSet.of(data)


@pytest.mark.parametrize("key", ["columns: [@]", "where: concat(@)"])
def test_variables_cannot_multiply_a_suite(mistakes, key):
    uses = key.replace("@", ", ".join(["'${x}'"] * 101))
    text = f"variables: {{x: ''}}\nchecks:\n- check: null-check\n  {uses}"
    assert mistakes(text, x="x" * 100_000) == [
        "checks.yml:4: variables add more than the limit of 10,000,000 characters."
    ]
