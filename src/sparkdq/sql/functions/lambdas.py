"""Functions that take a lambda."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from sparkdq.sql import logic, nested, types
from sparkdq.sql.coercion import coerce
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import FALSE, Expr, null
from sparkdq.sql.nested import Lambda, lambda_of
from sparkdq.sql.registry import function
from sparkdq.sql.types import BOOLEAN, INT, DataType

nested.HIGHER_ORDER.update(("exists", "forall", "filter", "transform", "aggregate", "reduce"))


def any_element(array: Expr, condition: Callable[[Expr], Expr]) -> Expr:
    """True if the condition holds for some element, and false for an empty or a NULL array."""
    test = nested.exists(as_array(array), condition)
    return FALSE if test.args[1].args[0] is FALSE else logic.is_true(test)


def as_array(value: Expr) -> Expr:
    if not isinstance(value, Expr) or value.type.kind not in ("array", "void"):
        raise TypeMismatchError("an array is needed.")
    return value if value.type.parts else null(types.array(types.VOID))


def _written(given: object, *arities: int) -> Lambda:
    if not isinstance(given, Lambda) or given.arity not in arities:
        raise TypeMismatchError(f"a lambda of {' or '.join(map(str, arities))} variables is needed.")
    return given


def _condition(given: Lambda, *variable_types: DataType) -> Expr:
    return lambda_of(lambda *variables: coerce(given.apply(*variables), BOOLEAN), *variable_types)


def _quantify(op: str, array: Expr, condition: Lambda) -> Expr:
    array = as_array(array)
    return Expr(op, [array, _condition(_written(condition, 1), *array.type.parts)], BOOLEAN)


for _op in ("exists", "forall"):
    function(_op)(partial(_quantify, _op))


def _element_and_index(array: Expr, given: Lambda) -> tuple[DataType, ...]:
    return (*array.type.parts, INT)[: _written(given, 1, 2).arity]


@function("filter")
def _filter(array: Expr, condition: Lambda) -> Expr:
    array = as_array(array)
    return Expr("array_filter", [array, _condition(condition, *_element_and_index(array, condition))], array.type)


@function("transform")
def _transform(array: Expr, change: Lambda) -> Expr:
    array = as_array(array)
    variable_types = _element_and_index(array, change)
    body = lambda_of(change.apply, *variable_types)
    return Expr("transform", [array, body], types.array(body.type))


@function("aggregate", "reduce")
def _fold(array: Expr, start: Expr, merge: Lambda, finish: Lambda | None = None) -> Expr:
    array = as_array(array)
    if not isinstance(start, Expr):
        raise TypeMismatchError("a starting value is needed.")
    step = lambda_of(_written(merge, 2).apply, start.type, *array.type.parts)
    if step.type != start.type:
        raise TypeMismatchError(f"the lambda gives {step.type}, but the starting value is {start.type}.")
    result = Expr("fold", [array, start, step], start.type)
    return result if finish is None else logic.when(logic.is_not_null(array), _written(finish, 1).apply(result))
