"""A dialect is a table of writers, one for each operation, over the table of the dialect that it extends."""

from __future__ import annotations

import datetime as dt
from collections import ChainMap
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar

from sparkdq.sql import DataType, Expr
from sparkdq.sql.syntax.tokens import RefusedSqlError

Writer = Callable[..., str]
"""A function of a node and its arguments' SQL."""
Composer = Callable[["Compiler[Any]", Expr], str]
"""A writer that needs more: the zone, a type's name, or the SQL of expressions of its own making."""


class Span(NamedTuple):
    """A range of days. None stands for no end."""

    first: dt.date | None = None
    last: dt.date | None = None


class InexactError(Exception):
    """A dialect cannot give Spark's meaning to something. The message names it, as in "the function upper"."""


def refuse(what: str) -> NoReturn:
    raise InexactError(what)


class Dialect:
    def __init__(self, name: str, base: Dialect | None = None) -> None:
        self.name = name
        self._writers: ChainMap[str, Composer] = base._writers.new_child() if base else ChainMap()

    def render(self, node: Expr) -> str:
        """For a dialect whose SQL is the same in every zone."""
        return Compiler(self, "UTC")(node)

    def writer_for(self, node: Expr) -> Composer:
        """An aggregate goes by its function's name. An operation that has no writer is written as a call."""
        op = node.value if node.op == "aggregate" else node.op
        return self._writers.get(op) or (lambda compile, node: f"{op}({', '.join(map(compile, node.args))})")

    def type_sql(self, type: DataType) -> str:
        return str(type)

    def require_fitting(self, text: str) -> None:
        """A guard repeats its operand, so nesting multiplies."""
        if len(text) > (limit := 50_000_000):
            raise RefusedSqlError(f"a check's SQL for {self.name} is longer than the limit of {limit:,} characters.")

    def composes(self, *ops: str) -> Callable[[Composer], Composer]:
        def register(composer: Composer) -> Composer:
            self._writers.update(dict.fromkeys(ops, composer))
            return composer

        return register

    def writes(self, *ops: str) -> Callable[[Writer], Writer]:
        def register(writer: Writer) -> Writer:
            self.composes(*ops)(lambda compile, node: writer(node, *map(compile, node.args)))
            return writer

        return register

    def template(self, op: str, text: str) -> None:
        """Register a format string, which gets the arguments' SQL by position, and the `node` by name."""
        self.writes(op)(lambda node, *args: text.format(*args, node=node))


AnyDialect = TypeVar("AnyDialect", bound=Dialect)


class Compiler(Generic[AnyDialect]):
    """Gives an expression's SQL, in one dialect and one time zone."""

    def __init__(self, dialect: AnyDialect, zone: str) -> None:
        self.dialect, self.zone, self.type = dialect, zone, dialect.type_sql
        self._done: dict[Expr, str] = {}

    def trusted_span(self, zone: str) -> Span:
        """The days for which the engine's rules of a zone are known to be ours."""
        return Span()

    def __call__(self, node: Expr) -> str:
        if node not in self._done:
            self.dialect.require_fitting(text := self.dialect.writer_for(node)(self, node))
            self._done[node] = text
        return self._done[node]
