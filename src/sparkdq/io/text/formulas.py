"""Keep a spreadsheet from running a CSV file's text, by an apostrophe in front that can be taken off again.

Text that has apostrophes before a formula gets one more, so that every text comes back as it was.
"""

from __future__ import annotations

import polars as pl

_FORMULA = r"^'*(?:[\t\r\n]|\s*[-=+@\x{FF0D}\x{FF1D}\x{FF0B}\x{FF20}])"
_SIGNED_NUMBER = r"^'* *[-+][0-9.,]*(?:[eE][-+]?[0-9]+)? *$"


def _is_formula(text: pl.Expr) -> pl.Expr:
    return text.str.contains(_FORMULA) & ~text.str.contains(_SIGNED_NUMBER)


def escape(text: pl.Expr) -> pl.Expr:
    return pl.when(~_is_formula(text)).then(text).otherwise("'" + text)


def unescape(text: pl.Expr) -> pl.Expr:
    return pl.when(_is_formula(text)).then(text.str.strip_prefix("'")).otherwise(text)
