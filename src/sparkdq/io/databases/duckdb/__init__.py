"""DuckDB: a file, a connection or a relation."""
