"""SQL for PostgreSQL 13 and later, which means the same under any collation, zone and date style."""

from sparkdq.backends.sql.postgresql import (  # noqa: F401
    aggregates,
    collections,
    comparisons,
    floats,
    json_text,
    numbers,
    patterns,
    text,
    times,
)
from sparkdq.backends.sql.postgresql.dialect import POSTGRESQL

__all__ = ["POSTGRESQL"]
