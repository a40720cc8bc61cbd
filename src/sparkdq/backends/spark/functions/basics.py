"""Columns, constants, logic and comparisons."""

from __future__ import annotations

import datetime as dt

from sparkdq.backends.spark.render import template, type_sql, writes
from sparkdq.sql import Expr, types
from sparkdq.sql.expression import FALSE
from sparkdq.sql.functions.comparison import OPERATORS
from sparkdq.sql.syntax.tokens import quote_name, quote_text

_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_SUFFIXES = {"tinyint": "Y", "smallint": "S", "int": "", "bigint": "L"}

template("not", "(NOT {})")
template("isnull", "({} IS NULL)")
template("either", "CASE WHEN {0} IS NULL THEN NULL WHEN {1} THEN true ELSE {2} END")
template("parsed", "{}")
template("precise", "{}")
template("shortcut", "{}")
template("as written", "{}")


@writes("column")
def _column(node: Expr) -> str:
    return quote_name(node.value)


@writes("field")
def _field(node: Expr, parent: str) -> str:
    return f"{parent}.{quote_name(node.value)}"


@writes("foreign")
def _foreign(node: Expr, *args: str) -> str:
    return "".join(piece + arg for piece, arg in zip(node.value, [*args, ""], strict=True))


@writes("literal")
def _literal(node: Expr) -> str:
    value, type = node.value, node.type
    if value is None:
        return "NULL" if type == types.VOID else f"CAST(NULL AS {type_sql(type)})"
    match type.kind:
        case "string":
            return quote_text(value)
        case "boolean":
            return str(value).lower()
        case "binary":
            return f"X'{value.hex()}'"
        case "date" | "timestamp_ntz":
            return f"{type.kind.upper()} '{value}'"
        case "timestamp":
            return f"timestamp_micros({(value - _EPOCH) // dt.timedelta(microseconds=1)}L)"
        case "year_month":
            return f"CAST(INTERVAL '{value}' MONTH AS {type})"
        case "day_time":
            seconds, micros = divmod(abs(value), 1_000_000)
            return f"CAST(INTERVAL '{'-' * (value < 0)}{seconds}.{micros:06}' SECOND AS {type})"
        case "decimal":
            return f"CAST({value:f}BD AS {type})"
        case "float" | "double":
            return f"CAST('{value!r}' AS {type})"
    return f"{value}{_SUFFIXES[type.kind]}"


@writes("or")
def _or(node: Expr, *args: str) -> str:
    """Where a comparison must be true, a NULL operand already fails it, and need not be computed again to ask."""
    negated = [arg.args[0] for arg in node.args if arg.op == "not"]
    required = [each.args[0] for each in negated if each.op == "coalesce" and each.args[1:] == (FALSE,)]
    covered = {operand for test in required if test.op in OPERATORS for operand in test.args}
    needed = (
        text for arg, text in zip(node.args, args, strict=True) if arg.op != "isnull" or arg.args[0] not in covered
    )
    return _infix(node, *needed)


@writes("and", *OPERATORS)
def _infix(node: Expr, *args: str) -> str:
    return "(" + f" {node.op.upper()} ".join(args) + ")"


@writes("in")
def _in(node: Expr, value: str, *constants: str) -> str:
    return f"({value} IN ({', '.join(constants)}))"


@writes("case")
def _case(node: Expr, *parts: str) -> str:
    branches = " ".join(map("WHEN {} THEN {}".format, parts[:-1:2], parts[1::2]))
    return f"CASE {branches} ELSE {parts[-1]} END"
