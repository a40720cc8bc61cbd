"""Tests of each row's values."""

from __future__ import annotations

from functools import partial

from sparkdq.management.translation.dbt.built_in import list_entry, not_null
from sparkdq.management.translation.dbt.expectations.arguments import (
    Bounds,
    listed,
    quotes_numbers,
    set_sql,
    set_values,
    subject,
    with_row_condition,
)
from sparkdq.management.translation.dbt.generic import GenericTest, Translation, Translator, failing_rows
from sparkdq.management.translation.entries import Entry, check, column, condition
from sparkdq.management.translation.model import UntranslatableError


def each_row(test: GenericTest, written: str) -> Translation:
    """Rows fail where the warehouse's SQL is false, and not where it is NULL."""
    return failing_rows(condition(test.sql(written)))


def _null(test: GenericTest) -> Translation:
    return each_row(test, f"{subject(test)} IS NULL")


def _between(test: GenericTest) -> Translation:
    bounds = Bounds.of(test)
    in_sql = each_row(test, bounds.around(subject(test)))
    if not (test.has_plain_column and bounds.are_numbers):
        return in_sql
    ends = zip(("above", "below") if bounds.is_strict else ("min", "max"), bounds[:2], strict=True)
    rules = {name: end for name, end in ends if end is not None}
    short = failing_rows(column(test.column, rules))
    # Two short rules would each have a tolerance of their own.
    return short if len(rules) == 1 else short._replace(allowing=in_sql.allowing)


def in_set(test: GenericTest) -> Entry:
    """A NULL is in no set, so it fails."""
    if test.has_plain_column and (values := set_values(test)):
        return check(
            "is-contained-in-check",
            allowed_values={test.column: values},
            nulls="fail",
            numbers_by_value=quotes_numbers(test) or None,
        )
    return condition(test.sql(f"{subject(test)} IN ({', '.join(set_sql(test))})"), nulls="fail")


def _not_in_set(test: GenericTest) -> Translation:
    members = set_sql(test)
    if test.has_plain_column and (values := set_values(test)):
        translation = failing_rows(list_entry(test.column, values, is_accepted=False, by_value=quotes_numbers(test)))
    else:
        translation = each_row(test, f"{subject(test)} NOT IN ({', '.join(members)})")
    # A row counts once for each time that its value is listed.
    return translation if len(set(members)) == len(members) else Translation(translation.entries)


def _in_order(test: GenericTest, *, rises: bool) -> Translation:
    """Unlike `monotonic-check`, it compares a value with nothing if the one before it is NULL."""
    own, groups = subject(test), ", ".join(map(str, test.items("group_by", [])))
    order, is_strict, step = test.get("sort_column", "") or own, test.flag("strictly", True), test.get("step", 0)
    if rises and order == own and not (is_strict or step):
        raise UntranslatableError('it could never fail, as without "sort_column" it sorts by the column itself')
    # Warehouses differ on where a NULL sorts. Unless one is named, it is last, as in our own checks.
    order = order if test.dialect else f"{order} NULLS LAST"
    before = f"lag({own}) OVER ({f'PARTITION BY {groups} ' if groups else ''}ORDER BY {order})"
    own = own if test.has_plain_column else f"({own})"
    high, low = (own, before) if rises else (before, own)
    ordered = f"{high} {'>' if is_strict else '>='} {low}"
    return each_row(test, f"{ordered} AND {high} - {low} = {step}" if step else ordered)


def _greater(test: GenericTest) -> Translation:
    sign = ">=" if test.flag("or_equal", False) else ">"
    return each_row(test, f"{test.get('column_A')} {sign} {test.get('column_B')}")


def _equal(test: GenericTest) -> Translation:
    return each_row(test, f"{test.get('column_A')} = {test.get('column_B')}")


def _pair_in_set(test: GenericTest) -> Translation:
    pairs, first, second = listed(test, "value_pairs_set"), test.get("column_A"), test.get("column_B")
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise UntranslatableError('"value_pairs_set" must be a list of pairs')
    return each_row(test, " OR ".join(f"({first} = {one} AND {second} = {two})" for one, two in pairs))


_UNFILTERED: dict[str, Translator] = {
    "expect_column_values_to_not_be_null": not_null,
    "expect_column_values_to_be_null": _null,
    "expect_column_values_to_be_between": _between,
    "expect_column_values_to_be_in_set": lambda test: failing_rows(in_set(test)),
    "expect_column_values_to_not_be_in_set": _not_in_set,
    "expect_column_values_to_be_increasing": partial(_in_order, rises=True),
    "expect_column_values_to_be_decreasing": partial(_in_order, rises=False),
    "expect_column_pair_values_A_to_be_greater_than_B": _greater,
    "expect_column_pair_values_to_be_equal": _equal,
    "expect_column_pair_values_to_be_in_set": _pair_in_set,
}
TESTS = {name: with_row_condition(translate) for name, translate in _UNFILTERED.items()}
