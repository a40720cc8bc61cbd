"""Expectations on several columns of a row."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from sparkdq.management.translation.entries import Entry, check, unique
from sparkdq.management.translation.gx.expectation import Expectation, Translator
from sparkdq.management.translation.gx.literals import is_missing, literal
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.sql.syntax.tokens import in_sql

# For each `ignore_row_if`, what joins the tests that a column has a value, in the rows that are kept.
_OF_PAIRS = {"both_values_are_missing": " OR ", "either_value_is_missing": " AND ", "neither": "", "never": ""}
_OF_LISTS = {"all_values_are_missing": " OR ", "any_value_is_missing": " AND ", "never": ""}


def _pair(e: Expectation) -> list[str]:
    return [in_sql(e.get(key, of=str)) for key in ("column_A", "column_B")]


def _list(e: Expectation) -> list[str]:
    return [in_sql(each) for each in e.texts("column_list")]


def _on_kept_rows(e: Expectation, columns: Sequence[str], entry: Entry) -> list[Entry]:
    joins = _OF_LISTS if "column_list" in e.kwargs else _OF_PAIRS
    join = joins[e.choice("ignore_row_if", joins)]
    return e.on_rows(entry, join and join.join(f"{each} IS NOT NULL" for each in columns))


def _pair_equal(e: Expectation) -> list[Entry]:
    return _on_kept_rows(e, _pair(e), check("column-equal-check", column=e.get("column_A"), other=_pair(e)[1]))


def _pair_greater(e: Expectation) -> list[Entry]:
    keys = {"column": e.get("column_A"), "limit": _pair(e)[1], "inclusive": e.flag("or_equal") or None}
    return _on_kept_rows(e, _pair(e), check("column-greater-than-check", **keys))


def _pair_in_set(e: Expectation) -> list[Entry]:
    columns, pairs = _pair(e), e.get("value_pairs_set", of=list)
    if not pairs or not all(isinstance(pair, list) and len(pair) == len(columns) for pair in pairs):
        raise UntranslatableError('"value_pairs_set" must list pairs')
    tests = " OR ".join(f"({' AND '.join(map(_has_value, columns, pair))})" for pair in pairs)
    return _on_kept_rows(e, columns, _named(e, "in", tests))


def _has_value(column: str, value: object) -> str:
    return f"{column} IS NULL" if is_missing(value) else f"{column} = {literal(value)}"


def _compound_unique(e: Expectation) -> list[Entry]:
    columns = _list(e)
    if e.choice("ignore_row_if", _OF_LISTS) == "any_value_is_missing":
        entry = unique(e.texts("column_list"))
        return _on_kept_rows(e, columns, entry) if e.tolerance else [entry]
    # Here a NULL equals a NULL, which it does not for `unique`.
    return _on_kept_rows(e, columns, _named(e, "unique", f"count(*) OVER (PARTITION BY {', '.join(columns)}) = 1"))


def _sum_equal(e: Expectation) -> list[Entry]:
    total = literal(e.variable("sum_total") or e.number("sum_total"))
    return _on_kept_rows(e, _list(e), _named(e, "sum", f"{' + '.join(_list(e))} = {total}"))


def _all_differ(e: Expectation) -> list[Entry]:
    tests = (f"{one} IS DISTINCT FROM {two}" for one, two in combinations(_several(e), 2))
    return _on_kept_rows(e, _list(e), _named(e, "differ", " AND ".join(tests)))


def _all_equal(e: Expectation) -> list[Entry]:
    first, *others = _several(e)
    return _on_kept_rows(e, _list(e), _named(e, "equal", " AND ".join(f"{first} <=> {each}" for each in others)))


def _several(e: Expectation) -> list[str]:
    if not _list(e)[1:]:
        raise UntranslatableError('"column_list" must have two columns or more')
    return _list(e)


def _named(e: Expectation, rule: str, sql: str) -> Entry:
    names = e.texts("column_list") if "column_list" in e.kwargs else [e.get("column_A"), e.get("column_B")]
    return check("sql-check", check_id=f"{','.join(names)}.{rule}", condition=sql)


TRANSLATORS: dict[str, Translator] = {
    "expect_column_pair_values_to_be_equal": _pair_equal,
    "expect_column_pair_values_a_to_be_greater_than_b": _pair_greater,
    "expect_column_pair_values_to_be_in_set": _pair_in_set,
    "expect_compound_columns_to_be_unique": _compound_unique,
    "expect_multicolumn_sum_to_equal": _sum_equal,
    "expect_multicolumn_values_to_be_equal": _all_equal,
    "expect_select_column_values_to_be_unique_within_record": _all_differ,
    # Its name until 0.13.
    "expect_multicolumn_values_to_be_unique": _all_differ,
}
