"""Checks against other datasets."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from sparkdq.core import AggregateCheck, Assessment, Table, sql
from sparkdq.core.fields import ColumnName, Name, Nulls
from sparkdq.plan import rows_where
from sparkdq.sql import logic
from sparkdq.sql.expression import TRUE

ReferenceName = Annotated[Name, Field(description="The name of a reference dataset given to the run.")]


class ForeignKeyCheck(AggregateCheck, name="foreign-key-check"):
    """Every key must be found in another dataset.

    Metrics: `missing_foreign_keys` (the rows whose key is not), `total_rows`, `missing_ratio`.
    """

    column: ColumnName
    reference_dataset: ReferenceName
    reference_column: Name = Field(description="The key's column in the reference.")
    nulls: Nulls = "fail"
    example = {"column": "customer_id", "reference_dataset": "customers", "reference_column": "id"}

    @property
    def expectation(self) -> str:
        return f"{self.column} in {self.reference_dataset}.{self.reference_column}"

    def assess(self, table: Table) -> Assessment:
        key = table.column(self.column)
        reference = table.reference(self.reference_dataset)
        found = reference.contains([reference.column(self.reference_column)], [key])
        if self.nulls == "pass":
            found = logic.any_of([found, logic.is_null(key)])
        missing, total = rows_where(logic.negate(found)), rows_where(TRUE)
        ratio = sql("coalesce(:missing / :total, 0)", missing=missing, total=total)
        return Assessment(
            sql(":missing = 0", missing=missing),
            {"missing_foreign_keys": missing, "total_rows": total, "missing_ratio": ratio},
            per=table.forms(key),
        )
