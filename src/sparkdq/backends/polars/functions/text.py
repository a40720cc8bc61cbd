"""Functions of text."""

from __future__ import annotations

from functools import cache

import polars as pl

from sparkdq.backends.polars.compiler import Call, direct, refuse, translates
from sparkdq.backends.polars.functions.collections import offset_of
from sparkdq.sql.types import BINARY

_STRIPS = {"trim": "strip_chars", "ltrim": "strip_chars_start", "rtrim": "strip_chars_end"}

direct("concat", pl.concat_str)
direct("octet_length", lambda text: text.str.len_bytes().cast(pl.Int32))
direct("upper", lambda text: text.str.to_uppercase())
direct("lower", lambda text: text.str.to_lowercase())
direct("contains", lambda text, part: text.str.contains(part, literal=True))
direct("startswith", lambda text, part: text.str.starts_with(part))
direct("endswith", lambda text, part: text.str.ends_with(part))


def unless_null(value: pl.Expr, *others: pl.Expr) -> pl.Expr:
    """The value, and NULL where one of the others is. This also stretches a constant to their length."""
    return pl.when(other.is_not_null() for other in others).then(value)


def _size(text: pl.Expr) -> pl.Expr:
    return text.str.len_chars().cast(pl.Int64)


def _count(number: pl.Expr) -> pl.Expr:
    return number.cast(pl.Int64).clip(0)


@translates("length")
def _length(call: Call, value: pl.Expr) -> pl.Expr:
    size = value.bin.size() if call.arg_types[0] == BINARY else value.str.len_chars()
    return size.reinterpret(signed=True).cast(pl.Int32)  # Unlike a cast alone, it tests no value.


@translates("initcap")
def _initcap(call: Call, text: pl.Expr) -> pl.Expr:
    word, first = pl.element(), pl.element().str.head(1)
    capital = first.replace_strict(_title_cases(), default=first.str.to_uppercase())
    rest = word.str.to_lowercase().str.strip_prefix(first.str.to_lowercase())
    return text.str.split(" ").list.eval(capital + rest).list.join(" ")


@cache
def _title_cases() -> dict[str, str]:
    """The letters that begin a word in another form than their upper case."""
    return {letter: letter.title() for letter in map(chr, range(0x10000)) if letter.title() != letter.upper()}


@translates("ascii")
def _ascii(call: Call, text: pl.Expr) -> pl.Expr:
    return first_code_point(text)


def first_code_point(text: pl.Expr) -> pl.Expr:
    utf8 = ("0" + text.str.head(1).str.encode("hex")).str.to_integer(base=16)
    code = sum((utf8 // 256**place % 64 * 64**place for place in (1, 2, 3)), utf8 % 64)
    # What is left of the mark that a first byte has, in a character of four bytes and of three.
    mark = pl.when(utf8 >= 2**24).then(0x30 << 18).when(utf8 >= 2**16).then(0x20 << 12).otherwise(0)
    return pl.when(utf8 < 128).then(utf8).otherwise(code - mark).cast(pl.Int32)


@translates(*_STRIPS)
def _trim(call: Call, text: pl.Expr, characters: pl.Expr) -> pl.Expr:
    stripped: pl.Expr = getattr(unless_null(text, characters).str, _STRIPS[call.node.op])(characters)
    return stripped


@translates("substring")
def _substring(call: Call, text: pl.Expr, start: pl.Expr, length: pl.Expr) -> pl.Expr:
    return unless_null(text, start, length).str.slice(offset_of(start), _count(length))


@translates("right")
def _right(call: Call, text: pl.Expr, length: pl.Expr) -> pl.Expr:
    return unless_null(text, length).str.tail(_count(length))


@translates("repeat")
def _repeat(call: Call, text: pl.Expr, times: pl.Expr) -> pl.Expr:
    return unless_null(text, times).repeat_by(_count(times)).list.join("", ignore_nulls=False) + text.str.head(0)


@translates("lpad", "rpad")
def _pad(call: Call, text: pl.Expr, width: pl.Expr, pad: pl.Expr) -> pl.Expr:
    kept, at_start = unless_null(text, width).str.head(_count(width)), call.node.op == "lpad"
    if (constant := call.node.args[2]).is_literal and len(constant.value) == 1:
        return (kept.str.pad_start if at_start else kept.str.pad_end)(_count(width), constant.value)
    missing = _count(width - _size(text))
    filling = _repeat(call, pad, missing // _size(pad).clip(1) + 1).str.head(missing)
    return filling + kept if at_start else kept + filling


@translates("concat_ws")
def _concat_ws(call: Call, separator: pl.Expr, *values: pl.Expr) -> pl.Expr:
    def joined(items: pl.Expr) -> pl.Expr:
        return pl.when(items.list.drop_nulls().list.len() > 0).then(unless_null(items, separator).list.join(separator))

    texts = [joined(value) if type.parts else value for value, type in zip(values, call.arg_types[1:], strict=True)]
    if (constant := call.node.args[0]).is_literal:
        return pl.concat_str(texts, separator=constant.value, ignore_nulls=True)
    return pl.concat_str([separator + text for text in texts], ignore_nulls=True).str.strip_prefix(separator)


@translates("reverse")
def _reverse(call: Call, text: pl.Expr) -> pl.Expr:
    # Polars' own reverse keeps a letter and its accents together.
    return text.str.split("").list.reverse().list.join("")


@translates("locate")
def _locate(call: Call, part: pl.Expr, text: pl.Expr, start: pl.Expr) -> pl.Expr:
    skipped = _count(start.cast(pl.Int64) - 1)
    rest = unless_null(text, part, start).str.slice(skipped)
    # Polars' own find counts bytes.
    before = _size(rest.str.split(part).list.first()).fill_null(0)
    place = pl.when(part == "").then(1).otherwise((before < _size(rest)) * (skipped + before + 1))
    return unless_null(place * (start > 0), text, part).cast(pl.Int32)


def _pieces(call: Call, text: pl.Expr, delimiter: pl.Expr) -> pl.Expr:
    """The text cut at each delimiter, which is the call's second argument. An empty one cuts nothing."""
    pieces = unless_null(text, delimiter).str.split(delimiter)
    if call.node.args[1].is_literal and call.node.args[1].value:
        return pieces
    return pl.when(delimiter == "").then(pl.concat_list(text)).otherwise(pieces)


@translates("replace")
def _replace(call: Call, text: pl.Expr, old: pl.Expr, new: pl.Expr) -> pl.Expr:
    if all(arg.is_literal for arg in call.node.args[1:]):
        return text.str.replace_all(old, new, literal=True) if call.node.args[1].value else text
    return unless_null(_pieces(call, text, old), new).list.join(new, ignore_nulls=False)


@translates("translate")
def _translate(call: Call, text: pl.Expr, *_: pl.Expr) -> pl.Expr:
    old, new = call.node.args[1:]
    if not (old.is_literal and new.is_literal):
        refuse('"translate" with characters that are not constants')
    table: dict[str, str] = {}
    for place, character in enumerate(old.value):
        table.setdefault(character, new.value[place : place + 1].strip("\0"))
    return text.str.replace_many(table) if table else text


@translates("split_part")
def _split_part(call: Call, text: pl.Expr, delimiter: pl.Expr, number: pl.Expr) -> pl.Expr:
    part = unless_null(_pieces(call, text, delimiter), number).list.get(offset_of(number), null_on_oob=True)
    return unless_null(part.fill_null(""), text, delimiter, number)


@translates("substring_index")
def _substring_index(call: Call, text: pl.Expr, delimiter: pl.Expr, count: pl.Expr) -> pl.Expr:
    written = call.node.args[1].value if call.node.args[1].is_literal else ""
    if not written:
        refuse('"substring_index" with a delimiter that is empty or not a constant')
    pieces = unless_null(text, count).str.split(delimiter)
    if any(written.startswith(written[cut:]) for cut in range(1, len(written))):
        return _overlapping_index(call, text, written)
    kept = pl.when(count < 0).then(pieces.list.tail(_count(-count))).otherwise(pieces.list.head(_count(count)))
    return kept.list.join(delimiter)


def _overlapping_index(call: Call, text: pl.Expr, delimiter: str) -> pl.Expr:
    """Spark counts `::` twice in `:::`, which splitting cannot do. The first and the last are still plain."""
    count = call.node.args[2]
    if not (count.is_literal and count.value in (1, -1)):
        refuse('"substring_index" with a delimiter that can overlap itself and a count other than 1 or -1')
    escaped = pl.escape_regex(delimiter)
    return text.str.replace(f"(?s){escaped}.*" if count.value == 1 else f"(?s)^.*{escaped}", "")
