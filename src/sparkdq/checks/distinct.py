"""Checks on how many values or rows are distinct."""

from __future__ import annotations

from pydantic import Field

from sparkdq.core import AggregateCheck, Assessment, Table, sql
from sparkdq.core.fields import ColumnName, ColumnNames, Nulls, Ratio
from sparkdq.plan.measures import count_distinct, count_repeated
from sparkdq.sql.functions.aggregates import ROW_COUNT


class DistinctRatioCheck(AggregateCheck, name="distinct-ratio-check"):
    """A share of the values that are not NULL must be distinct. With no such values the ratio is 0.

    Metrics: `distinct_count`, `row_count`, `distinct_ratio`, `min_expected_ratio`.
    """

    column: ColumnName
    min_ratio: Ratio = Field(description="The least ratio of distinct values to values.")
    example = {"column": "session_id", "min_ratio": 0.2}

    @property
    def expectation(self) -> str:
        return f">= {self.min_ratio * 100:g}% of {self.column} distinct"

    def assess(self, table: Table) -> Assessment:
        key = table.identifier(self.column)
        distinct, values = count_distinct(table, [key]), sql("count(:key)", key=key)
        ratio = sql("coalesce(:distinct / :values, 0)", distinct=distinct, values=values)
        metrics = {
            "distinct_count": distinct,
            "row_count": values,
            "distinct_ratio": ratio,
            "min_expected_ratio": self.min_ratio,
        }
        return Assessment(sql(":ratio >= :least", ratio=ratio, least=self.min_ratio), metrics)


class UniqueRatioCheck(AggregateCheck, name="unique-ratio-check"):
    """The distinct values, NULL aside, must number a share of all rows. With no rows the ratio is 0.

    Metrics: `column`, `total_count`, `unique_count`, `actual_ratio`, `min_required_ratio`.
    """

    column: ColumnName
    min_ratio: Ratio = Field(description="The least ratio of distinct values to rows.")
    example = {"column": "email", "min_ratio": 0.99}

    @property
    def expectation(self) -> str:
        return f"distinct {self.column} >= {self.min_ratio * 100:g}% of rows"

    def assess(self, table: Table) -> Assessment:
        distinct = count_distinct(table, [table.identifier(self.column)])
        ratio = sql("coalesce(:distinct / count(*), 0)", distinct=distinct)
        metrics = {
            "column": self.column,
            "total_count": ROW_COUNT,
            "unique_count": distinct,
            "actual_ratio": ratio,
            "min_required_ratio": self.min_ratio,
        }
        return Assessment(sql(":ratio >= :least", ratio=ratio, least=self.min_ratio), metrics)


class UniqueRowsCheck(AggregateCheck, name="unique-rows-check"):
    """No two rows may be equal. Metrics: `duplicate_row_groups`, `checked_columns`."""

    subset_columns: ColumnNames | None = Field(default=None, description="The columns to compare; by default all.")
    nulls: Nulls = Field(default="fail", description="`fail`: NULL equals NULL. `pass`: a key with a NULL is unique.")
    example = {"subset_columns": ["order_id", "line"]}

    @property
    def expectation(self) -> str:
        return f"{', '.join(self.subset_columns or ['rows'])} unique"

    def assess(self, table: Table) -> Assessment:
        names = self.subset_columns or table.schema.names
        groups = count_repeated(table, [table.identifier(name) for name in names], with_nulls=self.nulls == "fail")
        metrics = {"duplicate_row_groups": groups, "checked_columns": list(names)}
        return Assessment(sql(":groups = 0", groups=groups), metrics)
