"""Integers and decimals. A `numeric` has no limit on its digits, so each result is exact until it is rounded."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.common.number_casts import plain_cast
from sparkdq.backends.sql.common.pieces import fit, wrapped
from sparkdq.backends.sql.postgresql.dialect import POSTGRESQL
from sparkdq.sql import Expr, types
from sparkdq.sql.functions.arithmetic import ideal_size

POSTGRESQL.template("^", "({} # {})")
POSTGRESQL.template("shifted left", "({node.value[0]} << {node.value[1]})")
POSTGRESQL.template("quotient", "({node.value[0]} / {node.value[1]})")
POSTGRESQL.template("wide integer", "CAST({node.value} AS numeric)")


@POSTGRESQL.writes("let")
def _let(node: Expr, *values: str) -> str:
    """OFFSET keeps the planner from putting the values back in place."""
    columns = ", ".join(f"{value} AS v{index}" for index, value in enumerate(values))
    name, body = node.value
    return f"(SELECT {body} FROM (SELECT {columns} OFFSET 0) AS {name})"


@POSTGRESQL.composes("fit")
def _fit(compile: Compile, node: Expr) -> str:
    """A number out of range is moved to just outside it, and then dropped. So it is computed only once."""
    least, greatest = node.type.limits
    below, above = least - 1, greatest + 1
    if node.type.kind == "decimal":
        below, above = -(10**node.type.whole_digits), 10**node.type.whole_digits
    inside = f"nullif(nullif(least(greatest({node.value}, {below}), {above}), {below}), {above})"
    return f"CAST({inside} AS {compile.type(node.type)})"


@POSTGRESQL.composes("widen")
def _widen(compile: Compile, node: Expr) -> str:
    return compile(node.args[0]) if node.args[0].type.kind == "decimal" else plain_cast(compile, node)


@POSTGRESQL.composes("decimal +", "decimal -", "decimal *")
def _calculate(compile: Compile, node: Expr) -> str:
    left, right = map(compile, node.args)
    exact = f"({left} {node.value} {right})"
    if ideal_size(node.value, *(arg.type for arg in node.args))[0] <= types.MAX_PRECISION:
        return exact
    return fit(compile, f"round({exact}, {node.type.scale})", node.type)


@POSTGRESQL.composes("decimal /")
def _divide(compile: Compile, node: Expr) -> str:
    """PostgreSQL's `/` rounds at a place of its own. Cutting off after one more digit leaves a single rounding."""
    (left, right), scale = map(compile, node.args), node.type.scale
    return fit(compile, f"round(div({left} * 1e{scale + 1}, {right}) * 1e-{scale + 1}, {scale})", node.type)


@POSTGRESQL.composes("decimal div")
def _div(compile: Compile, node: Expr) -> str:
    """Spark lets a quotient of decimals wrap, even in ANSI mode."""
    return wrapped(compile, f"div({', '.join(map(compile, node.args))})", node.type)


@POSTGRESQL.casts(["decimal"], ["string"])
def _decimal_as_text(compile: Compile, node: Expr) -> str:
    return f"CAST(round({compile(node.args[0])}, {node.args[0].type.scale}) AS text)"
