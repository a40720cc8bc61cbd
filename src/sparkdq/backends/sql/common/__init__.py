"""What PostgreSQL and DuckDB write alike. A dialect overrides what its database does otherwise."""

from sparkdq.backends.sql.common import (  # noqa: F401
    basics,
    calendar,
    collections,
    intervals,
    text,
    time_reading,
    time_writing,
    times,
)
