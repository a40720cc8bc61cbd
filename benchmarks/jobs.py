"""The jobs, and who runs each. A new job is one more entry in `JOBS`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

FULL_SUITE = yaml.safe_load(Path(__file__).with_name("lineitem.yml").read_text(encoding="utf-8"))
SCAN_SUITE = FULL_SUITE[:23]
ROW_CHECKS = FULL_SUITE[:20]


@dataclass(frozen=True)
class Contender:
    name: str
    program: str  # "module:function" in `contenders`.
    peer: bool = False  # Runs in the peers' environment.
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


def ids(checks: list[dict[str, Any]]) -> tuple[str, ...]:
    return tuple(check["check-id"] for check in checks)


SUMMARY = ("rows", "failed", "warned")
ON_SPARK = (
    Contender("ours", "spark_api:summarise"),
    Contender("by-hand", "spark_by_hand:summarise"),
    Contender("SparkDQ", "spark_api:summarise", peer=True, slow=True),
)
WRITING_ON_SPARK = (
    Contender("ours", "spark_api:write"),
    Contender("ours-one-call", "spark_api:write_in_one_call"),
    Contender("by-hand", "spark_by_hand:write"),
    Contender("by-hand-counting-first", "spark_by_hand:count_and_write"),
    Contender("SparkDQ", "spark_api:write", peer=True, slow=True),
    Contender("SparkDQ-cached", "spark_api:cache_and_write", peer=True, slow=True),
)
EMBEDDED = (
    Contender("ours", "embedded_api:report"),
    Contender("by-hand", "polars_by_hand:count"),
    Contender("dataframely", "dataframely_schema:count", peer=True),
)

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
            (Contender("ours", "embedded_api:report_with_samples"), Contender("no-samples", "embedded_api:report")),
        ),
        Job(
            "spark-samples",
            ROW_CHECKS,
            SUMMARY,
            (Contender("ours", "spark_api:report_with_samples"), Contender("no-samples", "spark_api:summarise")),
        ),
        Job(
            "embedded-profile",
            [],
            ("rows", "greatest-order", "ship-modes"),
            (
                Contender("ours", "embedded_api:profile"),
                Contender("DuckDB", "duckdb_summarize:profile", required=("rows", "greatest-order")),
            ),
        ),
        # dataframely has no severities or table-wide verdicts to compare.
        Job("embedded-full", FULL_SUITE, SUMMARY + ids(FULL_SUITE), EMBEDDED[:2]),
    )
}
