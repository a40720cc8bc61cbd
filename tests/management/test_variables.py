import datetime as dt
import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sparkdq
from sparkdq.exceptions import DataAccessError, InvalidCheckConfigurationError
from sparkdq.io.opening import open_table
from sparkdq.management.source_variables import fill_query, fill_table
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
        allowed-values: {land: "${lands}", home: ["${HOME}", "${zip}"]}
      - {check: column-less-than-check, check-id: c, column: a, limit: "${zip}"}
"""


def test_defaults_fill_whole_values_and_sql_and_nothing_else(load):
    bound, listed, limited = load(SUITE)
    assert (bound.min_value, bound.inclusive) == (0, False)
    assert bound.where == "zip = '01067' and land in ('DE', 'FR')"
    assert listed.allowed_values == {"land": ["DE", "FR"], "home": ["${HOME}", "01067"]}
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
        ("a = '$' '{other}${v}'", 1, "a = '${other}1'"),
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
        ("a = '${other}'", 1),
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


def test_a_variable_that_would_stay_as_typed_is_a_mistake(mistakes):
    assert mistakes(SUITE.replace('["${HOME}", "${zip}"]', '["${zipp}", "x${low}"]')) == [
        'checks.yml:11: check "b": "allowed-values": unknown variable "zipp". Did you mean "zip"?',
        'checks.yml:11: check "b": "allowed-values": ${low} is filled in only where it is the whole value.',
    ]


SOURCES = """
    variables: {day: x}
    read: {query: "SELECT * FROM t WHERE day = '${day}'"}
    references:
      old: in/${day}.csv
      shop: {path: "postgresql://ann:${day}@db/shop", read: {table: "t_${day}"}}
    checks: [{check: null-check, check-id: a, columns: [a]}]
"""


def test_a_value_in_a_path_or_a_table_cannot_lead_elsewhere(load, mistakes, tmp_path):
    references = load(SOURCES, day="a@b/c").settings.references
    assert references["old"].path == str(tmp_path / "in/a@b/c.csv")
    assert references["shop"].path == "postgresql://ann:a%40b%2Fc@db/shop"
    for day in ("", "*", "../secret"):
        assert "checks.yml:4: the value of the variable" in mistakes(SOURCES, day=day)[0]
    assert fill_table("t_${day}", {"day": 7}) == "t_7"
    with pytest.raises(InvalidCheckConfigurationError, match="a table's name"):
        fill_table("t_${day}", {"day": "x.secret"})


def test_an_unknown_variable_in_a_source_is_a_mistake(mistakes):
    found = mistakes(SOURCES.replace("${day}", "${days}"))
    assert found == [f'checks.yml:{line}: unknown variable "days". Did you mean "day"?' for line in (2, 4, 5)]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("'\"`\\-/*$;v \n%é"), st.sampled_from(["${v}", "'${v}'", "/* ' ${v} */ '' || ${v} -- '"]))
def test_no_text_changes_the_structure_of_a_query(value, place):
    with closing(sqlite3.connect(":memory:")) as database:
        query = fill_query(f"SELECT '\\', {place}", {"v": value}, on_spark=False)
        assert database.execute(query).fetchall() == [("\\", value)]


def test_each_database_gets_its_own_literals():
    values = {"day": dt.date(2024, 6, 1), "names": ["o'k", 1], "n": -1}
    query = "SELECT 1-${n} WHERE day = ${day} AND a IN (${names})"
    standard, spark = (" ".join(fill_query(query, values, on_spark=each).split()) for each in (False, True))
    assert standard == "SELECT 1- (-1) WHERE day = '2024-06-01' AND a IN ('o''k', 1)"
    assert spark == r"SELECT 1- (-1) WHERE day = DATE '2024-06-01' AND a IN ('o\'k', 1)"


@pytest.mark.parametrize("place", ['"${v}"', "E'${v}'", "$$ ${v} $$", "'${v}", "/* /* */ ${v} */", "f(${list})"])
def test_a_place_in_a_query_that_takes_no_literal_is_refused(place):
    with pytest.raises(InvalidCheckConfigurationError):
        fill_query(f"SELECT {place}", {"v": "x", "list": [1]}, on_spark=False)


def test_a_run_fills_the_paths_and_the_queries_that_it_is_given(load):
    with closing(sqlite3.connect("shop-7.db")) as database:
        database.executescript("CREATE TABLE t (id, name); INSERT INTO t VALUES (1, 'o''k'), (2, 'x'), (3, 'o''k')")
    suite = """
        variables: {shop: 7, who: x}
        read: {query: "SELECT id FROM t WHERE name = '${who}'"}
        references:
          first: {path: "shop-${shop}.db", read: {query: "SELECT min(id) AS id FROM t WHERE name = ${who}"}}
        checks: [{check: reference-check, check-id: a, columns: [id], reference-dataset: first}]
    """
    result = sparkdq.validate("shop-${shop}.db", load(suite, who="o'k"))
    assert [rows.lazy().collect()["id"].to_list() for rows in (result.pass_df(), result.fail_df())] == [[1], [3]]
    with pytest.raises(InvalidCheckConfigurationError, match='unknown variable "shops"'):
        sparkdq.validate("shop-${shops}.db", load(suite))
    with pytest.raises(DataAccessError, match=r"\$\{who\} has no value"):
        open_table("shop-7.db", query="SELECT id FROM t WHERE name = '${who}'")
