"""Checks on single values that a contract can ask for and the catalogue has no name for."""

from __future__ import annotations

from decimal import Decimal

from sparkdq.checks.lossless import fits
from sparkdq.checks.ranges import Range
from sparkdq.core import Expr, Table, ValueCheck, sql
from sparkdq.sql import literal, logic, types
from sparkdq.sql.coercion import cast
from sparkdq.sql.expression import FALSE
from sparkdq.sql.functions.arithmetic import count_true
from sparkdq.sql.schema import member

STRING_OR_BYTES = "string or binary"
KINDS = {
    "string": ("string",),
    STRING_OR_BYTES: ("string", "binary"),
    "array": ("array",),
    "object": ("struct", "map"),
    "map": ("struct", "map"),
}
_NUMBER = r"\A\s*(?:[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:nan|[+-]?inf(?:inity)?))\s*\z"


class PropertyCheck(ValueCheck):
    column: str


class LogicalTypeCheck(PropertyCheck):
    """A `number`, or one of the `KINDS`."""

    type: str

    @property
    def expectation(self) -> str:
        return f"{self.column} of type {self.type}"

    def accepts(self, value: Expr, table: Table) -> Expr:
        written = logic.original(value)
        if self.type == "number" and written.type == types.STRING:
            return sql(":text RLIKE :pattern", text=written, pattern=_NUMBER)
        if self.type in ("object", "map") and written.type == types.STRING:
            return is_empty_object(written)
        return literal(written.type.is_number if self.type == "number" else written.type.kind in KINDS[self.type])


class SinglePrecisionCheck(PropertyCheck):
    @property
    def expectation(self) -> str:
        return f"{self.column} within the range of f32"

    def accepts(self, value: Expr, table: Table) -> Expr:
        # NaN is ordered above infinity, and an f32 holds both.
        template = "abs(:number) <= :largest OR abs(:number) >= :infinity"
        return sql(template, number=cast(value, types.DOUBLE), largest=3.4028235e38, infinity=float("inf"))


class MultipleOfCheck(PropertyCheck):
    step: Decimal

    @property
    def expectation(self) -> str:
        return f"{self.column} a multiple of {self.step}"

    def accepts(self, value: Expr, table: Table) -> Expr:
        # In decimals, since 0.3 is no multiple of 0.1 in doubles.
        step, written = literal(self.step), logic.original(value)
        exact = types.decimal(types.MAX_PRECISION, step.type.scale)
        divides = sql(":number % :step = 0", number=cast(written, exact), step=step)
        return logic.all_of([fits(written, exact), divides])


class SizeCheck(PropertyCheck):
    """Counts an array's items, a map's entries, or a struct's fields that are not NULL."""

    least: int | None = None
    most: int | None = None

    @property
    def expectation(self) -> str:
        return Range(self.least, self.most).describe(f"size({self.column})")

    def accepts(self, value: Expr, table: Table) -> Expr:
        if value.type.kind == "struct":
            size = count_true([_has(value, name) for name in value.type.names])
        elif value.type.kind in ("array", "map"):
            size = sql("size(:value)", value=value)
        elif value.type == types.STRING and not self.least:
            return is_empty_object(value)
        else:
            return FALSE
        return Range(self.least, self.most).contains(size)


class UniqueItemsCheck(PropertyCheck):
    @property
    def expectation(self) -> str:
        return f"{self.column} has no item twice"

    def accepts(self, value: Expr, table: Table) -> Expr:
        return sql("size(array_distinct(:items)) = size(:items)", items=value) if value.type.kind == "array" else FALSE


class RequiredFieldsCheck(PropertyCheck):
    """An object must have the fields. One that is itself NULL passes."""

    fields: list[str]

    @property
    def expectation(self) -> str:
        return f"{self.column} has {', '.join(self.fields)}"

    def accepts(self, value: Expr, table: Table) -> Expr:
        return logic.all_of(_has(value, name) for name in self.fields)


def is_empty_object(value: Expr) -> Expr:
    """True where the value is an empty JSON object. A column of only those is text, as a struct needs a field."""
    return sql(":text RLIKE :pattern", text=value, pattern=r"\A\{\s*\}\z") if value.type == types.STRING else FALSE


def _has(value: Expr, name: str) -> Expr:
    found = member(value, name) if value.type.kind in KINDS["object"] else None
    return FALSE if found is None else logic.is_not_null(found)
