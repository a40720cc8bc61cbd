"""A dialect is a table of writers, one for each operation, over the table of the dialect that it extends."""

from __future__ import annotations

from collections.abc import Callable

from sparkdq.sql import Expr
from sparkdq.sql.syntax.tokens import RefusedSqlError

MAX_LENGTH = 50_000_000
"""A guard repeats its operand, so nesting multiplies."""

Writer = Callable[..., str]
"""A function of a node and its arguments' SQL."""


class Dialect:
    def __init__(self, name: str, base: Dialect | None = None) -> None:
        self.name = name
        self._writers: dict[str, Writer] = dict(base._writers) if base else {}

    def render(self, node: Expr) -> str:
        """An operation that has no writer is written as a call by its name."""
        args = [self.render(arg) for arg in node.args]
        op = node.value if node.op == "aggregate" else node.op
        text = self._writers[op](node, *args) if op in self._writers else f"{op}({', '.join(args)})"
        if len(text) > MAX_LENGTH:
            raise RefusedSqlError(
                f"a check's SQL for {self.name} is longer than the limit of {MAX_LENGTH:,} characters."
            )
        return text

    def writes(self, *ops: str) -> Callable[[Writer], Writer]:
        def register(writer: Writer) -> Writer:
            self._writers.update(dict.fromkeys(ops, writer))
            return writer

        return register

    def template(self, op: str, text: str) -> None:
        """Register a format string, which gets the arguments' SQL by position, and the `node` by name."""
        self._writers[op] = lambda node, *args: text.format(*args, node=node)
