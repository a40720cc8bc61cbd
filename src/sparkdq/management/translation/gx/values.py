"""Expectations on each value of one column."""

from __future__ import annotations

from sparkdq.management.translation.entries import Entry, check, column, condition
from sparkdq.management.translation.gx.bounds import Bounds
from sparkdq.management.translation.gx.expectation import CannotFailError, Expectation, Translator
from sparkdq.management.translation.gx.literals import Variable, is_number, literal


def in_set(e: Expectation) -> Entry:
    if variable := e.variable("value_set"):
        return check("is-contained-in-check", allowed_values={e.column: variable})
    if e.get("value_set", None) is None and "value_set" in e.kwargs:
        raise CannotFailError
    values = e.values("value_set")
    return column(e.column, {"in": values}) if values else check("not-null-check", columns=[e.column])


def _not_in_set(e: Expectation) -> list[Entry]:
    if variable := e.variable("value_set"):
        return e.on_values(check("is-not-contained-in-check", forbidden_values={e.column: variable}))
    if not (values := e.values("value_set")):
        raise CannotFailError
    return e.on_values(column(e.column, {"not-in": values}))


def _between(e: Expectation) -> list[Entry]:
    if not (bounds := Bounds.of(e)).given:
        raise CannotFailError
    # A short rule takes a variable only for a number, and two rules would each have the whole tolerance.
    defaults = [e.parameters.get(each[2:-1]) for each in bounds.given if isinstance(each, Variable)]
    if not all(map(is_number, defaults)) or (e.tolerance and len(bounds.given) > 1):
        return e.on_values(_as_one_check(e, bounds))
    return e.on_values(column(e.column, bounds.as_rules()))


def _as_one_check(e: Expectation, bounds: Bounds) -> Entry:
    if not all(map(is_number, bounds.given)):
        return condition(bounds.as_sql(e.sql))
    low, high, *strict = bounds
    inclusive = [not each for each in strict] if any(strict) else True
    return check("numeric-between-check", columns=[e.column], min_value=low, max_value=high, inclusive=inclusive)


def _z_scores(e: Expectation) -> list[Entry]:
    score = f"({e.sql} - avg({e.sql}) OVER ()) / stddev({e.sql}) OVER ()"
    score = f"abs({score})" if e.get("double_sided", of=bool) else score
    # Values that are all the same have no score. They fail in 0.18, and pass in 1.x.
    entry = condition(f"{score} < {literal(e.number('threshold'))}", nulls="fail" if e.is_old else "pass")
    return e.on_rows(entry, f"{e.sql} IS NOT NULL")


def _no_outliers(e: Expectation) -> list[Entry]:
    multiplier, mean = e.number("multiplier", 1.5), f"avg({e.sql}) OVER ()"
    if e.choice("method", ("iqr", "std")) == "iqr":
        return e.on_values(check("outlier-check", column=e.column, threshold=multiplier))
    fence = f"{literal(multiplier)} * stddev({e.sql}) OVER ()"
    return e.on_values(condition(f"abs({e.sql} - {mean}) < {fence} OR {e.sql} = {mean}"))


TRANSLATORS: dict[str, Translator] = {
    "expect_column_values_to_not_be_null": lambda e: e.on_rows(column(e.column, {"required": True})),
    "expect_column_values_to_be_null": lambda e: e.on_rows(check("not-null-check", columns=[e.column])),
    "expect_column_values_to_be_unique": lambda e: e.on_values(column(e.column, {"unique": True})),
    "expect_column_values_to_be_in_set": lambda e: e.on_values(in_set(e)),
    "expect_column_values_to_not_be_in_set": _not_in_set,
    "expect_column_values_to_be_between": _between,
    "expect_column_value_z_scores_to_be_less_than": _z_scores,
    "expect_column_values_to_not_be_outliers": _no_outliers,
}
