"""SQL for DuckDB, which means the same in any session's zone."""

from sparkdq.backends.sql.duckdb import (  # noqa: F401
    aggregates,
    collections,
    decimals,
    json_text,
    numbers,
    patterns,
    text,
    times,
)
from sparkdq.backends.sql.duckdb.dialect import DUCKDB

__all__ = ["DUCKDB"]
