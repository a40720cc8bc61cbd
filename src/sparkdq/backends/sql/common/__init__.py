"""What PostgreSQL and DuckDB write alike. A dialect overrides what its database does otherwise."""

from sparkdq.backends.sql.common import (  # noqa: F401
    aggregates,
    arithmetic,
    basics,
    calendar,
    collections,
    flags,
    integers,
    intervals,
    maths,
    number_casts,
    number_texts,
    rounding,
    summaries,
    text,
    time_patterns,
    time_reading,
    time_writing,
    times,
    windows,
)
