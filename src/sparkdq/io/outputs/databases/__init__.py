"""Tables of PostgreSQL and DuckDB as outputs. Rows go to a temporary table, and from there in one transaction."""
