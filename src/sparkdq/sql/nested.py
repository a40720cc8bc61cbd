"""Builders for lambdas and nested values, which casts, names and functions all need."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sparkdq.exceptions import UnsupportedExpressionError
from sparkdq.sql import logic, types
from sparkdq.sql.expression import Expr, find, replace, walk
from sparkdq.sql.types import BOOLEAN, DOUBLE, STRING, DataType

_unnamed = itertools.count()
_OVER_ROWS = ("aggregate", "lookup", "window")

HIGHER_ORDER: set[str] = set()
"""The functions whose rules take a `Lambda`."""


class Lambda(NamedTuple):
    """A lambda as it was written. Its body is bound once a rule knows the types of its variables."""

    arity: int
    apply: Callable[..., Expr]


def lambda_of(body_of: Callable[..., Expr], *variable_types: DataType) -> Expr:
    """A lambda's node, whose value is its variables.

    They are named for the depth of the body, so that equal lambdas are one node and none shadows another.
    """
    unnamed = [Expr("variable", (), type, f"_dq_unnamed_{next(_unnamed)}") for type in variable_types]
    body = body_of(*unnamed)
    over_rows = [node for op in _OVER_ROWS for node in find([body], op)]
    if not set(unnamed).isdisjoint(walk(over_rows)):
        raise UnsupportedExpressionError("a lambda's variable cannot be used in an aggregate or a window.")
    names = (f"_dq_{letter}{body.depth}" for letter in "xy")
    variables = {each: Expr("variable", (), each.type, name) for each, name in zip(unnamed, names, strict=False)}
    return Expr("lambda", replace([body], variables), body.type, tuple(variables.values()))


def element_variable(function: Expr) -> Expr:
    """The variable of a bound lambda that stands for the array's element. A second one is the element's index."""
    variables: tuple[Expr, ...] = function.value
    return variables[0]


def transform(array: Expr, body_of: Callable[[Expr], Expr]) -> Expr:
    function = lambda_of(body_of, *array.type.parts)
    return Expr("transform", [array, function], types.array(function.type))


def exists(array: Expr, condition: Callable[[Expr], Expr]) -> Expr:
    return Expr("exists", [array, lambda_of(condition, *array.type.parts)], BOOLEAN)


def struct_of(names: Sequence[str], values: Sequence[Expr]) -> Expr:
    return Expr("named_struct", values, types.struct(zip(names, (value.type for value in values), strict=True)))


def field(value: Expr, name: str) -> Expr:
    index = value.type.names.index(name)
    return value.args[index] if value.op == "named_struct" else Expr("field", [value], value.type.parts[index], name)


def entries(value: Expr) -> Expr:
    return Expr("map_entries", [value], types.array(types.entry_of(value.type)))


def cast_parts(value: Expr, target: DataType, cast: Callable[[Expr, DataType], Expr], strict: bool) -> Expr:
    """Cast part by part. If `strict`, one bad part makes the whole NULL, and not that part alone."""

    def is_lost(part: Expr, type: DataType) -> Expr:
        return logic.all_of([logic.is_not_null(part), logic.is_null(cast(part, type))])

    if target.kind == "map":
        old, new = value.type.parts[0], target.parts[0]
        if old != new and not (old.is_integer and new.is_integer and _always_casts(old, new)):
            return Expr("cast", [value], target)
        return Expr("map_from_entries", [cast(entries(value), types.array(types.entry_of(target)))], target)
    if target.kind == "struct":
        pairs = [(field(value, name), type) for name, type in zip(value.type.names, target.parts, strict=True)]
        whole = struct_of(target.names, [cast(*pair) for pair in pairs])
        null_if = [is_lost(part, type) for part, type in pairs if strict and not _always_casts(part.type, type)]
        if value.op != "named_struct":
            null_if.append(logic.is_null(value))
        return logic.when(logic.negate(logic.any_of(null_if)), whole)
    (element,) = target.parts
    if value.op == "array" and _always_casts(value.type, target):
        return Expr("array", (cast(item, element) for item in value.args), target)
    whole = transform(value, lambda item: cast(item, element))
    if not strict or _always_casts(value.type, target):
        return whole
    return logic.when(logic.negate(exists(value, lambda item: is_lost(item, element))), whole)


def _always_casts(source: DataType, target: DataType) -> bool:
    if source.parts and target.parts:
        return all(map(_always_casts, source.parts, target.parts))
    if source.is_exact and target.is_exact and source != target:
        return source.whole_digits < target.whole_digits and source.scale <= target.scale
    return source in (target, types.VOID) or target == STRING or (source.is_number and target == DOUBLE)
