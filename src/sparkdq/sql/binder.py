"""Give a parsed tree its columns and types, and make every conversion explicit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NoReturn

from sparkdq.exceptions import InvalidSQLExpressionError, UnsupportedExpressionError, did_you_mean
from sparkdq.sql import logic
from sparkdq.sql.coercion import TypeMismatchError, cast, coerce
from sparkdq.sql.expression import TRUE, Expr, find, literal, replace
from sparkdq.sql.functions.registry import FUNCTIONS
from sparkdq.sql.schema import member
from sparkdq.sql.syntax.parser import parse
from sparkdq.sql.types import BOOLEAN


def sql(template: str, /, **parameters: object) -> Expr:
    """Spark SQL in which each `:name` stands for an expression or a Python value."""
    return Binder(parameters).bind(parse(template))


class Binder:
    """Binds SQL that names no columns. A subclass says what names and unknown functions mean."""

    def __init__(self, parameters: Mapping[str, object]) -> None:
        self._parameters = parameters
        self._bound: dict[Expr, Expr] = {}

    def name(self, path: tuple[str, ...]) -> Expr:
        raise InvalidSQLExpressionError(f'"{".".join(path)}" is not a parameter; columns come from the table.')

    def foreign(self, name: str, args: Sequence[Expr], error: UnsupportedExpressionError) -> Expr:
        """A call that we have no rule for."""
        raise error

    def window(self, tree: Expr) -> Expr:
        return _refuse("a window")

    def bind(self, tree: Expr) -> Expr:
        if tree.op == "over":
            return self.window(tree)
        if tree.op == "lambda":
            _refuse("a lambda")
        if tree not in self._bound:
            self._bound[tree] = self._node(tree, [self.bind(arg) for arg in tree.args])
        return self._bound[tree]

    def _node(self, tree: Expr, args: list[Expr]) -> Expr:
        match tree.op:
            case "name":
                return self.name(tree.value)
            case "parameter":
                if tree.value not in self._parameters:
                    raise InvalidSQLExpressionError(f'there is no parameter ":{tree.value}".')
                value = self._parameters[tree.value]
                return value if isinstance(value, Expr) else literal(value)
            case "cast":
                return cast(args[0], tree.type)
            case "member":
                field = member(args[0], tree.value)
                return _refuse(f'the field "{tree.value}" of {args[0].type}') if field is None else field
            case "filter":
                return _refuse("FILTER") if "foreign" in args[0].ops else only_where(args[0], args[1])
            case "call":
                return self.call(tree.value, args)
        return tree

    def call(self, name: str, args: Sequence[Expr]) -> Expr:
        if name not in FUNCTIONS:
            problem = f'the function "{name}" is unknown, or runs on Spark only.{did_you_mean(name, FUNCTIONS)}'
            return self.foreign(name, args, UnsupportedExpressionError(problem))
        try:
            return FUNCTIONS[name](*args)
        except TypeMismatchError as error:
            error.within(f'"{name}" of ({", ".join(str(arg.type) for arg in args)})')
            return self.foreign(name, args, error)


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


def _refuse(what: str) -> NoReturn:
    raise UnsupportedExpressionError(f"{what} is not supported here.")
