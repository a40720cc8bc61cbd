"""Expectations on the whole table: its columns, its number of rows, and queries."""

from __future__ import annotations

import re

from sparkdq.management.translation import sql
from sparkdq.management.translation.entries import Entry, check, rows
from sparkdq.management.translation.gx.bounds import Bounds
from sparkdq.management.translation.gx.expectation import CannotFailError, Expectation, Translator
from sparkdq.management.translation.model import UntranslatableError

_PLACEHOLDERS = {"{batch}": "data", "{{": "{", "}}": "}"}


def _exists(e: Expectation) -> list[Entry]:
    # 0.18 takes an index of 0 for none.
    if (index := e.number("column_index", None)) or (index == 0 and not e.is_old):
        return [check("columns-check", check_id=f"{e.column}.position", positions={e.column: index})]
    return [check("column-presence-check", check_id=f"{e.column}.exists", required_columns=[e.column])]


def _ordered_list(e: Expectation) -> list[Entry]:
    if e.get("column_list", None) is None and "column_list" in e.kwargs:
        raise CannotFailError
    return [check("columns-check", exactly=e.texts("column_list"), ordered=True)]


def _column_set(e: Expectation) -> list[Entry]:
    names = list(dict.fromkeys(e.texts("column_set")))
    # It is exact unless stated, and a null states that it is not.
    if "exact_match" not in e.kwargs or e.flag("exact_match"):
        return [check("columns-check", exactly=names)]
    return [check("column-presence-check", required_columns=names)]


def _column_count(bounds: Bounds) -> list[Entry]:
    counts = bounds.as_counts()
    return [check("columns-check", check_id="columns.count", min_count=counts.get("min"), max_count=counts.get("max"))]


def _value(e: Expectation) -> object:
    return e.variable("value") or e.number("value")


def _row_count_between(e: Expectation) -> list[Entry]:
    bounds = Bounds.of(e)
    # 0.18 takes `strict_min` and `strict_max` here, and includes the bounds all the same.
    return [rows((Bounds(bounds.low, bounds.high) if e.is_old else bounds).as_counts())]


def _other_table(e: Expectation) -> list[Entry]:
    if e.kwargs.get("row_condition"):
        raise UntranslatableError("it is not defined which of the two tables a row condition filters")
    return [check("metric-match-check", metric="count(*)", reference_dataset=e.get("other_table_name", of=str))]


def _unexpected_rows(e: Expectation) -> list[Entry]:
    query = re.sub(r"\{batch\}|\{\{|\}\}", lambda mark: _PLACEHOLDERS[mark[0]], e.get("unexpected_rows_query", of=str))
    return [check("query-check", check_id="unexpected-rows", query=sql.query(query, e.dialect))]


TRANSLATORS: dict[str, Translator] = {
    "expect_column_to_exist": _exists,
    "expect_table_columns_to_match_ordered_list": _ordered_list,
    "expect_table_columns_to_match_set": _column_set,
    "expect_table_column_count_to_equal": lambda e: _column_count(Bounds(_value(e), _value(e))),
    "expect_table_column_count_to_be_between": lambda e: _column_count(Bounds.of(e)),
    "expect_table_row_count_to_equal": lambda e: [check("row-count-exact-check", expected_count=_value(e))],
    "expect_table_row_count_to_be_between": _row_count_between,
    "expect_table_row_count_to_equal_other_table": _other_table,
    "unexpected_rows_expectation": _unexpected_rows,
}
