"""The `name` node of a syntax tree: a column or a lambda's variable, with any fields below it."""

from __future__ import annotations

from typing import NamedTuple

from sparkdq.sql.expression import Expr


class DottedName(NamedTuple):
    """The value of a `name` node. In `a.b.c`, `first` is `a`, and `rest` is `b` and `c`."""

    first: str
    rest: tuple[str, ...]

    @property
    def parts(self) -> tuple[str, ...]:
        return (self.first, *self.rest)

    @property
    def last(self) -> str:
        return self.parts[-1]


def name_node(first: str, *rest: str) -> Expr:
    return Expr("name", value=DottedName(first, rest))
