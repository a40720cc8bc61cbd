"""The table of supported functions. Each entry turns typed arguments into a typed expression."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from sparkdq.sql.coercion import coerce
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr
from sparkdq.sql.types import DataType

Rule = TypeVar("Rule", bound=Callable[..., Expr])


@dataclass(frozen=True)
class Function:
    name: str
    rule: Callable[..., Expr]

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.rule)

    def __call__(self, *args: Expr) -> Expr:
        try:
            self._signature.bind(*args)
        except TypeError:
            raise TypeMismatchError(f"{len(args)} arguments were given.") from None
        return self.rule(*args)


FUNCTIONS: dict[str, Function] = {}


def function(*names: str) -> Callable[[Rule], Rule]:
    """Register a rule under each of the names."""

    def register(rule: Rule) -> Rule:
        FUNCTIONS.update({name: Function(name, rule) for name in names})
        return rule

    return register


def primitive(names: str, *parameters: DataType, returns: DataType) -> None:
    """Register a function with fixed types, which each backend implements under the first of its names."""

    @function(*names.split())
    def rule(*args: Expr) -> Expr:
        if len(args) != len(parameters):
            raise TypeMismatchError(f"{len(args)} arguments were given.")
        return Expr(names.split()[0], map(coerce, args, parameters), returns)


def constant(value: Expr, what: str) -> Expr:
    """An argument that must be written out, such as a pattern."""
    if not value.is_literal:
        raise TypeMismatchError(f"{what} must be a constant.")
    return value
