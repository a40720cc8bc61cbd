"""Give a parsed tree its columns and types, and make every conversion explicit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import Any, NoReturn

from sparkdq.exceptions import InvalidSQLExpressionError, UnsupportedExpressionError, did_you_mean
from sparkdq.sql import logic
from sparkdq.sql.coercion import cast, coerce, try_cast
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import TRUE, Expr, find, literal, replace
from sparkdq.sql.nested import HIGHER_ORDER, Lambda
from sparkdq.sql.registry import FUNCTIONS
from sparkdq.sql.schema import member
from sparkdq.sql.syntax.parser import parse
from sparkdq.sql.syntax.tokens import RefusedSqlError
from sparkdq.sql.types import BOOLEAN, STRING, VOID

MAX_EXPANDED = 1_000_000
MAX_IN_LAMBDA = 2_000


def sql(template: str, /, **parameters: object) -> Expr:
    """Spark SQL in which each `:name` stands for an expression or a Python value."""
    return Binder(parameters).bind(parse(template))


class Binder:
    """Binds SQL that names no columns. A subclass says what names and unknown functions mean."""

    def __init__(self, parameters: Mapping[str, object]) -> None:
        self._parameters = parameters
        self._bound: dict[Expr, Expr] = {}
        self._variables: dict[str, Expr] = {}

    def name(self, path: tuple[str, ...]) -> Expr:
        raise InvalidSQLExpressionError(f'"{".".join(path)}" is not a parameter; columns come from the table.')

    def foreign(self, name: str, args: Sequence[Expr], error: UnsupportedExpressionError) -> Expr:
        """Bind a call that we have no rule for. By default this raises `error`."""
        raise error

    def window(self, tree: Expr) -> Expr:
        return _refuse("a window")

    def bind(self, tree: Expr) -> Expr:
        if tree.op == "over":
            return self.window(tree)
        if tree.op == "lambda":
            _refuse("a lambda")
        if tree.op == "call" and any(arg.op == "lambda" for arg in tree.args):
            return self._higher_order(tree)
        if tree not in self._bound:
            self._bound[tree] = self._node(tree, [self.bind(arg) for arg in tree.args])
        return self._bound[tree]

    def _higher_order(self, tree: Expr) -> Expr:
        """Bind a call that takes a lambda. A type mismatch is raised as unsupported, so Spark runs the text as is."""
        if tree.value not in HIGHER_ORDER:
            raise UnsupportedExpressionError(f'the function "{tree.value}" with a lambda runs on Spark only.')
        array = self.bind(tree.args[0])
        args: list[Any] = [
            Lambda(len(arg.value), partial(self._body, arg, array)) if arg.op == "lambda" else self.bind(arg)
            for arg in tree.args
        ]
        try:
            return FUNCTIONS[tree.value](*args)
        except TypeMismatchError as error:
            error.within(f'"{tree.value}"')
            raise UnsupportedExpressionError(str(error)) from None

    def _body(self, tree: Expr, array: Expr, *values: Expr) -> Expr:
        """Bind a lambda's body, with its variables set to `values`. `array` is what its function runs over."""
        outside = self._variables, self._bound
        self._variables, self._bound = self._variables | dict(zip(tree.value, values, strict=True)), {}
        try:
            return self.bind(tree.args[0])
        finally:
            self._variables, self._bound = outside

    def _node(self, tree: Expr, args: list[Expr]) -> Expr:
        match tree.op:
            case "name" if tree.value.first.lower() in self._variables:
                return reduce(_member, tree.value.rest, self._variables[tree.value.first.lower()])
            case "name":
                return self.name(tree.value.parts)
            case "parameter":
                if tree.value not in self._parameters:
                    raise InvalidSQLExpressionError(f'there is no parameter ":{tree.value}".')
                value = self._parameters[tree.value]
                return value if isinstance(value, Expr) else literal(value)
            case "cast":
                return cast(args[0], tree.type)
            case "try_cast":
                return try_cast(args[0], tree.type)
            case "member":
                return _member(args[0], tree.value)
            case "filter":
                return _refuse("FILTER") if "foreign" in args[0].ops else only_where(args[0], args[1])
            case "call" if tree.value == "struct" and (names := _field_names(tree)):
                return self.call("named_struct", [part for pair in zip(names, args, strict=True) for part in pair])
            case "call":
                return self.call(tree.value, args)
        return tree

    def call(self, name: str, args: Sequence[Expr]) -> Expr:
        if name not in FUNCTIONS:
            return self.foreign(name, args, UnsupportedExpressionError(unknown_function(name)))
        try:
            return FUNCTIONS[name](*args)
        except TypeMismatchError as error:
            error.within(f'"{name}" of ({", ".join(str(arg.type) for arg in args)})')
            return self.foreign(name, args, error)


def unknown_function(name: str) -> str:
    return f'the function "{name}" is unknown, or runs on Spark only.{did_you_mean(name, FUNCTIONS)}'


def within_limits(value: Expr) -> Expr:
    """The value, unless it expands past the size limits, as nested functions that repeat an operand can."""
    if value.size > MAX_EXPANDED:
        raise RefusedSqlError(f"its nested functions expand to more than the limit of {MAX_EXPANDED:,} operations.")
    if any(each.size > MAX_IN_LAMBDA for each in find([value], "lambda")):
        raise RefusedSqlError(f"a lambda expands to more than the limit of {MAX_IN_LAMBDA:,} operations.")
    return value


def only_where(measure: Expr, condition: Expr) -> Expr:
    """The same measure, with each of its aggregates seeing only the rows where the condition is true."""
    condition = coerce(condition, BOOLEAN)
    if condition is TRUE:
        return measure
    narrowed = {
        node: node.with_args([logic.when(condition, node.args[0]), *node.args[1:]])
        for node in find([measure], "aggregate")
    }
    return replace([measure], narrowed)[0]


def _member(value: Expr, name: str) -> Expr:
    # A missing column is bound as NULL, and is reported later.
    field = value if value.type == VOID else member(value, name)
    return _refuse(f'the field "{name}" of {value.type}') if field is None else field


def _field_names(struct: Expr) -> list[Expr]:
    """The names of a `struct` call's fields: in `struct(a, b.c, 1)` they are `a`, `c` and `col3`."""

    def name(place: int, tree: Expr) -> str:
        if tree.op in ("name", "member"):
            return str(tree.value.last if tree.op == "name" else tree.value)
        is_keyed = (tree.op, tree.value) == ("call", "[]") and tree.args[1].is_literal and tree.args[1].type == STRING
        return str(tree.args[1].value) if is_keyed else f"col{place}"

    return [literal(name(*each)) for each in enumerate(struct.args, 1)]


def _refuse(what: str) -> NoReturn:
    raise UnsupportedExpressionError(f"{what} is not supported here.")
