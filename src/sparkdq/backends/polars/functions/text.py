"""Functions of text."""

from __future__ import annotations

import polars as pl

from sparkdq.backends.polars.compiler import Call, translates
from sparkdq.sql import regex
from sparkdq.sql.types import BINARY


@translates("length")
def _length(call: Call, value: pl.Expr) -> pl.Expr:
    size = value.bin.size() if call.arg_types[0] == BINARY else value.str.len_chars()
    return size.cast(pl.Int32)


@translates("rlike")
def _rlike(call: Call, text: pl.Expr, _: pl.Expr) -> pl.Expr:
    def test(pattern: str, wanted: bool) -> pl.Expr:
        return text.str.contains(pattern) if wanted else ~text.str.contains(pattern)

    alternatives = regex.search_plan(call.node.args[1].value)
    return pl.any_horizontal(pl.all_horizontal(test(*each) for each in tests) for tests in alternatives)
