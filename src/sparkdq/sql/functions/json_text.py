"""JSON held in text. The patterns of its tokens mean the same to Java and to Polars."""

from __future__ import annotations

from sparkdq.sql.expression import Expr
from sparkdq.sql.functions.text import strict
from sparkdq.sql.types import BOOLEAN

MAX_DEPTH = 127
"""Polars' parser follows no more levels of arrays and objects."""

SPACE = r"[ \t\n\r]"
STRING_PIECE = r'(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})'
NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"


def is_json(text: Expr) -> Expr:
    """Whether the text is one JSON value by RFC 8259, nested at most `MAX_DEPTH` deep."""
    return strict("is_json", [text], BOOLEAN)
