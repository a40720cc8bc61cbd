"""Tests of text: its length, its patterns and its letter case."""

from __future__ import annotations

from functools import partial
from typing import Any

from sparkdq.management.translation import patterns
from sparkdq.management.translation.dbt.expectations.arguments import (
    Bounds,
    listed,
    number_or_sql,
    subject,
    with_row_condition,
)
from sparkdq.management.translation.dbt.expectations.values import each_row
from sparkdq.management.translation.dbt.generic import GenericTest, Translation, Translator, failing_rows, one_row
from sparkdq.management.translation.entries import check, column, condition
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.sql.syntax.tokens import quote_text, tokenize

_SPARK = ("databricks", "spark")
_WITH_RAW_TEXT = ("bigquery", "snowflake")


def _length(test: GenericTest, bounds: Bounds) -> Translation:
    if test.has_plain_column and (ends := bounds.whole):
        return failing_rows(
            column(test.column, {"length": ends["max"] if ends.get("min", -1) == ends.get("max") else ends})
        )
    return each_row(test, bounds.around(f"length({subject(test)})"))


def _exact_length(test: GenericTest) -> Translation:
    length = number_or_sql(test.get("value"))
    return _length(test, Bounds(length, length))


def _patterns(test: GenericTest, argument: str) -> tuple[list[Any], str]:
    """The one pattern or the list, and the word that joins their conditions."""
    if not argument.endswith("_list"):
        return [test.get(argument)], ""
    return listed(test, argument), " AND " if test.get("match_on", "any") == "all" else " OR "


def _like(argument: str, operator: str, test: GenericTest) -> Translation:
    written, word = _patterns(test, argument)
    return each_row(test, word.join(f"{subject(test)} {operator} '{each}'" for each in written))


def _regex(argument: str, test: GenericTest, *, must_match: bool) -> Translation:
    written, word = _patterns(test, argument)
    found = [patterns.from_database(_flags(test) + _unquoted(test, str(each)), test.dialect) for each in written]
    # For PostgreSQL the package takes a NULL as no match, and for Spark a match of no characters.
    nulls_fail = must_match and test.dialect == "postgres"
    if test.dialect in _SPARK:
        form = "regexp_extract({}, {}, 0) != ''" if must_match else "regexp_extract({}, {}, 0) = ''"
    elif len(found) > 1 or not test.has_plain_column:
        form = "{} RLIKE {}" if must_match else "{} NOT RLIKE {}"
    else:
        kind = "regex-match-check" if must_match else "regex-not-match-check"
        return failing_rows(check(kind, column=test.column, pattern=found[0], nulls="fail" if nulls_fail else None))
    terms = (form.format(test.column_sql, quote_text(each)) for each in found)
    return failing_rows(condition(word.join(terms), nulls="fail" if nulls_fail else "pass"))


def _flags(test: GenericTest) -> str:
    """`flags`, as the start of a pattern. The package ignores them on Spark."""
    flags = str(test.get("flags", ""))
    if test.dialect in _SPARK or flags in ("", "c"):
        return ""
    if not set(flags) <= set("ims" if test.dialect in _WITH_RAW_TEXT else "is"):
        raise UntranslatableError(f'the flags "{flags}" have no translation')
    return f"(?{flags})"


def _unquoted(test: GenericTest, pattern: str) -> str:
    """The pattern that the warehouse gets, once the package has put it in quotes."""
    if test.flag("is_raw", False) and (test.dialect in _WITH_RAW_TEXT or (not test.dialect and "'" not in pattern)):
        return pattern
    match tokenize(test.sql(f"'{pattern}'")):
        case [token] if token.kind == "string":
            return token.value
    raise UntranslatableError(f"its pattern {pattern} is not one constant once it is in quotes")


def _consistent_casing(test: GenericTest) -> Translation:
    own = test.column_sql
    spellings = f"count(DISTINCT {own}) - count(DISTINCT lower({own}))"
    if test.flag("display_inconsistent_columns", False):
        return Translation([check("metric-check", metric=spellings, max_value=0)])
    # The package counts NULL as a value on one side only, so any NULL fails.
    return one_row(check("metric-check", metric=f"{spellings} + count_if({own} IS NULL)", max_value=0))


_UNFILTERED: dict[str, Translator] = {
    "expect_column_value_lengths_to_be_between": lambda test: _length(test, Bounds.of(test)),
    "expect_column_value_lengths_to_equal": _exact_length,
    "expect_column_values_to_match_like_pattern": partial(_like, "like_pattern", "LIKE"),
    "expect_column_values_to_match_like_pattern_list": partial(_like, "like_pattern_list", "LIKE"),
    "expect_column_values_to_not_match_like_pattern": partial(_like, "like_pattern", "NOT LIKE"),
    "expect_column_values_to_not_match_like_pattern_list": partial(_like, "like_pattern_list", "NOT LIKE"),
    "expect_column_values_to_match_regex": partial(_regex, "regex", must_match=True),
    "expect_column_values_to_match_regex_list": partial(_regex, "regex_list", must_match=True),
    "expect_column_values_to_not_match_regex": partial(_regex, "regex", must_match=False),
    "expect_column_values_to_not_match_regex_list": partial(_regex, "regex_list", must_match=False),
}
TESTS = {name: with_row_condition(translate) for name, translate in _UNFILTERED.items()} | {
    "expect_column_values_to_have_consistent_casing": _consistent_casing
}
