"""The jobs, and who runs each. A new job is one more entry in `JOBS`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

FULL_SUITE = yaml.safe_load(Path(__file__).with_name("lineitem.yml").read_text(encoding="utf-8"))
SCAN_SUITE = FULL_SUITE[:23]
ROW_CHECKS = FULL_SUITE[:20]
SINGLE_COLUMN_CHECKS = [check for check in ROW_CHECKS if "limit" not in check]
KEY_CHECKS = [
    {"check": "null-check", "check-id": "key-present", "columns": ["l_orderkey"]},
    {"check": "reference-check", "check-id": "key-known", "columns": ["l_orderkey"], "reference-dataset": "lines"},
]


@dataclass(frozen=True)
class Contender:
    name: str
    program: str  # "module:function" in `contenders`.
    peer: str | None = None  # Its environment, a key of `provision.PEERS`.
    prepared: bool = False  # Keeps its checks from run to run.
    slow: bool = False  # Warms up on a small slice, and has fewer repeats.
    required: tuple[str, ...] | None = None  # For a floor, which does less than the job.


@dataclass(frozen=True)
class Job:
    name: str
    checks: list[dict[str, Any]]
    required: tuple[str, ...]  # The counts that every contender must give.
    contenders: tuple[Contender, ...]  # Ratios are to the first.
    in_memory: bool = False
    from_csv: bool = False
    in_postgres: bool = False
    indexed: bool = False  # The table in PostgreSQL has an index on `l_orderkey`.
    in_duckdb: bool = False
    first_rows: int | None = None  # Runs on so many rows, and many more times.
    new_jvm: bool = False  # Each run is the first of its process.


def ids(checks: list[dict[str, Any]]) -> tuple[str, ...]:
    return tuple(check["check-id"] for check in checks)


SUMMARY = ("rows", "failed", "warned")
ON_SPARK = (
    Contender("ours", "spark_api:summarise"),
    Contender("by-hand", "spark_by_hand:summarise"),
    Contender("SparkDQ", "spark_api:summarise", peer="sparkdq", slow=True),
)
WRITING_ON_SPARK = (
    Contender("ours", "spark_api:write"),
    Contender("ours-one-call", "spark_api:write_in_one_call"),
    Contender("by-hand", "spark_by_hand:write"),
    Contender("by-hand-counting-first", "spark_by_hand:count_and_write"),
    Contender("SparkDQ", "spark_api:write", peer="sparkdq", slow=True),
    Contender("SparkDQ-cached", "spark_api:cache_and_write", peer="sparkdq", slow=True),
)
EMBEDDED = (
    Contender("ours", "embedded_api:report"),
    Contender("by-hand", "polars_by_hand:count"),
    Contender("dataframely", "dataframely_schema:count", peer="dataframely"),
    # It also collects the failed rows, but streams, and so can be the quicker way to the counts.
    Contender("dataframely-filter", "dataframely_schema:count_and_collect", peer="dataframely"),
)
COUNTING_ON_SPARK = (
    Contender("ours", "spark_api:count_each_check"),
    Contender("plain-query", "plain_query:on_spark"),
    Contender("cuallee", "cuallee_check:count", peer="cuallee"),
)
COLLECTING = (
    Contender("ours", "embedded_api:count_and_collect"),
    Contender("dataframely", "dataframely_schema:count_and_collect", peer="dataframely"),
)
ON_POSTGRES = (
    Contender("ours", "commands:ours"),
    Contender("by-hand", "commands:by_flags"),
    Contender("by-hand-filtered", "commands:among_failing_rows"),
    Contender("plain-query", "commands:plain"),
    Contender("Soda", "commands:soda", peer="soda"),
)
ON_DUCKDB = (
    Contender("ours", "commands:ours"),
    Contender("by-hand", "commands:a_scan_for_each"),
    Contender("plain-query", "commands:plain"),
    Contender("Soda", "commands:soda", peer="soda-duckdb"),
)
LOOKING_UP_KEYS = (
    Contender("without-the-check", "commands:keys_alone", required=("keys", "key-present")),
    Contender("ours", "commands:keys"),
)


def single_column_jobs(name: str, function: str, required: tuple[str, ...]) -> list[Job]:
    """The same work from Parquet, in memory and on 1,000 rows. Each contender's module has `function`."""
    ours = Contender("ours", f"single_column_api:{function}")
    prepared = Contender("ours-prepared", f"single_column_api:{function}_prepared", prepared=True)
    peers = (
        Contender("eliza-dq", f"eliza_checks:{function}", peer="eliza-dq"),
        Contender("kontra", f"kontra_rules:{function}", peer="kontra"),
    )
    checks = SINGLE_COLUMN_CHECKS
    return [
        Job(f"{name}-parquet", checks, required, (ours, *peers)),
        Job(f"{name}-memory", checks, required, (ours, *peers), in_memory=True),
        Job(f"{name}-small", checks, required, (ours, prepared, *peers), in_memory=True, first_rows=1000),
    ]


COUNTED = ("rows", *ids(SINGLE_COLUMN_CHECKS))
SAMPLED = (*COUNTED, *(f"samples/{name}" for name in ids(SINGLE_COLUMN_CHECKS)))

JOBS = {
    job.name: job
    for job in (
        Job("spark-scan", SCAN_SUITE, SUMMARY + ids(SCAN_SUITE[20:]), ON_SPARK),
        Job("spark-full", FULL_SUITE, SUMMARY + ids(FULL_SUITE[20:]), ON_SPARK),
        Job(
            "spark-write",
            FULL_SUITE,
            (*SUMMARY, *ids(FULL_SUITE[20:]), "written/passed", "written/failed"),
            WRITING_ON_SPARK,
        ),
        Job("spark-counts", ROW_CHECKS, ("rows", *ids(ROW_CHECKS)), COUNTING_ON_SPARK),
        Job("spark-first-run", ROW_CHECKS, ("rows", *ids(ROW_CHECKS)), COUNTING_ON_SPARK, new_jvm=True),
        *single_column_jobs("counts", "count", COUNTED),
        *single_column_jobs("samples", "sample", SAMPLED),
        Job("failed-rows-parquet", ROW_CHECKS, ("collected", *ids(ROW_CHECKS)), COLLECTING),
        Job("failed-rows-memory", ROW_CHECKS, ("collected", *ids(ROW_CHECKS)), COLLECTING, in_memory=True),
        Job("postgres", ROW_CHECKS, ("rows", *ids(ROW_CHECKS)), ON_POSTGRES, in_postgres=True),
        Job("postgres-keys", KEY_CHECKS, ("keys", *ids(KEY_CHECKS)), LOOKING_UP_KEYS, in_postgres=True, indexed=True),
        Job("duckdb", ROW_CHECKS, ("rows", *ids(ROW_CHECKS)), ON_DUCKDB, in_duckdb=True),
        Job("embedded-parquet", ROW_CHECKS, ids(ROW_CHECKS), EMBEDDED),
        Job("embedded-memory", ROW_CHECKS, ids(ROW_CHECKS), EMBEDDED, in_memory=True),
        Job(
            "embedded-write",
            ROW_CHECKS,
            (*ids(ROW_CHECKS), "written/passed", "written/failed"),
            (
                Contender("ours", "embedded_api:write"),
                Contender("plain-copy", "polars_by_hand:copy", required=("written/copy",)),
            ),
        ),
        Job(
            "embedded-csv",
            ROW_CHECKS,
            ids(ROW_CHECKS),
            (
                Contender("ours", "embedded_api:report_on_csv"),
                Contender("bare-read", "polars_by_hand:read_csv", required=("rows",)),
            ),
            from_csv=True,
        ),
        Job(
            "embedded-samples",
            ROW_CHECKS,
            ids(ROW_CHECKS),
            (
                Contender("ours", "embedded_api:report_with_samples"),
                Contender("no-causes", "embedded_api:report_without_causes"),
                Contender("no-samples", "embedded_api:report"),
            ),
        ),
        Job(
            "spark-samples",
            ROW_CHECKS,
            SUMMARY,
            (
                Contender("ours", "spark_api:report_with_samples"),
                Contender("no-causes", "spark_api:report_without_causes"),
                Contender("no-samples", "spark_api:summarise"),
            ),
        ),
        Job(
            "embedded-profile",
            [],
            ("rows", "greatest-order", "ship-modes"),
            (
                Contender("ours", "embedded_api:profile"),
                Contender("DuckDB", "duckdb_summarize:profile", peer="duckdb", required=("rows", "greatest-order")),
            ),
        ),
        # dataframely has no severities or table-wide verdicts to compare.
        Job("embedded-full", FULL_SUITE, SUMMARY + ids(FULL_SUITE), EMBEDDED[:2]),
    )
}
