"""Spark SQL that means the same on Spark 3.5 and 4, with ANSI mode on or off.

A primitive has a writer if its plain call would raise on a value, or would differ between versions or settings.
"""

from sparkdq.backends.sql.spark import (  # noqa: F401
    aggregates,
    arithmetic,
    basics,
    casts,
    collections,
    flags,
    json_text,
    summaries,
    text,
    times,
)
from sparkdq.backends.sql.spark.dialect import SPARK, empty_array, type_sql
from sparkdq.backends.sql.spark.literals import to_sql, without_escapes

__all__ = ["SPARK", "empty_array", "to_sql", "type_sql", "without_escapes"]
