"""DuckDB's spelling of the steps on times."""

from __future__ import annotations

from sparkdq.backends.sql.common.clock import Clock
from sparkdq.backends.sql.duckdb.dialect import DUCKDB
from sparkdq.sql import DataType, types
from sparkdq.sql.date_patterns import STRFTIME


class _DuckDBClock(Clock, dialect=DUCKDB):
    longest_repeated = 400
    holds_early_years = True
    directives = STRFTIME | {"SSSSSS": "%f"}

    def wide_quotient(self, number: str, size: str) -> str:
        return self.quotient(number, size)

    def between(self, value: str, below: object, above: object) -> str:
        return self.let(value, lambda value: f"CASE WHEN {value} > {below} AND {value} < {above} THEN {value} END")

    def year(self, time: str, field: str = "year") -> str:
        return self.part(field, time)

    def micros(self, time: str, type: DataType = types.TIMESTAMP_NTZ) -> str:
        return f"epoch_us({time})"

    def short_interval(self, micros: str) -> str:
        return f"to_microseconds({micros})"

    def plus_micros(self, wall: str, micros: str) -> str:
        return f"make_timestamp(epoch_us({wall}) + {micros})"

    def utc_clock(self, instant: str) -> str:
        return f"make_timestamp(epoch_us({instant}))"

    def utc_instant(self, wall: str) -> str:
        return f"make_timestamptz(epoch_us({wall}))"

    def in_zone(self, time: str, zone: str) -> str:
        """In another calendar the years would differ. Its name then fails a cast, and the check runs embedded."""
        calendar = "current_setting('Calendar')"
        failure = f"CAST(CAST({calendar} AS integer) AS text)"
        return f"timezone(CASE WHEN {calendar} = 'gregorian' THEN {self.text(zone)} ELSE {failure} END, {time})"

    def format(self, wall: str, directives: str) -> str:
        return f"strftime({wall}, {self.text(directives)})"

    def matches(self, text: str, regex: str) -> str:
        return f"regexp_matches({text}, {self.text(regex)})"

    def group(self, text: str, regex: str, index: int = 1) -> str:
        return f"nullif(regexp_extract({text}, {self.text(regex)}, {index}), '')"
