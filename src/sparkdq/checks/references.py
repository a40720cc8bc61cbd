"""Checks against other datasets."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from sparkdq.core import AggregateCheck, Assessment, Table, sql
from sparkdq.core.fields import ColumnName, Name, Nulls
from sparkdq.sql import logic
from sparkdq.sql.expression import TRUE
from sparkdq.sql.functions.aggregates import ROW_COUNT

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
        among = logic.is_not_null(key) if self.nulls == "pass" else TRUE
        missing = table.count_absent([key], reference, [reference.column(self.reference_column)], among)
        ratio = sql("coalesce(:missing / count(*), 0)", missing=missing)
        return Assessment(
            sql(":missing = 0", missing=missing),
            {"missing_foreign_keys": missing, "total_rows": ROW_COUNT, "missing_ratio": ratio},
        )
