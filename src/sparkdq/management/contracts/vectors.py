"""Checks on a `vector`: an array of numbers, such as an embedding."""

from __future__ import annotations

from typing import NamedTuple

from sparkdq.core import Expr, Table, sql
from sparkdq.management.contracts.values import LogicalTypeCheck, PropertyCheck
from sparkdq.sql import logic
from sparkdq.sql.coercion import cast
from sparkdq.sql.expression import FALSE
from sparkdq.sql.functions.lambdas import any_element
from sparkdq.sql.types import DOUBLE, STRING


class _ElementType(NamedTuple):
    least: float
    most: float
    is_whole: bool = False
    rounding: float = 1e-4
    """How far from 1 rounding may take the squared length of a unit vector."""


ELEMENT_TYPES = {
    "float64": _ElementType(-1.7976931348623157e308, 1.7976931348623157e308),
    "float32": _ElementType(-3.4028235e38, 3.4028235e38),
    "float16": _ElementType(-65504.0, 65504.0, rounding=2e-3),
    "bfloat16": _ElementType(-3.39e38, 3.39e38, rounding=2e-2),
    "int8": _ElementType(-128.0, 127.0, is_whole=True),
    "uint8": _ElementType(0.0, 255.0, is_whole=True),
    "binary": _ElementType(0.0, 1.0, is_whole=True),
}


class VectorCheck(PropertyCheck):
    """Every element is a finite number in the type's range."""

    element_type: str = "float64"

    @property
    def expectation(self) -> str:
        return f"{self.column} a vector of {self.element_type}"

    def accepts(self, value: Expr, table: Table) -> Expr:
        type = ELEMENT_TYPES[self.element_type]
        numeric = LogicalTypeCheck(check_id=self.check_id, column=self.column, type="number")
        template = ":x BETWEEN :least AND :most" + (" AND :x % 1 = 0" if type.is_whole else "")

        def is_bad(element: Expr) -> Expr:
            in_range = sql(template, x=cast(element, DOUBLE), least=type.least, most=type.most)
            return logic.negate(logic.is_true(logic.all_of([numeric.accepts(element, table), in_range])))

        return logic.negate(any_element(value, is_bad)) if _may_hold_numbers(value) else FALSE


class UnitLengthCheck(PropertyCheck):
    element_type: str

    @property
    def expectation(self) -> str:
        return f"{self.column} of length 1"

    def accepts(self, value: Expr, table: Table) -> Expr:
        template = "abs(aggregate(:vector, 0D, (total, x) -> total + double(x) * double(x)) - 1) <= :rounding"
        rounding = ELEMENT_TYPES[self.element_type].rounding
        return sql(template, vector=value, rounding=rounding) if _may_hold_numbers(value) else FALSE


def _may_hold_numbers(value: Expr) -> bool:
    """Whether the value may be an array of numbers. JSON numbers stay text if a double would lose digits."""
    return value.type.kind == "array" and (value.type.parts[0].is_number or value.type.parts[0] == STRING)
