"""A column of the data and its like in a reference, and when their values differ."""

from __future__ import annotations

from decimal import Decimal
from typing import NamedTuple

from sparkdq.checks.agreement import agree
from sparkdq.core import Expr, Table, sql
from sparkdq.exceptions import errors_within
from sparkdq.sql import DataType, logic
from sparkdq.sql.coercion import cast, common_type
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import FALSE, TRUE, column
from sparkdq.sql.functions.keys import matching_keys
from sparkdq.sql.registry import FUNCTIONS
from sparkdq.sql.schema import member
from sparkdq.sql.types import STRING


class PairedColumn(NamedTuple):
    """Each pair has the data's first, and the reference's second."""

    name: str
    own: tuple[Expr, Expr]
    comparable: tuple[Expr, Expr]
    """In one type."""
    within: int | Decimal | float = 0

    def differs(self, one: Expr, two: Expr) -> Expr:
        """Given its comparable values, wherever a join has put them. Never NULL."""
        agreement = agree(one, two, self.within)
        return sql("NOT (:agree <=> true OR (:one IS NULL AND :two IS NULL))", agree=agreement, one=one, two=two)


def paired_key(table: Table, reference: Table, name: str, theirs: str) -> PairedColumn:
    own = table.column(name), reference.column(theirs)
    with errors_within(f'the key "{name}"'):
        return PairedColumn(name, own, _comparable(*own, table, reference))


def paired_value(table: Table, reference: Table, name: str, theirs: str, within: int | Decimal | float) -> PairedColumn:
    one, two = own = table.column(name), reference.column(theirs)
    try:
        comparable = _comparable(one, _in_order_of(two, one.type), table, reference)
    except TypeMismatchError:
        # No value of one type is a value of the other, so only NULL is unchanged.
        comparable = logic.when(logic.is_not_null(one), TRUE), logic.when(logic.is_not_null(two), FALSE)
    # Numbers with strays among them travel as text, and still have their tolerance.
    is_number = one.type.is_number and two.type.is_number and not comparable[0].type.parts
    return PairedColumn(name, own, comparable, within if is_number else 0)


def _comparable(one: Expr, two: Expr, table: Table, reference: Table) -> tuple[Expr, Expr]:
    """Both in one type. Where a value could be lost on the way to that type, both are text."""
    has_strays = one in table.schema.unreadable or two in reference.schema.unreadable
    if has_strays or (one.type != two.type and STRING in (one.type, two.type)):
        return _as_text(one, two.type), _as_text(two, one.type)
    left, right = matching_keys(one, two)
    if left.type.kind == "decimal" and left.type.whole_digits < max(one.type.whole_digits, two.type.whole_digits):
        return _or_text(left, one), _or_text(right, two)
    return left, right


def _as_text(value: Expr, other: DataType) -> Expr:
    """The value as the other side's type writes it, or its own text if that type cannot read it."""
    typed = logic.typed(value)
    if typed.type == STRING and other != STRING:
        typed = matching_keys(column("", other), typed)[1]
    elif typed.type.is_number and other.is_number:
        typed = cast(typed, common_type(typed.type, other))
    return _or_text(typed, value)


def _or_text(typed: Expr, value: Expr) -> Expr:
    return sql("coalesce(:typed, :text)", typed=cast(typed, STRING), text=cast(value, STRING))


def _in_order_of(value: Expr, other: DataType) -> Expr:
    """A struct with its fields in the other's order, if both have the same ones."""
    names = value.type.names
    if not value.type.kind == other.kind == "struct" or sorted(names) != sorted(set(other.names)):
        return value
    fields = {name: field for name in other.names if (field := member(value, name)) is not None}
    ordered = {name: _in_order_of(fields[name], type) for name, type in zip(other.names, other.parts, strict=True)}
    if names == other.names and ordered == fields:
        return value
    parts = (each for name, field in ordered.items() for each in (sql(":name", name=name), field))
    return logic.when(logic.is_not_null(value), FUNCTIONS["named_struct"](*parts))
