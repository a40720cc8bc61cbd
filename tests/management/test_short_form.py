"""The short form stands for checks of the catalogue, and has no logic of its own."""

import datetime as dt
import pickle
from pathlib import Path
from random import Random

import polars as pl
import pytest

import sparkdq
from sparkdq import CheckSet
from sparkdq.exceptions import InvalidCheckConfigurationError, RuntimeCheckConfigurationError
from sparkdq.linting import lint
from sparkdq.management.short_form import COLUMN_RULES
from tests.differential.frames import draw_frame
from tests.support.engines import Engine, check

EXAMPLE = Path(__file__).parents[2] / "examples" / "flights"
NUMBERS, TEXTS = ["int_1", "double_1", "decimal_2", "string_1"], ["string_1", "string_2", "int_2"]


def failed(data, suite, **run):
    return {each.check_id: each.failed_rows for each in sparkdq.validate(data, suite, **run).report(samples=0).checks}


def ids(suite):
    return [each.check_id for each in CheckSet.of(suite)]


def draw_bound(random, end, inclusive):
    kind, column, bound = random.choice(
        [
            ("numeric", random.choice(NUMBERS), random.choice([0, 1, 2.5, -7])),
            ("date", "date_1", "2024-01-05"),
            (
                "timestamp",
                random.choice(["timestamp_1", "ntz_1", "string_1"]),
                random.choice(["2024-01-05", "2024-01-05 10:00:00"]),
            ),
        ]
    )
    return column, bound, check(f"{kind}-{end}", columns=[column], inclusive=inclusive, **{f"{end}_value": bound})


def draw_rules(random):
    """For each short rule: a column, its value, and the long check that it stands for."""
    text, number, time = random.choice(TEXTS), random.choice(NUMBERS), random.choice(["timestamp_1", "date_2"])
    values, pattern = random.sample(["a", "abc", "1", "7", "0"], 3), random.choice([r"\d+", "a|abc", r"\w*", "(?i)a.*"])
    short, long, format, type = random.randint(1, 2), random.randint(2, 5), "ipv4", random.choice(["int", "double"])
    return {
        "required": (text, True, check("null", columns=[text])),
        "not-blank": (text, True, check("not-blank", columns=[text])),
        "unique": (text, True, check("unique", columns=[text])),
        "min": draw_bound(random, "min", True),
        "max": draw_bound(random, "max", True),
        "above": draw_bound(random, "min", False),
        "below": draw_bound(random, "max", False),
        "in": (text, values, check("is-contained-in", allowed_values={text: values})),
        "not-in": (text, [*values, None], check("is-not-contained-in", forbidden_values={text: values})),
        "matches": (text, pattern, check("regex-match", column=text, pattern=rf"\A(?:{pattern})\z")),
        "length": random.choice(
            [
                (text, long, check("string-length-between", column=text, min_length=long, max_length=long)),
                (text, {"min": short}, check("string-min-length", column=text, min_length=short)),
                (text, {"min": 0, "max": long}, check("string-max-length", column=text, max_length=long)),
            ]
        ),
        "format": (text, format, check("format", columns=[text], format=format)),
        "type": (text, type, check("type", columns=[text], type=type)),
        "references": (
            "int_1",
            "other.int_2",
            check("reference", columns=["int_1"], reference_dataset="other", reference_columns=["int_2"]),
        ),
        "not-in-future": (time, True, check("not-in-future", columns=[time])),
        "finite": (number, True, check("finite", columns=[number])),
        "fresh": (time, "6 hours", check("freshness", column=time, interval=6, period="hour")),
        "filled": (text, "90%", check("completeness-ratio", column=text, min_ratio=0.9)),
        "drift": ("int_1", "other", check("drift", column="int_1", reference_dataset="other")),
    }


def assert_rules_are_their_long_checks(engine, random):
    frame, rules = draw_frame(random, 40), draw_rules(random)
    assert rules.keys() == COLUMN_RULES.keys()
    columns = {}
    for name, (column, value, _) in rules.items():
        columns.setdefault(column, []).append({name: value})
    long = [entry | {"check-id": f"{column}.{name}"} for name, (column, _, entry) in rules.items()]
    data, references = engine.load(frame), {"other": engine.load(draw_frame(random, 20))}
    found, expected = (
        {id: set(errors) for id, errors in engine.errors(data, suite, references=references).items()}
        for suite in ({"columns": columns}, long)
    )
    assert found == expected
    for name in rules.keys() - {"fresh", "filled", "drift"}:
        column = rules[name][0]
        for id in frame.filter(pl.col(column).is_null())["id"]:
            assert (f"{column}.{name}" in found.get(id, ())) == (name in ("required", "not-blank"))


@pytest.mark.parametrize("seed", range(20))
def test_each_rule_gives_the_verdicts_of_its_long_check_and_passes_null(seed):
    assert_rules_are_their_long_checks(Engine(), Random(seed))


def test_on_spark_too(classic_spark):
    assert_rules_are_their_long_checks(classic_spark, Random(0))


def test_the_example_gives_the_counts_of_its_long_form_in_half_the_characters():
    short, long = (
        sparkdq.validate(EXAMPLE / "flights.csv", EXAMPLE / name).report() for name in ("checks.yml", "checks-long.yml")
    )
    assert [*short.summary.to_dict().values()][:5] == [*long.summary.to_dict().values()][:5]
    assert sorted(each.failed_rows for each in short.checks if each.failed_rows) == sorted(
        each.failed_rows for each in long.checks if each.failed_rows
    )
    assert 2 * len((EXAMPLE / "checks.yml").read_text()) <= len((EXAMPLE / "checks-long.yml").read_text())


def test_sql_lines_rows_and_keys():
    rows = pl.DataFrame({"a": [1, 1, None, 2], "b": [2, 2, 1, 1]})
    suite = {
        "rows": {"min": 5, "max": 9},
        "unique": [["a", "b"]],
        "checks": ["a  <= b", {"check": "null-check", "columns": ["a"]}],
    }
    assert failed(rows, suite) == {"rows.min": 4, "rows.max": 0, "a,b.unique": 2, "a <= b": 1, "a.null": 1}


def test_options_apply_to_their_own_mapping_and_tolerance_to_row_rules():
    rules = ["required", {"min": 0, "filled": "50%", "severity": "warning", "tolerance": "1%", "where": "b > 0"}]
    required, least, filled = CheckSet.of({"columns": {"a": rules}})
    assert (required.severity.value, required.where, required.tolerance) == ("critical", None, 0)
    assert (least.severity.value, least.where, least.tolerance) == ("warning", "b > 0", "1%")
    assert (filled.severity.value, filled.where) == ("warning", "b > 0")


def test_no_id_depends_on_position():
    rules = [{"max": 1000}, {"max": 100, "severity": "warning"}, {"max": 5, "where": "b = 1"}]
    expected = ["a.max", "a.max.warning", "a.max where b = 1"]
    assert ids({"columns": {"a": rules}}) == expected
    assert ids({"columns": {"a": rules[::-1]}}) == expected[::-1]


def test_a_name_with_a_star_stands_for_each_column_that_it_matches():
    rows = pl.DataFrame({"paid_at": [None, 1], "Sent_AT": [None, None], "at": [None, 1], "items": [[1], [-1]]})
    suite = {"columns": {"*_at": ["required", {"in": [2]}], "paid_at": {"in": [1]}, "items[*]": {"min": 0}}}
    assert failed(rows, pickle.loads(pickle.dumps(CheckSet.of(suite)))) == {
        "paid_at.required": 1,
        "Sent_AT.required": 2,
        "paid_at.in (*_at)": 1,
        "Sent_AT.in": 0,
        "paid_at.in": 0,
        "items[*].min": 1,
    }
    assert "Sent_AT.required" not in failed(rows, CheckSet.of(suite).select(skip=["Sent_AT.required"]))
    starred = {"columns": {"*_at": "required"}}
    assert failed(rows.with_columns(**{"*_at": 1}), starred) == {"*_at.required": 0}
    with pytest.raises(RuntimeCheckConfigurationError, match=r'no column matches "\*_at"'):
        sparkdq.validate(rows.select("at"), starred)
    assert len(lint(CheckSet.of(starred), rows.select("at"))) == 1
    prepared = sparkdq.prepare(starred)
    assert [len(prepared.validate(rows.select(names)).report().checks) for names in (["paid_at"], rows.columns)] == [
        1,
        2,
    ]


def test_a_date_bound_goes_by_the_columns_type():
    noon = dt.datetime(2024, 1, 31, 12)
    rows = pl.DataFrame({"day": [noon.date()], "time": [noon]})
    assert failed(rows, {"columns": {"*": {"max": "2024-01-31", "above": "2024-01-31"}}}) == {
        "day.max": 0,
        "time.max": 1,
        "day.above": 1,
        "time.above": 0,
    }


@pytest.mark.parametrize(("name", "value"), [("a", "2024-01-31 12:00:00"), ("a[*]", [dt.datetime(2024, 1, 31, 12)])])
def test_a_date_bound_is_midnight_for_times_in_text_and_in_arrays(name, value):
    assert failed(pl.DataFrame({"a": [value]}), {"columns": {name: {"max": "2024-01-31"}}}) == {f"{name}.max": 1}


@pytest.mark.parametrize(
    ("suite", "skip", "mistake"),
    [
        ({"columns": {"day": {"min": 2024}}}, [], "the bound is a number, but the column is date"),
        ({"columns": {"d*": "required"}}, ["dya.required"], 'no check has the id "dya.required"'),
        (["code in ('a', NULL)"], [], "IN is never false"),
    ],
)
def test_a_rule_that_cannot_mean_what_it_says_is_refused(suite, skip, mistake):
    rows = pl.DataFrame({"day": [dt.date(2025, 1, 1)], "code": "z"})
    with pytest.raises(RuntimeCheckConfigurationError, match=mistake):
        sparkdq.validate(rows, CheckSet.of(suite).select(skip=skip))


def test_validate_takes_variables_and_tags():
    suite = {
        "variables": {"least": 0, "strict": True},
        "columns": {"a": [{"min": "${least}", "tags": "quick"}, {"unique": "${strict}"}]},
        "checks": ["a != ${least}"],
    }
    rows = pl.DataFrame({"a": [1, 1, 2]})
    assert failed(rows, suite) == {"a.min": 0, "a.unique": 2, "a != ${least}": 0}
    assert failed(rows, suite, variables={"least": 2, "strict": False}) == {"a.min": 2, "a != ${least}": 1}
    assert failed(rows, suite, tags=["quick"]) == {"a.min": 0}
    with pytest.raises(InvalidCheckConfigurationError, match="filled in already"):
        sparkdq.validate(rows, CheckSet.of(suite), variables={"least": 2})


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        ("columns:\n  a: required\n  b: [uniqe]", '3: "b": unknown rule "uniqe". Did you mean "unique"?'),
        ("columns:\n  a: not_null", '2: "a": unknown rule "not-null". Did you mean "required"?'),
        (
            "columns:\n  a:\n    min: 1\n    severty: warning",
            '4: "a": unknown rule "severty". Did you mean "severity"?',
        ),
        ("columns:\n  a: min", '2: "a": "min" needs a value'),
        ("columns:\n  a:", '2: "a" has no rule.'),
        ("columns:\n  a: [required, {severity: warning}]", '2: "a": options apply to the rules of their own mapping'),
        ("columns:\n  a: {min: soon}", '2: check "a.min": "min" must be a number, or an ISO date'),
        ("columns:\n  a: {in: x}", '2: check "a.in": "in" must be a list'),
        ("columns:\n  a: {format: mail}", '2: check "a.format": "format" must be'),
        ("columns:\n  a: {matches: 'a)|(b'}", '2: check "a.matches"'),
        ("columns:\n  a: {references: customers}", "such as customers.id"),
        ("columns:\n  a: {filled: 95}", 'such as "95%"'),
        ("columns:\n  a: {fresh: 1 day, tolerance: 3}", '2: "a": "tolerance" is for rules on single rows.'),
        ("columns:\n  a: [{min: 1}, {min: 2}]", "has the same id."),
        ("columns:\n  a: {required: false}", "the suite has no checks."),
        ("columns:\n  a: {unique: {columns: [b]}}", '2: check "a.unique": "unique" takes no "columns".'),
        ("columns:\n  a: {in: [x], ignore-case: true}", "It is a key of the long form"),
        ("checks:\n- check: columns-check\n  forbidden: ssn, dob", "For several, write [ssn, dob]."),
        ("columns: [a, b]", '1: "columns" must be a mapping'),
        ("unique: [a, b]", '1: "unique": each key is a list of its own'),
        ("rows: {minimum: 1}", '1: "rows": unknown rule "minimum". Did you mean "min"?'),
        ("checks:\n- null-check", '2: a line of text is SQL. For the check, write "check: null-check".'),
        ("colums: {a: required}", 'Did you mean "columns"?'),
    ],
)
def test_a_mistake_keeps_its_line(tmp_path, text, mistake):
    (path := tmp_path / "checks.yml").write_text(text)
    with pytest.raises(InvalidCheckConfigurationError) as raised:
        CheckSet.from_file(path)
    assert mistake in str(raised.value)
