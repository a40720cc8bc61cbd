"""Checks on a contract's dates, timestamps and times of day, which text may spell in a format of its own."""

from __future__ import annotations

import datetime as dt
import re
from functools import partial
from zoneinfo import ZoneInfo

from sparkdq.checks.lossless import fits
from sparkdq.checks.ranges import ordered
from sparkdq.core import Expr, Table, sql
from sparkdq.management.contracts.values import PropertyCheck
from sparkdq.sql import literal, logic
from sparkdq.sql.coercion import cast, read_as
from sparkdq.sql.expression import FALSE, TRUE
from sparkdq.sql.types import DATE, STRING, TIMESTAMP, TIMESTAMP_NTZ

FIRST_DAY = "1970-01-01 "
"""The day on which a time of day is read, as a format without a date also has it."""
_OFFSET_WITH_COLON = r"([+-][0-9]{2}):([0-9]{2})\z"
_OFFSET = r":[0-9]{2}(?:\.[0-9]+)? ?(?:Z|UTC|[+-][0-9]{2}(?::?[0-9]{2})?)\s*\z"
_NANOSECONDS = r"[0-9]{2}:?[0-9]{2}[.,][0-9]{6}0*[1-9]"
_PAST_THE_MICROSECOND = {"<=": "<", ">": ">="}
"""Text is read to the microsecond. These operators change for a time that lies after what is read."""


def spark_pattern(format: str) -> str:
    """A contract's time format as Spark's. Java would refuse or misread its `YYYY-MM-DDTHH:mm:ssZ`."""
    format = re.sub(r"(?i:yyyy)-MM-(?i:dd)", "yyyy-MM-dd", format)
    return re.sub(r"Z\Z", "X", format.replace("ddTHH", "dd'T'HH")) if "ddTHH" in format else format


class TemporalCheck(PropertyCheck):
    type: str
    format: str | None = None

    def written(self, value: Expr) -> tuple[Expr, str | None]:
        """The value in a form that has a date, and the format that it is in."""
        value = logic.original(value)
        format = self.format and spark_pattern(self.format)
        if format and value.type == STRING:
            if format[-1] == "X" and self.format and self.format[-1] == "Z":
                # ISO 8601 allows a colon in an offset, and `X` does not.
                value = sql(r"regexp_replace(:text, :offset, '$1$2')", text=value, offset=_OFFSET_WITH_COLON)
            return value, format
        if self.type != "time" or value.type.is_temporal:
            return value, format
        return sql(":day || trim(:clock)", day=FIRST_DAY, clock=cast(value, STRING)), None


class TimeTypeCheck(TemporalCheck):
    @property
    def expectation(self) -> str:
        return f"{self.column} of type {self.type}" + (f" ({self.format})" if self.format else "")

    def accepts(self, value: Expr, table: Table) -> Expr:
        source = logic.original(value)
        if self.type == "time" and source.type != STRING:
            return literal(source.type.kind == "other" and str(source.type).lower().startswith("time"))
        written, format = self.written(value)
        has_clock = sql("trim(:text) != ''", text=source) if self.type == "time" else TRUE
        if self.type == "timestamp" and written.type.is_temporal:
            return TRUE
        type = DATE if self.type == "date" else TIMESTAMP
        return logic.all_of([has_clock, fits(written, type, format, nanoseconds=type == TIMESTAMP)])


class TimeZoneCheck(PropertyCheck):
    has_zone: bool

    @property
    def expectation(self) -> str:
        return f"{self.column} {'with' if self.has_zone else 'without'} a time zone"

    def accepts(self, value: Expr, table: Table) -> Expr:
        zoned = _has_zone(logic.original(value))
        return zoned if self.has_zone else logic.negate(zoned)


class TimeBoundCheck(TemporalCheck):
    operator: str
    bound: dt.datetime
    zone: str | None = None
    """The zone of values and bounds that have no offset, if it is not the run's."""

    @property
    def expectation(self) -> str:
        bound = self.bound.date() if self.type == "date" else self.bound.timetz() if self.type == "time" else self.bound
        return f"{self.column} {self.operator} {bound}"

    def accepts(self, value: Expr, table: Table) -> Expr:
        written, format = self.written(value)
        within = partial(self._compare, written, format)
        if written.type != STRING or self.operator not in _PAST_THE_MICROSECOND:
            return within(self.operator)
        is_finer = sql(":text RLIKE :pattern", text=written, pattern=_NANOSECONDS)
        return logic.when(is_finer, within(_PAST_THE_MICROSECOND[self.operator]), within(self.operator))

    def _compare(self, written: Expr, format: str | None, operator: str) -> Expr:
        time = written
        if format and not written.type.is_temporal:
            time = sql("to_timestamp(:text, :format)", text=cast(written, STRING), format=format)
        elif not (written.type.is_temporal or written.type == STRING):
            return FALSE
        if self.zone is None:
            type = DATE if self.type == "date" else TIMESTAMP
            return ordered(operator, read_as(time, type), cast(literal(self.bound), type))
        zone = ZoneInfo(self.zone)
        instant = self.bound.astimezone(zone) if self.bound.tzinfo else self.bound.replace(tzinfo=zone)
        return logic.when(
            _has_zone(written),
            ordered(operator, read_as(time, TIMESTAMP), literal(instant)),
            ordered(operator, read_as(time, TIMESTAMP_NTZ), literal(instant.replace(tzinfo=None))),
        )


def _has_zone(value: Expr) -> Expr:
    if value.type == STRING:
        return sql(":text RLIKE :offset", text=value, offset=_OFFSET)
    return literal(value.type == TIMESTAMP)
