"""When two values count as the same."""

from __future__ import annotations

import math
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from sparkdq.checks.ranges import number_like
from sparkdq.core import Expr, sql
from sparkdq.core.fields import Number, must
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.sql import literal, logic, types
from sparkdq.sql.coercion import cast
from sparkdq.sql.functions.comparison import compare

Within = Annotated[
    Number,
    must("be a finite number, 0 or more", lambda value: 0 <= value < math.inf),
    Field(description="By how much two numbers may differ."),
]


def agree(one: Expr, two: Expr, within: int | Decimal | float) -> Expr:
    """Whether they are equal, or are numbers that differ by no more than `within`. NULL if one is NULL."""
    equal = compare("=", one, two)
    if not within:
        return equal
    if not all(side.type.is_number or side.type.kind in ("string", "void") for side in (one, two)):
        raise InvalidCheckConfigurationError(f'"within" is for numbers, but these are {one.type} and {two.type}.')
    return logic.any_of([equal, _close(one, two, within)])


def _close(one: Expr, two: Expr, within: int | Decimal | float) -> Expr:
    if one.type.is_exact and two.type.is_exact:
        difference = sql("abs(:one - :two)", one=one, two=two)
        # Only a difference that is far too large overflows.
        return logic.is_true(compare("<=", difference, number_like(difference, within)))
    one, two = (
        cast(cast(side, types.STRING) if side.type == types.FLOAT else side, types.DOUBLE) for side in (one, two)
    )
    # As doubles, 1.1 - 1.0 is a little over 0.1. The allowance is the rounding error of such a subtraction.
    return logic.all_of(
        [
            sql(
                "abs(:one - :two) <= :within + least(abs(:one), abs(:two)) * 2.3e-16 + :within * 4.6e-16",
                one=one,
                two=two,
                within=literal(float(within)),
            ),
            *(sql("abs(:side) < :infinity", side=side, infinity=float("inf")) for side in (one, two)),
        ]
    )
