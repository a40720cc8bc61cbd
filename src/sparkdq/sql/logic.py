"""Builders for SQL's three-valued logic. They fold constants, which keeps plans short."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sparkdq.sql.expression import FALSE, TRUE, Expr, literal, null, replace
from sparkdq.sql.types import BOOLEAN


def all_of(conditions: Iterable[Expr]) -> Expr:
    return _connect("and", conditions, neutral=TRUE, decisive=FALSE)


def any_of(conditions: Iterable[Expr]) -> Expr:
    return _connect("or", conditions, neutral=FALSE, decisive=TRUE)


def _connect(op: str, conditions: Iterable[Expr], neutral: Expr, decisive: Expr) -> Expr:
    terms = dict.fromkeys(term for each in conditions for term in (each.args if each.op == op else [each]))
    terms.pop(neutral, None)
    if decisive in terms:
        return decisive
    return Expr(op, terms, BOOLEAN) if len(terms) > 1 else next(iter(terms), neutral)


def negate(condition: Expr) -> Expr:
    if condition.is_literal:
        return null(BOOLEAN) if condition.is_null else literal(not condition.value)
    return condition.args[0] if condition.op == "not" else Expr("not", [condition], BOOLEAN)


def substitute(conditions: Sequence[Expr], constants: Mapping[Expr, Expr]) -> list[Expr]:
    """The conditions with constants in place of some parts, and folded again."""

    def folded(node: Expr) -> Expr:
        if node.op == "not":
            return negate(folded(node.args[0]))
        return (all_of if node.op == "and" else any_of)(map(folded, node.args)) if node.op in ("and", "or") else node

    pairs = zip(conditions, replace(conditions, constants), strict=True)
    return [old if new is old else folded(new) for old, new in pairs]


def is_null(value: Expr) -> Expr:
    if value.is_literal:
        return literal(value.is_null)
    return Expr("isnull", [original(value)], BOOLEAN)


def is_not_null(value: Expr) -> Expr:
    return negate(is_null(value))


def is_true(condition: Expr) -> Expr:
    """True where the condition is true, and false where it is false or NULL."""
    if condition.is_literal:
        return literal(condition.value is True)
    return condition if _is_never_null(condition) else Expr("coalesce", [condition, FALSE], BOOLEAN)


def _is_never_null(condition: Expr) -> bool:
    if condition.op in ("not", "and", "or"):
        return all(map(_is_never_null, condition.args))
    return condition.op == "isnull" or (condition.op == "coalesce" and condition.args[-1] is FALSE)


def when(condition: Expr, value: Expr, otherwise: Expr | None = None) -> Expr:
    """`value` where the condition is true, else `otherwise`, which has the same type and defaults to NULL."""
    otherwise = null(value.type) if otherwise is None else otherwise
    if condition.is_literal:
        return value if condition.value else otherwise
    return Expr("case", [condition, value, otherwise], value.type)


def either(value: Expr, quick: Expr, thorough: Expr) -> Expr:
    """`quick OR thorough`, two tests of `value` alone. `thorough` runs only where needed. NULL for NULL."""
    return Expr("either", [value, quick, thorough], BOOLEAN)


class Origin(NamedTuple):
    """How a text file's column came by its type: the `value` of a `parsed` node."""

    lossy: bool
    declared: bool
    iso: bool
    canonical: bool = False
    """Whether equal values have equal text, so that the text serves as their key."""


def has_strays(value: Expr) -> bool:
    """Whether this is a text file's column with some text that its type cannot hold."""
    return value.op == "parsed" and value.value.lossy


def is_stray(value: Expr) -> Expr:
    """True where a text file's column has a stray: text that its type cannot hold."""
    return all_of([is_null(typed(value)), is_not_null(original(value))])


def original(value: Expr) -> Expr:
    """The text behind a text file's typed column; any other value as it is."""
    return value.args[1] if value.op == "parsed" else value


def as_precise(value: Expr) -> Expr:
    """A text file's time with nanoseconds as a `precise` node, like a frame's; any other value as it is."""
    if value.op != "parsed" or typed(value).op != "precise":
        return value
    time, rest = typed(value).args
    return Expr("precise", [value.with_args([time, original(value)]), rest], value.type)


def split_precise(value: Expr) -> tuple[Expr, Expr]:
    """A value as Spark's type holds it, and what that leaves over: nanoseconds, or an integer's 39th digit."""
    value = as_precise(value)
    return (value.args[0], value.args[1]) if value.op == "precise" else (value, literal(0.0))


def typed(value: Expr) -> Expr:
    """A text file's column as its parsed values alone. Text that does not parse is NULL, and fails no row."""
    return value.args[0] if value.op == "parsed" else value
