"""SQL for DuckDB, which means the same in any session's zone."""

from sparkdq.backends.sql.duckdb import times  # noqa: F401
from sparkdq.backends.sql.duckdb.dialect import DUCKDB

__all__ = ["DUCKDB"]
