"""Read `true` and `false`."""

from __future__ import annotations

from functools import cache

import polars as pl

from sparkdq.io.text.measuring import Measures
from sparkdq.io.text.type_readings import Hints, Reading


def resembles(text: pl.Expr, hints: Hints) -> pl.Expr:
    return text.str.contains(r"^ *(?i:true|false) *$")


def measures(text: pl.Expr, hints: Hints) -> dict[str, pl.Expr]:
    return {"values": text.count()}


def choose(found: Measures, hints: Hints) -> Reading | None:
    return _reading(bool(hints.declared))


@cache
def _reading(declared: bool) -> Reading:
    # `Y`, `no` and `1` are as often codes, so they count only in a column that is declared boolean.
    yes = ["true", "t", "yes", "y", "1"] if declared else ["true"]
    no = ["false", "f", "no", "n", "0"] if declared else ["false"]

    def parse(text: pl.Expr) -> pl.Expr:
        word = text.str.strip_chars().str.to_lowercase()
        return pl.when(word.is_in(yes + no)).then(word.is_in(yes))

    return Reading("boolean", parse)
