"""Tables and queries of PostgreSQL, DuckDB and SQLite."""
