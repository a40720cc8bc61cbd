"""Functions of text."""

from __future__ import annotations

from sparkdq.sql import regex
from sparkdq.sql.coercion import coerce
from sparkdq.sql.expression import Expr, null
from sparkdq.sql.functions.registry import constant, function
from sparkdq.sql.types import BINARY, BOOLEAN, INT, STRING


@function("length", "len", "char_length", "character_length")
def _length(value: Expr) -> Expr:
    return Expr("length", [value if value.type == BINARY else coerce(value, STRING)], INT)


@function("rlike", "regexp", "regexp_like")
def _rlike(text: Expr, pattern: Expr) -> Expr:
    pattern = constant(coerce(pattern, STRING), "the pattern")
    regex.validate(pattern.value or "")
    return null(BOOLEAN) if pattern.is_null else Expr("rlike", [coerce(text, STRING), pattern], BOOLEAN)
