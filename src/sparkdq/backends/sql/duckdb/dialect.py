"""DuckDB's dialect, and its names of types."""

from __future__ import annotations

import json
from collections.abc import Sequence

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

    def binary(self, value: bytes) -> str:
        return f"from_hex('{value.hex()}')"


DUCKDB = _DuckDB("DuckDB", COMMON, STANDARD_TYPES | {"tinyint": "tinyint", "binary": "blob"})
