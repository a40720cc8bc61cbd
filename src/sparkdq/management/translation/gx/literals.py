"""The values of a suite's JSON, and how SQL spells them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from sparkdq.management.nodes import Node
from sparkdq.management.scalars import read_number
from sparkdq.management.sql_variables import as_literal
from sparkdq.management.translation.model import UntranslatableError

_NOT_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}


class Variable(str):
    """`${name}`, for a parameter that each run may set."""

    __slots__ = ()


def json_value(node: Node) -> Any:
    """As Python's JSON reader has it. Our own leaves `1e-05` and `NaN` as text."""
    if isinstance(node.value, dict):
        return {key: json_value(each) for key, each in node.value.items()}
    if isinstance(node.value, list):
        return [json_value(each) for each in node.value]
    if node.spelling and isinstance(node.value, str | Decimal):
        is_number = read_number(node.spelling) is not None
        return float(node.spelling) if is_number else _NOT_FINITE.get(node.spelling, node.value)
    return node.value


def is_number(value: object) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def literal(value: object) -> str:
    if isinstance(value, Variable):
        return str(value)
    if is_missing(value) or not isinstance(value, str | int | float):
        raise UntranslatableError(f"{value!r} stands where a number, a text or a boolean must")
    return as_literal("", value)


def listed(values: Iterable[object]) -> str:
    return f"({', '.join(map(literal, values))})"
