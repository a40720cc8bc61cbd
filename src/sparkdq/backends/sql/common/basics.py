"""Columns, constants, logic and comparisons."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import COMMON, Compile, quoted
from sparkdq.backends.sql.dialect import refuse
from sparkdq.sql import Expr
from sparkdq.sql.expression import FALSE, TRUE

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


@COMMON.composes("<", "<=", ">", ">=")
def _ordering(compile: Compile, node: Expr) -> str:
    left, right = (in_order(compile, arg) for arg in node.args)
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


@COMMON.writes("count_if")
def _count_if(node: Expr, condition: str) -> str:
    return "count(*)" if node.args[0] is TRUE else f"count(*) FILTER (WHERE {condition})"
