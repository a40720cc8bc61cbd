"""Arithmetic. An operator goes to the writer for its kind of number, such as "decimal +" or "integer div"."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import COMMON, Compile
from sparkdq.backends.sql.common.pieces import fit, let, written
from sparkdq.sql import DataType, Expr, types

COMMON.template("negative", "(- {})")
COMMON.template("abs", "abs({})")
COMMON.template("isnan", "(({} = 'NaN') IS TRUE)")
for _op in ("floating +", "floating -", "floating *", "floating /", "floating %", "integer %"):
    COMMON.template(_op, "({} {node.value} {})")


@COMMON.composes("+", "-", "*", "/", "%", "div", "pmod")
def _calculate(compile: Compile, node: Expr) -> str:
    type = node.args[0].type
    kind = "integer" if type.is_integer else "floating" if type.is_floating else type.kind
    return compile(Expr(f"{kind} {node.op}", node.args, node.type, node.op))


@COMMON.composes("floating pmod")
def _floating_pmod(compile: Compile, node: Expr) -> str:
    def positive(rest: str, right: str) -> str:
        again = Expr("%", [written(sql, node.type) for sql in (f"({rest} + {right})", right)], node.type)
        return f"CASE WHEN {rest} < 0 THEN {compile(again)} ELSE {rest} END"

    return let(compile, positive, Expr("%", node.args, node.type), node.args[1])


@COMMON.composes("decimal %", "decimal pmod")
def _decimal_remainder(compile: Compile, node: Expr) -> str:
    def remainder(left: str, right: str) -> str:
        rest = f"({left} % {right})"
        if node.value == "%":
            return f"CAST({rest} AS {compile.type(node.type)})"
        # The result may be as large as the divisor, which Spark's type for it does not allow for.
        return fit(compile, f"({rest} + CASE WHEN {rest} < 0 THEN greatest({right}, 0) ELSE 0 END)", node.type)

    operands = [Expr("cast", [arg], aligned_type(node)) for arg in node.args]
    return remainder(*map(compile, operands)) if node.value == "%" else let(compile, remainder, *operands)


def aligned_type(node: Expr) -> DataType:
    """The least decimal that holds both operands."""
    scale = max(arg.type.scale for arg in node.args)
    return types.decimal(max(arg.type.whole_digits for arg in node.args) + scale, scale)
