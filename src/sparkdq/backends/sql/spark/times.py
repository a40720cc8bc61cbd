"""Dates, timestamps and intervals."""

from __future__ import annotations

from sparkdq.backends.sql.spark.dialect import TRY_FUNCTIONS, template, writes
from sparkdq.sql import Expr, date_patterns, types
from sparkdq.sql.functions.times import MAX_DAYS
from sparkdq.sql.syntax.literals import UNITS
from sparkdq.sql.syntax.tokens import quote_text

_MICROSECOND = "INTERVAL '0.000001' SECOND"
# For each type of time: what to subtract from in its place, and the time that a number stands for.
_NUMBERED = {
    types.DATE: ("unix_date({})", "date_from_unix_date({})"),
    types.TIMESTAMP: ("unix_micros({})", "timestamp_micros({})"),
    types.TIMESTAMP_NTZ: ("{}", f"(TIMESTAMP_NTZ '1970-01-01 00:00:00' + {_MICROSECOND} * {{}})"),
}
# The 29th of February in the years that are leap years in the Julian calendar only.
_JULIAN_LEAP_DAY = {"y": "(?:0[1235679]|1[01345])00", "M": "0*2|(?i:feb|february)", "d": "0*29"}

template("subtract_times", "({} - {})")
template("clock_seconds", "extract(SECOND FROM {})")
template("yearofweek", "extract(YEAROFWEEK FROM {})")
template("interval_part", "extract({node.value} FROM {})")
template("timestampdiff", "timestampdiff({node.value}, {1}, {2})")


@writes("in_range")
def _in_range(node: Expr, time: str) -> str:
    """NULL if out of range. To write a computed time only once, it is shifted so that it overflows if it is."""
    limit, integer = (MAX_DAYS, types.INT) if node.type == types.DATE else (MAX_DAYS * UNITS["day"][0], types.BIGINT)
    to_number, to_time = _NUMBERED[node.type]
    if node.args[0].op in ("column", "field", "parsed"):
        return f"IF({time} BETWEEN {to_time.format(-limit - 1)} AND {to_time.format(limit)}, {time}, NULL)"
    number, room = to_number.format(time), integer.limits[1] - limit
    step = f"({_MICROSECOND} * {room})" if node.type == types.TIMESTAMP_NTZ else room
    # All are subtractions, because the optimizer would merge the constants of additions.
    checked = f"(try_subtract(try_subtract({number}, -{step}) - {step}, {step}) - -{step})"
    return checked if node.type == types.TIMESTAMP_NTZ else to_time.format(checked)


@writes("shift_time", "add_intervals", "scale_interval")
def _interval_arithmetic(node: Expr, left: str, right: str) -> str:
    return f"{TRY_FUNCTIONS[node.value]}({left}, {right})"


@writes("read_time")
def _read_time(node: Expr, text: str, pattern: str) -> str:
    """Spark 3.5 raises on text that only its old parser accepts, so no such text may reach it."""
    accepted = date_patterns.regex(node.value, {})
    if {"y", "M", "d"} <= {piece.letter for piece in node.value}:
        accepted = f"(?!{date_patterns.regex(node.value, _JULIAN_LEAP_DAY)}){accepted}"
    text = f"regexp_extract({text}, {quote_text(accepted)}, 0)"
    if node.type == types.TIMESTAMP:
        return f"CAST(try_to_timestamp({text}, {pattern}) AS timestamp_ltz)"
    in_utc = f"try_to_timestamp(concat({text}, ' Z'), {quote_text(node.args[1].value + ' X')})"
    return _NUMBERED[node.type][1].format(f"unix_micros({in_utc})")
