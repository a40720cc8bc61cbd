"""Tests that values are not repeated."""

from __future__ import annotations

from collections.abc import Sequence

from sparkdq.management.translation import sql
from sparkdq.management.translation.dbt.built_in import unique_expressions
from sparkdq.management.translation.dbt.expectations.arguments import after_row_condition, filtered, listed, subject
from sparkdq.management.translation.dbt.generic import GenericTest, Translation, Translator, failing_rows
from sparkdq.management.translation.entries import check, condition, unique
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.sql.whole_queries import has_word

_JOINED_BY = {"all_values_are_missing": " OR ", "any_value_is_missing": " AND "}


def _columns(test: GenericTest) -> list[str]:
    """`column_list`, in the warehouse's SQL."""
    names, quote = listed(test, "column_list"), "`" if test.dialect in ("bigquery", "databricks", "spark") else '"'
    return [f"{quote}{name}{quote}" if test.flag("quote_columns", False) else str(name) for name in names]


def _is_judged(test: GenericTest, columns: Sequence[str]) -> str:
    """The warehouse's SQL for the rows that `ignore_row_if` keeps."""
    if not (word := _JOINED_BY.get(str(test.get("ignore_row_if", "all_values_are_missing")))):
        raise UntranslatableError(f'"ignore_row_if" must be {" or ".join(_JOINED_BY)}')
    return word.join(f"{each} IS NOT NULL" for each in columns)


def _unique(test: GenericTest, columns: Sequence[str], is_judged: str) -> Translation:
    """It counts the keys that are repeated. In the rows that it judges, NULL equals NULL."""
    written = str(test.get("row_condition", ""))
    names = [name for each in columns if (name := sql.column_name(each, test.dialect))]
    has_null_keys = has_word(is_judged, "or") or has_word(written, "or")
    if len(names) == len(columns) and not has_null_keys:
        keys = Translation(
            [unique(names)], lambda most: [check("duplicate-count-check", columns=names, max_value=most)]
        )
        return filtered(keys, test.sql(written) if written else None)
    repeated = unique_expressions([test.sql(each) for each in columns])
    if len(names) == len(columns):
        repeated = repeated._replace(entries=[check("unique-check", columns=names, nulls="fail")])
    return filtered(repeated, after_row_condition(test, f"({is_judged})" if written else is_judged))


def _unique_together(test: GenericTest) -> Translation:
    columns = _columns(test)
    return _unique(test, columns, _is_judged(test, columns))


def _unique_within_row(test: GenericTest) -> Translation:
    """Values are compared as text, and a NULL fails the row."""
    columns = _columns(test)
    texts = ", ".join(f"CAST({test.sql(each)} AS STRING)" for each in columns)
    distinct = condition(f"size(array_distinct(array_compact(array({texts})))) = {len(columns)}")
    return failing_rows(distinct.with_options(where=after_row_condition(test, f"({_is_judged(test, columns)})")))


TESTS: dict[str, Translator] = {
    "expect_column_values_to_be_unique": lambda test: _unique(test, [subject(test)], f"{subject(test)} IS NOT NULL"),
    "expect_compound_columns_to_be_unique": _unique_together,
    "expect_select_column_values_to_be_unique_within_record": _unique_within_row,
}
