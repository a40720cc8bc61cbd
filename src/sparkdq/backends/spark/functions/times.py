"""Dates, timestamps and intervals."""

from __future__ import annotations

from sparkdq.backends.spark.render import template, writes
from sparkdq.sql import Expr, date_patterns, types
from sparkdq.sql.functions.times import MAX_DAYS
from sparkdq.sql.syntax.literals import UNITS
from sparkdq.sql.syntax.tokens import quote_text

_TRIED = {"+": "try_add", "-": "try_subtract", "*": "try_multiply", "/": "try_divide"}
_WALL_EPOCH = "TIMESTAMP_NTZ '1970-01-01 00:00:00'"
# The 29th of February in the years that are leap years in the Julian calendar only.
_JULIAN_LEAP_DAY = {"y": "(?:0[1235679]|1[01345])00", "M": "0*2|(?i:feb|february)", "d": "0*29"}

template("subtract_times", "({} - {})")
template("clock_seconds", "extract(SECOND FROM {})")
template("yearofweek", "extract(YEAROFWEEK FROM {})")


@writes("in_range")
def _in_range(node: Expr, time: str) -> str:
    """A trip to each end of the integers overflows for a time out of range. Unlike an IF, it names the time once."""
    if node.type == types.DATE:
        room = types.INT.limits[1] - MAX_DAYS
        return f"date_from_unix_date({_there_and_back(f'unix_date({time})', str(room))})"
    room = types.BIGINT.limits[1] - MAX_DAYS * UNITS["day"][0]
    if node.type == types.TIMESTAMP:
        return f"timestamp_micros({_there_and_back(f'unix_micros({time})', f'{room}L')})"
    return _there_and_back(time, f"INTERVAL '{room // 1_000_000}.{room % 1_000_000:06}' SECOND")


def _there_and_back(value: str, room: str) -> str:
    # All are subtractions, because the optimizer would merge the constants of additions.
    return f"(try_subtract(try_subtract({value}, -{room}) - {room}, {room}) - -{room})"


@writes("shift_time", "add_intervals", "scale_interval")
def _tried(node: Expr, left: str, right: str) -> str:
    return f"{_TRIED[node.value]}({left}, {right})"


@writes("timestampdiff")
def _timestampdiff(node: Expr, _: str, start: str, end: str) -> str:
    return f"timestampdiff({node.value}, {start}, {end})"


@writes("interval_part")
def _interval_part(node: Expr, amount: str) -> str:
    return f"extract({node.value} FROM {amount})"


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
    return f"({_WALL_EPOCH} + INTERVAL '0.000001' SECOND * unix_micros({in_utc}))"
