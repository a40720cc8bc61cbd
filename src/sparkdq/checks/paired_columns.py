"""A column of the data and its like in a reference, and when their values differ."""

from __future__ import annotations

from decimal import Decimal
from typing import NamedTuple

from sparkdq.checks.agreement import agree
from sparkdq.checks.lossless import fits
from sparkdq.core import Expr, Table, sql
from sparkdq.exceptions import errors_within
from sparkdq.sql import DataType, logic, nested
from sparkdq.sql.coercion import cast, common_type
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import FALSE, TRUE, column, null
from sparkdq.sql.functions.keys import matching_keys, or_stray, with_nanoseconds
from sparkdq.sql.types import BIGINT, BINARY, DOUBLE, FLOAT, STRING, VOID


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
        comparable = _comparable(one, two, table, reference, is_exact=not within)
    except TypeMismatchError:
        # No value of one type is a value of the other, so only NULL is unchanged.
        comparable = logic.when(logic.is_not_null(one), TRUE), logic.when(logic.is_not_null(two), FALSE)
    # Numbers with strays among them travel as text, and still have their tolerance.
    is_number = one.type.is_number and two.type.is_number and not comparable[0].type.parts
    return PairedColumn(name, own, comparable, within if is_number else 0)


def _comparable(one: Expr, two: Expr, table: Table, reference: Table, is_exact: bool = True) -> tuple[Expr, Expr]:
    """Both in one type. Where a value could be lost on the way to that type, both are text."""
    one, two = _nested_beside(one, two.type), _nested_beside(two, one.type)
    has_strays = one in table.schema.unreadable or two in reference.schema.unreadable
    if {one.type, two.type} == {STRING, BINARY}:
        return cast(one, BINARY), cast(two, BINARY)
    one, two = _beside(one, two.type), _beside(two, one.type)
    if has_strays or (one.type != two.type and STRING in (one.type, two.type)):
        return _as_text(one, two.type), _as_text(two, one.type)
    if is_exact and (one.type.is_floating or two.type.is_floating):
        one, two = _with_rounding(one), _with_rounding(two)
    left, right = matching_keys(one, two)
    if left.type.kind == "decimal" and left.type.whole_digits < max(one.type.whole_digits, two.type.whole_digits):
        return _or_text(left, one), _or_text(right, two)
    return left, right


def _beside(value: Expr, other: DataType) -> Expr:
    """A text file does not say whether its `0.1` was a float, or its `31/01/2024` only text. The other side does."""
    if value.op != "parsed" or value.value.declared:
        return value
    typed, text = logic.typed(value), logic.original(value)
    if other == STRING and value.type != VOID:
        typed = _read(text, value.type)
    elif other == FLOAT and value.type == DOUBLE:
        typed = logic.when(fits(typed, FLOAT), cast(cast(typed, FLOAT), DOUBLE), typed)
    return value.with_args([typed, text])


def _as_text(value: Expr, other: DataType) -> Expr:
    """The value as the common type writes it, or its own text if that type cannot hold it."""
    typed = logic.typed(value)
    if value.type == STRING and other not in (STRING, VOID):
        typed = _read(typed, other)
    elif VOID not in (value.type, other) and other != STRING:
        common = common_type(value.type, other)
        if (value.type, common) == (BIGINT, DOUBLE):
            typed = logic.when(sql(":rest = 0", rest=_with_rounding(typed).args[1]), typed)
        typed = cast(typed, common)
    if not typed.type.is_temporal:
        return _or_text(or_stray(typed, typed), value)
    time, rest = logic.split_precise(typed)
    parts = {"time": or_stray(time, time), "rest": cast(cast(rest, BIGINT), STRING)}
    return _or_text(sql("concat(:time, '+', :rest)", **parts), value)


def _read(text: Expr, type: DataType) -> Expr:
    """Text as the type, or NULL where that would lose any of it."""
    if type.names == ("time",):
        # A time of day is written with no zeros at the end of its fraction.
        return sql("regexp_replace(:text, :zeros, '$1$2')", text=text, zeros=r"(?:(:[0-9]{2})\.|(\.[0-9]*[1-9]))0*\z")
    # A number cannot hold the zeros of a code such as 01234.
    is_code = sql(":text RLIKE '^ *[-+]?0[0-9]'", text=text) if type.is_number else FALSE
    is_whole = TRUE if type.is_exact else fits(text, type, nanoseconds=True)
    read = logic.when(logic.all_of([logic.negate(is_code), is_whole]), matching_keys(column("", type), text)[1])
    return with_nanoseconds(read, text) if type.kind.startswith("timestamp") else cast(read, type)


def _or_text(typed: Expr, value: Expr) -> Expr:
    return sql("coalesce(:typed, :text)", typed=cast(typed, STRING), text=cast(value, STRING))


def _with_rounding(value: Expr) -> Expr:
    """A `bigint` as a double, and what that rounds off. Any other value as it is."""
    if value.type != BIGINT:
        return value
    rounded = cast(value, DOUBLE)
    # 2^63 is cast to the greatest bigint, which is one less.
    off = "CAST(:value - :whole - IF(:rounded < :limit, 0, 1) AS double)"
    rest = sql(off, value=value, whole=cast(rounded, BIGINT), rounded=rounded, limit=2.0**63)
    return Expr("precise", [rounded, rest], DOUBLE)


def _nested_beside(value: Expr, other: DataType) -> Expr:
    """A value whose structs have the fields of both types, in the order of their names. One that it lacks is NULL.

    A part that the common type could spoil is text.
    """
    own = value.type
    if own.kind != other.kind or own == other or own.kind not in ("array", "struct"):
        return value
    if own.kind == "array":
        return nested.transform(value, lambda item: _part_beside(item, other.parts[0]))
    ours, theirs = ({name.lower(): name for name in type.names} for type in (own, other))
    if len(ours) < len(own.names) or len(theirs) < len(other.names):
        return value  # Some names differ only in case.

    def field(name: str) -> Expr:
        type = other.parts[other.names.index(theirs[name])] if name in theirs else VOID
        return _part_beside(nested.field(value, ours[name]), type) if name in ours else null(type)

    names = sorted(ours | theirs)
    return logic.when(logic.is_not_null(value), nested.struct_of(names, list(map(field, names))))


def _part_beside(part: Expr, other: DataType) -> Expr:
    both = {part.type, other}
    may_spoil = (STRING in both and VOID not in both and len(both) > 1) or both in ({BIGINT, DOUBLE}, {BIGINT, FLOAT})
    return _as_text(part, other) if may_spoil else _nested_beside(part, other)
