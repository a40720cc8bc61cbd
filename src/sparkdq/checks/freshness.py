"""Checks against the run's `now`."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from sparkdq.checks.ranges import ordered
from sparkdq.core import AggregateCheck, Assessment, Expr, Table, ValueCheck, sql
from sparkdq.core.fields import AnyCase, ColumnName, ColumnNames, PositiveCount, must
from sparkdq.exceptions import InvalidSQLExpressionError
from sparkdq.sql.coercion import cast, read_as
from sparkdq.sql.syntax.literals import duration, parse_duration
from sparkdq.sql.types import DATE, STRING, TIMESTAMP


def _is_duration(text: str) -> bool:
    try:
        amount = parse_duration(text)
    except InvalidSQLExpressionError:
        return False
    longest = duration((1000, "year") if amount.type.kind == "year_month" else (365_250, "day"))
    return bool(0 <= amount.value <= longest.value)


Duration = Annotated[str, must('be a duration from 0 to 1000 years, such as "30 days" or "2 hours"', _is_duration)]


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
    whole_days: bool = Field(default=False, description="Whether a value of type date counts as the end of its day.")
    example = {"column": "loaded_at", "interval": 2, "period": "day"}

    @property
    def expectation(self) -> str:
        return f"newest {self.column} within {self.interval} {self.period}{'s' if self.interval > 1 else ''}"

    def assess(self, table: Table) -> Assessment:
        value = table.column(self.column)
        time = read_as(value, TIMESTAMP)
        newest = sql("max(:time)", time=time)
        oldest_allowed = moved(table.now, "-", duration((self.interval, self.period)))
        is_day = self.whole_days and value.type == DATE
        latest = moved(newest, "+", duration((1, "day"))) if is_day else newest
        return Assessment(
            sql(":latest >= :oldest_allowed", latest=latest, oldest_allowed=oldest_allowed),
            {"max_timestamp": cast(newest, STRING), "freshness_threshold": f"{self.interval} {self.period}"},
            unreadable=sql(":value IS NOT NULL AND :time IS NULL", value=value, time=time),
        )


class NotInFutureCheck(ValueCheck, name="not-in-future-check"):
    """No time may be later than now. A date counts as its midnight, in the run's time zone."""

    columns: ColumnNames
    grace: Duration = Field(default="0 seconds", description="How far ahead a time may be, such as `5 minutes`.")
    example = {"columns": ["created_at"], "grace": "5 minutes"}

    @property
    def expectation(self) -> str:
        return f"{self.subject} <= now" + (f" + {self.grace}" if parse_duration(self.grace).value else "")

    def accepts(self, value: Expr, table: Table) -> Expr:
        return ordered("<=", read_as(value, TIMESTAMP), moved(table.now, "+", parse_duration(self.grace)))


class MaxAgeCheck(ValueCheck, name="max-age-check"):
    """No time may be older than an age. A date counts as its midnight, in the run's time zone.

    Days and longer units follow the calendar. Shorter ones are elapsed time.
    """

    columns: ColumnNames
    age: Duration = Field(description="How old a time may be, such as `30 days` or `1 hour 30 minutes`.")
    example = {"columns": ["updated_at"], "age": "30 days"}

    @property
    def expectation(self) -> str:
        return f"{self.subject} >= now - {self.age}"

    def accepts(self, value: Expr, table: Table) -> Expr:
        return ordered(">=", read_as(value, TIMESTAMP), moved(table.now, "-", parse_duration(self.age)))
