import datetime as dt
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.management.sql_variables import fill_sql
from sparkdq.sql import literal
from sparkdq.sql.syntax.calls import call
from sparkdq.sql.syntax.parser import parse

SUITE = """
    variables: {low: 0, closed: false, zip: 01067, lands: [DE, FR]}
    checks:
      - check: numeric-min-check
        check-id: a
        columns: [a]
        min-value: ${low}
        inclusive: ${closed}
        where: zip = ${zip} and land in (${lands})
      - check: is-contained-in-check
        check-id: b
        allowed-values: {land: "${lands}", home: ["${HOME}", "x${low}"]}
      - {check: column-less-than-check, check-id: c, column: a, limit: "${zip}"}
"""


def test_defaults_fill_whole_values_and_sql_and_nothing_else(load):
    bound, listed, limited = load(SUITE)
    assert (bound.min_value, bound.inclusive) == (0, False)
    assert bound.where == "zip = '01067' and land in ('DE', 'FR')"
    assert listed.allowed_values == {"land": ["DE", "FR"], "home": ["${HOME}", "x${low}"]}
    assert limited.limit == "'01067'"


def test_given_text_takes_the_type_of_its_default(load):
    bound, _, limited = load(SUITE, low="0.10000000000000000001", closed="TRUE", zip="10115", lands="NO, SE")
    assert (bound.min_value, bound.inclusive) == (Decimal("0.10000000000000000001"), True)
    assert (bound.where, limited.limit) == ("zip = '10115' and land in ('NO', 'SE')", "'10115'")


def test_a_given_value_is_not_searched_for_variables(load):
    bound, listed, _ = load(SUITE, lands=["${zip}"])
    assert listed.allowed_values["land"] == ["${zip}"]
    assert parse(bound.where) is parse(r"zip = '01067' and land in ('\u0024{zip}')")


def test_a_wrong_name_or_type_is_a_mistake(mistakes):
    assert mistakes(SUITE, low="1 or true", zips="1") == [
        'checks.yml: a value was given for the unknown variable "zips". Did you mean "zip"?',
        'checks.yml:1: the variable "low" must be a number, as its default is.',
    ]
    assert mistakes(SUITE.replace("= ${zip}", "= ${zipp}")) == [
        'checks.yml:8: check "a": "where": unknown variable "zipp". Did you mean "zip"?'
    ]


def test_a_variable_without_a_default_must_be_given(load, mistakes):
    suite = SUITE.replace("low: 0", "low: null")
    assert mistakes(suite) == ['checks.yml:1: the variable "low" has no default, so it needs a value.']
    assert load(suite, low="5").get_all()[0].min_value == 5


@pytest.mark.parametrize(
    ("template", "value", "meaning"),
    [
        ("a-${v}", -5, "a - (-5)"),
        ("a > ${v}", 1e-7, "a > 0.0000001"),
        ("a > ${v}", float("-inf"), "a > double('-Infinity')"),
        ("a + INTERVAL ${v} DAYS", -5, "a + INTERVAL -5 DAYS"),
        ("a = ${v}", dt.date(2024, 6, 1), "a = DATE '2024-06-01'"),
        ("a = DATE ${v}", dt.date(2024, 6, 1), "a = DATE '2024-06-01'"),
        ("a = DATE '${v}'", "2024-06-01", "a = DATE '2024-06-01'"),
        ("a = 'x'${v}", "y", "a = 'xy'"),
        ("a rlike r'\\d${v}'", "'", "a rlike '\\\\d\\''"),
        ("a = '${other}${v}'", 1, "a = '${other}1'"),
        ("`${v}` = 1 -- ${v}", "\nor true", "`${v}` = 1"),
    ],
)
def test_a_value_becomes_one_literal(template, value, meaning):
    assert parse(fill_sql(template, {"v": value})) is parse(meaning)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("'\"`\\-/*${}v \n\0%_u0é😀"), st.sampled_from(["${v}", "'${v}'", '"${v}"', "r'${v}'", "''${v}''"]))
def test_no_text_changes_the_structure_of_sql(value, place):
    assert parse(fill_sql(f"a={place}", {"v": value})) is call("=", parse("a"), literal(value))


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("a = 'x ${v}", " or true --"),
        ("/* /* */ ${v} */ a", "*/ true --"),
        ("f(${v})", [1, 2]),
        ("a in (${v})", []),
    ],
)
def test_a_place_where_the_value_would_decide_the_structure_is_refused(template, value):
    with pytest.raises(InvalidCheckConfigurationError):
        fill_sql(template, {"v": value})


@pytest.mark.parametrize(
    ("key", "others"),
    [
        ("condition", "check: sql-check"),
        ("condition", "check: lookup-check, columns: [a], reference-dataset: r"),
        ("other", "check: column-equal-check, column: a"),
        ("metric", "check: metric-check, min-value: 0"),
        ("metric", "check: metric-match-check, reference-dataset: r"),
        ("reference-metric", "check: metric-match-check, metric: max(a), reference-dataset: r"),
    ],
)
@pytest.mark.parametrize("template", ["${v}", "max(a = ${v})", "max(a = '${v}')"])
def test_a_value_is_one_literal_in_every_sql_parameter(load, key, others, template):
    suite = f'{{variables: {{v: text}}, checks: [{{{others}, check-id: a, {key}: "{template}"}}]}}'
    (check,) = load(suite, v="x') OR true --")
    expected = template.replace("'", "").replace("${v}", '"x\') OR true --"')
    assert parse(getattr(check, key.replace("-", "_"))) is parse(expected)
