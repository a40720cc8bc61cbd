"""Rewrites that work around Spark's own costs, and write Spark's own SQL."""

from __future__ import annotations

from sparkdq.sql import DataType, Expr


def spark_sql(template: str, type: DataType, *args: Expr) -> Expr:
    """An expression that Spark runs as written, with an argument for each `{}`."""
    return Expr("foreign", args, type, tuple(template.split("{}")))
