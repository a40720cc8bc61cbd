"""What `||`, `+`, `-`, `*`, `/`, `%` and `^` mean in each warehouse."""

from __future__ import annotations

import re

from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.sql.dialects import Dialect
from sparkdq.management.translation.sql.pieces import Piece, bracketed, common_kind

_TIMES = ("date", "timestamp")
_NEVER_ZERO = re.compile(r"[0.]*[1-9][0-9.]*|nullif\(.*, ?0\)", re.IGNORECASE)


def calculate(operator: str, left: Piece, right: Piece, typed: str, dialect: Dialect) -> Piece:
    if operator == "||":
        return Piece(typed, "text")
    if operator == "^":
        if not dialect.among("duckdb postgres redshift"):
            raise UntranslatableError("^ on bits is not translated")
        return Piece(f"power({left}, {right})", "double")
    if operator in "+-" and (left.kind in _TIMES or right.kind in _TIMES):
        return _on_times(operator, left, right, typed, dialect)
    if "interval" in (left.kind, right.kind):
        return Piece(typed, "interval" if operator in "*/" or left.kind == right.kind else "unknown")
    if operator == "/":
        return _divide(left, right, typed, dialect)
    return Piece(typed, common_kind([left, right]))


def _divide(left: Piece, right: Piece, typed: str, dialect: Dialect) -> Piece:
    kind = common_kind([left, right])
    if dialect.among("postgres redshift trino") and kind not in ("decimal", "double"):
        if kind == "whole":
            return Piece(f"{left} DIV {right}", "whole")
        raise UntranslatableError("/ drops the remainder if both sides are whole numbers, which the text does not show")
    if dialect.if_given == "duckdb" and not _NEVER_ZERO.fullmatch(right.sql):
        # DuckDB's quotient by zero is infinite, or NaN, where ours is NULL.
        return Piece(f"if({right} = 0, {left} * double('inf'), {typed})", "double")
    return Piece(typed, "decimal" if kind == "decimal" and not dialect.among("duckdb") else "double")


def _on_times(operator: str, left: Piece, right: Piece, typed: str, dialect: Dialect) -> Piece:
    if right.kind == "interval":
        # A date plus an interval is a timestamp in some warehouses, and a date in others.
        return Piece(typed, "timestamp" if left.kind == "timestamp" else "unknown")
    if right.kind == "whole" and left.kind == "timestamp":
        dialect.require("redshift", "a timestamp plus a number")
        return Piece(f"{left} {operator} {bracketed(right)} * INTERVAL 1 DAY", "timestamp")
    if right.kind == "whole":
        return Piece(typed, "date")
    if operator == "+" or "timestamp" in (left.kind, right.kind):
        return Piece(typed)
    days = f"datediff({left}, {right})"
    if left.kind == right.kind and not dialect.among("bigquery spark"):
        return Piece(days, "whole")
    return Piece(typed, as_days=days)
