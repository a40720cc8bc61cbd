"""Parts of dates and timestamps."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from sparkdq.sql import types
from sparkdq.sql.binder import sql
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr, literal
from sparkdq.sql.functions.times import as_time, as_timestamp, keyword
from sparkdq.sql.registry import function
from sparkdq.sql.types import DATE, INT, TIMESTAMP, TINYINT

_SECONDS = types.decimal(8, 6)
# Each unit, and its other spellings.
_FIELDS = {
    "year": "y years yr yrs",
    "yearofweek": "",
    "quarter": "qtr",
    "month": "mon mons months",
    "week": "w weeks",
    "day": "d days",
    "dayofweek": "dow",
    "dayofweek_iso": "dow_iso",
    "doy": "",
    "hour": "h hours hr hrs",
    "minute": "m min mins minutes",
    "second": "s sec seconds secs",
}
_DATE_STEPS = {"year": "yyyy yy", "quarter": "", "month": "mm mon", "week": ""}
_TIME_STEPS = {"day": "dd", "hour": "", "minute": "", "second": "", "millisecond": "", "microsecond": ""}


def _unit(name: Expr, known: Mapping[str, str]) -> str:
    spelling = keyword(name, "the unit").lower()
    for unit, others in known.items():
        if spelling in (unit, *others.split()):
            return unit
    raise TypeMismatchError(f"the unit must be one of {', '.join(known)}.")


def _of_date(op: str, date: Expr) -> Expr:
    return Expr(op, [as_time(date, DATE)], DATE if op == "last_day" else INT)


def _of_clock(op: str, time: Expr) -> Expr:
    return Expr(op, [as_timestamp(time)], INT)


for _op in ("year", "quarter", "month", "dayofweek", "weekday", "dayofyear", "weekofyear", "last_day"):
    function(_op)(partial(_of_date, _op))
function("day", "dayofmonth")(partial(_of_date, "day"))
for _op in ("hour", "minute", "second"):
    function(_op)(partial(_of_clock, _op))


@function("extract", "date_part", "datepart")
def _extract(name: Expr, source: Expr) -> Expr:
    field = _unit(name, _FIELDS)
    if source.type.is_interval:
        return _of_interval(field, source)
    match field:
        case "second":
            return Expr("clock_seconds", [as_timestamp(source)], _SECONDS)
        case "hour" | "minute":
            return _of_clock(field, source)
        case "dayofweek_iso":
            return sql("weekday(:source) + 1", source=source)
    return _of_date({"week": "weekofyear", "doy": "dayofyear"}.get(field, field), source)


def _of_interval(field: str, amount: Expr) -> Expr:
    units = types.YEAR_MONTH_UNITS if amount.type.kind == "year_month" else types.DAY_TIME_UNITS
    first, last = map(units.index, amount.type.names)
    if field not in units[first : last + 1]:
        raise TypeMismatchError(f"an {amount.type} has no {field}.")
    type = INT if field == units[0] else _SECONDS if field == "second" else TINYINT
    return Expr("interval_part", [amount], type, field)


@function("trunc")
def _trunc(date: Expr, unit: Expr) -> Expr:
    return Expr("trunc", [as_time(date, DATE), literal(_unit(unit, _DATE_STEPS))], DATE)


@function("date_trunc")
def _date_trunc(unit: Expr, time: Expr) -> Expr:
    step = _unit(unit, _DATE_STEPS | _TIME_STEPS)
    if step in _DATE_STEPS:
        return as_time(_trunc(as_time(time, TIMESTAMP), unit), TIMESTAMP)
    return Expr("date_trunc", [literal(step), as_time(time, TIMESTAMP)], TIMESTAMP)
