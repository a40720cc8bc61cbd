"""Read `true` and `false`."""

from __future__ import annotations

import polars as pl

from sparkdq.io.text.reading import Hints, Measures, Reading


def resembles(text: pl.Expr, hints: Hints) -> pl.Expr:
    return text.str.contains(r"^ *(?i:true|false) *$")


def measures(text: pl.Expr, hints: Hints) -> dict[str, pl.Expr]:
    return {}


def choose(found: Measures, hints: Hints) -> Reading | None:
    # `Y`, `no` and `1` are as often codes, so they count only in a column that is declared boolean.
    yes = ["true", "t", "yes", "y", "1"] if hints.declared else ["true"]
    no = ["false", "f", "no", "n", "0"] if hints.declared else ["false"]

    def parse(text: pl.Expr) -> pl.Expr:
        word = text.str.strip_chars().str.to_lowercase()
        return pl.when(word.is_in(yes + no)).then(word.is_in(yes))

    return Reading("boolean", parse)
