"""Logic, NULL handling and CASE."""

from __future__ import annotations

from sparkdq.sql import logic
from sparkdq.sql.binder import sql
from sparkdq.sql.coercion import coerce, unify
from sparkdq.sql.expression import FALSE, Expr
from sparkdq.sql.registry import function
from sparkdq.sql.types import BOOLEAN, DOUBLE

function("isnull")(logic.is_null)
function("isnotnull")(logic.is_not_null)


@function("and")
def _and(*conditions: Expr) -> Expr:
    return logic.all_of(coerce(condition, BOOLEAN) for condition in conditions)


@function("or")
def _or(*conditions: Expr) -> Expr:
    return logic.any_of(coerce(condition, BOOLEAN) for condition in conditions)


@function("not")
def _not(condition: Expr) -> Expr:
    return logic.negate(coerce(condition, BOOLEAN))


@function("case")
def _case(*parts: Expr) -> Expr:
    """The parts are condition, value, condition, value, ..., and the value for all other rows."""
    conditions = [coerce(condition, BOOLEAN) for condition in parts[:-1:2]]
    *values, otherwise = unify([*parts[1::2], parts[-1]])
    branches = [part for branch in zip(conditions, values, strict=True) for part in branch]
    return Expr("case", [*branches, otherwise], otherwise.type)


@function("if")
def _if(condition: Expr, value: Expr, otherwise: Expr) -> Expr:
    return _case(condition, value, otherwise)


@function("coalesce")
def coalesce(first: Expr, *others: Expr) -> Expr:
    values = unify([first, *others])
    return Expr("coalesce", values, values[0].type)


@function("nvl", "ifnull")
def _nvl(value: Expr, otherwise: Expr) -> Expr:
    return coalesce(value, otherwise)


@function("nvl2")
def _nvl2(test: Expr, value: Expr, otherwise: Expr) -> Expr:
    return _case(logic.is_not_null(test), value, otherwise)


@function("nullif")
def nullif(value: Expr, unwanted: Expr) -> Expr:
    return sql("IF(:value = :unwanted, NULL, :value)", value=value, unwanted=unwanted)


@function("isnan")
def is_nan(value: Expr) -> Expr:
    number = value if value.type.is_number else coerce(value, DOUBLE)
    return Expr("isnan", [number], BOOLEAN) if number.type.is_floating else FALSE


@function("nanvl")
def _nanvl(value: Expr, otherwise: Expr) -> Expr:
    if not (value.type == otherwise.type and value.type.is_floating):
        value, otherwise = coerce(value, DOUBLE), coerce(otherwise, DOUBLE)
    return logic.when(is_nan(value), otherwise, value)
