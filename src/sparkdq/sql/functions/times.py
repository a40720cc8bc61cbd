"""Arithmetic on dates, timestamps and intervals."""

from __future__ import annotations

from sparkdq.sql import logic, types
from sparkdq.sql.binder import sql
from sparkdq.sql.coercion import cast, coerce, common_type
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr, literal, null
from sparkdq.sql.registry import constant, function, primitive
from sparkdq.sql.syntax.literals import UNITS, duration
from sparkdq.sql.types import BIGINT, BOOLEAN, DATE, DOUBLE, INT, TIMESTAMP, TIMESTAMP_NTZ, DataType

MAX_DAYS = 36_524_250
"""A time more than 100,000 years from 1970 is NULL. Within that, neither engine's calendar overflows."""

_DAY = UNITS["day"][0]
# So short a step from a date in range overflows nothing, and needs none of Spark's slow checked arithmetic.
_FEW_DAYS = 100_000
_WHOLE_INTERVALS = {"day_time": types.interval("day", "second"), "year_month": types.interval("year", "month")}
_STEPS = {**{unit: (1, unit) for unit in UNITS}, "quarter": (3, "month"), "dayofyear": (1, "day")}

primitive("unix_micros", TIMESTAMP, returns=BIGINT)
primitive("unix_date", DATE, returns=INT)


def in_range(time: Expr) -> Expr:
    """The time, or NULL if it is too far off for a calendar."""
    source = time.args[0] if time.op == "cast" and time.args[0].type.is_temporal else time
    return time if source.is_literal or source.op == "in_range" else Expr("in_range", [time], time.type)


def as_time(value: Expr, type: DataType) -> Expr:
    """An argument as a time of one type, in range."""
    return coerce(in_range(value), type) if value.type.is_temporal else in_range(coerce(value, type))


def as_timestamp(value: Expr) -> Expr:
    """An argument as either type of timestamp."""
    return as_time(value, TIMESTAMP_NTZ if value.type == TIMESTAMP_NTZ else TIMESTAMP)


def whole(number: Expr, type: DataType) -> Expr:
    # Spark refuses a BIGINT for days, but it is the type that whole numbers from Python and text files have.
    if number.type.is_number and not number.type.is_integer:
        raise TypeMismatchError("a whole number is needed.")
    return coerce(number, type)


def keyword(value: Expr, what: str) -> str:
    """A text constant that names something, such as a unit."""
    if not isinstance(text := constant(value, what).value, str):
        raise TypeMismatchError(f"{what} must be text.")
    return text


@function("timestamp_micros")
def timestamp_micros(micros: Expr) -> Expr:
    return in_range(Expr("timestamp_micros", [whole(micros, BIGINT)], TIMESTAMP))


@function("date_from_unix_date")
def _date_from_unix_date(days: Expr) -> Expr:
    return in_range(Expr("date_from_unix_date", [coerce(days, INT)], DATE))


@function("date_add", "dateadd")
def _date_add(date: Expr, days: Expr) -> Expr:
    return _move_date("+", date, whole(days, INT))


@function("date_sub")
def _date_sub(date: Expr, days: Expr) -> Expr:
    return _move_date("-", date, whole(days, INT))


def _move_date(op: str, date: Expr, days: Expr) -> Expr:
    if days.is_literal and not days.is_null and abs(days.value) < _FEW_DAYS:
        return Expr("date_add", [as_time(date, DATE), literal(days.value if op == "+" else -days.value)], DATE)
    return sql(f"date_from_unix_date(unix_date(:date) {op} :days)", date=date, days=days)


@function("datediff", "date_diff")
def _datediff(end: Expr, start: Expr) -> Expr:
    return sql("unix_date(:end) - unix_date(:start)", end=end, start=start)


@function("add_months")
def _add_months(date: Expr, months: Expr) -> Expr:
    return _shift("+", as_time(date, DATE), _scale("*", duration((1, "month")), coerce(months, INT)))


@function("months_between")
def _months_between(end: Expr, start: Expr, rounded: Expr | None = None) -> Expr:
    rounded = constant(coerce(literal(True) if rounded is None else rounded, BOOLEAN), "the choice to round")
    return Expr("months_between", [as_time(end, TIMESTAMP), as_time(start, TIMESTAMP), rounded], DOUBLE)


@function("timestampadd")
def _timestampadd(unit: Expr, count: Expr, time: Expr) -> Expr:
    return _shift("+", as_timestamp(time), _scale("*", _step(unit), coerce(count, BIGINT)))


@function("timestampdiff")
def _timestampdiff(unit: Expr, start: Expr, end: Expr) -> Expr:
    step = _step(unit)
    if unit.value == "dayofyear":
        raise TypeMismatchError("dayofyear is not a unit of a difference.")
    return Expr("timestampdiff", [step, as_time(start, TIMESTAMP), as_time(end, TIMESTAMP)], BIGINT, unit.value)


def _step(unit: Expr) -> Expr:
    if keyword(unit, "the unit") not in _STEPS:
        raise TypeMismatchError(f"the unit must be one of {', '.join(_STEPS)}.")
    return duration(_STEPS[unit.value])


@function("make_date")
def _make_date(year: Expr, month: Expr, day: Expr) -> Expr:
    year, month, day = (coerce(part, INT) for part in (year, month, day))
    first = sql("add_months(DATE '1970-01-01', (:year - 1970) * 12 + (:month - 1))", year=year, month=month)
    exists = sql(":month BETWEEN 1 AND 12 AND :day BETWEEN 1 AND day(last_day(:on))", month=month, day=day, on=first)
    return logic.when(exists, sql("date_add(:first, :day - 1)", first=first, day=day))


def calculate(op: str, left: Expr, right: Expr) -> Expr:
    """Arithmetic in which a side is a time or an interval."""
    if (op == "+" and right.type.is_temporal) or (op == "*" and right.type.is_interval):
        left, right = right, left
    if op in ("+", "-"):
        if left.type == DATE and right.type.is_integer:
            return (_date_add if op == "+" else _date_sub)(left, right)
        if left.type.is_temporal and right.type.is_interval:
            return _shift(op, left, right)
        if left.type.is_interval and left.type.kind == right.type.kind:
            return Expr("add_intervals", [left, right], common_type(left.type, right.type), op)
    if op == "-" and left.type.is_temporal and right.type.is_temporal:
        common = TIMESTAMP_NTZ if TIMESTAMP_NTZ in (left.type, right.type) else common_type(left.type, right.type)
        type = types.interval("day") if common == DATE else _WHOLE_INTERVALS["day_time"]
        return Expr("subtract_times", [as_time(left, common), as_time(right, common)], type)
    if op in ("*", "/") and left.type.is_interval and (right.type.is_exact or right.type == DOUBLE):
        return _scale(op, left, right)
    raise TypeMismatchError("there is no such operation on times.")


def _shift(op: str, time: Expr, amount: Expr) -> Expr:
    if time.type == DATE and amount.type == types.interval("day"):
        known = amount.is_literal and not amount.is_null
        days = literal(amount.value // _DAY) if known else sql("extract(DAY FROM :amount)", amount=amount)
        return calculate(op, time, days)
    time = in_range(time)
    if time.type == DATE and amount.type.kind == "day_time":
        time = cast(time, TIMESTAMP)
    return in_range(Expr("shift_time", [time, amount], time.type, op))


def _scale(op: str, amount: Expr, factor: Expr) -> Expr:
    type = _WHOLE_INTERVALS[amount.type.kind]
    if amount.is_null or factor.is_null:
        return null(type)
    if op == "*" and amount.is_literal and factor.is_literal and factor.type.is_integer:
        total, limit = amount.value * factor.value, (INT if type.kind == "year_month" else BIGINT).limits[1]
        if abs(total) <= limit:
            return literal(total, type)
    return Expr("scale_interval", [amount, factor], type, op)
