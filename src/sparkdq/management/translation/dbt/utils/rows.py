"""The tests of dbt-utils that judge each row."""

from __future__ import annotations

import re

from sparkdq.management.translation.dbt.built_in import listed_values
from sparkdq.management.translation.dbt.generic import GenericTest, Translation, as_number, failing_rows
from sparkdq.management.translation.dbt.queries import joined
from sparkdq.management.translation.dbt.utils.periods import period, shifted
from sparkdq.management.translation.entries import check, column, condition
from sparkdq.management.translation.model import UntranslatableError

_SUBQUERY = re.compile(r"\(\s*(?:select|with)\b", re.IGNORECASE)
_GAPS = {"allowed": "<=", "not_allowed": "=", "required": "<"}


def accepted_range(test: GenericTest) -> Translation:
    is_inclusive = test.flag("inclusive", True)
    words = (("min", ">="), ("max", "<=")) if is_inclusive else (("above", ">"), ("below", "<"))
    given = zip(words, (test.get("min_value", None), test.get("max_value", None)), strict=True)
    bounds = [(word, operator, bound) for (word, operator), bound in given if bound is not None]
    if not bounds:
        raise UntranslatableError("it has no bound, so it could never fail")
    subject = test.get("column_name")
    whole = _true_of_rows(test, " AND ".join(f"{subject} {operator} {bound}" for _, operator, bound in bounds))
    numbers = {word: as_number(bound) for word, _, bound in bounds}
    if test.has_plain_column and None not in numbers.values():
        # Each short rule is a check of its own, and a threshold is on the failures of both.
        return Translation([column(test.column, numbers)], whole.allowing)
    return whole


def expression_is_true(test: GenericTest) -> Translation:
    """Under a column, the expression is what follows the column's name."""
    text = f"{test.get('column_name', '')} {test.get('expression')}".strip()
    if _SUBQUERY.search(text):
        parts = [test.get("column_name", ""), " ", *test.parts("expression")]
        return _failing_query(test, joined(parts, test.table))
    # Before version 1.0 it had a filter of its own.
    where = test.get("condition", None)
    return failing_rows(condition(test.sql(text)).with_options(where=where and test.sql(where)))


def _true_of_rows(test: GenericTest, text: str) -> Translation:
    if _SUBQUERY.search(text):
        raise UntranslatableError("a bound is a subquery")
    return failing_rows(condition(test.sql(text)))


def _failing_query(test: GenericTest, text: str) -> Translation:
    # The new line ends any comment in the text.
    return failing_rows(check("query-check", query=test.query(f"SELECT 1 AS failed FROM data WHERE NOT (\n{text}\n)")))


def not_accepted_values(test: GenericTest) -> Translation:
    return listed_values(test, is_accepted=False)


def not_empty_string(test: GenericTest) -> Translation:
    subject = f"trim({test.column_sql})" if test.flag("trim_whitespace", True) else test.column_sql
    return failing_rows(condition(f"{subject} != ''"))


def sequential_values(test: GenericTest) -> Translation:
    """Unlike `no-gaps-check`, it fails a value that is repeated, or that comes too soon."""
    subject, groups = test.column_sql, [test.sql(each) for each in test.items("group_by_columns", [])]
    previous = f"lag({subject}) OVER ({_partition(groups)}ORDER BY {subject})"
    if test.get("datepart", None):
        return failing_rows(condition(f"timestamp({subject}) = {shifted(f'timestamp({previous})', *period(test, 1))}"))
    return failing_rows(condition(f"{subject} = {previous} + {test.number('interval', 1)}"))


def mutually_exclusive_ranges(test: GenericTest) -> Translation:
    """A range fails if it is empty, lacks a bound, or is at odds with the next."""
    lower, upper = (_operand(test, test.get(f"{side}_bound_column")) for side in ("lower", "upper"))
    if (to_next := _GAPS.get(str(test.get("gaps", "allowed")))) is None:
        raise UntranslatableError(f'"gaps" must be one of {", ".join(_GAPS)}')
    groups = [test.sql(each) for each in _split(str(test.get("partition_by", "")))]
    following = f"lead({lower}) OVER ({_partition(groups)}ORDER BY {lower} NULLS LAST, {upper} NULLS LAST)"
    within = "<=" if test.flag("zero_length_range_allowed", False) else "<"
    text = f"{lower} {within} {upper} AND coalesce({upper} {to_next} {following}, true)"
    return failing_rows(condition(text, nulls="fail"))


def _operand(test: GenericTest, written: object) -> str:
    return test.sql(written) if test.is_column(written) else f"({test.sql(written)})"


def _split(listed: str) -> list[str]:
    """Columns with commas between them. Text with a call in it is one expression."""
    return [listed] if "(" in listed else [each.strip() for each in listed.split(",") if each.strip()]


def _partition(groups: list[str]) -> str:
    return f"PARTITION BY {', '.join(groups)} " if groups else ""
