"""Casts that give NULL on a bad value, whatever the ANSI setting."""

from __future__ import annotations

from sparkdq.backends.sql.spark.dialect import type_sql, writes
from sparkdq.sql import Expr, types


@writes("cast")
def _cast(node: Expr, value: str) -> str:
    source, target = node.args[0].type, node.type
    if {source, target} == {types.TIMESTAMP, types.TIMESTAMP_NTZ}:
        # Spark's optimizer would move a bare cast to the other side of a comparison, which is wrong around a
        # change of daylight saving.
        return f"(CAST({value} AS {type_sql(target)}) + INTERVAL '0' SECOND)"
    if source.is_integer and target == types.FLOAT:
        # Spark's optimizer would merge a bare cast with a further one to double, and so skip the rounding.
        return f"(CAST({value} AS float) * 1F)"
    # With ANSI mode off, CAST writes a small decimal in scientific form.
    certain = (target == types.STRING and not source.holds("decimal")) or (source.is_number and target == types.DOUBLE)
    return f"{'CAST' if certain else 'try_cast'}({value} AS {type_sql(target)})"


@writes("spelled")
def _spelled(node: Expr, value: str) -> str:
    return f"lower(hex({value}))" if node.args[0].type.kind == "binary" else f"CAST({value} AS string)"
