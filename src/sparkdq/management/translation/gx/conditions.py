"""A `row_condition`, in any of its forms, as the SQL of a `where`."""

from __future__ import annotations

import re

from sparkdq.management.scalars import read_number
from sparkdq.management.translation import sql
from sparkdq.management.translation.gx.expectation import Expectation
from sparkdq.management.translation.gx.literals import literal
from sparkdq.management.translation.gx.pandas_queries import compared, from_pandas
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.sql.syntax.tokens import in_sql

_OWN_PARSERS = ("great_expectations", "great_expectations__experimental__")
_OWN_SYNTAX = re.compile(
    r"""\s*col\("(?P<column>[^"]+)"\)\s*(?:(?i:\.notnull\(\))|(?P<operator>[<>]=?|[=!]=)\s*"""
    r"""(?:(?P<number>[-+]?[\d.]+(?:[eE][-+]?\d+)?)|(?P<date>date\()?(?P<quote>["'])(?P<text>[^"']*)(?P=quote)(?(date)\))))\s*"""
)
_OPERATORS = ("==", "!=", "<", "<=", ">", ">=", "IN", "NOT_IN")


def where_of(e: Expectation) -> str | None:
    condition, parser = e.get("row_condition", None), e.get("condition_parser", None, str)
    if not condition:
        return None
    return _from_text(condition, parser, e) if isinstance(condition, str) else _structured(condition, parser, e)


def _from_text(text: str, parser: str | None, e: Expectation) -> str:
    if parser == "pandas":
        return from_pandas(text)
    if parser == "spark":
        return sql.expression(text, "spark", table=e.table.name)
    if parser in _OWN_PARSERS or (parser is None and _OWN_SYNTAX.fullmatch(text)):
        return _own_syntax(text, e.is_old)
    raise UntranslatableError('its row condition needs a "condition_parser" of pandas, spark or great_expectations')


def _own_syntax(text: str, is_old: bool) -> str:
    match = _OWN_SYNTAX.fullmatch(text)
    if not match or (match["number"] and read_number(match["number"]) is None):
        raise UntranslatableError('its row condition is not one test of the form col("a") > 1')
    column, operator = in_sql(match["column"]), match["operator"]
    if not operator:
        return f"{column} IS NOT NULL"
    # 0.18 runs this form only as SQL, where NULL is not unequal to anything.
    if is_old and operator == "!=":
        return f"{column} != {match['number'] or literal(match['text'])}"
    return compared(column, operator, match["number"] or literal(match["text"]))


def _structured(condition: object, parser: str | None, e: Expectation) -> str:
    match condition:
        case {"type": "pass_through", "pass_through_filter": str(text)}:
            return _from_text(text, parser, e)
        case {"type": "and" | "or" as word, "conditions": [_, *_] as parts}:
            return f" {word.upper()} ".join(_bracketed(each, parser, e) for each in parts)
        case {"type": "nullity", "column": {"name": str(name)}, "is_null": bool(is_null)}:
            return f"{in_sql(name)} IS {'' if is_null else 'NOT '}NULL"
        case {"type": "comparison", "column": {"name": str(name)}, "operator": operator, "parameter": value} if (
            operator in _OPERATORS and operator.endswith("IN") == isinstance(value, list)
        ):
            other = list(map(literal, value)) if isinstance(value, list) else literal(value)
            return compared(in_sql(name), {"IN": "==", "NOT_IN": "!="}.get(operator, operator), other)
    raise UntranslatableError("its row condition has a form that is not known")


def _bracketed(condition: object, parser: str | None, e: Expectation) -> str:
    is_single = isinstance(condition, dict) and "column" in condition
    return _structured(condition, parser, e) if is_single else f"({_structured(condition, parser, e)})"
