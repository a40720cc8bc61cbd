"""Lower and upper bounds on numbers, dates and timestamps."""

from __future__ import annotations

from typing import Annotated, Self

from pydantic import Field, model_validator

from sparkdq.checks.ranges import Range, Time
from sparkdq.core import Expr, Table, ValueCheck
from sparkdq.core.fields import ColumnNames, Inclusive, InclusivePair, Number
from sparkdq.sql import types

_LOWER, _UPPER = Field(description="The lower bound."), Field(description="The upper bound.")


class BoundCheck(ValueCheck):
    columns: ColumnNames

    @property
    def range(self) -> Range:
        parameters = vars(self)
        return Range(parameters.get("min_value"), parameters.get("max_value"), parameters["inclusive"])

    @property
    def expectation(self) -> str:
        return self.range.describe(self.subject)

    @model_validator(mode="after")
    def _bounds_are_in_order(self) -> Self:
        self.range.validate("value")
        return self


class NumericCheck(BoundCheck):
    def accepts(self, value: Expr, table: Table) -> Expr:
        return self.range.contains_number(value)


class DateCheck(BoundCheck):
    def accepts(self, value: Expr, table: Table) -> Expr:
        return self.range.contains_time(value, types.DATE)


class TimestampCheck(BoundCheck):
    def accepts(self, value: Expr, table: Table) -> Expr:
        return self.range.contains_time(value, types.TIMESTAMP)


class NumericMinCheck(NumericCheck, name="numeric-min-check"):
    """Numbers must be above a bound. NaN fails, and so does text that is not a number."""

    min_value: Annotated[Number, _LOWER]
    inclusive: Inclusive = False
    example = {"columns": ["price"], "min_value": 0}


class NumericMaxCheck(NumericCheck, name="numeric-max-check"):
    """Numbers must be below a bound. NaN fails, and so does text that is not a number."""

    max_value: Annotated[Number, _UPPER]
    inclusive: Inclusive = False
    example = {"columns": ["discount"], "max_value": 0.5, "inclusive": True}


class NumericBetweenCheck(NumericCheck, name="numeric-between-check"):
    """Numbers must lie between two bounds. NaN fails, and so does text that is not a number."""

    min_value: Annotated[Number, _LOWER]
    max_value: Annotated[Number, _UPPER]
    inclusive: InclusivePair = (False, False)
    example = {"columns": ["quantity"], "min_value": 1, "max_value": 50, "inclusive": True}


class DateMinCheck(DateCheck, name="date-min-check"):
    """Values, cast to dates, must be after a bound."""

    min_value: Annotated[Time, _LOWER]
    inclusive: Inclusive = False
    example = {"columns": ["ordered_on"], "min_value": "2020-01-01", "inclusive": True}


class DateMaxCheck(DateCheck, name="date-max-check"):
    """Values, cast to dates, must be before a bound."""

    max_value: Annotated[Time, _UPPER]
    inclusive: Inclusive = False
    example = {"columns": ["born_on"], "max_value": "2010-01-01"}


class DateBetweenCheck(DateCheck, name="date-between-check"):
    """Values, cast to dates, must lie between two bounds."""

    min_value: Annotated[Time, _LOWER]
    max_value: Annotated[Time, _UPPER]
    inclusive: InclusivePair = (False, False)
    example = {
        "columns": ["booked_on"],
        "min_value": "2024-01-01",
        "max_value": "2024-12-31",
        "inclusive": True,
    }


class TimestampMinCheck(TimestampCheck, name="timestamp-min-check"):
    """Values, cast to timestamps, must be after a bound. A bound with no offset is in the run's time zone."""

    min_value: Annotated[Time, _LOWER]
    inclusive: Inclusive = False
    example = {"columns": ["created_at"], "min_value": "2024-01-01 00:00:00", "inclusive": True}


class TimestampMaxCheck(TimestampCheck, name="timestamp-max-check"):
    """Values, cast to timestamps, must be before a bound. A bound with no offset is in the run's time zone."""

    max_value: Annotated[Time, _UPPER]
    inclusive: Inclusive = False
    example = {"columns": ["closed_at"], "max_value": "2025-01-01T00:00:00Z"}


class TimestampBetweenCheck(TimestampCheck, name="timestamp-between-check"):
    """Values, cast to timestamps, must lie between two bounds, by default in the run's time zone."""

    min_value: Annotated[Time, _LOWER]
    max_value: Annotated[Time, _UPPER]
    inclusive: InclusivePair = (False, False)
    example = {
        "columns": ["clicked_at"],
        "min_value": "2024-06-01 00:00:00",
        "max_value": "2024-06-02 00:00:00",
        "inclusive": [True, False],
    }
