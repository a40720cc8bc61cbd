"""Checks that look keys up in other datasets."""

from __future__ import annotations

from typing import Annotated, Self

from pydantic import Field, model_validator

from sparkdq.core import AggregateCheck, Assessment, Expr, RowCheck, Table, sql
from sparkdq.core.declarative import null_decides
from sparkdq.core.fields import ColumnName, ColumnNames, Name, Nulls, SqlText
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.plan.matches import Match
from sparkdq.sql import logic
from sparkdq.sql.expression import TRUE, find
from sparkdq.sql.functions.aggregates import ROW_COUNT

ReferenceName = Annotated[Name, Field(description="The name of a reference dataset given to the run.")]
ReferenceWhere = Annotated[
    SqlText | None, Field(description="SQL over the reference. Only its rows where this is true count.")
]


def rows_of(dataset: str, where: str | None) -> str:
    """The rows of a reference that count, in words."""
    return f"{dataset} (where {' '.join(where.split())})" if where else dataset


class ForeignKeyCheck(AggregateCheck, name="foreign-key-check"):
    """Every key must be found in another dataset. To fail only the guilty rows, use `reference-check`.

    Metrics: `missing_foreign_keys` (the rows whose key is not), `total_rows`, `missing_ratio`.
    """

    column: ColumnName
    reference_dataset: ReferenceName
    reference_column: Name = Field(description="The key's column in the reference.")
    reference_where: ReferenceWhere = None
    nulls: Nulls = "fail"
    example = {"column": "customer_id", "reference_dataset": "customers", "reference_column": "id"}

    @property
    def expectation(self) -> str:
        return f"{self.column} in " + rows_of(f"{self.reference_dataset}.{self.reference_column}", self.reference_where)

    def assess(self, table: Table) -> Assessment:
        key = table.column(self.column)
        reference = table.reference(self.reference_dataset, self.reference_where, vouches=True)
        among = logic.is_not_null(key) if self.nulls == "pass" else TRUE
        missing = Match([key], reference, [reference.column(self.reference_column)]).count_absent(table, among)
        ratio = sql("coalesce(:missing / count(*), 0)", missing=missing)
        return Assessment(
            sql(":missing = 0", missing=missing),
            {"missing_foreign_keys": missing, "total_rows": ROW_COUNT, "missing_ratio": ratio},
        )


class MatchCheck(RowCheck):
    columns: ColumnNames = Field(description="The key's columns.")
    reference_dataset: ReferenceName
    reference_columns: ColumnNames | None = Field(
        default=None, description="The key's columns in the reference, if they have other names."
    )
    reference_where: ReferenceWhere = None

    @model_validator(mode="after")
    def _keys_are_as_wide(self) -> Self:
        if len(self.reference_columns or self.columns) != len(self.columns):
            raise InvalidCheckConfigurationError('"reference-columns" must name one column for each of "columns".')
        return self

    def reference(self, table: Table) -> Table:
        return table.reference(self.reference_dataset, self.reference_where)

    def match(self, table: Table) -> tuple[Match, list[Expr]]:
        reference, values = self.reference(table), [table.column(name) for name in self.columns]
        keys = [reference.column(name) for name in self.reference_columns or self.columns]
        return Match(values, reference, keys), values


class ReferenceCheck(MatchCheck, name="reference-check"):
    """A row's key must be found in another dataset. A key with a NULL passes."""

    nulls: Nulls = "pass"
    example = {"columns": ["customer_id"], "reference_dataset": "customers", "reference_columns": ["id"]}

    @property
    def expectation(self) -> str:
        return f"{', '.join(self.columns)} in {rows_of(self.reference_dataset, self.reference_where)}"

    def reference(self, table: Table) -> Table:
        return table.reference(self.reference_dataset, self.reference_where, vouches=True)

    def fails(self, table: Table) -> Expr:
        match, values = self.match(table)
        return match.is_missing(table, logic.all_of(map(logic.is_not_null, values)) if self.nulls == "pass" else TRUE)


class LookupCheck(MatchCheck, name="lookup-check"):
    """A condition must hold between a row and each of its matches in another dataset. A row with no match passes."""

    condition: SqlText = Field(description="SQL over the row and its match, whose columns are `dataset.column`.")
    nulls: Nulls = "fail"
    example = {"columns": ["sku"], "reference_dataset": "products", "condition": "price >= products.floor_price"}

    @property
    def expectation(self) -> str:
        among = f", for {rows_of(self.reference_dataset, self.reference_where)}" if self.reference_where else ""
        return self.condition + among

    def fails(self, table: Table) -> Expr:
        return self.match(table)[0].any(table, self._offends(table))

    def _offends(self, table: Table) -> Expr:
        condition = table.sql(self.condition, match=self.reference_dataset)
        theirs = (value for value in find([condition], "parsed") if "matched" in value.ops and logic.has_strays(value))
        return logic.any_of([null_decides(condition, self.nulls), table.misread_in_match, *map(logic.is_stray, theirs)])
