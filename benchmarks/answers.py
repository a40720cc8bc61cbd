"""The right counts at any scale, from one plain query in DuckDB."""

from pathlib import Path

import duckdb

from benchmarks.case import KEYS, SAMPLES, Counts
from benchmarks.violations import CRITICAL, VIOLATIONS, WARNINGS, any_of

ANSWERS = {
    "rows": "count(*)",
    "failed": f"count_if({any_of(CRITICAL)})",
    "warned": f"count_if({any_of(WARNINGS)} AND NOT {any_of(CRITICAL)})",
    "written/copy": "count(*)",
    "written/passed": f"count_if(NOT {any_of(CRITICAL)})",
    "written/failed": f"count_if({any_of(CRITICAL)})",
    **{name: f"count_if({any_of([name])})" for name in VIOLATIONS},
    **{f"samples/{name}": f"least(count_if({any_of([name])}), {SAMPLES})" for name in VIOLATIONS},
    "collected": f"count_if({any_of(VIOLATIONS)})",
    "keys": str(len(KEYS)),
    "key-present": "0",
    "key-known": f"{len(KEYS)} - count(DISTINCT l_orderkey) FILTER (l_orderkey IN {tuple(KEYS)})",
    "greatest-order": "max(l_orderkey)",
    "ship-modes": "count(DISTINCT l_shipmode)",
    "enough-rows": "count(*) >= 1000",
    "comments-filled": "count(l_comment) / count(*) >= 0.99",
    "money-complete": "count(l_extendedprice + l_discount + l_tax) = count(*)",
    "many-parts": "count(DISTINCT l_partkey) / count(l_partkey) >= 0.01",
    "line-key": "count(DISTINCT (l_orderkey, l_linenumber)) = count(*)",
    "known-order": "count_if(l_orderkey IN (SELECT o_orderkey FROM orders)) = count(*)",
}


def right_counts(data: Path) -> Counts:
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.execute("CREATE MACRO regexp_like(value, pattern) AS regexp_matches(value, pattern)")
        for table in ("lineitem", "orders"):
            database.read_parquet(str(data / table / "*.parquet")).create_view(table)
        [row] = database.sql(f"SELECT {', '.join(ANSWERS.values())} FROM lineitem").fetchall()
    return dict(zip(ANSWERS, row, strict=True))


def mistakes(found: Counts, right: Counts, required: tuple[str, ...]) -> list[str]:
    return [
        f"{name} is {found.get(name)}, not {right.get(name)}"
        for name in dict.fromkeys([*required, *found])
        if name not in found or found[name] != right.get(name)
    ]
