"""Checks on the rows that share a key."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sparkdq.checks.ordering import OrderedRows
from sparkdq.checks.references import ReferenceWhere, rows_of
from sparkdq.core import Expr, RowCheck, Table, sql
from sparkdq.core.declarative import violation
from sparkdq.core.fields import AnyCase, ColumnNames, Name, NotEmpty, Nulls, OneOrMore
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.plan.matches import KeyGroups, Match, is_shared
from sparkdq.plan.staging import group
from sparkdq.sql import logic
from sparkdq.sql.expression import TRUE
from sparkdq.sql.functions.aggregates import ROW_COUNT

_VARIES = "min(:value) < max(:value) OR count(:value) BETWEEN 1 AND count(*) - 1"


class UniqueCheck(RowCheck, name="unique-check"):
    """No other row may have a row's key. A key with a NULL passes.

    With `keep`, the first or the last row of each key passes. NULLs sort last in `order-by`, so `last` keeps such a
    row if there is one. Ties break by the other columns, in the schema's order. With `across`, a row whose key is in
    that dataset fails too, whatever `keep` says.
    """

    columns: ColumnNames = Field(description="The key's columns.")
    keep: Annotated[Literal["none", "first", "last"], AnyCase] = Field(
        default="none", description="Which of the rows that share a key passes: `none`, `first` or `last`."
    )
    order_by: OneOrMore = Field(default=[], description="The columns that say which row is first.")
    across: Name | None = Field(default=None, description="A reference dataset that must not hold the key either.")
    reference_where: ReferenceWhere = None
    nulls: Nulls = "pass"
    example = {"columns": ["order_id"], "keep": "last", "order_by": "updated_at"}

    @model_validator(mode="after")
    def _keeping_has_an_order(self) -> Self:
        if self.keep != "none" and not self.order_by:
            raise InvalidCheckConfigurationError(f'"keep: {self.keep}" needs "order-by".')
        if self.keep == "none" and self.order_by:
            raise InvalidCheckConfigurationError('"order-by" has no effect without "keep: first" or "keep: last".')
        return self

    @model_validator(mode="after")
    def _filters_a_reference(self) -> Self:
        if self.reference_where and not self.across:
            raise InvalidCheckConfigurationError('"reference-where" has no effect without "across".')
        return self

    @property
    def expectation(self) -> str:
        kept = "" if self.keep == "none" else f", keeping the {self.keep} by {', '.join(self.order_by)}"
        new = f", and not in {rows_of(self.across, self.reference_where)}" if self.across else ""
        return f"{', '.join(self.columns)} unique{kept}{new}"

    def fails(self, table: Table) -> Expr:
        if self.across is None:
            return self._is_repeat(table)
        reference = table.reference(self.across, self.reference_where)
        ours, theirs = ([side.column(name) for name in self.columns] for side in (table, reference))
        return logic.any_of([self._is_repeat(table), Match(ours, reference, theirs).exists()])

    def _is_repeat(self, table: Table) -> Expr:
        keys, order = [table.identifier(name) for name in self.columns], [table.column(name) for name in self.order_by]
        if self.keep == "none":
            rows, (*columns, size) = group(table.rows, keys, [ROW_COUNT], mostly_unique=True)
            return is_shared(table, keys, KeyGroups(rows, tuple(columns), size, size), null_fails=self.nulls == "fail")

        def is_surplus(ordered: OrderedRows) -> Expr:
            return logic.is_not_null(ordered.previous(TRUE) if self.keep == "first" else ordered.next(TRUE))

        ordered = OrderedRows(table, keys).by(*order)
        tied = logic.all_of(
            [*map(logic.is_not_null, keys), logic.is_not_null(ordered.next(TRUE)), ordered.ties_with_next()]
        )
        surplus = ordered.breaking_ties(is_surplus, matters=tied)
        return logic.any_of([violation(logic.negate(surplus), keys, self.nulls), table.unreadable(order)])


class FunctionalDependencyCheck(RowCheck, name="functional-dependency-check"):
    """Rows that agree on some columns must agree on others. If they do not, all of them fail.

    A determinant with a NULL passes. In a dependent, NULL is a value like any other.
    """

    determinant: Annotated[OneOrMore, NotEmpty] = Field(description="The columns that decide.")
    dependent: Annotated[OneOrMore, NotEmpty] = Field(description="The columns that they decide.")
    nulls: Nulls = "pass"
    example = {"determinant": ["postcode"], "dependent": ["city"]}

    @model_validator(mode="after")
    def _has_something_to_decide(self) -> Self:
        if set(self.dependent) <= set(self.determinant):
            raise InvalidCheckConfigurationError('every "dependent" is in "determinant", so it could never fail.')
        return self

    @property
    def expectation(self) -> str:
        return f"one {', '.join(self.dependent)} for each {', '.join(self.determinant)}"

    def fails(self, table: Table) -> Expr:
        keys = [table.identifier(name) for name in self.determinant]
        values = [logic.typed(table.key(name)) for name in self.dependent]
        if all(value.type.is_exact or value.type.is_temporal for value in values):
            # Comparing min with max saves a grouping, but for text Spark would sort to find them.
            varies = logic.any_of(sql(_VARIES, value=value) for value in values)
            rows, (*columns, members, size) = group(table.rows, keys, [sql("IF(:v, 2, 1)", v=varies), ROW_COUNT])
        else:
            pairs, (*columns, size) = group(table.rows, [*keys, *values], [ROW_COUNT])
            totals = [sql("count(:size)", size=size), sql("sum(:size)", size=size)]
            rows, (*columns, members, size) = group(pairs, columns[: len(keys)], totals)
        return is_shared(table, keys, KeyGroups(rows, tuple(columns), members, size), null_fails=self.nulls == "fail")
