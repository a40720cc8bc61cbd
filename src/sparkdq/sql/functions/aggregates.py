"""Aggregates. All are `aggregate` nodes, and all skip the rows where their first argument is NULL."""

from __future__ import annotations

from functools import partial

from sparkdq.sql import logic, types
from sparkdq.sql.coercion import coerce
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr, literal
from sparkdq.sql.functions.arithmetic import as_number, calculate
from sparkdq.sql.registry import constant, function
from sparkdq.sql.types import BIGINT, BOOLEAN, DOUBLE, MAX_PRECISION, DataType


def aggregate(name: str, type: DataType, *args: Expr) -> Expr:
    if any("aggregate" in arg.ops for arg in args):
        raise TypeMismatchError("one aggregate cannot hold another.")
    return Expr("aggregate", args, type, name)


@function("count_if")
def count_if(condition: Expr) -> Expr:
    return aggregate("count_if", BIGINT, coerce(condition, BOOLEAN))


@function("count")
def _count(first: Expr, *others: Expr) -> Expr:
    return count_if(logic.all_of(map(logic.is_not_null, (first, *others))))


ROW_COUNT = _count(literal(1))


@function("count distinct")
def _count_distinct(first: Expr, *others: Expr) -> Expr:
    if any(value.type.holds("map", "other") for value in (first, *others)):
        raise TypeMismatchError("these values have no equality.")
    return aggregate("count distinct", BIGINT, _where_present(first, *others), *others)


def _where_present(value: Expr, *others: Expr) -> Expr:
    return logic.when(logic.all_of(map(logic.is_not_null, others)), value)


@function("sum", "try_sum")
def _sum(value: Expr) -> Expr:
    value = as_number(value)
    if value.type.kind == "decimal":
        return aggregate("sum", _wider(value.type, 10, 0), value)
    return aggregate("sum", BIGINT, value) if value.type.is_integer else aggregate("sum", DOUBLE, coerce(value, DOUBLE))


@function("avg", "mean", "try_avg")
def _avg(value: Expr) -> Expr:
    if value.type.kind == "decimal":
        return aggregate("avg", _wider(value.type, 4, 4), value)
    return _statistic("avg", value)


def _wider(type: DataType, precision: int, scale: int) -> DataType:
    return types.decimal(min(type.precision + precision, MAX_PRECISION), min(type.scale + scale, MAX_PRECISION))


def _extreme(name: str, value: Expr) -> Expr:
    if value.type.holds("map", "other") and value.type.names != ("time",):
        raise TypeMismatchError("these values have no order.")
    return aggregate(name, value.type, value)


for _name in ("min", "max"):
    function(_name)(partial(_extreme, _name))


@function("bool_and", "every")
def _every(condition: Expr) -> Expr:
    return _extreme("min", coerce(condition, BOOLEAN))


@function("bool_or", "any", "some")
def _any(condition: Expr) -> Expr:
    return _extreme("max", coerce(condition, BOOLEAN))


def _statistic(name: str, value: Expr) -> Expr:
    return aggregate(name, DOUBLE, coerce(value, DOUBLE))


for _names in (["stddev_samp", "stddev", "std"], ["stddev_pop"], ["var_samp", "variance"], ["var_pop"]):
    function(*_names)(partial(_statistic, _names[0]))


@function("percentile")
def _percentile(value: Expr, fraction: Expr) -> Expr:
    fraction = constant(coerce(fraction, DOUBLE), "the fraction")
    if fraction.is_null or not 0 <= fraction.value <= 1:
        raise TypeMismatchError("the fraction must be from 0 to 1.")
    return aggregate("percentile", DOUBLE, coerce(value, DOUBLE), fraction)


@function("median")
def _median(value: Expr) -> Expr:
    return _percentile(value, literal(0.5))


@function("corr")
def _corr(one: Expr, two: Expr) -> Expr:
    """Pearson's correlation, built from its parts: Spark's `corr` raises where either side is constant."""
    one, two = coerce(one, DOUBLE), coerce(two, DOUBLE)
    spreads = (_statistic("stddev_pop", _where_present(*pair)) for pair in ((one, two), (two, one)))
    return calculate("/", aggregate("covar_pop", DOUBLE, _where_present(one, two), two), calculate("*", *spreads))
