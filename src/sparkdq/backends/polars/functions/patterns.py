"""LIKE and regular expressions."""

from __future__ import annotations

import polars as pl

from sparkdq.backends.polars.compiler import Call, refuse, translates
from sparkdq.backends.polars.functions.text import unless_null
from sparkdq.sql import regex
from sparkdq.sql.functions.patterns import plain_text, replacement_parts

_LIKE_TO_REGEX = {"%": ".*", "_": ".", r"\%": "%", r"\_": "_", r"\\": r"\\"} | {
    symbol: "\\" + symbol for symbol in "^$.|?*+()[]{}"
}


@translates("like")
def _like(call: Call, text: pl.Expr, pattern: pl.Expr) -> pl.Expr:
    body = pattern.str.replace_many(_LIKE_TO_REGEX, leftmost=True)
    return text.str.contains(pl.concat_str(pl.lit(r"(?s)\A"), body, pl.lit(r"\z")), strict=False)


@translates("rlike")
def _rlike(call: Call, text: pl.Expr, _: pl.Expr) -> pl.Expr:
    def test(pattern: str, wanted: bool) -> pl.Expr:
        return text.str.contains(pattern) if wanted else ~text.str.contains(pattern)

    alternatives = regex.search_plan(call.node.args[1].value)
    return pl.any_horizontal(pl.all_horizontal(test(*each) for each in tests) for tests in alternatives)


def _for_every_match(call: Call, *, erasing: bool = False) -> regex.Translated:
    pattern = regex.for_capture(call.node.args[1].value)
    if pattern.may_be_empty and not (pattern.matches_once or (erasing and pattern.erasable)):
        refuse(f'"{call.node.op}" with a pattern that can match empty text')
    return pattern


@translates("regexp_count")
def _regexp_count(call: Call, text: pl.Expr, _: pl.Expr) -> pl.Expr:
    return text.str.count_matches(_for_every_match(call).rust).cast(pl.Int32)


@translates("regexp_extract")
def _regexp_extract(call: Call, text: pl.Expr, *_: pl.Expr) -> pl.Expr:
    pattern, group = regex.for_capture(call.node.args[1].value), call.node.args[2].value
    found = text.str.extract(pattern.rust, group)
    if group == 0 and pattern.terminator_group:
        found = found.str.strip_suffix(text.str.extract(pattern.rust, pattern.terminator_group).fill_null(""))
    return unless_null(found.fill_null(""), text)


@translates("regexp_extract_all")
def _regexp_extract_all(call: Call, text: pl.Expr, *_: pl.Expr) -> pl.Expr:
    pattern, group = _for_every_match(call), call.node.args[2].value
    # A group is found by matching each match again, when an anchor would no longer see what was around it.
    if pattern.terminator_group or (group and pattern.has_anchors):
        refuse('"regexp_extract_all" with an anchor in its pattern')
    matches = text.str.extract_all(pattern.rust)
    return matches.list.eval(pl.element().str.extract(pattern.rust, group).fill_null("")) if group else matches


@translates("regexp_replace")
def _regexp_replace(call: Call, text: pl.Expr, *_: pl.Expr) -> pl.Expr:
    replacement = call.node.args[2].value
    pattern = _for_every_match(call, erasing=not replacement)
    parts = replacement_parts(replacement, pattern.groups)
    if pattern.terminator_group:
        if 0 in parts:
            refuse('"regexp_replace" with "$0" and a pattern that ends in "$"')
        parts.append(pattern.terminator_group)
    written = "".join(f"${{{part}}}" if isinstance(part, int) else part.replace("$", "$$") for part in parts)
    return text.str.replace_all(pattern.rust, written)


@translates("split")
def _split(call: Call, text: pl.Expr, *_: pl.Expr) -> pl.Expr:
    written, limit = (arg.value for arg in call.node.args[1:])
    if not written:
        return pl.when(text == "").then(pl.lit([""])).otherwise(text.str.split(""))
    if delimiter := plain_text(written):
        parts = text.str.split(delimiter)
        if limit <= 0:
            return parts
        joined = parts.list.head(limit - 1).list.concat(parts.list.slice(limit - 1).list.join(delimiter))
        return pl.when(parts.list.len() > limit).then(joined).otherwise(parts)
    pattern = regex.for_capture(written)
    if pattern.may_be_empty or pattern.terminator_group or limit > 0:
        refuse('"split" by a regular expression that has a limit, ends in "$" or can match empty text')
    return text.str.split(pattern.rust, literal=False)
