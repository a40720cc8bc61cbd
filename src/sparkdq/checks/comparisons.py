"""Checks that compare a column with another, or with any SQL expression."""

from __future__ import annotations

from typing import ClassVar

from pydantic import Field

from sparkdq.checks.ranges import ordered
from sparkdq.core import Expr, RowCheck, Table
from sparkdq.core.declarative import violation
from sparkdq.core.fields import ColumnName, Nulls, SqlText
from sparkdq.sql.coercion import cast
from sparkdq.sql.types import DOUBLE


class ComparisonCheck(RowCheck):
    strict_operator: ClassVar[str]

    column: ColumnName
    limit: SqlText = Field(description="Another column, or SQL such as `cost * 1.2`.")
    inclusive: bool = Field(default=False, description="Whether a value equal to the limit passes.")
    nulls: Nulls = "fail"

    @property
    def operator(self) -> str:
        return self.strict_operator + "=" * self.inclusive

    @property
    def expectation(self) -> str:
        return f"{self.column} {self.operator} {self.limit}"

    def fails(self, table: Table) -> Expr:
        value, limit = table.column(self.column), table.sql(self.limit)
        if value.type.is_floating and limit.is_literal and limit.type.is_number:
            # A limit of 0.1 is a bound like any other: it equals a float column's 0.1.
            limit = cast(cast(limit, DOUBLE), value.type)
        return violation(ordered(self.operator, value, limit), [value, limit], self.nulls)


class ColumnGreaterThanCheck(ComparisonCheck, name="column-greater-than-check"):
    """A column must exceed another column or any SQL expression."""

    strict_operator = ">"
    example = {"column": "price", "limit": "cost * 1.2"}


class ColumnLessThanCheck(ComparisonCheck, name="column-less-than-check"):
    """A column must stay below another column or any SQL expression."""

    strict_operator = "<"
    example = {"column": "delivered_on", "limit": "date_add(ordered_on, 30)", "inclusive": True}
