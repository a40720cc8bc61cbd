"""Whether text is JSON."""

from __future__ import annotations

import polars as pl

from sparkdq.backends.polars.compiler import direct
from sparkdq.backends.polars.functions.reuse import quick_or
from sparkdq.sql.functions.json_text import STRING_PIECE

STRING = f'"{STRING_PIECE}*"'


def is_json(text: pl.Expr) -> pl.Expr:
    return quick_or(lambda text: pl.when(_parses(text)).then(True), _outline_parses, text)


def _parses(text: pl.Expr) -> pl.Expr:
    return text.str.json_path_match("$").is_not_null()


def _outline_parses(text: pl.Expr) -> pl.Expr:
    """The parser is strict, but gives NULL for some valid JSON too: `null`, a huge number, half a surrogate pair."""
    outline = text.str.replace_all(STRING, '""').str.replace_all("[1-9][0-9]*", "1")
    return _parses(outline.str.replace_all("null", "true", literal=True))


direct("is_json", is_json)
