"""The four generic tests of dbt itself."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from sparkdq.management.translation.dbt.generic import GenericTest, Translation, Translator, as_number, failing_rows
from sparkdq.management.translation.entries import Entry, check, column, condition
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.sql.syntax.tokens import quote_text

# Warehouses differ on a backslash, so text with one is left to the dialect.
_PLAIN_TEXT = re.compile(r"'((?:[^'\\]|'')*)'")


def not_null(test: GenericTest) -> Translation:
    if test.has_plain_column:
        return failing_rows(column(test.column, {"required": True}))
    return failing_rows(condition(f"{test.column_sql} IS NOT NULL"))


def unique(test: GenericTest) -> Translation:
    """dbt counts the values that are repeated, and not their rows."""
    if not test.has_plain_column:
        return unique_expressions([test.column_sql], f"{test.column_sql} IS NULL OR ")
    return Translation(
        [column(test.column, {"unique": True})],
        lambda count: [check("duplicate-count-check", columns=[test.column], max_value=count)],
    )


def unique_expressions(expressions: Sequence[str], unless: str = "") -> Translation:
    key = ", ".join(expressions)
    # Each repeated key has exactly one second row.
    second = condition(f"{unless}row_number() OVER (PARTITION BY {key} ORDER BY {expressions[0]}) != 2")
    return Translation([condition(f"{unless}count(*) OVER (PARTITION BY {key}) = 1")], failing_rows(second).allowing)


def accepted_values(test: GenericTest) -> Translation:
    return listed_values(test, is_accepted=True)


def listed_values(test: GenericTest, *, is_accepted: bool) -> Translation:
    """dbt counts the distinct values that offend. It puts each listed value in quotes, unless told not to."""
    is_quoted = test.flag("quote", True)
    written = [f"'{value}'" if is_quoted else str(value) for value in test.items("values")]
    if not written:
        raise UntranslatableError('"values" is empty')
    literals = [literal(each) for each in written]
    spelled = (quote_text(v) if isinstance(v, str) else test.sql(w) for v, w in zip(literals, written, strict=True))
    listed, subject = ", ".join(spelled), test.column_sql
    by_value = is_quoted and has_bare_numbers(test.items("values"))
    good, bad = ("IN", "NOT IN") if is_accepted else ("NOT IN", "IN")
    if test.has_plain_column and None not in literals:
        entry = list_entry(test.column, list(dict.fromkeys(literals)), is_accepted=is_accepted, by_value=by_value)
    else:
        entry = condition(f"{subject} {good} ({listed})")
    if by_value and test.has_plain_column:
        # Beside quoted text, a bare column of a text file stands for its spelling.
        subject = f"coalesce({subject}, NULL)"
    offenders = f"count(DISTINCT CASE WHEN {subject} {bad} ({listed}) THEN {subject} END)"
    return Translation([entry], lambda count: [check("metric-check", metric=offenders, max_value=count)])


def list_entry(name: str, values: list[Any], *, is_accepted: bool, by_value: bool) -> Entry:
    if not by_value:
        return column(name, {"in" if is_accepted else "not-in": values})
    if is_accepted:
        return check("is-contained-in-check", allowed_values={name: values}, numbers_by_value=True)
    return check("is-not-contained-in-check", forbidden_values={name: values}, numbers_by_value=True)


def has_bare_numbers(values: Sequence[Any]) -> bool:
    """dbt quotes them, and the warehouse reads them back as numbers beside a column of numbers."""
    return any(not isinstance(value, str) and as_number(value) is not None for value in values)


def literal(sql: str) -> Any:
    """The text, number or boolean that a piece of SQL is, or None if it is anything else."""
    if found := _PLAIN_TEXT.fullmatch(sql):
        return None if "${" in sql else found[1].replace("''", "'")
    return {"true": True, "false": False}.get(sql.lower(), as_number(sql))


def relationships(test: GenericTest) -> Translation:
    return failing_rows(reference(test))


def reference(test: GenericTest, reference_where: str | None = None) -> Entry:
    """Fails the rows whose value is not in the `field` of `to`."""
    to, field = test.relation("to"), test.get("field")
    if not (test.has_plain_column and test.is_column(field)):
        ours = f"SELECT {test.get('column_name')} AS child_key FROM data"
        theirs = f"SELECT {field} AS parent_key FROM {test.other(to)}"
        theirs += f" WHERE {reference_where}" if reference_where else ""
        missing = f"NOT EXISTS (SELECT 1 FROM ({theirs}) AS parents WHERE parent_key = child_key)"
        query = f"SELECT * FROM ({ours}) AS children WHERE child_key IS NOT NULL AND {missing}"
        return check("query-check", query=test.query(query))
    name = test.name_of(field)
    if to.isidentifier() and name.isidentifier() and not reference_where:
        return column(test.column, {"references": f"{to}.{name}"})
    where = reference_where and test.sql(reference_where)
    return check(
        "reference-check", columns=[test.column], reference_dataset=to, reference_columns=[name], reference_where=where
    )


TESTS: dict[str, Translator] = {
    "accepted_values": accepted_values,
    "not_null": not_null,
    "relationships": relationships,
    "unique": unique,
}
