"""LIKE and regular expressions."""

from __future__ import annotations

import re
from itertools import groupby

from sparkdq.exceptions import InvalidSQLExpressionError
from sparkdq.sql import regex
from sparkdq.sql.binder import sql
from sparkdq.sql.coercion import coerce
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr, literal, null
from sparkdq.sql.functions.text import EMPTY, ONE, as_text, strict
from sparkdq.sql.registry import constant, function
from sparkdq.sql.types import BOOLEAN, INT, STRING, DataType, array

_BACKSLASH, _NO_LIMIT = literal("\\"), literal(-1)
_WILDCARDS = {"%": ".*", "_": "."}
_PLAIN_TEXT = re.compile(r"(?:[^\\^$.|?*+()\[\]{}]|\\\W)+")


@function("like")
def _like(text: Expr, pattern: Expr, escape: Expr = _BACKSLASH) -> Expr:
    text, pattern = as_text(text), as_text(pattern)
    if not (escape.is_literal and escape.type == STRING and len(escape.value or "") == 1):
        raise TypeMismatchError("the escape must be one constant character.")
    if pattern.is_literal:
        return null(BOOLEAN) if pattern.is_null else _like_constant(text, _like_parts(pattern.value, escape.value))
    if escape is not _BACKSLASH:
        raise TypeMismatchError("a pattern with an ESCAPE must be a constant.")
    well_formed = sql(r"IF(contains(regexp_replace(:it, r'\\[\\%_]', ''), '\\'), NULL, :it)", it=pattern)
    return strict("like", [text, well_formed], BOOLEAN)


@function("ilike")
def _ilike(text: Expr, pattern: Expr, escape: Expr = _BACKSLASH) -> Expr:
    return _like(sql("lower(:it)", it=text), sql("lower(:it)", it=pattern), escape)


def _like_parts(pattern: str, escape: str) -> list[str | Expr]:
    """Wildcards as regular expressions, and the text between them as constants."""
    pieces = re.findall(f"(?s){re.escape(escape)}.?|.", pattern)
    if any(piece[0] == escape and piece[1:] not in (*_WILDCARDS, escape) for piece in pieces):
        raise InvalidSQLExpressionError(f'in a LIKE pattern, "{escape}" must be followed by "%", "_" or itself.')
    parts: list[str | Expr] = []
    for wildcard, run in groupby(pieces, _WILDCARDS.get):
        text = "".join(piece[-1] for piece in run)
        parts.append(literal(text) if wildcard is None else wildcard * (len(text) if wildcard == "." else 1))
    return parts


def _like_constant(text: Expr, parts: list[str | Expr]) -> Expr:
    match parts:
        case [Expr() as whole]:
            return sql(":text = :whole", text=text, whole=whole)
        case [Expr() as start, ".*"]:
            return strict("startswith", [text, start], BOOLEAN)
        case [".*", Expr() as end]:
            return strict("endswith", [text, end], BOOLEAN)
        case [".*", Expr() as middle, ".*"]:
            return strict("contains", [text, middle], BOOLEAN)
    body = "".join(re.escape(part.value) if isinstance(part, Expr) else part for part in parts)
    return _rlike(text, literal(rf"(?s)\A{body}\z"))


def _pattern(pattern: Expr) -> Expr:
    pattern = constant(as_text(pattern), "the pattern")
    regex.validate(pattern.value or "")
    return pattern


@function("rlike", "regexp", "regexp_like")
def _rlike(text: Expr, pattern: Expr) -> Expr:
    return strict("rlike", [as_text(text), _pattern(pattern)], BOOLEAN)


@function("regexp_count")
def _regexp_count(text: Expr, pattern: Expr) -> Expr:
    return strict("regexp_count", [as_text(text), _pattern(pattern)], INT)


def _extraction(name: str, type: DataType) -> None:
    @function(name)
    def rule(text: Expr, pattern: Expr, group: Expr = ONE) -> Expr:
        pattern, group = _pattern(pattern), constant(coerce(group, INT), "the group")
        if not (pattern.is_null or group.is_null):
            _check_group(group.value, regex.count_groups(pattern.value))
        return strict(name, [as_text(text), pattern, group], type)


_extraction("regexp_extract", STRING)
_extraction("regexp_extract_all", array(STRING))


def _check_group(number: int, groups: int) -> None:
    if not 0 <= number <= groups:
        raise InvalidSQLExpressionError(f"the regular expression has no group {number}. Group 0 is the whole match.")


@function("regexp_substr")
def _regexp_substr(text: Expr, pattern: Expr) -> Expr:
    return sql("nullif(regexp_extract(:text, :pattern, 0), '')", text=text, pattern=pattern)


@function("regexp_replace")
def _regexp_replace(text: Expr, pattern: Expr, replacement: Expr) -> Expr:
    pattern, replacement = _pattern(pattern), constant(as_text(replacement), "the replacement")
    if not (pattern.is_null or replacement.is_null):
        replacement_parts(replacement.value, regex.count_groups(pattern.value))
    return strict("regexp_replace", [as_text(text), pattern, replacement], STRING)


def replacement_parts(replacement: str, groups: int) -> list[str | int]:
    """The texts and the numbers of groups that Java reads in a replacement."""
    parts: list[str | int] = []
    for piece in re.findall(r"(?s)\\.?|\$(?:[0-9]+|\{)?|.", replacement):
        if piece == "${":
            raise TypeMismatchError("the replacement must refer to groups by number.")
        if piece in ("\\", "$"):
            raise InvalidSQLExpressionError(f'a replacement has a lone "{piece}". Put a backslash before it.')
        if piece[0] != "$":
            parts.append(piece[-1])
            continue
        # Digits belong to the number for as long as there is such a group.
        end = 2
        while end < len(piece) and int(piece[1 : end + 1]) <= groups:
            end += 1
        _check_group(int(piece[1:end]), groups)
        parts += [int(piece[1:end]), piece[end:]]
    return parts


def plain_text(pattern: str) -> str | None:
    """The one text that a pattern matches, if it has nothing but characters and escaped symbols."""
    return re.sub(r"(?s)\\(.)", r"\1", pattern) if _PLAIN_TEXT.fullmatch(pattern) else None


@function("split")
def _split(text: Expr, pattern: Expr, limit: Expr = _NO_LIMIT) -> Expr:
    pattern, limit = _pattern(pattern), constant(coerce(limit, INT), "the limit")
    if pattern is EMPTY and (limit.value or 0) > 0:
        raise TypeMismatchError("Spark's versions disagree on an empty pattern with a limit.")
    return strict("split", [as_text(text), pattern, limit], array(STRING))
