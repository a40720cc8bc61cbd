"""Checks against the run's `now`."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from sparkdq.core import AggregateCheck, Assessment, Expr, Table, sql
from sparkdq.core.fields import AnyCase, ColumnName, PositiveCount
from sparkdq.sql.coercion import cast, read_as
from sparkdq.sql.syntax.literals import duration
from sparkdq.sql.types import STRING, TIMESTAMP


def moved(instant: Expr, op: Literal["+", "-"], amount: Expr) -> Expr:
    """Days and longer units follow the calendar. Shorter ones are elapsed time, even 24 hours of them."""
    if amount.type.kind == "year_month" or amount.type.names[0] == "day":
        return sql(f":instant {op} :amount", instant=instant, amount=amount)
    return sql(f"timestamp_micros(unix_micros(:instant) {op} :micros)", instant=instant, micros=amount.value)


class FreshnessCheck(AggregateCheck, name="freshness-check"):
    """The newest value must be recent. It fails if there is no value, or if one is not a time.

    Metrics: `max_timestamp` (in the run's time zone), `freshness_threshold`, and `unreadable_values` if any.
    """

    column: ColumnName
    interval: PositiveCount = Field(description="How many periods old the newest value may be.")
    period: Annotated[Literal["year", "month", "week", "day", "hour", "minute", "second"], AnyCase] = Field(
        description="The unit of `interval`."
    )
    example = {"column": "loaded_at", "interval": 2, "period": "day"}

    @property
    def expectation(self) -> str:
        return f"newest {self.column} within {self.interval} {self.period}{'s' * (self.interval > 1)}"

    def assess(self, table: Table) -> Assessment:
        value = table.column(self.column)
        time = read_as(value, TIMESTAMP)
        newest = sql("max(:time)", time=time)
        oldest_allowed = moved(table.now, "-", duration((self.interval, self.period)))
        return Assessment(
            sql(":newest >= :oldest_allowed", newest=newest, oldest_allowed=oldest_allowed),
            {"max_timestamp": cast(newest, STRING), "freshness_threshold": f"{self.interval} {self.period}"},
            unreadable=sql(":value IS NOT NULL AND :time IS NULL", value=value, time=time),
        )
