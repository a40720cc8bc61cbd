"""Columns and constants."""

from __future__ import annotations

import datetime as dt

from sparkdq.backends.sql.spark.dialect import template, type_sql, writes
from sparkdq.sql import Expr, types
from sparkdq.sql.syntax.tokens import quote_name, quote_text

_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_SUFFIXES = {"tinyint": "Y", "smallint": "S", "int": "", "bigint": "L"}

# Spark counts characters byte by byte. Bytes cost nothing to count, and only the first few characters matter.
template("reaches_length", "(octet_length({0}) >= {1} AND octet_length(substr({0}, {1}, 1)) > 0)")
# A decimal literal is a BigDecimal, and makes one of each row's value too. Cast from an interval, it is a long.
template("compact", "CAST(make_dt_interval(0, 0, 0, {node.value:.6f}BD) AS {node.type})")


@writes("column")
def _column(node: Expr) -> str:
    return quote_name(node.value)


@writes("foreign")
def _foreign(node: Expr, *args: str) -> str:
    return "".join(piece + arg for piece, arg in zip(node.value, [*args, ""], strict=True))


@writes("field")
def _field(node: Expr, parent: str) -> str:
    return f"{parent}.{quote_name(node.value)}"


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
            return f"CAST(INTERVAL '{'-' if value < 0 else ''}{seconds}.{micros:06}' SECOND AS {type})"
        case "decimal":
            return f"CAST({value:f}BD AS {type})"
        case "float" | "double":
            return f"CAST('{value!r}' AS {type})"
    return f"{value}{_SUFFIXES[type.kind]}"
