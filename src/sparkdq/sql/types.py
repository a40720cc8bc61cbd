"""Spark's data types, which are the types of both engines."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

MAX_PRECISION = 38
INTEGER_BITS = {"tinyint": 8, "smallint": 16, "int": 32, "bigint": 64}
_INTEGER_DIGITS = {"tinyint": 3, "smallint": 5, "int": 10, "bigint": 20}


class DataType(NamedTuple):
    kind: str
    precision: int = 0
    scale: int = 0
    parts: tuple[DataType, ...] = ()
    """An array's element, a map's key and value, or a struct's fields."""
    names: tuple[str, ...] = ()
    """A struct's field names, an interval's first and last unit, or the name of an `other` type."""

    @property
    def is_integer(self) -> bool:
        return self.kind in INTEGER_BITS

    @property
    def is_exact(self) -> bool:
        return self.is_integer or self.kind == "decimal"

    @property
    def is_floating(self) -> bool:
        return self.kind in ("float", "double")

    @property
    def is_number(self) -> bool:
        return self.is_exact or self.is_floating

    @property
    def is_temporal(self) -> bool:
        return self.kind in ("date", "timestamp", "timestamp_ntz")

    @property
    def is_interval(self) -> bool:
        return self.kind in ("day_time", "year_month")

    @property
    def whole_digits(self) -> int:
        """How many digits an exact number may have before its point."""
        return _INTEGER_DIGITS.get(self.kind) or self.precision - self.scale

    @property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest value of an exact type, in units of its last digit."""
        if self.is_integer:
            half = 1 << (INTEGER_BITS[self.kind] - 1)
            return -half, half - 1
        return 1 - 10**self.precision, 10**self.precision - 1

    def holds(self, *kinds: str) -> bool:
        """Whether this type, or any type nested in it, is of one of the kinds."""
        return self.kind in kinds or any(part.holds(*kinds) for part in self.parts)

    def __str__(self) -> str:
        """The name that Spark's `simpleString` gives."""
        if self.kind == "decimal":
            return f"decimal({self.precision},{self.scale})"
        if self.kind == "struct":
            return f"struct<{','.join(map('{}:{}'.format, self.names, self.parts))}>"
        if self.is_interval:
            return "interval " + " to ".join(dict.fromkeys(self.names))
        if self.parts:
            return f"{self.kind}<{','.join(map(str, self.parts))}>"
        return self.names[0] if self.kind == "other" else self.kind


VOID = DataType("void")
BOOLEAN = DataType("boolean")
TINYINT = DataType("tinyint")
SMALLINT = DataType("smallint")
INT = DataType("int")
BIGINT = DataType("bigint")
FLOAT = DataType("float")
DOUBLE = DataType("double")
STRING = DataType("string")
BINARY = DataType("binary")
DATE = DataType("date")
TIMESTAMP = DataType("timestamp")
TIMESTAMP_NTZ = DataType("timestamp_ntz")

YEAR_MONTH_UNITS = ("year", "month")
DAY_TIME_UNITS = ("day", "hour", "minute", "second")


def decimal(precision: int, scale: int) -> DataType:
    return DataType("decimal", precision, scale)


def array(element: DataType) -> DataType:
    return DataType("array", parts=(element,))


def map_of(key: DataType, value: DataType) -> DataType:
    return DataType("map", parts=(key, value))


def struct(fields: Iterable[tuple[str, DataType]]) -> DataType:
    pairs = list(fields)
    return DataType("struct", parts=tuple(type for _, type in pairs), names=tuple(name for name, _ in pairs))


def entry_of(map_type: DataType) -> DataType:
    return struct(zip(("key", "value"), map_type.parts, strict=True))


def interval(*units: str) -> DataType:
    """The interval type that spans the units, which are all of one family."""
    family = YEAR_MONTH_UNITS if units[0] in YEAR_MONTH_UNITS else DAY_TIME_UNITS
    kind = "year_month" if family is YEAR_MONTH_UNITS else "day_time"
    return DataType(kind, names=(min(units, key=family.index), max(units, key=family.index)))


def other(name: str) -> DataType:
    """A type that passes through, but that we have no rules for."""
    return DataType("other", names=(name,))


def as_decimal(exact: DataType) -> DataType:
    return decimal(exact.whole_digits + exact.scale, exact.scale)
