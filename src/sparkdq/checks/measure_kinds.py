"""Tell from a measure's SQL whether it is a count or a share, whose noise is known before any run."""

from __future__ import annotations

from typing import NamedTuple

from sparkdq.plan import measures
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import TRUE
from sparkdq.sql.functions.aggregates import count_if
from sparkdq.sql.types import DOUBLE


class Proportion(NamedTuple):
    """A measure that is some rows' share of others."""

    whole: Expr
    """The number of rows that it is a share of."""
    full: float = 1.0
    """Its value when it covers them all: 100 for a percentage."""
    rounding: float = 0.0
    """The step to which it is rounded."""


def counts_things(measure: Expr) -> bool:
    """Whether it is a count, a sum of ones and zeros, or a count with another added or taken away."""
    measure = _bare(measure)
    if measure.op == "+":
        return all(map(counts_things, measure.args))
    return measures.is_count(measure) or _counted_rows(measure) is not None


def as_proportion(measure: Expr) -> Proportion | None:
    """The measure as a share, or None if its SQL does not show that it is one."""
    measure = _bare(measure)
    if measure.op == "aggregate" and measure.value == "avg":
        (value,) = measure.args
        full = _flag_value(value)
        return Proportion(count_if(logic.is_not_null(value)), full) if full and 0 in _outcomes(value) else None
    if measure.op == "/":
        (factor, part), whole = _factored(measure.args[0]), _bare(measure.args[1])
        return Proportion(whole, factor) if _is_part(part, whole) else None
    if measure.op == "*":
        factor, rest = _factored(measure)
        share = None if rest is measure else as_proportion(rest)
        return share and Proportion(share.whole, share.full * factor, share.rounding * factor)
    if measure.op == "-":
        share = as_proportion(measure.args[1])
        return share if share and _constant(measure.args[0]) == share.full else None
    if measure.op == "round" and (digits := _constant(measure.args[1])) is not None:
        share = as_proportion(measure.args[0])
        return share and share._replace(rounding=share.rounding + 10 ** -max(digits, 0))
    return None


def _is_part(part: Expr, whole: Expr) -> bool:
    """Whether both are counts, and the first can never be the larger."""
    if whole.op != "aggregate" or whole.value != "count_if" or (rows := _counted_rows(part)) is None:
        return False
    return _terms(whole.args[0]) <= rows


def _counted_rows(count: Expr) -> set[Expr] | None:
    """Conditions that hold on every row that adds to the count. None unless each row adds at most one."""
    if count.op == "-":
        whole, part = map(_bare, count.args)
        return _terms(whole.args[0]) if _is_part(part, whole) else None
    if count.op != "aggregate":
        return None
    first = count.args[0]
    if count.value == "count_if":
        return _terms(first)
    if count.value == "count distinct" or (count.value == "sum" and _flag_value(first) == 1):
        return {logic.is_not_null(first)}
    return None


def _terms(condition: Expr) -> set[Expr]:
    """Conditions that are all true just where this one is. FILTER is bound as a CASE with no ELSE."""
    if condition.op == "and":
        return set().union(*map(_terms, condition.args))
    if condition.op == "case" and len(condition.args) == 3 and condition.args[2].is_null:
        return _terms(condition.args[0]) | _terms(condition.args[1])
    return {condition} - {TRUE}


def _flag_value(value: Expr) -> float | None:
    """The one positive number that a row's value can be, if it is otherwise 0 or NULL."""
    others = _outcomes(value) - {0}
    only = others.pop() if len(others) == 1 else None
    return only if only and only > 0 else None


def _outcomes(value: Expr) -> set[float | None]:
    """The numbers that a row's value can be. None stands for any number."""
    value = _bare(value)
    if value.is_null:
        return set()
    if value.type.kind == "boolean":
        return {0, 1}
    if value.op == "case":
        return set().union(*map(_outcomes, (*value.args[1::2], value.args[-1])))
    return {_constant(value)}


def _factored(value: Expr) -> tuple[float, Expr]:
    """A positive constant, and what it multiplies."""
    value = _bare(value)
    if value.op == "*":
        for one, other in (value.args, value.args[::-1]):
            if (factor := _constant(one)) and factor > 0:
                return factor, _bare(other)
    return 1.0, value


def _constant(value: Expr) -> float | None:
    value = _bare(value)
    return float(value.value) if value.is_literal and not value.is_null and value.type.is_number else None


def _bare(value: Expr) -> Expr:
    """The value without what leaves its size alone: a widening cast, `coalesce(value, 0)` and `nullif(value, 0)`."""
    if value.op == "cast" and value.type.is_number:
        (inner,) = value.args
        if inner.type.is_integer or inner.type.kind == "boolean" or (inner.type.is_number and value.type == DOUBLE):
            return _bare(inner)
    if value.op == "coalesce" and len(value.args) == 2 and _constant(value.args[1]) == 0:
        return _bare(value.args[0])
    if value.op == "case" and len(value.args) == 3 and value.args[1].is_null and value.args[0].op == "=":
        tested, against = value.args[0].args
        if _bare(tested) is _bare(value.args[2]) and _constant(against) == 0:
            return _bare(tested)
    return value
