import json

import polars as pl
import pytest

import sparkdq
from sparkdq import CheckSet
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.management.translation.draft import draft_of
from sparkdq.management.translation.gx.translators import TRANSLATORS
from sparkdq.management.translation.model import OwnCodeError
from sparkdq.management.translation.reading import read_paths
from tests.translation.cases import cases_of


def expect(kind, **kwargs):
    return {"type": f"expect_{kind}", "kwargs": kwargs}


def on_a(kind, **kwargs):
    return expect(f"column_{kind}", column="a", **kwargs)


def filtered(condition, parser="pandas"):
    return on_a("values_to_not_be_null", row_condition=condition, condition_parser=parser)


@pytest.fixture
def write(tmp_path):
    def write(*expectations, **keys):
        (path := tmp_path / "s.json").write_text(
            json.dumps({"name": "s", "expectations": expectations, **keys}, indent=1)
        )
        return path

    return write


@pytest.fixture
def draft(write):
    return lambda *expectations, **keys: draft_of(read_paths([write(*expectations, **keys)])[0])


def test_every_kind_has_a_case():
    # No version that we can run still has the old name.
    assert {case["kind"] for case in cases_of("gx")} == TRANSLATORS.keys() - {"expect_multicolumn_values_to_be_unique"}


def test_a_folder_gives_its_suites_and_not_its_checkpoints_or_results(tmp_path):
    old = {"expectation_type": "expect_column_to_exist", "kwargs": {"column": "a"}}
    files = {
        "suite": {"expectation_suite_name": "taxi.warning", "expectations": [old], "data_asset_type": None},
        "checkpoint": {"name": "daily", "expectation_suite_name": "taxi.warning", "validations": []},
        "result": {"success": True, "suite_name": "x", "results": [{"expectation_config": old}]},
    }
    for name, content in files.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    assert [(table.name, len(table.rules)) for table in read_paths([tmp_path])] == [("taxi.warning", 1)]


def test_suites_of_one_name_keep_their_own_rules_and_parameters(tmp_path):
    rule = on_a("values_to_be_between", min_value={"$PARAMETER": "low"})
    for folder, low in (("dev", 1), ("prod", 5)):
        (tmp_path / folder).mkdir()
        suite = {"name": "s", "expectations": [rule], "suite_parameters": {"low": low}}
        (tmp_path / folder / "s.json").write_text(json.dumps(suite))
    assert [(table.name, table.stored_as) for table in read_paths([tmp_path])] == [("s-dev", "s"), ("s-prod", "s")]
    suites = [CheckSet.from_file(tmp_path, model=model) for model in ("s-dev", "s-prod")]
    assert [sparkdq.validate(pl.DataFrame({"a": [3]}), each).passed for each in suites] == [True, False]


def test_a_suite_without_a_name_is_named_after_its_file(tmp_path):
    (tmp_path / "orders.json").write_text(json.dumps({"expectations": [on_a("values_to_be_unique")]}))
    (tmp_path / "survey.json").write_text(json.dumps({"expectations": ["a raise"]}))
    assert [(table.name, len(table.rules)) for table in read_paths([tmp_path])] == [("orders", 1)]


def test_equal_bounds_on_a_length_are_one_number(draft):
    assert draft(on_a("value_lengths_to_be_between", min_value=2, max_value=2)).sections() == {
        "columns": {"a": {"length": 2}}
    }


def test_a_condition_for_spark_may_name_its_table(draft):
    assert draft(filtered("s.b > 1", "spark")).sections() == draft(filtered("b > 1", "spark")).sections()


@pytest.mark.parametrize(
    "idle",
    [
        on_a("values_to_not_be_null", mostly=0),
        on_a("values_to_not_be_in_set", value_set=[]),
        on_a("values_to_be_between", min_value=None, max_value=float("inf")),
        on_a("distinct_values_to_be_in_set", value_set=None),
        on_a("values_to_be_in_type_list", type_list=None),
        on_a("values_to_match_regex", regex=".*"),
        on_a("proportion_of_unique_values_to_be_between", min_value=0, max_value=1),
        on_a("kl_divergence_to_be_less_than", partition_object=None, threshold=None),
        on_a("quantile_values_to_be_between", quantile_ranges={"quantiles": [0.5], "value_ranges": [[None, None]]}),
        expect("table_row_count_to_be_between", min_value=0, max_value=None),
        expect("table_columns_to_match_ordered_list", column_list=None),
    ],
)
def test_what_any_values_meet_is_a_note(draft, idle):
    made = draft(idle)
    (note,) = made.table.notes
    assert idle["type"] in note
    assert (made.entries, made.left_out) == ([], [])


@pytest.mark.parametrize(
    ("expectation", "reason"),
    [
        (on_a("values_to_be_increasing"), "order-by"),
        (on_a("values_to_be_unique", strictly=True), '"strictly" is not supported'),
        (on_a("values_to_be_unique", auto=True), '"auto" is not supported'),
        (on_a("values_to_be_unique") | {"enabled": False}, '"enabled" is not known'),
        (on_a("values_to_be_unique") | {"severity": "low"}, "must be one of"),
        (on_a("values_to_be_unique", mostly=95), "from 0 to 1"),
        (on_a("values_to_be_unique", mostly={"$PARAMETER": "share"}), "no value"),
        (on_a("values_to_be_between", min_value={"$PARAMETER": "now()"}), "is computed"),
        (on_a("values_to_be_between", min_value="1/2/2024"), "ISO date"),
        (on_a("values_to_be_of_type", type_="category"), "no counterpart"),
        (on_a("values_to_match_strftime_format", strftime_format="%Z"), "no counterpart"),
        (on_a("values_to_match_like_pattern", like_pattern="\\%"), "backslash"),
        (filtered("b > @limit"), "cannot be read"),
        (filtered("b.abs() > 1"), "b.abs()"),
        (filtered("b == None"), "None"),
        (filtered("b > 1", None), "condition_parser"),
        (filtered('col("b") > 1 & col("c") > 1', "great_expectations"), "not one test"),
        (filtered({"type": "xor"}), "not known"),
        ({"kwargs": {}}, "its type"),
        ("expect_nothing", "a mapping"),
    ],
)
def test_what_would_change_its_meaning_is_refused_with_the_reason(draft, expectation, reason):
    (rule,) = draft(expectation).left_out
    assert reason in str(rule.problem)


def test_a_value_of_the_wrong_shape_never_ends_in_a_traceback(write):
    first = {case["kind"]: case["rule"] for case in reversed(list(cases_of("gx")))}
    shapes = (None, "x", 1.5, [[]], {})
    broken = [
        {"type": kind, "kwargs": kwargs | {key: shape}}
        for kind, kwargs in first.items()
        for key in kwargs.keys() - {"column"}
        for shape in shapes
    ]
    (table, *_) = read_paths([write(*broken)])
    assert len(table.rules) + len(table.notes) == len(broken)


def test_a_custom_expectation_is_refused_by_name_until_it_is_skipped(write, draft):
    suite = (on_a("values_to_be_prime"), on_a("values_to_be_unique"))
    assert isinstance(draft(*suite).left_out[0].problem, OwnCodeError)
    with pytest.raises(InvalidCheckConfigurationError, match=r's\.json:4: rule "a.expect_column_values_to_be_prime"'):
        CheckSet.from_file(write(*suite))
    checks = CheckSet.from_file(write(*suite), skip=["a.expect_column_values_to_be_prime"])
    assert [check.check_id for check in checks] == ["a.unique"]


def test_expectations_that_are_no_list_are_an_error_with_the_line(write):
    with pytest.raises(InvalidCheckConfigurationError, match=r's\.json:3: "expectations" must be a list'):
        read_paths([write(expectations={})])


def test_a_parameter_without_a_value_is_a_variable_that_a_run_gives(write):
    path = write(on_a("values_to_be_between", min_value={"$PARAMETER": "low"}))
    with pytest.raises(InvalidCheckConfigurationError, match='"low" has no default'):
        CheckSet.from_file(path)
    suites = [CheckSet.from_file(path, variables={"low": low}) for low in (1, 2)]
    assert [sparkdq.validate(pl.DataFrame({"a": [1]}), each).passed for each in suites] == [True, False]


def test_a_condition_for_spark_keeps_sqls_nulls(write):
    checks = CheckSet.from_file(write(filtered("b != 1", "spark")))
    frames = [pl.DataFrame({"a": [None, 1], "b": [b, 1]}) for b in (None, 2)]
    assert [sparkdq.validate(each, checks).passed for each in frames] == [True, False]


def test_notes_become_the_description(draft):
    noted = on_a("values_to_be_unique") | {
        "meta": {"notes": {"format": "markdown", "content": ["The key.", "Ask sales."]}}
    }
    assert draft(noted).sections() == {"columns": {"a": {"unique": True, "description": "The key. Ask sales."}}}


@pytest.mark.parametrize(
    ("names", "kinds"),
    [
        ("INTEGER int_ uint64 Int256 TINYINT BYTEINT IntegerType LongType", ["integer"]),
        ("DATE TIME TIMESTAMP_NTZ SMALLDATETIME DateType datetime64[ns] timedelta[ns] <M8[ns]", ["date", "timestamp"]),
        ("VARCHAR(20) NVARCHAR StringType str FixedString", ["string"]),
    ],
)
def test_a_profilers_long_list_of_types_is_a_few_kinds(draft, names, kinds):
    (check,) = draft(on_a("values_to_be_in_type_list", type_list=names.split())).sections()["checks"]
    assert check["kinds"] == kinds


def test_an_old_spelling_with_capitals_is_the_same_expectation(write):
    suite = write(expect("column_pair_values_A_to_be_greater_than_B", column_A="a", column_B="b"))
    (check,) = sparkdq.validate(pl.DataFrame({"a": [2, 1], "b": [1, 2]}), suite).report().checks
    assert check.failed_rows == 1
