"""PostgreSQL's dialect, and its names of types."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from sparkdq.backends.sql.common.dialect import COMMON, STANDARD_TYPES, DatabaseDialect
from sparkdq.backends.sql.dialect import refuse
from sparkdq.backends.sql.postgresql.windows import skipping_nulls
from sparkdq.sql import DataType, Expr


class _PostgreSQL(DatabaseDialect):
    fence = " OFFSET 0"

    def type_sql(self, type: DataType) -> str:
        if type.kind == "array" and type.parts[0].parts:
            refuse(f"the type {type}")
        return super().type_sql(type)

    def text(self, value: str) -> str:
        """With `E`, a backslash means the same under any `standard_conforming_strings`."""
        return "E" + super().text(value.replace("\\", "\\\\")) if "\\" in value else super().text(value)

    def texts(self, values: Sequence[str | None]) -> str:
        items = (
            "NULL" if each is None else '"' + each.replace("\\", "\\\\").replace('"', '\\"') + '"' for each in values
        )
        return self.text("{" + ",".join(items) + "}")

    def digest(self, columns: Mapping[str, DataType], source: str) -> str:
        # Unlike their text, the binary form of times and floats is the same under any settings.
        values = (f"{sql}::text" if type.holds("string") else sql for sql, type in columns.items())
        hashed = f"encode(substr(sha256(record_send(ROW({', '.join(values)}))), 1, 8), 'hex')"
        return f"SELECT concat(count(*), ' ', sum(('x' || {hashed})::bit(64)::bigint)) AS digest FROM {source}"

    def records_where(self, fields: Sequence[str], records: Sequence[tuple[str, Mapping[str, str]]]) -> str:
        items = (f"CASE WHEN {test} THEN {self.text(json.dumps(each))}::jsonb END" for test, each in records)
        return f"to_jsonb(array_remove(ARRAY[{', '.join(items)}]::jsonb[], NULL))"

    def same(self, one: str, two: str, type: DataType) -> str:
        """`IS NOT DISTINCT FROM` cannot be hashed, whereas arrays can, and their NULLs are equal."""
        is_null_too = f" AND ({one} IS NULL) = ({two} IS NULL)" if type.parts else ""
        return f"ARRAY[{one}] = ARRAY[{two}]{is_null_too}"

    def exported(self, sql: str, type: DataType) -> str:
        as_text = "text[]" if type.parts else "text"
        return f"CAST(CAST({sql} AS {self.type_sql(type)}) AS {as_text})" if type.holds("decimal") else sql

    def in_steps(self, value: Expr) -> Expr:
        return skipping_nulls(value)

    def by_code_point(self, sql: str, type: DataType) -> str:
        return f'({sql} COLLATE "C")' if type.kind == "string" else sql

    def in_own_collation(self, sql: str, type: DataType) -> str:
        return f'({sql} COLLATE "default")' if type.kind == "string" else sql


POSTGRESQL = _PostgreSQL("PostgreSQL", COMMON, STANDARD_TYPES | {"tinyint": "smallint", "binary": "bytea"})
