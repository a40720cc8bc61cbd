"""The step of a sequence: a number, or a duration."""

from __future__ import annotations

import math
from decimal import Decimal
from typing import Annotated

from sparkdq.checks.freshness import moved
from sparkdq.core import Expr, sql
from sparkdq.core.fields import Number, NumeralAsNumber, must
from sparkdq.exceptions import InvalidSQLExpressionError
from sparkdq.sql import literal, logic, types
from sparkdq.sql.coercion import EXACT, cast, read_as, read_number
from sparkdq.sql.functions.comparison import compare
from sparkdq.sql.syntax.literals import parse_duration
from sparkdq.sql.types import BIGINT, DATE, DOUBLE, STRING, TIMESTAMP

# Holds any 64-bit integer, and leaves a digit free for adding a step.
_TEXT_AS_NUMBER = types.decimal(37, 17)
_ROUNDING_ERROR = {"float": 2.0**-22, "double": 2.0**-51}


def _is_positive(step: int | Decimal | float | str) -> bool:
    try:
        return bool(parse_duration(step).value > 0 if isinstance(step, str) else 0 < step < 10**types.MAX_PRECISION)
    except InvalidSQLExpressionError:
        return False


Step = Annotated[
    Number | str,
    NumeralAsNumber,
    must('be a number above 0, or a duration such as "1 hour"', _is_positive),
]


def read_for(step: Step, value: Expr) -> Expr:
    """The value in the type that the step applies to: a time or a number. NULL if it cannot be converted."""
    if isinstance(step, str):
        amount = parse_duration(step)
        is_whole_days = amount.type.kind == "year_month" or amount.type == types.interval("day")
        return value if value.type == DATE and is_whole_days else read_as(value, TIMESTAMP)
    if value.type == DATE:
        return sql("unix_date(:date)", date=value)
    number = read_number(value)
    return number if number.type.is_number else cast(number, _TEXT_AS_NUMBER)


def is_gap(before: Expr, after: Expr, step: Step) -> Expr:
    if isinstance(step, str):
        return _is_gap_in_time(before, after, parse_duration(step))
    if after.type.is_floating:
        return _is_gap_in_floats(before, after, float(step))
    return _is_exact_gap(before, after, Decimal(str(step)))


def _is_gap_in_time(before: Expr, after: Expr, step: Expr) -> Expr:
    def with_nanos(time: Expr, source: Expr) -> Expr:
        return source.with_args([time, source.args[1]]) if source.op == "precise" else time

    tests = [compare(">", after, with_nanos(moved(before, "+", step), before))]
    if step.type.kind == "year_month":
        # A month after 30 April is 30 May, but a month before 31 May is 30 April.
        tests.append(compare(">", with_nanos(moved(after, "-", step), after), before))
    return logic.all_of(map(logic.is_true, tests))


def _is_gap_in_floats(before: Expr, after: Expr, step: float) -> Expr:
    """True where two floats are more than a step apart, allowing for rounding: 0.8 is 0.1 after 0.7."""
    gap = sql(
        ":after > :before AND :after - :before - :step > least((abs(:after) + abs(:before)) * :error, :step / 2)",
        before=cast(before, DOUBLE),
        after=cast(after, DOUBLE),
        step=step,
        error=_ROUNDING_ERROR[after.type.kind],
    )
    return logic.is_true(gap)


def _is_exact_gap(before: Expr, after: Expr, step: Decimal) -> Expr:
    """True where two exact numbers are more than a step apart. If `before + step` overflows, there is no gap."""
    scale = after.type.scale
    units = math.floor(EXACT.scaleb(step, scale))
    if after.type.is_integer:
        limit = sql(":before + :step", before=cast(before, BIGINT), step=units)
    else:
        limit = sql(":before + :step", before=before, step=literal(EXACT.scaleb(units, -scale)))
    if limit.type.scale < scale:
        # The sum would be rounded to fit 38 digits. In units of the last digit, it is not.
        return _is_exact_gap(_in_units(before), _in_units(after), Decimal(units))
    return logic.is_true(compare(">", after, limit))


def _in_units(number: Expr) -> Expr:
    return sql("CAST(replace(:digits, '.', '') AS decimal(38,0))", digits=cast(number, STRING))
