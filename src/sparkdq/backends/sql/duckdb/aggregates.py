"""The aggregates and windows that DuckDB writes in its own way."""

from __future__ import annotations

from sparkdq.backends.sql.common.aggregates import aggregates, sum_of
from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.duckdb.decimals import as_bignum, from_bignum, units_of
from sparkdq.backends.sql.duckdb.dialect import DUCKDB
from sparkdq.sql import Expr
from sparkdq.sql.coercion import from_units

# Ten billion values of so many digits add up to no more than 38.
_SUMMABLE_DIGITS = 28

DUCKDB.template("first ignoring nulls", "first_value({} IGNORE NULLS){node.value}")
DUCKDB.template("last ignoring nulls", "last_value({} IGNORE NULLS){node.value}")


@aggregates(DUCKDB, "sum")
def _sum(compile: Compile, node: Expr, over: str) -> str:
    """DuckDB raises if a subtotal overflows, so the rare values that could make it are added apart."""
    type = node.args[0].type
    if type.precision <= _SUMMABLE_DIGITS:
        return sum_of(compile, node, over)
    value, limit = compile(node.args[0]), compile(from_units(10**_SUMMABLE_DIGITS, type))
    small = f"sum(CASE WHEN abs({value}) >= {limit} THEN 0 ELSE {value} END){over}"
    large = f"sum(CASE WHEN abs({value}) >= {limit} THEN {as_bignum(units_of(value, type))} END){over}"
    total = from_bignum(compile, f"({as_bignum(units_of(small, node.type))} + {large})", type.scale, node.type, node)
    return f"CASE WHEN {large} IS NULL THEN {small} ELSE {total} END"


@aggregates(DUCKDB, "interpolated")
def _interpolated(compile: Compile, node: Expr, over: str) -> str:
    return f"quantile_cont({', '.join(map(compile, node.args))}){over}"
