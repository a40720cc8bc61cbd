"""DuckDB's own profile. It has no histograms, top values, lengths or patterns."""

import duckdb

from benchmarks.case import Case, Counts


def profile(case: Case) -> Counts:
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.read_parquet(str(case.data / "lineitem" / "*.parquet")).create_view("lineitem")
        summary = database.sql("SUMMARIZE lineitem")
        columns = {row[0]: dict(zip(summary.columns, row, strict=True)) for row in summary.fetchall()}
    return {"rows": columns["l_orderkey"]["count"], "greatest-order": int(columns["l_orderkey"]["max"])}
