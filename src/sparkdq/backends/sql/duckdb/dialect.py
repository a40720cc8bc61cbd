"""DuckDB's dialect, and its names of types."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from sparkdq.backends.sql.common.dialect import COMMON, STANDARD_TYPES, DatabaseDialect, quoted
from sparkdq.sql import DataType


class _DuckDB(DatabaseDialect):
    def type_sql(self, type: DataType) -> str:
        parts = [self.type_sql(part) for part in type.parts]
        if type.kind == "struct" and parts:
            return f"struct({', '.join(map('{} {}'.format, map(quoted, type.names), parts))})"
        return f"map({', '.join(parts)})" if type.kind == "map" else super().type_sql(type)

    def texts(self, values: Sequence[str | None]) -> str:
        return f"CAST(CAST({self.text(json.dumps(values, ensure_ascii=False))} AS json) AS text[])"

    def digest(self, columns: Mapping[str, DataType], source: str) -> str:
        values = (f"timezone('UTC', {sql})" if type.kind == "timestamp" else sql for sql, type in columns.items())
        hashed = f"md5_number_lower(CAST(row({', '.join(values)}) AS text))"
        return f"SELECT concat(count(*), ' ', sum({hashed})) AS digest FROM {source}"

    def records_where(self, fields: Sequence[str], records: Sequence[tuple[str, Mapping[str, str]]]) -> str:
        type = f"struct({', '.join(f'{quoted(name)} text' for name in fields)})"
        items = (
            f"CASE WHEN {test} THEN CAST(row({', '.join(self.text(each[name]) for name in fields)}) AS {type}) END"
            for test, each in records
        )
        return f"list_filter(CAST([{', '.join(items)}] AS {type}[]), lambda item: item IS NOT NULL)"

    def binary(self, value: bytes) -> str:
        return f"from_hex('{value.hex()}')"


DUCKDB = _DuckDB("DuckDB", COMMON, STANDARD_TYPES | {"tinyint": "tinyint", "binary": "blob"})
