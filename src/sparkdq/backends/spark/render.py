"""Write expressions as Spark SQL that means the same on Spark 3.5 and 4, with ANSI mode on or off.

It needs no pyspark, so `explain` shows the same SQL on both engines.
"""

from __future__ import annotations

from collections.abc import Callable

from sparkdq.sql import DataType, Expr, types
from sparkdq.sql.syntax.tokens import RefusedSqlError, quote_name

MAX_LENGTH = 50_000_000
"""A guard repeats its operand, so nesting multiplies."""

Writer = Callable[..., str]
WRITERS: dict[str, Writer] = {}
"""By operation: a function of the node and its arguments' SQL. Any other is written as a call by its name."""


def render(node: Expr) -> str:
    args = [render(arg) for arg in node.args]
    op = node.value if node.op == "aggregate" else node.op
    text = WRITERS[op](node, *args) if op in WRITERS else f"{op}({', '.join(args)})"
    if len(text) > MAX_LENGTH:
        raise RefusedSqlError(f"a check's SQL for Spark is longer than the limit of {MAX_LENGTH:,} characters.")
    return text


def writes(*ops: str) -> Callable[[Writer], Writer]:
    def register(writer: Writer) -> Writer:
        WRITERS.update(dict.fromkeys(ops, writer))
        return writer

    return register


def template(op: str, text: str) -> None:
    WRITERS[op] = lambda node, *args: text.format(*args)


def type_sql(type: DataType) -> str:
    if type.kind == "struct":
        fields = (f"{quote_name(name)}:{type_sql(part)}" for name, part in zip(type.names, type.parts, strict=True))
        return f"struct<{','.join(fields)}>"
    if type.parts:
        return f"{type.kind}<{','.join(map(type_sql, type.parts))}>"
    # A session may make plain TIMESTAMP mean the type that has no zone.
    return "timestamp_ltz" if type == types.TIMESTAMP else str(type)


def empty_array(element: DataType) -> str:
    """A legacy setting makes `array()` an array of text, which not every type can be cast from."""
    return f"array_repeat(CAST(NULL AS {type_sql(element)}), 0)"
