"""The steps that writers of times are made of: counting from 1970, and crossing zones.

A wall-clock time is a `timestamp` with no zone. All calendar work is done on those, as no session's zone affects them.
"""

from __future__ import annotations

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar

from sparkdq.backends.sql.common import pieces
from sparkdq.backends.sql.common.dialect import Compile, DatabaseDialect
from sparkdq.backends.sql.dialect import Composer
from sparkdq.sql import Expr, types
from sparkdq.sql.syntax.literals import UNITS

SECOND, MINUTE, DAY = (UNITS[unit][0] for unit in ("second", "minute", "day"))

_BOUND_TO_THEIR_QUERY = frozenset({"aggregate", "window", "lookup", "subquery"})
_CLOCKS: dict[str, type[Clock]] = {}


class Clock(ABC):
    """Writes the steps of one node. Each method takes and gives SQL. A subclass has one database's spellings."""

    longest_repeated: ClassVar[int]
    """SQL of up to so many characters is cheaper to repeat than to name."""
    holds_early_years: ClassVar[bool]
    """Whether the database's times go back as far as Spark's."""
    directives: ClassVar[Mapping[str, str]]
    """For each field of Spark's patterns that `format` can write, how it is asked for."""

    def __init_subclass__(cls, dialect: DatabaseDialect) -> None:
        _CLOCKS[dialect.name] = cls

    def __init__(self, compile: Compile, node: Expr) -> None:
        self.compile, self.zone, self.text = compile, compile.zone, compile.dialect.text
        self._can_name = not node.ops & _BOUND_TO_THEIR_QUERY

    @abstractmethod
    def wide_quotient(self, number: str, size: str) -> str:
        """As `quotient`, for integers that are wider than a bigint."""

    @abstractmethod
    def between(self, value: str, below: object, above: object) -> str:
        """The value, or NULL unless it is strictly between two others."""

    @abstractmethod
    def year(self, time: str, field: str = "year") -> str:
        """The year or the `isoyear` of a date or a wall-clock time. The year before 1 is 0."""

    @abstractmethod
    def micros(self, time: str, type: types.DataType = types.TIMESTAMP_NTZ) -> str:
        """Microseconds since 1970, for either type of timestamp."""

    @abstractmethod
    def short_interval(self, micros: str) -> str:
        """The database's interval, for less than a century."""

    @abstractmethod
    def plus_micros(self, wall: str, micros: str) -> str: ...

    @abstractmethod
    def utc_clock(self, instant: str) -> str: ...

    @abstractmethod
    def utc_instant(self, wall: str) -> str: ...

    @abstractmethod
    def in_zone(self, time: str, zone: str) -> str:
        """The database's own conversion of an instant to a wall-clock time, or back."""

    @abstractmethod
    def format(self, wall: str, directives: str) -> str: ...

    @abstractmethod
    def matches(self, text: str, regex: str) -> str:
        """Whether the text has a match of a regular expression in RE2's syntax."""

    @abstractmethod
    def group(self, text: str, regex: str, index: int = 1) -> str:
        """A group of the first match, or NULL."""

    def let(self, value: str, body: Callable[[str], str]) -> str:
        """For a body that repeats a value. A long one is computed once."""
        if len(value) <= self.longest_repeated or not self._can_name:
            return body(value)
        # The body may read other named values, so each has a name of its own.
        name = f"_dq_time_{zlib.crc32(value.encode()):x}"
        return pieces.named(self.compile, name, body, pieces.written(value, types.VOID))

    def quotient(self, number: str, size: object) -> str:
        """Java's division of integers, which rounds toward zero."""
        return pieces.quotient(self.compile, number, str(size))

    def floor_quotient(self, number: str, size: int) -> str:
        return self.let(number, lambda top: f"({self.quotient(top, size)} - CAST({top} % {size} < 0 AS integer))")

    def within(self, number: str, least: int, greatest: int) -> str:
        """The whole number, or NULL if it is out of the range."""
        return self.between(number, least - 1, greatest + 1)

    def fitting_bigint(self, double: str) -> str:
        """The double, or NULL if it is beyond a bigint. Doubles of that size are 2048 apart."""
        return self.between(double, -(2**63) - 2048, 2**63)

    def part(self, field: str, time: str) -> str:
        """A whole field of a date or a wall-clock time, by the name that `date_part` has for it."""
        return f"CAST(date_part('{field}', {time}) AS integer)"

    def days(self, date: str) -> str:
        return f"CAST({date} - DATE '1970-01-01' AS integer)"

    def date_at(self, days: object) -> str:
        return f"(DATE '1970-01-01' + CAST({days} AS integer))"

    def wall_at(self, micros: object) -> str:
        return self.plus_micros("TIMESTAMP '1970-01-01 00:00:00'", f"CAST({micros} AS bigint)")

    def instant_at(self, micros: object) -> str:
        return self.utc_instant(self.wall_at(micros))

    def wall_of(self, time: Expr) -> str:
        """What the run's clocks show at a time of any type."""
        sql = self.compile(time)
        if time.type == types.DATE:
            return f"CAST({sql} AS timestamp)"
        return self.to_wall_clock(sql, self.zone) if time.type == types.TIMESTAMP else sql

    def change_zone(self, time: str, zone: str) -> str:
        """As `in_zone`. A time for which the database has other rules fails a cast, and its query runs embedded."""
        ends = [f"{sign} '{day}'" for sign, day in zip("<>", self.compile.trusted_span(zone), strict=True) if day]

        def guarded(time: str) -> str:
            failure = f"{time} + CAST(CAST({time} AS text) AS integer) * INTERVAL '1 day'"
            return f"CASE WHEN {' OR '.join(f'{time} {end}' for end in ends)} THEN {failure} ELSE {time} END"

        return self.in_zone(self.let(time, guarded) if ends else time, zone)

    def to_wall_clock(self, instant: str, zone: str) -> str:
        return self.utc_clock(instant) if zone == "UTC" else self.change_zone(instant, zone)

    def to_instant(self, wall: str, zone: str) -> str:
        """A repeated time is the earlier one, where the databases take the later. One in a gap moves forward."""
        if zone == "UTC":
            return self.utc_instant(wall)

        def place(wall: str) -> str:
            day_before = self.change_zone(f"({wall} - INTERVAL '24 hours')", zone)
            by_old_offset = self.utc_instant(f"({self.utc_clock(day_before)} + INTERVAL '24 hours')")
            return self._if_shown(by_old_offset, wall, zone, otherwise=self.change_zone(wall, zone))

        return self.let(wall, place)

    def move_wall_clock(self, instant: str, zone: str, move: Callable[[str], str]) -> str:
        """Apply `move` to the wall clock. If it lands on a repeated time, the instant keeps its offset."""
        if zone == "UTC":
            return self.utc_instant(move(self.utc_clock(instant)))

        def moved(instant: str) -> str:
            wall = self.change_zone(instant, zone)

            def land(target: str) -> str:
                kept = self.utc_instant(f"({target} - ({wall} - {self.utc_clock(instant)}))")
                return self._if_shown(kept, target, zone, otherwise=self.to_instant(target, zone))

            return self.let(move(wall), land)

        return self.let(instant, moved)

    def _if_shown(self, instant: str, wall: str, zone: str, otherwise: str) -> str:
        """The instant, if the zone's clocks show `wall` then."""
        return f"CASE WHEN {self.change_zone(instant, zone)} = {wall} THEN {instant} ELSE {otherwise} END"


def with_clock(writer: Callable[[Clock, Expr], str]) -> Composer:
    """Make a composer of a function that takes its database's clock."""
    return lambda compile, node: writer(_CLOCKS[compile.dialect.name](compile, node), node)
