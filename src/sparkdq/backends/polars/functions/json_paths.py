"""`get_json_object`. Polars' own search answers the plain cases, and the rest are read token by token.

Spark takes the first of repeated keys that leads to a value, keeps big integers, and writes numbers and escapes anew.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import partial

import polars as pl

from sparkdq.backends.polars.compiler import Call, translates
from sparkdq.backends.polars.functions.json_text import STRING, is_json
from sparkdq.backends.polars.functions.reuse import let, quick_or
from sparkdq.backends.polars.functions.text import first_code_point
from sparkdq.backends.polars.functions.to_text import write
from sparkdq.sql.functions.json_text import MAX_BYTES, MAX_TOKEN_BYTES, NUMBER, SPACE, path_steps
from sparkdq.sql.types import DOUBLE

Steps = Sequence[str | int]

_TOKEN = rf"{STRING}(?:{SPACE}*:)?|{NUMBER}|[a-z]+|[\[\]{{}},]"
_ASTRAL = r"\x{10000}-\x{10FFFF}"
_RESPELLED = rf"\\u[0-9a-fA-F]{{4}}|\\/|[{_ASTRAL}]"
_SURROGATE_ESCAPES = [rf"\u{code:04X}" for code in range(0xD800, 0xE000)]


@translates("get_json_object")
def _get_json_object(call: Call, text: pl.Expr, _: pl.Expr) -> pl.Expr:
    steps = path_steps(call.node.args[1].value)

    def search(text: pl.Expr) -> pl.Expr:
        text = pl.when(_fits(text) & _may_hold(steps, text)).then(text)
        return quick_or(partial(_search_plainly, steps), partial(_search_tokens, steps), text)

    return let(search, text)


def _fits(text: pl.Expr) -> pl.Expr:
    def has_short_tokens(text: pl.Expr) -> pl.Expr:
        is_long = (pl.element().str.len_bytes() > MAX_TOKEN_BYTES) & ~pl.element().str.ends_with('"')
        return (text.str.len_bytes() <= MAX_BYTES) & ~text.str.extract_all(_TOKEN).list.eval(is_long).list.any()

    return quick_or(lambda text: pl.when(text.str.len_bytes() <= MAX_TOKEN_BYTES).then(True), has_short_tokens, text)


def _plain_keys(steps: Steps) -> list[str]:
    """The path's keys that need no escape in JSON, in a pattern or in Polars' paths, each in its quotes."""
    return [f'"{step}"' for step in steps if isinstance(step, str) and re.fullmatch(r"[\w -]+", step)]


def _may_respell_a_key(text: pl.Expr) -> pl.Expr:
    return text.str.contains(r'\\[u/](?:[^"\\]|\\.)*"\s*:')


def _may_hold(steps: Steps, text: pl.Expr) -> pl.Expr:
    """False where a key of the path is absent, or is only ever null."""
    has_keys = (text.str.contains(rf"{key}\s*:\s*[^n\s]") for key in _plain_keys(steps))
    return pl.all_horizontal(True, *has_keys) | _may_respell_a_key(text)


def _search_plainly(steps: Steps, text: pl.Expr) -> pl.Expr:
    """Polars' answer where it is sure to be Spark's, and otherwise NULL."""
    keys = _plain_keys(steps)
    if len(keys) < sum(isinstance(step, str) for step in steps):
        return pl.when(False).then(text)

    def if_sure(found: pl.Expr, text: pl.Expr) -> pl.Expr:
        is_nested = found.str.contains(r"^[\[{]")
        is_same = ~is_nested & _is_same_scalar(found, text)
        if steps and isinstance(steps[-1], str):
            is_same |= _is_same_nested(keys[-1], pl.when(is_nested).then(found), pl.when(is_nested).then(text))
        keys_are_single = (text.str.count_matches(key, literal=True) == 1 for key in keys)
        # Polars' parser takes such a key for an instruction.
        has_reserved_key = text.str.contains("$serde_json::", literal=True)
        return pl.when(is_same, ~_may_respell_a_key(text), ~has_reserved_key, *keys_are_single).then(found)

    return let(if_sure, text.str.json_path_match("$" + "".join(f"[{step!r}]" for step in steps)), text)


def _is_same_scalar(found: pl.Expr, text: pl.Expr) -> pl.Expr:
    """Only doubles can differ. One with few digits and no exponent is parsed exactly, and written as by Java."""
    is_double = found.str.contains(r"^-?[0-9]+[.e][-+.e0-9]*$")
    is_short = found.str.contains(r"^-?(?:0\.0{0,2}[1-9]|[1-9][0-9]{0,6}\.)[0-9]*$")
    is_exact = ~text.str.contains(r"(?:^|[:,\[])\s*-?(?:[0-9.]{16}|[0-9.]+[eE])")
    return ~is_double | (is_short & is_exact)


def _is_same_nested(key: str, found: pl.Expr, text: pl.Expr) -> pl.Expr:
    """A value that stands in the text as it was found has lost no repeated key and no digit."""
    whole, member = (each.str.replace_many({": ": ":", ", ": ","}) for each in (text, f"{key}:" + found))
    is_intact = whole.str.contains(member, literal=True)
    return is_intact & ~found.str.contains(rf"{_RESPELLED}|[:,\[]-?(?:[0-9]{{8,}}\.|0\.000|[0-9.]+e|[0-9.]{{16}})")


def _search_tokens(steps: Steps, text: pl.Expr) -> pl.Expr:
    valid = _with_sparks_escapes(pl.when(is_json(text)).then(text))
    tokens = valid.str.extract_all(_TOKEN).list.eval(pl.element().str.replace(r'"\s+:$', '":'))
    value = tokens.list.eval(pl.element().filter(_is_in_first_match(steps, pl.element())))
    return let(_written, value)


def _is_in_first_match(steps: Steps, token: pl.Expr) -> pl.Expr:
    """For each token of a document, whether it belongs to the first value that the path leads to."""
    opens, closes = token.is_in(["[", "{"]), token.is_in(["]", "}"])
    depth = (opens.cast(pl.Int32) - closes.cast(pl.Int32)).cum_sum() - opens.cast(pl.Int32)
    starts_match = depth.cum_count() == 1
    for level, step in enumerate(steps, 1):
        is_parent = starts_match & (token == ("[" if isinstance(step, int) else "{"))
        is_child = pl.when(depth < level).then(is_parent).forward_fill() & (depth == level)
        if isinstance(step, int):
            commas = ((token == ",") & (depth == level)).cum_sum()
            index = commas - pl.when(depth < level).then(commas).forward_fill()
            starts_match = is_child & (index == step) & ~closes & (token != ",")
        else:
            key = pl.select(_with_sparks_escapes(pl.lit(json.dumps(step)))).item()
            starts_match = (is_child & (token == f"{key}:")).shift(fill_value=False) & (token != "null")
    has_started = starts_match.cum_sum() > 0
    ends = has_started & (depth == len(steps)) & ~opens
    return has_started & (ends.cum_sum() == ends.cast(pl.UInt32))


def _written(tokens: pl.Expr) -> pl.Expr:
    """A string without its quotes and escapes, and any other value as compact JSON."""
    first = tokens.list.first()
    compact = tokens.list.eval(_with_sparks_number(pl.element())).list.join("")
    return (
        pl.when(first.str.starts_with('"')).then(first.str.json_path_match("$")).when(first.is_not_null()).then(compact)
    )


def _with_sparks_number(token: pl.Expr) -> pl.Expr:
    def written(number: pl.Expr) -> pl.Expr:
        text = write(number, DOUBLE, "UTC")
        assert text is not None
        return pl.when(number.is_infinite()).then(pl.format('"{}"', text)).otherwise(text)

    double = pl.when(token.str.contains("^-?[0-9]+[.eE]")).then(token).cast(pl.Float64, strict=False)
    return pl.when(token == "-0").then(pl.lit("0")).otherwise(pl.coalesce(let(written, double), token))


def _with_sparks_escapes(text: pl.Expr) -> pl.Expr:
    """Spark escapes only quotes, backslashes, control characters and what needs a surrogate pair."""

    def respell(text: pl.Expr) -> pl.Expr:
        pieces = text.str.extract_all(rf"{_RESPELLED}|\\.|[^\\{_ASTRAL}]+")
        return pieces.list.eval(quick_or(_if_spelled_alike, _respelled, pl.element())).list.join("")

    return quick_or(_if_spelled_alike, respell, text)


def _if_spelled_alike(text: pl.Expr) -> pl.Expr:
    return pl.when(~text.str.contains(_RESPELLED)).then(text)


def _respelled(piece: pl.Expr) -> pl.Expr:
    """One escape, or one character that needs a surrogate pair, as Spark writes it."""
    offset = first_code_point(piece) - 0x10000
    halves = (offset // 1024, offset % 1024 + 1024)
    pair = pl.concat_str(half.replace_strict(dict(enumerate(_SURROGATE_ESCAPES)), default=None) for half in halves)
    # Within an array, the character comes back escaped only if it must be.
    rewritten = pl.format('["{}"]', piece).str.json_path_match("$").str.slice(2).str.head(-2)
    escape = pl.coalesce(rewritten, piece)
    in_capitals = pl.when(escape.str.starts_with(r"\u")).then(r"\u" + escape.str.slice(2).str.to_uppercase())
    return pl.when(offset >= 0).then(pair).otherwise(pl.coalesce(in_capitals, escape))
