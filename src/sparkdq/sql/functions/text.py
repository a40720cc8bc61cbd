"""Functions of text."""

from __future__ import annotations

from collections.abc import Sequence

from sparkdq.sql import logic
from sparkdq.sql.binder import sql
from sparkdq.sql.coercion import coerce, unify
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr, literal, null
from sparkdq.sql.registry import function
from sparkdq.sql.types import BINARY, BOOLEAN, INT, STRING, DataType, array

MAX_BUILT_LENGTH = 1_000_000
"""Padding or repeating to more characters than this gives NULL, so that one bad count cannot exhaust memory."""

EMPTY, SPACE, ONE = literal(""), literal(" "), literal(1)
_GREATEST_INT = literal(INT.limits[1])


def as_text(value: Expr) -> Expr:
    if value.type == BINARY:
        raise TypeMismatchError("text is needed, but binary was given.")
    return coerce(value, STRING)


def strict(op: str, args: Sequence[Expr], type: DataType) -> Expr:
    """A primitive that is NULL where any argument is. No backend sees it with a constant NULL."""
    return null(type) if any(arg.is_null for arg in args) else Expr(op, args, type)


def _of_texts(names: str, count: int, returns: DataType) -> None:
    @function(*names.split())
    def rule(*texts: Expr) -> Expr:
        if len(texts) != count:
            raise TypeMismatchError(f"{len(texts)} arguments were given.")
        return strict(names.split()[0], [*map(as_text, texts)], returns)


_of_texts("upper ucase", 1, STRING)
_of_texts("initcap", 1, STRING)
_of_texts("ascii", 1, INT)
_of_texts("contains", 2, BOOLEAN)
_of_texts("startswith", 2, BOOLEAN)
_of_texts("endswith", 2, BOOLEAN)
_of_texts("translate", 3, STRING)


@function("lower", "lcase")
def _lower(text: Expr) -> Expr:
    text = as_text(text)
    # Folding keeps the pattern of an ILIKE a constant.
    return literal(text.value.lower()) if text.is_literal and text.value else strict("lower", [text], STRING)


@function("length", "len", "char_length", "character_length")
def _length(value: Expr) -> Expr:
    return Expr("length", [value if value.type == BINARY else as_text(value)], INT)


@function("octet_length")
def _octet_length(value: Expr) -> Expr:
    return _length(value) if value.type == BINARY else strict("octet_length", [as_text(value)], INT)


def _trimming(name: str) -> None:
    @function(name)
    def rule(first: Expr, second: Expr | None = None) -> Expr:
        text, characters = (first, SPACE) if second is None else (second, first)
        return strict(name, [as_text(text), as_text(characters)], STRING)


for _name in ("trim", "ltrim", "rtrim"):
    _trimming(_name)


@function("btrim")
def _btrim(text: Expr, characters: Expr = SPACE) -> Expr:
    return strict("trim", [as_text(text), as_text(characters)], STRING)


@function("substring", "substr")
def _substring(text: Expr, start: Expr, length: Expr = _GREATEST_INT) -> Expr:
    return strict("substring", [as_text(text), coerce(start, INT), coerce(length, INT)], STRING)


@function("left")
def _left(text: Expr, length: Expr) -> Expr:
    return _substring(text, ONE, length)


@function("right")
def _right(text: Expr, length: Expr) -> Expr:
    return strict("right", [as_text(text), coerce(length, INT)], STRING)


def _padding(name: str) -> None:
    @function(name)
    def rule(text: Expr, width: Expr, pad: Expr = SPACE) -> Expr:
        width = coerce(width, INT)
        if not (width.is_literal and 0 <= (width.value or 0) <= MAX_BUILT_LENGTH):
            # Spark 3.5 overflows on a very negative width.
            width = sql("IF(:width <= :most, greatest(:width, 0), NULL)", width=width, most=MAX_BUILT_LENGTH)
        return strict(name, [as_text(text), width, as_text(pad)], STRING)


_padding("lpad")
_padding("rpad")


@function("repeat")
def _repeat(text: Expr, times: Expr) -> Expr:
    text, times = as_text(text), coerce(times, INT)
    fits = sql(":times <= :most / greatest(length(:text), 1)", text=text, times=times, most=MAX_BUILT_LENGTH)
    return strict("repeat", [text, logic.when(fits, times)], STRING)


@function("concat")
def _concat(*values: Expr) -> Expr:
    if any(value.type.kind == "array" for value in values):
        arrays = unify(values)
        return Expr("array_concat", arrays, arrays[0].type)
    texts = [part for text in map(as_text, values) for part in (text.args if text.op == "concat" else [text])]
    return strict("concat", texts, STRING) if texts else EMPTY


@function("concat_ws")
def _concat_ws(separator: Expr, first: Expr, *others: Expr) -> Expr:
    separator = as_text(separator)
    parts = [value if value.type == array(STRING) else as_text(value) for value in (first, *others)]
    return separator if separator.is_null else Expr("concat_ws", [separator, *parts], STRING)


@function("reverse")
def _reverse(value: Expr) -> Expr:
    if value.type.kind == "array":
        return Expr("array_reverse", [value], value.type)
    return strict("reverse", [as_text(value)], STRING)


@function("locate", "position")
def _locate(part: Expr, text: Expr, start: Expr = ONE) -> Expr:
    start = coerce(start, INT)
    found = strict("locate", [as_text(part), as_text(text), start], INT)
    return logic.when(logic.is_null(start), literal(0), found)


@function("instr")
def _instr(text: Expr, part: Expr) -> Expr:
    return _locate(part, text)


@function("replace")
def _replace(text: Expr, old: Expr, new: Expr = EMPTY) -> Expr:
    return strict("replace", [as_text(text), as_text(old), as_text(new)], STRING)


@function("split_part")
def _split_part(text: Expr, delimiter: Expr, number: Expr) -> Expr:
    number = _negatable(number)
    is_zero = literal(number.value == 0) if number.is_literal else sql(":number = 0", number=number)
    return strict("split_part", [as_text(text), as_text(delimiter), logic.when(is_zero, null(INT), number)], STRING)


@function("substring_index")
def _substring_index(text: Expr, delimiter: Expr, count: Expr) -> Expr:
    return strict("substring_index", [as_text(text), as_text(delimiter), _negatable(count)], STRING)


def _negatable(number: Expr) -> Expr:
    """The number, with the least integer raised by one: Spark 3.5 overflows on it, and both lie beyond any text."""
    number, least = coerce(number, INT), INT.limits[0]
    if number.is_literal:
        return literal(least + 1) if number.value == least else number
    return sql("IF(:number = :least, :next, :number)", number=number, least=least, next=least + 1)
