"""Take columns of JSON text apart one level at a time, keeping each value as it was written."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

import polars as pl

DEEPEST = 32
STRING = r'"(?:[^"\\]|\\.)*"'
NESTED = reduce(lambda inner, _: rf'[\[{{](?:[^"\[\]{{}}]|{STRING}|{inner})*[\]}}]', range(DEEPEST), STRING)
VALUE = rf'{STRING}|{NESTED}|[^ \t\r\n,:"\[\]{{}}]+'

_HEX = "[0-9a-fA-F]"
_CODE_POINT = rf"u(?:[0-9a-cefA-CEF]{_HEX}{{3}}|[dD][0-7]{_HEX}{{2}}|[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}})"
_VALID_STRING = rf'"(?:[^"\\\x00-\x1f]|\\(?:["\\/bfnrt]|{_CODE_POINT}))*"'
BOOLEAN = "true|false"
NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_NOT_FINITE = "NaN|-?Infinity"  # Not in the standard, but Python writes them.
_SPACE = r"[ \t\r\n]*"
_MEMBER = rf"{_SPACE}{_VALID_STRING}{_SPACE}:{_SPACE}(?:{_VALID_STRING}|{NUMBER}|{BOOLEAN}|null|{_NOT_FINITE}){_SPACE}"
_FLAT_OBJECT = rf"^\{{{_MEMBER}(?:,{_MEMBER})*\}}$"


def fault(text: pl.Expr) -> pl.Expr:
    """Why a record cannot be read; NULL if it can."""
    # One pattern clears most records, and only the others are parsed.
    doubted = pl.when(~text.str.contains(_FLAT_OBJECT)).then(text)
    parsed = ("[" + doubted.str.replace_all(_NOT_FINITE, "0") + "]").str.json_path_match("$[0]")
    return (
        pl.when(doubted.is_null())
        .then(None)
        .when(~doubted.str.starts_with("{"))
        .then(pl.lit("not a JSON object"))
        .when(parsed.is_null())
        .then(pl.lit("not valid JSON"))
        .when(~doubted.str.contains(f"^{NESTED}$"))
        .then(pl.lit(f"not one object of at most {DEEPEST} levels"))
    )


def parts(containers: pl.Series) -> pl.Series:
    """An array's elements, or an object's keys and values by turns."""
    return containers.str.slice(1).str.extract_all(VALUE)


def without_nulls(values: pl.Series) -> pl.Series:
    return values.set(values == "null", None)


def as_text(values: pl.Series) -> pl.Series:
    """A string's content, and any other value as it was written."""
    value = pl.first()
    quoted = value.str.starts_with('"')
    escaped = pl.when(quoted & value.str.contains("\\", literal=True)).then(value)
    bare = pl.when(quoted).then(value.str.strip_prefix('"').str.strip_suffix('"')).otherwise(value)
    return values.to_frame().select(pl.coalesce(escaped.str.json_decode(pl.String), bare)).to_series()


def bare_kinds(values: pl.Series) -> set[str]:
    """Which of `NUMBER` and `BOOLEAN` are among the values."""
    return {kind for kind, start in ((NUMBER, "^[-0-9]"), (BOOLEAN, "^[tf]")) if values.str.contains(start).any()}


class Members(NamedTuple):
    values: dict[str, pl.Series]
    """By key, each object's value."""
    repeats: pl.Series
    """The positions of the objects that have a key twice."""


def members(objects: pl.Series, most_keys: int) -> Members | None:
    """None if the objects have more different keys than `most_keys`."""
    tokens = parts(objects).to_frame("token").with_row_index("row").filter(pl.col("token").list.len() > 0)
    tokens = tokens.explode("token")
    pairs = tokens.gather_every(2).with_columns(value=tokens["token"].gather_every(2, offset=1))
    spellings = pairs["token"].unique(maintain_order=True)
    if len(spellings) > most_keys:
        return None
    keys = as_text(spellings)
    if keys.is_duplicated().any():  # "é" and "\u00e9" are one key.
        spellings, pairs = keys, pairs.with_columns(token=as_text(pairs["token"]))
    groups = pairs.partition_by("token", as_dict=True, include_key=False)
    values, repeats = {}, [pairs["row"].clear()]
    for key, spelling in zip(keys, spellings, strict=True):
        rows, found = groups[spelling,]
        repeats.append(rows.filter(rows == rows.shift()))
        places = pl.repeat(None, len(objects), dtype=pl.UInt32, eager=True)
        values[key] = without_nulls(found).gather(places.scatter(rows, pl.int_range(len(rows), eager=True)))
    return Members(values, pl.concat(repeats))
