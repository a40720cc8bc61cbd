"""PostgreSQL's dialect, and its names of types."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import COMMON, STANDARD_TYPES, DatabaseDialect
from sparkdq.backends.sql.dialect import refuse
from sparkdq.sql import DataType


class _PostgreSQL(DatabaseDialect):
    def type_sql(self, type: DataType) -> str:
        if type.kind == "array" and type.parts[0].parts:
            refuse(f"the type {type}")
        return super().type_sql(type)

    def text(self, value: str) -> str:
        """With `E`, a backslash means the same under any `standard_conforming_strings`."""
        return "E" + super().text(value.replace("\\", "\\\\")) if "\\" in value else super().text(value)

    def by_code_point(self, sql: str, type: DataType) -> str:
        return f'({sql} COLLATE "C")' if type.kind == "string" else sql

    def in_own_collation(self, sql: str, type: DataType) -> str:
        return f'({sql} COLLATE "default")' if type.kind == "string" else sql


POSTGRESQL = _PostgreSQL("PostgreSQL", COMMON, STANDARD_TYPES | {"tinyint": "smallint", "binary": "bytea"})
