"""Dates, timestamps and intervals."""

from __future__ import annotations

from sparkdq.sql import types
from sparkdq.sql.binder import sql
from sparkdq.sql.coercion import TypeMismatchError, cast, coerce
from sparkdq.sql.expression import Expr
from sparkdq.sql.functions.registry import function, primitive
from sparkdq.sql.syntax.literals import UNITS
from sparkdq.sql.types import BIGINT, DATE, INT, TIMESTAMP

primitive("unix_micros", TIMESTAMP, returns=BIGINT)
primitive("timestamp_micros", BIGINT, returns=TIMESTAMP)
primitive("unix_date", DATE, returns=INT)
primitive("date_from_unix_date", INT, returns=DATE)


@function("date_add", "dateadd")
def _date_add(date: Expr, days: Expr) -> Expr:
    return sql("date_from_unix_date(unix_date(:date) + :days)", date=date, days=_days(days))


@function("date_sub")
def _date_sub(date: Expr, days: Expr) -> Expr:
    return sql("date_from_unix_date(unix_date(:date) - :days)", date=date, days=_days(days))


def _days(days: Expr) -> Expr:
    # Spark refuses a BIGINT here, but it is the type that whole numbers from Python and text files have.
    if days.type.is_number and not days.type.is_integer:
        raise TypeMismatchError("the days must be a whole number.")
    return coerce(days, INT)


@function("datediff", "date_diff")
def _datediff(end: Expr, start: Expr) -> Expr:
    return sql("unix_date(:end) - unix_date(:start)", end=end, start=start)


def calculate(op: str, left: Expr, right: Expr) -> Expr:
    """Arithmetic in which a side is a time or an interval."""
    if op == "+" and right.type.is_temporal and not left.type.is_temporal:
        left, right = right, left
    if op in ("+", "-") and left.type == DATE and right.type.is_integer:
        return (_date_add if op == "+" else _date_sub)(left, right)
    if op in ("+", "-") and left.type.is_temporal and right.type.is_interval:
        return _shift(left, right if op == "+" else sql("-:amount", amount=right))
    raise TypeMismatchError("there is no such operation on times.")


def _shift(time: Expr, amount: Expr) -> Expr:
    if time.type == DATE and amount.type == types.interval("day") and amount.is_literal and not amount.is_null:
        return sql("date_add(:time, :days)", time=time, days=amount.value // UNITS["day"][0])
    if time.type == DATE and amount.type.kind == "day_time":
        time = cast(time, TIMESTAMP)
    return Expr("shift_time", [time, amount], time.type)
