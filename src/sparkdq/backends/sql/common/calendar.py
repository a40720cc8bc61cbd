"""Parts of times, and arithmetic on times."""

from __future__ import annotations

from collections.abc import Callable

from sparkdq.backends.sql.common.clock import DAY, SECOND, Clock, with_clock
from sparkdq.backends.sql.common.dialect import COMMON
from sparkdq.sql import Expr, types
from sparkdq.sql.functions.times import MAX_DAYS
from sparkdq.sql.syntax.literals import UNITS

_DATE_PARTS: dict[str, Callable[[Clock, str], str]] = {
    "year": lambda clock, date: clock.year(date),
    "yearofweek": lambda clock, date: clock.year(date, "isoyear"),
    "quarter": lambda clock, date: clock.part("quarter", date),
    "month": lambda clock, date: clock.part("month", date),
    "weekofyear": lambda clock, date: clock.part("week", date),
    "day": lambda clock, date: clock.part("day", date),
    "dayofyear": lambda clock, date: clock.part("doy", date),
    "dayofweek": lambda clock, date: f"({clock.part('dow', date)} + 1)",
    "weekday": lambda clock, date: f"({clock.part('isodow', date)} - 1)",
    "last_day": lambda clock, date: _last_day(date),
}
# A longer step leaves the range of times from anywhere in it.
_LONGEST_STEP = {"day_time": (2 * MAX_DAYS + 2) * DAY, "year_month": 200_001 * 12}

COMMON.template("date_add", "({} + {})")


def as_seconds(micros: str) -> str:
    """Less than a minute's microseconds, as the decimal that Spark gives."""
    return f"CAST(CAST({micros} AS decimal(8,0)) * 0.000001 AS decimal(8,6))"


def _last_day(date: str) -> str:
    return f"(CAST(date_trunc('month', CAST({date} AS timestamp)) + INTERVAL '1 month' AS date) - 1)"


@COMMON.composes(*_DATE_PARTS)
@with_clock
def _date_part(clock: Clock, node: Expr) -> str:
    return _DATE_PARTS[node.op](clock, clock.compile(node.args[0]))


@COMMON.composes("hour", "minute", "second", "clock_seconds")
@with_clock
def _clock_part(clock: Clock, node: Expr) -> str:
    wall = clock.wall_of(node.args[0])
    if node.op in ("hour", "minute"):
        return clock.part(node.op, wall)
    micros = clock.part("microseconds", wall)
    return clock.quotient(micros, SECOND) if node.op == "second" else as_seconds(micros)


@COMMON.composes("trunc")
@with_clock
def _trunc(clock: Clock, node: Expr) -> str:
    date, unit = clock.compile(node.args[0]), node.args[1].value
    if unit == "week":
        return clock.let(date, lambda date: f"({date} - {_DATE_PARTS['weekday'](clock, date)})")
    return f"CAST(date_trunc('{unit}', CAST({date} AS timestamp)) AS date)"


@COMMON.composes("date_trunc")
@with_clock
def _date_trunc(clock: Clock, node: Expr) -> str:
    unit, instant = node.args[0].value, clock.compile(node.args[1])
    zone = clock.zone if UNITS[unit][0] > SECOND else "UTC"
    return clock.move_wall_clock(instant, zone, lambda wall: f"date_trunc('{unit}', {wall})")


@COMMON.composes("shift_time")
@with_clock
def _shift_time(clock: Clock, node: Expr) -> str:
    """Months and whole days move the wall clock. The rest is elapsed time."""
    time, amount = clock.compile(node.args[0]), node.args[1]
    sign, longest = node.value, _LONGEST_STEP[amount.type.kind]
    constant = amount.value if amount.is_literal else None
    units = clock.compile(amount)
    if constant is None or abs(constant) > longest:
        units = clock.within(units, -longest, longest)
    units = units if sign == "+" else f"(-{units})"

    def move(instant: str, zone: str, step: Callable[[str], str]) -> str:
        return clock.move_wall_clock(instant, zone, step) if node.type == types.TIMESTAMP else step(instant)

    if amount.type.kind == "year_month":
        moved = move(time, clock.zone, lambda wall: f"({wall} + {units} * INTERVAL '1 month')")
        return f"CAST({moved} AS date)" if node.type == types.DATE else moved
    if clock.zone == "UTC" or node.type != types.TIMESTAMP or (constant is not None and abs(constant) < DAY):
        return move(time, "UTC", lambda wall: clock.plus_micros(wall, units))

    def shifted(micros: str) -> str:
        moved = move(time, clock.zone, lambda wall: f"({wall} + {clock.quotient(micros, DAY)} * INTERVAL '1 day')")
        return move(moved, "UTC", lambda wall: clock.plus_micros(wall, f"({micros} % {DAY})"))

    return clock.let(units, shifted)


@COMMON.composes("subtract_times")
@with_clock
def _subtract_times(clock: Clock, node: Expr) -> str:
    if node.args[0].type == types.DATE:
        return "(CAST({} - {} AS bigint) * {})".format(*map(clock.compile, node.args), DAY)
    return _elapsed(clock, clock.wall_of(node.args[1]), clock.wall_of(node.args[0]))


def _elapsed(clock: Clock, start: str, end: str) -> str:
    return f"({clock.micros(end)} - {clock.micros(start)})"


def _months_apart(clock: Clock, first: str, last: str) -> str:
    years = f"({clock.year(last)} - {clock.year(first)})"
    return f"({years} * 12 + {clock.part('month', last)} - {clock.part('month', first)})"


@COMMON.composes("timestampdiff")
@with_clock
def _timestampdiff(clock: Clock, node: Expr) -> str:
    step = node.args[0]
    start, end = map(clock.wall_of, node.args[1:])
    if step.type.kind == "day_time":
        return clock.quotient(_elapsed(clock, start, end), step.value)

    def whole_months(start: str) -> str:
        def until(last: str) -> str:
            days = f"{clock.part('day', last)} - {clock.part('day', start)}"
            return clock.quotient(f"({_months_apart(clock, start, last)} * 32 + {days})", 32 * step.value)

        whole_days = clock.quotient(_elapsed(clock, start, end), DAY)
        return clock.let(f"(CAST({start} AS date) + CAST({whole_days} AS integer))", until)

    return f"CAST({clock.let(start, whole_months)} AS bigint)"


@COMMON.composes("months_between")
@with_clock
def _months_between(clock: Clock, node: Expr) -> str:
    def date(instant: str) -> str:
        return f"CAST({clock.to_wall_clock(instant, clock.zone)} AS date)"

    def seconds_into_month(instant: str) -> str:
        midnight = clock.to_instant(f"CAST({date(instant)} AS timestamp)", clock.zone)
        since = f"({clock.micros(instant, types.TIMESTAMP)} - {clock.micros(midnight, types.TIMESTAMP)})"
        return f"({clock.part('day', date(instant))} * 86400 + {clock.quotient(since, SECOND)})"

    def between(end: str, start: str) -> str:
        last, first = date(end), date(start)
        same_day = f"{clock.part('day', last)} = {clock.part('day', first)}"
        aligned = f"{same_day} OR ({last} = {_last_day(last)} AND {first} = {_last_day(first)})"
        seconds = f"CASE WHEN {aligned} THEN 0 ELSE {seconds_into_month(end)} - {seconds_into_month(start)} END"
        return f"({_months_apart(clock, first, last)} + CAST({seconds} AS double precision) / {31 * 86_400})"

    end, start = map(clock.compile, node.args[:2])
    exact = clock.let(end, lambda end: clock.let(start, lambda start: between(end, start)))
    if node.args[2].is_null:
        return "CAST(NULL AS double precision)"
    return f"(floor({exact} * 100000000 + 0.5) / 100000000)" if node.args[2].value else exact
