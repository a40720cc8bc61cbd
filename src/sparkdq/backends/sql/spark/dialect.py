"""Spark's dialect, and its names of types."""

from __future__ import annotations

from sparkdq.backends.sql.dialect import Dialect
from sparkdq.backends.sql.standard import STANDARD
from sparkdq.sql import DataType, types
from sparkdq.sql.syntax.tokens import quote_name

SPARK = Dialect("Spark", STANDARD)
TRY_FUNCTIONS = {"+": "try_add", "-": "try_subtract", "*": "try_multiply", "/": "try_divide"}
writes, template = SPARK.writes, SPARK.template


def type_sql(type: DataType) -> str:
    if type.kind == "struct":
        fields = (f"{quote_name(name)}:{type_sql(part)}" for name, part in zip(type.names, type.parts, strict=True))
        return f"struct<{','.join(fields)}>"
    if type.parts:
        return f"{type.kind}<{','.join(map(type_sql, type.parts))}>"
    # A session may make plain TIMESTAMP mean the type that has no zone.
    return "timestamp_ltz" if type == types.TIMESTAMP else str(type)


def empty_array(element: DataType) -> str:
    """A legacy setting makes `array()` an array of text, which not every type can be cast from."""
    return f"array_repeat(CAST(NULL AS {type_sql(element)}), 0)"
