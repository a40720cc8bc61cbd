"""Read text as times: by Spark's patterns, and as its casts do.

The databases raise on bad text, and read much that Spark does not. So a regular expression decides what is a time.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from sparkdq.backends.sql.common.clock import DAY, MINUTE, SECOND, Clock, with_clock
from sparkdq.backends.sql.common.dialect import COMMON
from sparkdq.backends.zones import CYCLE_DAYS, CYCLE_YEARS
from sparkdq.sql import Expr, types
from sparkdq.sql.date_patterns import DAY_OF_ANY_YEAR, MONTHS, Piece, regex

# Text in these forms is left to the database's own cast, which reads it alike under any setting.
_ISO_DATE = f"[1-9][0-9]{{3}}-(?:{DAY_OF_ANY_YEAR})"
_ISO_TIME = rf"{_ISO_DATE}(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{{1,6}})?Z?)?"

_SPACE = r"[\x{0}-\x{20}\x{7f}]*"
_MONTH, _DAY, _SIXTY = "(?:0?[1-9]|1[0-2])", "(?:0?[1-9]|[12][0-9]|3[01])", "[0-5]?[0-9]"
_OFFSET = f"[+-](?:(?:0?[0-9]|1[0-7])(?::{_SIXTY})?|18(?::00?)?|(?:0[0-9]|1[0-7])[0-5][0-9]|1800)"
_CLOCK = rf"(?:[01]?[0-9]|2[0-3])(?::{_SIXTY}(?::{_SIXTY}(?:\.[0-9]*)? *(?:Z|(?:UTC|GMT|UT)?(?:{_OFFSET})?))?)?"
_DATE = f"(?s)^{_SPACE}[+-]?[0-9]{{4,7}}(?:-{_MONTH}(?:-{_DAY}(?:[ T].*)?)?)?{_SPACE}$"
_TIMESTAMP = f"^{_SPACE}[+-]?[0-9]{{4,6}}(?:-{_MONTH}(?:-{_DAY}(?:[ T]{_CLOCK})?)?)?{_SPACE}$"
# Where each field is, in text that is known to be a time.
_YEAR_AT, _MONTH_AT, _DAY_AT = "([+-]?[0-9]+)", "[0-9]-([0-9]+)", "[0-9]-[0-9]+-([0-9]+)"
_CLOCK_AT = {3600 * SECOND: "[0-9][ T]([0-9]+)", MINUTE: ":([0-9]+)", SECOND: ":[0-9]+:([0-9]+)"}
_FRACTION_AT, _OFFSET_AT = r"\.([0-9]+)", ":.*([+-][0-9:]+)"

_MONTH_NAMES = "".join(f" {month[:3].lower()}" for month in MONTHS)


@COMMON.casts(["string"], ["date"])
@with_clock
def _to_date(clock: Clock, node: Expr) -> str:
    def read(text: str) -> str:
        quick = f"WHEN {clock.matches(text, f'^{_ISO_DATE}$')} THEN CAST({text} AS date)"
        date = clock.date_at(clock.within(_leading_days(clock, text), *types.INT.limits))
        return f"CASE {quick} WHEN {clock.matches(text, _DATE)} THEN {date} END"

    return clock.let(clock.compile(node.args[0]), read)


@COMMON.casts(["string"], ["timestamp", "timestamp_ntz"])
@with_clock
def _to_timestamp(clock: Clock, node: Expr) -> str:
    def read(text: str) -> str:
        plain, micros = f"CAST(rtrim({text}, 'Z') AS timestamp)", _wall_micros(clock, text)
        if node.type == types.TIMESTAMP_NTZ:
            quick, thorough = plain, clock.wall_at(micros)
        elif clock.zone == "UTC":
            quick, thorough = clock.utc_instant(plain), clock.instant_at(f"{micros} - {_stated_offset(clock, text)}")
        else:
            quick = placed(plain, f"right({text}, 1) = 'Z'")
            wall = clock.wall_at(f"{micros} - {_stated_offset(clock, text)}")
            thorough = clock.let(wall, lambda wall: placed(wall, clock.matches(text, ":.*[A-Z+-]")))
        is_iso, is_time = clock.matches(text, f"^{_ISO_TIME}$"), clock.matches(text, _TIMESTAMP)
        return f"CASE WHEN {is_iso} THEN {quick} WHEN {is_time} THEN {thorough} END"

    def placed(wall: str, is_utc: str) -> str:
        return f"CASE WHEN {is_utc} THEN {clock.utc_instant(wall)} ELSE {clock.to_instant(wall, clock.zone)} END"

    return clock.let(clock.compile(node.args[0]), read)


def _number_at(clock: Clock, text: str, where: str, default: int) -> str:
    return f"coalesce(CAST({clock.group(text, where)} AS integer), {default})"


def _leading_days(clock: Clock, text: str) -> str:
    return _days(clock, *(_number_at(clock, text, where, 1) for where in (_YEAR_AT, _MONTH_AT, _DAY_AT)))


def _wall_micros(clock: Clock, text: str) -> str:
    least, greatest = (limit // DAY for limit in types.BIGINT.limits)
    parts = [f"CAST({_number_at(clock, text, where, 0)} AS bigint) * {size}" for size, where in _CLOCK_AT.items()]
    fraction = f"coalesce({_fraction_micros(clock.group(text, _FRACTION_AT))}, 0)"
    return f"({clock.within(_leading_days(clock, text), least, greatest)} * {DAY} + {' + '.join(parts)} + {fraction})"


def _stated_offset(clock: Clock, text: str) -> str:
    return f"coalesce({_offset_micros(clock, clock.group(text, _OFFSET_AT))}, 0)"


def _offset_micros(clock: Clock, offset: str) -> str:
    """From text such as `+5`, `-05:30`, `+0530` or `Z`."""

    def read(offset: str) -> str:
        hours = _number_at(clock, offset, "([0-9][0-9]?)", 0)
        minutes = _number_at(clock, offset, "(?::|[0-9][0-9])([0-9][0-9]?)$", 0)
        size = f"CAST({hours} * 60 + {minutes} AS bigint)"
        return f"({size} * CASE WHEN left({offset}, 1) = '-' THEN {-MINUTE} ELSE {MINUTE} END)"

    return clock.let(offset, read)


def _fraction_micros(digits: str) -> str:
    return f"CAST(rpad({digits}, 6, '0') AS integer)"


def _days(clock: Clock, year: str, month: str, day: str) -> str:
    """Days since 1970, or NULL if the month is too short. They are counted in a year near 2000 that is like it."""
    near = f"(make_date({year} % {CYCLE_YEARS} + 2000, {month}, 1) + ({day} - 1))"
    cycles = f"CAST({clock.quotient(year, CYCLE_YEARS)} - {2000 // CYCLE_YEARS} AS bigint)"
    exists = f"{day} <= 28 OR {clock.part('day', near)} > 28"
    return f"CASE WHEN {exists} THEN {clock.days(near)} + {cycles} * {CYCLE_DAYS} END"


@COMMON.composes("read_time")
@with_clock
def _read_time(clock: Clock, node: Expr) -> str:
    pieces: Sequence[Piece] = node.value

    def read(text: str) -> str:
        numbers = {piece.letter: _number(clock, piece, field) for piece, field in _fields(clock, pieces, text)}
        days = _days(clock, numbers.get("y", "1970"), numbers.get("M", "1"), numbers.get("d", "1"))
        wall = f"CAST({clock.date_at(days)} AS timestamp)"
        sizes = {"H": 60 * MINUTE, "h": 60 * MINUTE, "a": 720 * MINUTE, "m": MINUTE, "s": SECOND}
        sizes |= {"S": 1, "X": -1, "Z": -1}
        if terms := [f"CAST({numbers[each]} AS bigint) * {size}" for each, size in sizes.items() if each in numbers]:
            wall = f"({wall} + {clock.short_interval(' + '.join(terms))})"
        zone = "UTC" if numbers.keys() & {"X", "Z"} else clock.zone
        time = clock.to_instant(wall, zone) if node.type == types.TIMESTAMP else wall
        return f"CASE WHEN {clock.matches(text, _anchored(regex(pieces, {})))} THEN {time} END"

    return clock.let(clock.compile(node.args[0]), read)


def _anchored(java: str) -> str:
    return "^" + java.removeprefix(r"\A").removesuffix(r"\z") + "$"


def _fields(clock: Clock, pieces: Sequence[Piece], text: str) -> list[tuple[Piece, str]]:
    """The text of each field. It is cut out where its place is fixed, which is many times quicker than capturing."""
    groups = _anchored(re.sub(r"\(\?<\w>", "(", regex(pieces)))
    fields: list[tuple[Piece, str]] = []
    for index, piece in enumerate(pieces):
        if not piece.letter:
            continue
        if all(each.width for each in pieces[: index + 1]):
            field = f"substr({text}, {1 + sum(each.width or 0 for each in pieces[:index])}, {piece.width})"
        elif all(each.width for each in pieces[index:]):
            field = f"left(right({text}, {sum(each.width or 0 for each in pieces[index:])}), {piece.width})"
        else:
            field = clock.group(text, groups, len(fields) + 1)
        fields.append((piece, field))
    return fields


def _number(clock: Clock, piece: Piece, text: str) -> str:
    match piece.letter:
        case "M" if not piece.is_digits:
            # In a Turkish collation, `lower` has its own way with the I, but no month has one so early.
            place = f"strpos('{_MONTH_NAMES}', ' ' || lower(left({text}, 3)))"
            return f"CAST({clock.quotient(place, 4)} + 1 AS integer)"
        case "a":
            return f"CAST(left({text}, 1) IN ('P', 'p') AS integer)"
        case "S":
            return _fraction_micros(text)
        case "X" | "Z":
            return _offset_micros(clock, text)
    number = f"CAST({text} AS integer)"
    return f"({number} + 2000)" if piece.text == "yy" else f"({number} % 12)" if piece.letter == "h" else number
