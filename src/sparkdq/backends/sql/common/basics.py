"""Columns, constants, logic and comparisons."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import COMMON, Compile, quoted
from sparkdq.backends.sql.common.pieces import unwidened
from sparkdq.backends.sql.dialect import refuse
from sparkdq.backends.sql.standard import STANDARD
from sparkdq.sql import Expr
from sparkdq.sql.expression import FALSE, null
from sparkdq.sql.functions.comparison import OPERATORS

COMMON.template("is false", "({} IS FALSE)")
COMMON.template("is not true", "({} IS NOT TRUE)")


@COMMON.writes("column")
def _column(node: Expr) -> str:
    return quoted(node.value)


@COMMON.composes("literal")
def _literal(compile: Compile, node: Expr) -> str:
    value, type = node.value, node.type
    if value is None:
        return f"CAST(NULL AS {compile.type(type)})"
    match type.kind:
        case "boolean":
            return str(value).lower()
        case "binary":
            return compile.dialect.binary(value)
        case "string" if "\0" in value:
            refuse("text with the character U+0000")
        case "decimal":
            value = f"{value:f}"
        case "array" | "struct" | "map":
            refuse(f"a constant of the type {type}")
    return f"CAST({compile.dialect.text(str(value))} AS {compile.type(type)})"


@COMMON.writes("coalesce")
def _coalesce(node: Expr, *args: str) -> str:
    return f"({args[0]} IS TRUE)" if node.args[1:] == (FALSE,) else f"coalesce({', '.join(args)})"


@COMMON.composes("case")
def _case(compile: Compile, node: Expr) -> str:
    """The guard of a divisor is a `nullif`, which computes its operand once."""
    test, *results = node.args
    if test.op == "=" and test.args[0].type.is_number and results == [null(node.type), test.args[0]]:
        return f"nullif({', '.join(map(compile, test.args))})"
    return STANDARD.writer_for(node)(compile, node)


@COMMON.composes(*OPERATORS)
def _compare(compile: Compile, node: Expr) -> str:
    """Both databases compare exact numbers of different types exactly, and a cast could hide an index."""
    left, right = (
        compile(arg) if node.op in ("=", "!=") else in_order(compile, arg) for arg in map(unwidened, node.args)
    )
    return f"({left} {node.op} {right})"


@COMMON.composes("greatest", "least")
def _extreme(compile: Compile, node: Expr) -> str:
    return compile.dialect.in_own_collation(
        f"{node.op}({', '.join(in_order(compile, arg) for arg in node.args)})", node.type
    )


def in_order(compile: Compile, value: Expr) -> str:
    """The value, to be sorted by or compared with `<`."""
    if value.type.parts:
        refuse(f"ordering values of the type {value.type}")
    return compile.dialect.by_code_point(compile(value), value.type)
