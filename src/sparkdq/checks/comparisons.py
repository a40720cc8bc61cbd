"""Checks that compare a column with another, or with any SQL expression."""

from __future__ import annotations

from typing import ClassVar, NoReturn, Self

from pydantic import Field, model_validator

from sparkdq.checks.agreement import Within, agree
from sparkdq.checks.ranges import ordered
from sparkdq.core import Expr, RowCheck, Table
from sparkdq.core.declarative import violation
from sparkdq.core.fields import ColumnName, Nulls, SqlText
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.sql import logic
from sparkdq.sql.coercion import cast
from sparkdq.sql.functions.conditional import is_nan
from sparkdq.sql.syntax.tokens import quote_name
from sparkdq.sql.text_constants import require_readable_constants
from sparkdq.sql.types import DOUBLE


def _sides(table: Table, column: str, other: str) -> tuple[Expr, Expr]:
    left, right = table.column(column), table.sql(other)
    if left is right and not left.is_null:  # One column, spelled in two ways.
        _refuse_itself(column)
    if left.type.is_floating and right.is_literal and right.type.is_number:
        # A constant of 0.1 is a bound like any other: it equals a float column's 0.1.
        right = cast(cast(right, DOUBLE), left.type)
    return left, right


def _require_another(column: str, other: str) -> None:
    if other.strip() in (column, quote_name(column)):
        _refuse_itself(column)


def _refuse_itself(column: str) -> NoReturn:
    raise InvalidCheckConfigurationError(f'it compares "{column}" with itself.')


class ComparisonCheck(RowCheck):
    strict_operator: ClassVar[str]

    column: ColumnName
    limit: SqlText = Field(description="Another column, or SQL such as `cost * 1.2`.")
    inclusive: bool = Field(default=False, description="Whether a value equal to the limit passes.")
    nulls: Nulls = "fail"

    @model_validator(mode="after")
    def _has_two_sides(self) -> Self:
        _require_another(self.column, self.limit)
        return self

    @property
    def operator(self) -> str:
        return f"{self.strict_operator}=" if self.inclusive else self.strict_operator

    @property
    def expectation(self) -> str:
        return f"{self.column} {self.operator} {self.limit}"

    def fails(self, table: Table) -> Expr:
        value, limit = _sides(table, self.column, self.limit)
        in_order = ordered(self.operator, value, limit)
        require_readable_constants(in_order, known=[value, limit])
        return violation(in_order, [value, limit], self.nulls)


class ColumnGreaterThanCheck(ComparisonCheck, name="column-greater-than-check"):
    """A column must exceed another column or any SQL expression.

    Two texts compare by the alphabet, so `'20'` exceeds `'100'`. To compare them as numbers, cast the `limit`.
    """

    strict_operator = ">"
    example = {"column": "price", "limit": "cost * 1.2"}


class ColumnLessThanCheck(ComparisonCheck, name="column-less-than-check"):
    """A column must stay below another column or any SQL expression.

    Two texts compare by the alphabet, so `'100'` is below `'20'`. To compare them as numbers, cast the `limit`.
    """

    strict_operator = "<"
    example = {"column": "delivered_on", "limit": "date_add(ordered_on, 30)", "inclusive": True}


class ColumnEqualCheck(RowCheck, name="column-equal-check"):
    """A column must equal another column or any SQL expression. NaN equals nothing, not even NaN."""

    column: ColumnName
    other: SqlText = Field(description="Another column, or SQL such as `net + tax`.")
    within: Within = 0
    nulls: Nulls = "fail"
    example = {"column": "total", "other": "net + tax", "within": 0.01}

    @model_validator(mode="after")
    def _has_two_sides(self) -> Self:
        _require_another(self.column, self.other)
        return self

    @property
    def expectation(self) -> str:
        return f"{self.column} = {self.other}" + (f" within {self.within}" if self.within else "")

    def fails(self, table: Table) -> Expr:
        sides = _sides(table, self.column, self.other)
        # NaN can agree only with NaN, so testing one side is enough.
        not_nan = [logic.negate(is_nan(side)) for side in sides if side.type.is_floating][:1]
        equal = agree(*sides, self.within)
        require_readable_constants(equal, known=sides)
        return violation(logic.all_of([equal, *not_nan]), sides, self.nulls)
