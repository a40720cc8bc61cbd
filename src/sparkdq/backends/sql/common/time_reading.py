"""Read text as times, as Spark's casts do.

The databases raise on bad text, and read much that Spark does not. So a regular expression decides what is a time.
"""

from __future__ import annotations

from sparkdq.backends.sql.common.clock import DAY, MINUTE, SECOND, Clock, with_clock
from sparkdq.backends.sql.common.dialect import COMMON
from sparkdq.backends.zones import CYCLE_DAYS, CYCLE_YEARS
from sparkdq.sql import Expr, types
from sparkdq.sql.date_patterns import DAY_OF_ANY_YEAR

# Text in these forms is left to the database's own cast, which reads it alike under any setting.
_ISO_DATE = f"[1-9][0-9]{{3}}-(?:{DAY_OF_ANY_YEAR})"
_ISO_CLOCK = r"[ T](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,6})?"
_ISO_TIME = f"^{_ISO_DATE}(?:{_ISO_CLOCK}Z?)?$"
_ISO_WITH_OFFSET = f"^{_ISO_DATE}{_ISO_CLOCK}[+-](?:0[0-9]|1[0-7]):[0-5][0-9]$"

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
        local, before_offset = f"CAST(rtrim({text}, 'Z') AS timestamp)", f"CAST(left({text}, -6) AS timestamp)"
        micros = _wall_micros(clock, text)
        if node.type == types.TIMESTAMP_NTZ:
            times = [local, before_offset, clock.wall_at(micros)]
        else:
            offset = clock.short_interval(offset_micros(f"right({text}, 6)"))
            any_offset = offset_micros(f"coalesce({clock.group(text, _OFFSET_AT)}, 'Z')")
            times = [
                placed(local, is_utc=f"right({text}, 1) = 'Z'"),
                clock.utc_instant(f"({before_offset} - {offset})"),
                placed(clock.wall_at(f"{micros} - {any_offset}"), is_utc=clock.matches(text, ":.*[A-Z+-]")),
            ]
        tests = (clock.matches(text, form) for form in (_ISO_TIME, _ISO_WITH_OFFSET, _TIMESTAMP))
        return f"CASE {' '.join(map('WHEN {} THEN {}'.format, tests, times))} END"

    def placed(wall: str, is_utc: str) -> str:
        def either(wall: str) -> str:
            return f"CASE WHEN {is_utc} THEN {clock.utc_instant(wall)} ELSE {clock.to_instant(wall, clock.zone)} END"

        return clock.utc_instant(wall) if clock.zone == "UTC" else clock.let(wall, either)

    return clock.let(clock.compile(node.args[0]), read)


def _number_at(clock: Clock, text: str, where: str, default: int) -> str:
    return f"coalesce(CAST({clock.group(text, where)} AS integer), {default})"


def _leading_days(clock: Clock, text: str) -> str:
    return days_since_1970(clock, *(_number_at(clock, text, where, 1) for where in (_YEAR_AT, _MONTH_AT, _DAY_AT)))


def _wall_micros(clock: Clock, text: str) -> str:
    least, greatest = (limit // DAY for limit in types.BIGINT.limits)
    parts = [f"CAST({_number_at(clock, text, where, 0)} AS bigint) * {size}" for size, where in _CLOCK_AT.items()]
    fraction = f"coalesce({fraction_micros(clock.group(text, _FRACTION_AT))}, 0)"
    return f"({clock.within(_leading_days(clock, text), least, greatest)} * {DAY} + {' + '.join(parts)} + {fraction})"


def offset_micros(offset: str) -> str:
    """From text such as `+5`, `-05:30`, `+0530` or `Z`."""
    before_colon = f"split_part({offset}, ':', 1)"
    hours = f"CAST('0' || substr({before_colon}, 2, 2) AS bigint)"
    minutes = f"CAST('0' || substr({before_colon}, 4) || split_part({offset}, ':', 2) AS bigint)"
    return f"(({hours} * 60 + {minutes}) * CASE WHEN left({offset}, 1) = '-' THEN {-MINUTE} ELSE {MINUTE} END)"


def fraction_micros(digits: str) -> str:
    return f"CAST(rpad({digits}, 6, '0') AS integer)"


def days_since_1970(clock: Clock, year: str, month: str, day: str) -> str:
    """Days since 1970, or NULL if the month is too short. They are counted in a year near 2000 that is like it."""
    near = f"(make_date({year} % {CYCLE_YEARS} + 2000, {month}, 1) + ({day} - 1))"
    cycles = f"CAST({clock.quotient(year, CYCLE_YEARS)} - {2000 // CYCLE_YEARS} AS bigint)"
    exists = f"{day} <= 28 OR {clock.part('day', near)} > 28"
    return f"CASE WHEN {exists} THEN {clock.days(near)} + {cycles} * {CYCLE_DAYS} END"
