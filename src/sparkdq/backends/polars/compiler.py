"""The table from our operations to Polars expressions. What is not in it is refused by name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cache
from typing import NamedTuple, NoReturn
from weakref import WeakKeyDictionary, WeakSet

import polars as pl

from sparkdq.backends.polars.types import to_polars
from sparkdq.exceptions import UnsupportedExpressionError
from sparkdq.sql import DataType, Expr

Translator = Callable[..., pl.Expr]
TRANSLATORS: dict[str, Translator] = {}


def translates(*ops: str) -> Callable[[Translator], Translator]:
    """Register a function of a `Call` and its translated arguments. An aggregate goes by its function's name."""

    def register(translator: Translator) -> Translator:
        TRANSLATORS.update(dict.fromkeys(ops, translator))
        return translator

    return register


def direct(op: str, function: Translator) -> None:
    """Register a translation that needs only the translated arguments, and not the `Call`."""
    TRANSLATORS[op] = lambda call, *args: function(*args)


def refuse(what: str) -> NoReturn:
    raise UnsupportedExpressionError(f"{what} runs on Spark only.")


class Compiler:
    def __init__(self, zone: str, variables: Mapping[Expr, pl.Expr] | None = None) -> None:
        self.zone = zone
        self.variables = variables or {}
        # A translation lasts as long as its expression, and no longer.
        self._done = WeakKeyDictionary(self.variables)
        self._folded: WeakSet[Expr] = WeakSet()

    def within(self, variables: Mapping[Expr, pl.Expr]) -> Compiler:
        """A compiler for the body of a lambda."""
        return Compiler(self.zone, variables)

    def __call__(self, node: Expr) -> pl.Expr:
        if (done := self._done.get(node)) is not None:
            return done
        op = node.value if node.op == "aggregate" else node.op
        if op not in TRANSLATORS:
            refuse(f'"{op}"')
        # The translator handles a lambda, as it knows what the variables stand for, and the long list of an IN.
        args = [
            self(arg) for arg in (node.args[:1] if op in ("in", "in by bytes") else node.args) if arg.op != "lambda"
        ]
        done = TRANSLATORS[op](Call(node, self), *args)
        if self._is_constant(node):
            done = _computed(done)
            self._folded.add(node)
        self._done[node] = done
        return done

    def _is_constant(self, node: Expr) -> bool:
        if not node.args or node.type.parts or node.op in ("aggregate", "window", "lookup", "subquery"):
            return False
        return all(arg.is_literal or arg in self._folded for arg in node.args)


@cache
def compiler_for(zone: str) -> Compiler:
    """A translation depends only on the expression and the zone, so all runs share it."""
    return Compiler(zone)


def _computed(constant: pl.Expr) -> pl.Expr:
    """Evaluate a constant now. Among a group's aggregates, Polars panics on a nested `let` of constants."""
    value = pl.select(constant).to_series()
    if value.dtype.is_temporal():
        return pl.lit(value.to_physical().item(), value.to_physical().dtype).cast(value.dtype)
    return constant_of(value.item(), value.dtype)


def constant_of(value: object, dtype: pl.DataType) -> pl.Expr:
    # Given a Decimal, Polars imports NumPy, which takes as long as importing Polars.
    return pl.lit(f"{value:f}" if isinstance(value, Decimal) else value, dtype)


class Call(NamedTuple):
    """The node that is being translated."""

    node: Expr
    compile: Compiler

    @property
    def type(self) -> DataType:
        return self.node.type

    @property
    def dtype(self) -> pl.DataType:
        return to_polars(self.node.type)

    @property
    def arg_types(self) -> list[DataType]:
        return [arg.type for arg in self.node.args]

    @property
    def zone(self) -> str:
        return self.compile.zone
