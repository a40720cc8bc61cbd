"""The aggregates that PostgreSQL writes in its own way."""

from __future__ import annotations

from sparkdq.backends.sql.common.aggregates import aggregates, extreme
from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.dialect import refuse
from sparkdq.backends.sql.postgresql.dialect import POSTGRESQL
from sparkdq.sql import Expr, types


@aggregates(POSTGRESQL, "min", "max")
def _extreme(compile: Compile, node: Expr, over: str) -> str:
    if node.type != types.BINARY:
        return extreme(compile, node, over)
    # Before version 18, bytes have no `min`. Their hexadecimal text has the same order.
    text = compile.dialect.by_code_point(f"encode({compile(node.args[0])}, 'hex')", types.STRING)
    return f"decode({node.value}({text}){over}, 'hex')"


@aggregates(POSTGRESQL, "interpolated")
def _interpolated(compile: Compile, node: Expr, over: str) -> str:
    if over:
        refuse("a percentile over a window")
    value, fraction = map(compile, node.args)
    return f"percentile_cont({fraction}) WITHIN GROUP (ORDER BY {value})"
