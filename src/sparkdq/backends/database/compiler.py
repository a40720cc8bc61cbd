"""Constants are worked out before a statement is written, as a database may do so for each row, or not at all."""

from __future__ import annotations

from contextlib import suppress
from functools import cache, partial

import polars as pl

from sparkdq.backends.database.connection import Database
from sparkdq.backends.database.zones import agreed_span
from sparkdq.backends.polars.compiler import compiler_for
from sparkdq.backends.sql.common.dialect import DatabaseDialect
from sparkdq.backends.sql.dialect import Compiler, Span
from sparkdq.exceptions import UnsupportedExpressionError
from sparkdq.sql import Expr, literal

_VARYING = frozenset({"column", "variable", "aggregate", "window", "draw", "flagged", "bits", "several"})


class FoldingCompiler(Compiler[DatabaseDialect]):
    def __init__(self, database: Database, zone: str) -> None:
        super().__init__(database.dialect, zone)
        self._span = cache(partial(agreed_span, database))
        self._folded: dict[Expr, Expr] = {}

    def trusted_span(self, zone: str) -> Span:
        return self._span(zone)

    def __call__(self, node: Expr) -> str:
        if node.args and not node.type.parts and node.op != "lambda" and node.ops.isdisjoint(_VARYING):
            node = self._folded[node] = self._folded[node] if node in self._folded else self._value(node)
        return super().__call__(node)

    def _value(self, constant: Expr) -> Expr:
        """A writer's own nodes, and times outside Python's years, stay as they are."""
        with suppress(UnsupportedExpressionError):
            value = pl.select(compiler_for(self.zone)(constant)).to_series()
            if constant.type.is_interval:
                return literal(value.to_physical().item(), constant.type)
            if not constant.type.is_temporal or value.dt.year().is_between(2, 9998).all():
                return literal(value.item(), constant.type)
        return constant
