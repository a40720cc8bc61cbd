"""Functions of text."""

from __future__ import annotations

from sparkdq.backends.sql.spark.dialect import template, writes
from sparkdq.sql import Expr, regex
from sparkdq.sql.functions.text import SPACE
from sparkdq.sql.syntax.tokens import quote_text

_SIDES = {"trim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"}

template("like", "({} LIKE {})")
# Spark 3.5 lowers a word and then raises one character, which goes wrong where a letter becomes two.
template(
    "initcap",
    "array_join(transform(split({}, ' '), word -> CASE"
    " WHEN startswith(word, 'İ') THEN concat('İ', substr(lower(word), 3))"
    " WHEN word RLIKE '^[ßևﬀ-ﬗ]' THEN initcap(concat(upper(left(word, 1)), substr(word, 2)))"
    " ELSE initcap(word) END), ' ')",
)
template(
    "mod_97",
    "aggregate(regexp_extract_all({}, '[A-Z]|[0-9]{{1,16}}', 0), 0L, (rest, piece) ->"
    " IF(piece >= 'A', rest * 100 + ascii(piece) - 55, CAST(concat(CAST(rest AS string), piece) AS bigint)) % 97)",
)


@writes(*_SIDES)
def _trim(node: Expr, text: str, characters: str) -> str:
    return f"{node.op}({text})" if node.args[1] is SPACE else f"trim({_SIDES[node.op]} {characters} FROM {text})"


@writes("rlike")
def _rlike(node: Expr, text: str, _: str) -> str:
    return f"({text} RLIKE {_pattern(node)})"


@writes("regexp_count", "regexp_extract", "regexp_extract_all", "regexp_replace", "split")
def _with_pattern(node: Expr, text: str, _: str, *others: str) -> str:
    return f"{node.op}({', '.join([text, _pattern(node), *others])})"


def _pattern(node: Expr) -> str:
    return quote_text(regex.for_java(node.args[1].value))
