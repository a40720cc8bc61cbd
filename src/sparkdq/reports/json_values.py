"""Any value as strict JSON can hold it. Custom checks may put anything in their metrics."""

from __future__ import annotations

import dataclasses
import datetime as dt
import math
from collections.abc import Mapping, Set
from decimal import Decimal
from enum import Enum
from typing import Any

MAX_NESTING = 64


def to_json_value(value: Any, within: tuple[int, ...] = ()) -> Any:
    """The value in types that strict JSON has. `within` has the ids of its containers, to detect cycles."""
    if value is None or type(value) in (str, int, bool):
        return value
    if id(value) in within or len(within) > MAX_NESTING:
        return "..."
    within = (*within, id(value))
    match value:
        case Enum():
            return to_json_value(value.value, within)
        case int() | str():
            return value
        case tuple() if hasattr(value, "__fields__"):  # A Spark Row.
            return to_json_value(dict(zip(value.__fields__, value, strict=False)), within)
        case list() | tuple():
            return [to_json_value(item, within) for item in value]
        case float():
            # Not null, which would say that the value is missing.
            return float(value) if math.isfinite(value) else str(Decimal(value))
        case Decimal():
            return _exactly(value)
        case dt.date() | dt.time():
            return value.isoformat()
        case bytes() | bytearray() | memoryview():
            return value.hex()
        case Mapping():
            return {_key(key): to_json_value(item, within) for key, item in value.items()}
        case Set():
            return sorted((to_json_value(item, within) for item in value), key=str)
    if dataclasses.is_dataclass(value):
        return {field.name: to_json_value(getattr(value, field.name), within) for field in dataclasses.fields(value)}
    if callable(getattr(type(value), "tolist", None)):  # NumPy's arrays and scalars.
        return to_json_value(value.tolist(), within)
    return str(value)


def _exactly(number: Decimal) -> int | float | str:
    """A number if one has the same value, and otherwise text with every digit."""
    if not number.is_finite() or abs(number.adjusted()) > 300:
        return str(number)
    if number == int(number):
        return int(number)
    return float(number) if Decimal(repr(float(number))) == number else format(number, "f")


def _key(key: object) -> str:
    return "null" if key is None else str(to_json_value(key))
