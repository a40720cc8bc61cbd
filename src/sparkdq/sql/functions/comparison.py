"""Comparisons and IN. Integers and decimals never pass through a float on their way."""

from __future__ import annotations

import math
import operator
import re
from decimal import Decimal
from functools import partial

from sparkdq.sql import logic, types
from sparkdq.sql.binder import sql
from sparkdq.sql.coercion import EXACT, cast, from_units, unify
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import FALSE, TRUE, Expr, literal, null
from sparkdq.sql.registry import function
from sparkdq.sql.syntax.literals import NUMBER, is_misspelled, read_time
from sparkdq.sql.types import BOOLEAN, DATE, DOUBLE, STRING, TIMESTAMP

OPERATORS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def compare(op: str, left: Expr, right: Expr) -> Expr:
    left, right = logic.as_precise(left), logic.as_precise(right)
    if "precise" in (left.op, right.op):
        (left, left_rest), (right, right_rest) = logic.split_precise(left), logic.split_precise(right)
        tie = logic.is_true(compare("=", left, right))
        return logic.when(tie, compare(op, left_rest, right_rest), compare(op, left, right))
    if op in ("=", "!="):
        for value, other in ((left, right), (right, left)):
            if asks_for_text(value, other):
                return compare(op, logic.original(value), other)
            if logic.has_strays(value) and other.type == STRING and not other.is_literal:
                twin, text = logic.typed(value), logic.original(value)
                return logic.when(logic.is_null(twin), compare(op, text, other), compare(op, twin, other))
    left, right = _adapt_text(left, right), _adapt_text(right, left)
    if left.is_null or right.is_null:
        return null(BOOLEAN)
    if (left.is_literal and not right.is_literal) or (left.type.is_exact and right.type == STRING):
        op, left, right = _MIRRORED.get(op, op), right, left
    if left.type.is_exact and right.type.is_exact and right.is_literal:
        return _compare_with_constant(op, left, right.value)
    if left.type == STRING and right.type.is_exact:
        return _compare_text_with_exact(op, left, right)
    if left.op == "cast" and (left.args[0].type, left.type, right.type) == (DATE, TIMESTAMP, TIMESTAMP):
        left = left.args[0]
    if (left.type, right.type) == (DATE, TIMESTAMP) and op in _MIRRORED and right.ops <= {"literal", "cast"}:
        return _compare_date_with_instant(op, left, right)
    if left.type.kind == right.type.kind == "struct" and len(left.type.names) == len(right.type.names):
        # Fields are compared by position, as in `(a, b) = (1, 2)`.
        right = cast(right, right.type._replace(names=left.type.names))
    left, right = unify([left, right])
    if left.type.holds("map"):
        raise TypeMismatchError("maps cannot be compared.")
    return Expr(op, [left, right], BOOLEAN)


for _op in OPERATORS:
    function(_op)(partial(compare, _op))


def asks_for_text(value: Expr, constant: Expr) -> bool:
    """Whether `value = constant` should compare a text file's original text, and not the parsed value."""
    if value.op != "parsed" or constant.type != STRING or not constant.is_literal or constant.is_null:
        return False
    text = constant.value.strip()
    if value.type.is_temporal:
        if value.value.iso and is_misspelled(text):
            return False  # No value is spelled so. It must be readable as a time.
        return read_time(re.sub(r"\b([0-9])(?![0-9])", r"0\1", text)) is None
    return value.type != BOOLEAN or text.lower() not in ("true", "false")


def _adapt_text(value: Expr, other: Expr) -> Expr:
    """Settle how a text constant meets a value of another type."""
    if value.type == STRING and value.is_literal and other.type.is_number and _spells_number(value):
        return literal(Decimal(value.value))
    # In a text file, `code < 'A'` asks about the text, though most codes are numbers.
    if other.type == STRING and other.is_literal and value.type.is_number and _is_word(other):
        return logic.original(value)
    return value


def _is_word(text: Expr) -> bool:
    return text.is_null or not (_spells_number(text) or is_misspelled(text.value))


def _spells_number(text: Expr) -> bool:
    return not text.is_null and NUMBER.fullmatch(text.value) is not None


def _compare_with_constant(op: str, value: Expr, constant: int | Decimal) -> Expr:
    """Move the constant to the value's own type, so that no row needs a cast."""
    if value.is_literal:
        return literal(OPERATORS[op](value.value, constant))
    units = EXACT.scaleb(constant, value.type.scale)
    nearest = math.ceil(units) if op in ("<", ">=") else math.floor(units)
    least, greatest = value.type.limits
    if least <= nearest <= greatest and (nearest == units or op in _MIRRORED):
        return Expr(op, [value, from_units(nearest, value.type)], BOOLEAN)
    return logic.when(logic.is_not_null(value), literal(OPERATORS[op](0, units)))


def _compare_text_with_exact(op: str, text: Expr, number: Expr) -> Expr:
    """Compare text with an integer or a decimal: as doubles first, and digit for digit where those tie."""
    rough = [cast(text, DOUBLE), cast(number, DOUBLE)]
    wide = types.decimal(types.MAX_PRECISION, types.MAX_PRECISION - number.type.whole_digits)
    return sql(
        "coalesce(IF(:tie, :exactly, NULL), :roughly)",
        tie=Expr("=", rough, BOOLEAN),
        exactly=Expr(op, [cast(text, wide), cast(number, wide)], BOOLEAN),
        roughly=Expr(op, rough, BOOLEAN),
    )


def _compare_date_with_instant(op: str, date: Expr, instant: Expr) -> Expr:
    """Turn the one instant into a date, rather than every date into an instant."""
    if op in ("<", ">="):
        instant = sql("timestamp_micros(unix_micros(:instant) - 1)", instant=instant)
    return Expr(">" if op in (">", ">=") else "<=", [date, cast(instant, DATE)], BOOLEAN)


@function("<=>", "equal_null")
def same(left: Expr, right: Expr) -> Expr:
    equal = logic.is_true(compare("=", left, right))
    return logic.any_of([equal, logic.all_of([logic.is_null(left), logic.is_null(right)])])


@function("between")
def _between(value: Expr, low: Expr, high: Expr) -> Expr:
    return logic.all_of([compare(">=", value, low), compare("<=", value, high)])


@function("in")
def is_in(value: Expr, first: Expr, *others: Expr) -> Expr:
    """One set look-up for the items that are constants, and an equality for each other item."""
    items = [first, *others]
    texts = dict.fromkeys(item for item in items if asks_for_text(value, item))
    if texts and (rest := [item for item in items if item not in texts]):
        # A list that names stray text expects some, so a stray is merely none of the other items.
        text, twin = logic.original(value), logic.typed(value)
        return logic.any_of([is_in(text, *texts), logic.when(logic.is_stray(value), FALSE, is_in(twin, *rest))])
    if not any(each.type == STRING for each in (value, *items)) and any(item.type.is_floating for item in items):
        value, *items = unify([value, *items])
    constants: dict[Expr, list[Expr]] = {}
    tests = []
    for item in dict.fromkeys(items):
        test = compare("=", value, item)
        if test.op == "=" and test.args[1].is_literal and not test.args[1].is_null:
            constants.setdefault(test.args[0], []).append(test.args[1])
        else:
            tests.append(test)
    return logic.any_of([*(_member(*entry) for entry in constants.items()), *tests])


def _member(value: Expr, constants: list[Expr]) -> Expr:
    if value.type == BOOLEAN or value.type.is_floating:
        # Spark's sets tell -0.0 from 0.0, though its `=` does not.
        odd = [each for each in constants if each in (TRUE, FALSE) or each.value == 0 or math.isnan(each.value)]
        if odd:
            rest = [each for each in constants if each not in odd]
            tests = [Expr("=", [value, each], BOOLEAN) for each in odd]
            return logic.any_of([*tests, *([_member(value, rest)] if rest else [])])
    return Expr("in", [value, *constants], BOOLEAN)


def _extreme(op: str, first: Expr, second: Expr, *others: Expr) -> Expr:
    values = [first, second, *others]
    if len({value.type == STRING for value in values if value.type != types.VOID}) > 1:
        raise TypeMismatchError("text cannot be mixed with other types.")
    values = unify(values)
    return Expr(op, values, values[0].type)


for _op in ("greatest", "least"):
    function(_op)(partial(_extreme, _op))
