"""JSON held in text. The patterns of its tokens mean the same to Java and to Polars."""

from __future__ import annotations

import re

from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr
from sparkdq.sql.functions.text import as_text, strict
from sparkdq.sql.registry import constant, function
from sparkdq.sql.types import BOOLEAN, STRING

MAX_DEPTH = 127
"""Polars' parser follows no more levels of arrays and objects."""

MAX_BYTES, MAX_TOKEN_BYTES = 20_000_000, 1_000
"""The longest text, and the longest key or number, that is searched. Past them, Spark's parser may give up."""

SPACE = r"[ \t\n\r]"
STRING_PIECE = r'(?:[^"\\\x00-\x1f]|\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))'
NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"

# Spark skips white space before a name, and reads `*` as a wildcard.
_STEP = re.compile(r"\.([^.\[\s*][^.\[]*)|\['([^'?\s*][^'?]*)'\]|\[([0-9]{1,9})\]")


def is_json(text: Expr) -> Expr:
    """Whether the text is one JSON value by RFC 8259, nested at most `MAX_DEPTH` deep."""
    return strict("is_json", [text], BOOLEAN)


@function("get_json_object")
def _get_json_object(text: Expr, path: Expr) -> Expr:
    path = constant(as_text(path), "the path")
    if not path.is_null:
        path_steps(path.value)
    return strict("get_json_object", [as_text(text), path], STRING)


def path_steps(path: str) -> list[str | int]:
    """The keys and indexes that a path such as `$.items[0]['unit price']` follows."""
    steps = list(_STEP.finditer(path))
    if path != "$" + "".join(step[0] for step in steps):
        raise TypeMismatchError("the path must be $ and then steps such as .name, ['name'] or [0], with no wildcard.")
    return [step[1] or step[2] or int(step[3]) for step in steps]
