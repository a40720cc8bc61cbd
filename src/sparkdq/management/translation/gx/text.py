"""Expectations on text: its length, patterns and formats."""

from __future__ import annotations

import re

from sparkdq.management.translation.entries import Entry, check, column, condition
from sparkdq.management.translation.gx.bounds import Bounds
from sparkdq.management.translation.gx.expectation import CannotFailError, Expectation, Translator
from sparkdq.management.translation.gx.literals import literal
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.patterns import from_python

_ANY_TEXT = ("", ".*", "(?s).*")
_JOINS = {"any": " OR ", "all": " AND "}
_DATE_FIELDS = {"%Y": "yyyy", "%y": "yy", "%m": "M", "%d": "d", "%b": "MMM", "%B": "MMMM"}
_FIELDS = _DATE_FIELDS | {"%H": "H", "%I": "h", "%M": "m", "%S": "s", "%f": "SSSSSS", "%p": "a"}


def _lengths_between(e: Expectation) -> list[Entry]:
    return e.on_values(column(e.column, {"length": Bounds.of(e).as_count_rule()}))


def _lengths_equal(e: Expectation) -> list[Entry]:
    return e.on_values(column(e.column, {"length": e.variable("value") or e.number("value")}))


def _regex(e: Expectation) -> list[Entry]:
    if (pattern := e.get("regex", of=str)) in _ANY_TEXT:
        raise CannotFailError
    return e.on_values(check("regex-match-check", column=e.column, pattern=from_python(pattern)))


def _not_regex(e: Expectation) -> list[Entry]:
    return e.on_values(check("regex-not-match-check", column=e.column, pattern=from_python(e.get("regex", of=str))))


def _regex_tests(e: Expectation, operator: str) -> list[str]:
    return [f"{e.sql} {operator} {literal(from_python(each))}" for each in e.texts("regex_list")]


def _like_tests(e: Expectation, operator: str) -> list[str]:
    patterns = e.texts("like_pattern_list") if "like_pattern_list" in e.kwargs else [e.get("like_pattern", of=str)]
    escape = e.get("escape", None, str)
    if escape is None and any("\\" in each for each in patterns):
        raise UntranslatableError('databases differ on a backslash in a LIKE pattern. Give "escape"')
    return [f"{e.sql} {operator} {literal(each)}{f' ESCAPE {literal(escape)}' if escape else ''}" for each in patterns]


def _matched(e: Expectation, tests: list[str]) -> list[Entry]:
    return e.on_values(condition(_JOINS[e.choice("match_on", _JOINS)].join(tests)))


def _all_of(e: Expectation, tests: list[str]) -> list[Entry]:
    return e.on_values(condition(" AND ".join(tests)))


def _strftime(e: Expectation) -> list[Entry]:
    parts = re.findall(r"(?s)%.?|[^%]+", e.get("strftime_format", of=str))
    fields = [part for part in parts if part.startswith("%")]
    if unknown := [each for each in fields if each not in _FIELDS]:
        raise UntranslatableError(f"{unknown[0]} has no counterpart in a date pattern")
    if not fields:
        raise UntranslatableError("the format has no part of a date or a time")
    neighbours = zip(["", *parts], parts, [*parts[1:], ""], strict=False)
    pattern = "".join(_pattern_for(part, before in _FIELDS or after in _FIELDS) for before, part, after in neighbours)
    type = "date" if _DATE_FIELDS.keys() >= set(fields) else "timestamp"
    return e.on_values(column(e.column, {"type": {"type": type, "format": pattern}}))


def _pattern_for(part: str, is_packed: bool) -> str:
    """Python reads a number with or without its leading zero. Between other digits, we need the zero."""
    if part in _FIELDS:
        return _FIELDS[part] * 2 if is_packed and part in ("%m", "%d", "%H", "%I", "%M", "%S") else _FIELDS[part]
    return part if re.fullmatch(r"[-/:., _]+", part) else "'" + part.replace("'", "''") + "'"


TRANSLATORS: dict[str, Translator] = {
    "expect_column_value_lengths_to_be_between": _lengths_between,
    "expect_column_value_lengths_to_equal": _lengths_equal,
    "expect_column_values_to_match_regex": _regex,
    "expect_column_values_to_not_match_regex": _not_regex,
    "expect_column_values_to_match_regex_list": lambda e: _matched(e, _regex_tests(e, "RLIKE")),
    "expect_column_values_to_not_match_regex_list": lambda e: _all_of(e, _regex_tests(e, "NOT RLIKE")),
    "expect_column_values_to_match_like_pattern": lambda e: _all_of(e, _like_tests(e, "LIKE")),
    "expect_column_values_to_not_match_like_pattern": lambda e: _all_of(e, _like_tests(e, "NOT LIKE")),
    "expect_column_values_to_match_like_pattern_list": lambda e: _matched(e, _like_tests(e, "LIKE")),
    "expect_column_values_to_not_match_like_pattern_list": lambda e: _all_of(e, _like_tests(e, "NOT LIKE")),
    "expect_column_values_to_match_strftime_format": _strftime,
    "expect_column_values_to_be_json_parseable": lambda e: e.on_values(column(e.column, {"format": "json"})),
}
