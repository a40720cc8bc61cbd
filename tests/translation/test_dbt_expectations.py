"""What the cases cannot show: refusals, and what the package does on warehouses other than DuckDB."""

import polars as pl
import pytest

import sparkdq
from sparkdq.management.translation.dbt.expectations import TESTS
from sparkdq.management.translation.draft import draft_of
from sparkdq.management.translation.reading import read_paths
from tests.translation.cases import cases_of, write_files


def draft(folder, name, arguments, dialect=None):
    case = {"column": "a", "rule": {f"dbt_expectations.expect_{name}": arguments}}
    (table,) = read_paths([write_files("dbt", case, folder)], dialect=dialect)
    return draft_of(table)


def test_every_test_has_a_case():
    assert {f"dbt_expectations.{name}" for name in TESTS} <= {case["kind"] for case in cases_of("dbt")}


@pytest.mark.parametrize(
    ("name", "arguments", "reason"),
    [
        ("column_values_to_be_between", {}, 'needs "min_value" or "max_value"'),
        ("column_values_to_be_between", {"min_value": 0, "group_by": ["b"]}, "group_by"),
        ("column_values_to_be_in_set", {"value_set": []}, "is empty"),
        ("column_values_to_match_regex", {"regex": "a", "flags": "x"}, 'flags "x"'),
        ("column_values_to_be_increasing", {"strictly": False}, "could never fail"),
        ("column_values_to_be_within_n_stdevs", {}, "could never fail"),
        ("column_value_lengths_to_be_between", {"min_value": 0}, "could never fail"),
        ("column_values_to_be_of_type", {"column_type": "geography"}, "no equal"),
        ("column_to_exist", {"transform": "title"}, "upper or lower"),
        ("row_values_to_have_recent_data", {"datepart": "day", "interval": 0.5}, "whole number"),
        ("column_sum_to_be_between", {"min_value": 1, "group_by": ["b"], "config": {"error_if": ">2"}}, "threshold"),
    ],
)
def test_what_has_no_translation_is_refused_with_its_reason(tmp_path, name, arguments, reason):
    (rule,) = draft(tmp_path, name, arguments).left_out
    assert reason in str(rule.problem)


@pytest.mark.parametrize(
    ("dialect", "arguments", "good", "bad"),
    [
        ("snowflake", {"regex": r"^\\d$"}, "1", "d"),
        ("snowflake", {"regex": r"^\d$", "is_raw": True}, "1", "d"),
        ("bigquery", {"regex": r"^\\d$"}, "1", "d"),
        ("duckdb", {"regex": r"^\\d$"}, r"\d", "1"),
        ("postgres", {"regex": "x"}, "x", None),
        ("databricks", {"regex": "x*", "flags": "i"}, "x", "X"),
    ],
)
def test_a_pattern_is_read_as_its_warehouse_reads_it(tmp_path, dialect, arguments, good, bad):
    suite = draft(tmp_path, "column_values_to_match_regex", arguments, dialect).sections()
    assert sparkdq.validate(pl.DataFrame({"a": [good, bad]}), suite).pass_df()["a"].to_list() == [good]
