"""Aggregates. All are `aggregate` nodes, and all skip the rows where their first argument is NULL."""

from __future__ import annotations

from functools import partial

from sparkdq.sql import logic, types
from sparkdq.sql.coercion import TypeMismatchError, coerce
from sparkdq.sql.expression import Expr, literal
from sparkdq.sql.functions.arithmetic import as_number
from sparkdq.sql.functions.registry import function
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


@function("sum", "try_sum")
def _sum(value: Expr) -> Expr:
    value = as_number(value)
    if value.type.kind == "decimal":
        type = types.decimal(min(value.type.precision + 10, MAX_PRECISION), value.type.scale)
        return aggregate("sum", type, value)
    type = BIGINT if value.type.is_integer else DOUBLE
    return aggregate("sum", type, coerce(value, type))


def _extreme(name: str, value: Expr) -> Expr:
    return aggregate(name, value.type, value)


for _name in ("min", "max"):
    function(_name)(partial(_extreme, _name))
