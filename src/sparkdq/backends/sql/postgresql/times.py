"""PostgreSQL's spelling of the steps on times."""

from __future__ import annotations

import re

from sparkdq.backends.sql.common.clock import DAY, Clock
from sparkdq.backends.sql.postgresql.dialect import POSTGRESQL
from sparkdq.backends.zones import CYCLE_DAYS, CYCLE_YEARS
from sparkdq.sql import DataType, types

_MICROS_TO_2000 = 10_957 * DAY
# Enough to move PostgreSQL's first date, in 4714 BC, into our era.
_CYCLES_BC = 12
_FIELDS = {
    "yyyy": "YYYY",
    "M": "FMMM",
    "MM": "MM",
    "MMM": "Mon",
    "MMMM": "FMMonth",
    "d": "FMDD",
    "dd": "DD",
    "H": "FMHH24",
    "HH": "HH24",
    "h": "FMHH12",
    "hh": "HH12",
    "m": "FMMI",
    "mm": "MI",
    "s": "FMSS",
    "ss": "SS",
    "SSSSSS": "US",
    "a": "AM",
    "E": "Dy",
    "EE": "Dy",
    "EEE": "Dy",
    "EEEE": "FMDay",
}


class _PostgreSQLClock(Clock, dialect=POSTGRESQL):
    # A name takes a subquery, which stops a parallel scan.
    longest_repeated = 3000
    holds_early_years = False
    # The empty quotes keep neighbours apart: `DD` and `Dy` would be read as `DDD` and `y`.
    directives = {field: directive + '""' for field, directive in _FIELDS.items()}  # noqa: RUF012

    def wide_quotient(self, number: str, size: str) -> str:
        return f"div({number}, {size})"

    def between(self, value: str, below: object, above: object) -> str:
        """A computed value is written only once. `least` and `greatest` turn NULL into a bound too."""
        if re.fullmatch(r'"[^"]*"', value):
            return f"CASE WHEN {value} > {below} AND {value} < {above} THEN {value} END"
        return f"nullif(nullif(least(greatest({value}, {below}), {above}), {above}), {below})"

    def year(self, time: str, field: str = "year") -> str:
        """PostgreSQL has no year 0."""
        later = f"({time} + INTERVAL '{_CYCLES_BC * CYCLE_DAYS} days')"
        return f"({self.part(field, later)} - {_CYCLES_BC * CYCLE_YEARS})"

    def micros(self, time: str, type: DataType = types.TIMESTAMP_NTZ) -> str:
        """From the binary form, which counts from 2000. Before version 14, `extract(epoch ...)` loses digits."""
        send = "timestamptz_send" if type == types.TIMESTAMP else "timestamp_send"
        return f"(CAST(CAST('x' || encode({send}({time}), 'hex') AS bit(64)) AS bigint) + {_MICROS_TO_2000})"

    def short_interval(self, micros: str) -> str:
        return f"({micros}) * INTERVAL '1 microsecond'"

    def plus_micros(self, wall: str, micros: str) -> str:
        """An interval is multiplied as a double, which holds the days and the rest, but not their sum."""
        return self.let(
            micros, lambda n: f"({wall} + ({n} / {DAY} * INTERVAL '1 day' + {self.short_interval(f'{n} % {DAY}')}))"
        )

    def utc_clock(self, instant: str) -> str:
        return f"timezone(INTERVAL '0', {instant})"

    def utc_instant(self, wall: str) -> str:
        return f"timezone(INTERVAL '0', {wall})"

    def in_zone(self, time: str, zone: str) -> str:
        """The colon asks for the tz database. Without it, a name such as CET is an abbreviation of a fixed offset."""
        return f"timezone({self.text(':' + zone)}, {time})"

    def format(self, wall: str, directives: str) -> str:
        return f"to_char({wall}, {self.text(directives)})"

    def matches(self, text: str, regex: str) -> str:
        return f"({text} ~ {self._regex(regex)})"

    def group(self, text: str, regex: str, index: int = 1) -> str:
        return f"(regexp_match({text}, {self._regex(regex)}))[{index}]"

    def _regex(self, regex: str) -> str:
        return self.text(re.sub(r"\\x\{(\w+)\}", lambda code: rf"\U{code[1]:0>8}", regex))
