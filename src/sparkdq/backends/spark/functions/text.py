"""Functions of text."""

from __future__ import annotations

from sparkdq.backends.spark.render import writes
from sparkdq.sql import Expr, regex
from sparkdq.sql.syntax.tokens import quote_text


@writes("rlike")
def _rlike(node: Expr, text: str, _: str) -> str:
    return f"({text} RLIKE {quote_text(regex.for_java(node.args[1].value))})"
