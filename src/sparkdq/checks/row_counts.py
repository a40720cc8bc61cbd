"""Checks on the number of rows."""

from __future__ import annotations

from typing import Annotated, Self

from pydantic import Field, model_validator

from sparkdq.checks.ranges import Range
from sparkdq.core import AggregateCheck, Assessment, Table, sql
from sparkdq.core.fields import Count, PositiveCount
from sparkdq.sql.functions.aggregates import ROW_COUNT

_FEWEST, _MOST = (
    Field(description="The fewest rows that pass."),
    Field(description="The most rows that pass."),
)


class RowCountCheck(AggregateCheck):
    @property
    def range(self) -> Range:
        return Range(vars(self).get("min_count"), vars(self).get("max_count"))

    @property
    def expectation(self) -> str:
        return self.range.describe("rows")

    @model_validator(mode="after")
    def _bounds_are_in_order(self) -> Self:
        self.range.validate("count")
        return self

    def assess(self, table: Table) -> Assessment:
        bounds = {"min_expected": self.range.low, "max_expected": self.range.high}
        expected = {name: bound for name, bound in bounds.items() if bound is not None}
        return Assessment(self.range.contains(ROW_COUNT), {"actual_row_count": ROW_COUNT, **expected})


class RowCountMinCheck(RowCountCheck, name="row-count-min-check"):
    """There must be at least so many rows. Metrics: `actual_row_count`, `min_expected`."""

    min_count: Annotated[PositiveCount, _FEWEST]
    example = {"min_count": 1000}


class RowCountMaxCheck(RowCountCheck, name="row-count-max-check"):
    """There must be at most so many rows. Metrics: `actual_row_count`, `max_expected`."""

    max_count: Annotated[PositiveCount, _MOST]
    example = {"max_count": 1000000}


class RowCountBetweenCheck(RowCountCheck, name="row-count-between-check"):
    """The number of rows must lie in a range. Metrics: `actual_row_count`, `min_expected`, `max_expected`."""

    min_count: Annotated[Count, _FEWEST]
    max_count: Annotated[Count, _MOST]
    example = {"min_count": 1000, "max_count": 5000}


class RowCountExactCheck(AggregateCheck, name="row-count-exact-check"):
    """There must be exactly so many rows. Metrics: `actual_row_count`, `expected_row_count`."""

    expected_count: Count = Field(description="The number of rows.")
    example = {"expected_count": 24}

    @property
    def expectation(self) -> str:
        return f"rows = {self.expected_count}"

    def assess(self, table: Table) -> Assessment:
        return Assessment(
            sql("count(*) = :expected", expected=self.expected_count),
            {"actual_row_count": ROW_COUNT, "expected_row_count": self.expected_count},
        )
