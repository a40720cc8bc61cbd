"""Checks on how much of a column is filled."""

from __future__ import annotations

from typing import Any

from pydantic import Field

from sparkdq.core import AggregateCheck, Assessment, Table, sql
from sparkdq.core.fields import ColumnName, ColumnNames, Ratio
from sparkdq.sql import logic
from sparkdq.sql.functions.aggregates import ROW_COUNT


class ColumnsAreCompleteCheck(AggregateCheck, name="columns-are-complete-check"):
    """The columns must have no NULL at all. Metrics: `null_counts`, `failed_columns`."""

    columns: ColumnNames
    example = {"columns": ["id", "amount"]}

    @property
    def expectation(self) -> str:
        return f"no NULL in {', '.join(self.columns)}"

    def assess(self, table: Table) -> Assessment:
        nulls = {name: sql("count_if(:value IS NULL)", value=table.column(name)) for name in self.columns}
        return Assessment(logic.all_of(sql(":n = 0", n=count) for count in nulls.values()), {"null_counts": nulls})

    def reported(self, metrics: dict[str, Any]) -> dict[str, Any]:
        return metrics | {"failed_columns": [name for name, count in metrics["null_counts"].items() if count]}


class CompletenessRatioCheck(AggregateCheck, name="completeness-ratio-check"):
    """A share of the rows must have a value. With no rows the ratio is 1.

    Metrics: `column`, `total_count`, `non_null_count`, `min_required_ratio`, `actual_ratio`.
    """

    column: ColumnName
    min_ratio: Ratio = Field(description="The least share of rows that are not NULL.")
    example = {"column": "email", "min_ratio": 0.95}

    @property
    def expectation(self) -> str:
        return f"{self.column} filled in >= {self.min_ratio * 100:g}% of rows"

    def assess(self, table: Table) -> Assessment:
        filled = sql("count(:value)", value=table.column(self.column))
        ratio = sql("coalesce(:filled / count(*), 1)", filled=filled)
        metrics = {
            "column": self.column,
            "total_count": ROW_COUNT,
            "non_null_count": filled,
            "min_required_ratio": self.min_ratio,
            "actual_ratio": ratio,
        }
        return Assessment(sql(":ratio >= :least", ratio=ratio, least=self.min_ratio), metrics)
