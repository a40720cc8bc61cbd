"""Several conditions, as one number."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import COMMON
from sparkdq.sql import Expr

COMMON.template("has bit", "(({} >> {node.value}) & 1 = 1)")
COMMON.template("sum_if", "CAST(coalesce(sum({1}) FILTER (WHERE {0}), 0) AS bigint)")


@COMMON.writes("bits")
def _bits(node: Expr, *conditions: str) -> str:
    bits = (f"CASE WHEN {each} THEN CAST({1 << bit} AS bigint) ELSE 0 END" for bit, each in enumerate(conditions))
    return f"({' + '.join(bits)})"


@COMMON.writes("several")
def _several(node: Expr, *conditions: str) -> str:
    return f"({' + '.join(f'CAST({each} AS integer)' for each in conditions)} > 1)"
