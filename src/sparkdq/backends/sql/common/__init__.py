"""What PostgreSQL and DuckDB write alike. A dialect overrides what its database does otherwise."""

from sparkdq.backends.sql.common import basics, calendar, intervals, time_reading, time_writing, times  # noqa: F401
