"""Spark SQL expressions: parse them, resolve their names, give them types and make them safe."""

from sparkdq.sql import functions
from sparkdq.sql.binder import sql
from sparkdq.sql.expression import Expr, literal
from sparkdq.sql.types import DataType

__all__ = ["DataType", "Expr", "functions", "literal", "sql"]
