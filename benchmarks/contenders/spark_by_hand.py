"""The fastest Spark that we could write for this suite, with no session setting changed."""

import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as f

from benchmarks.case import Case, Counts
from benchmarks.contenders.spark_tables import table
from benchmarks.violations import CRITICAL, VIOLATIONS, WARNINGS

# Spark can rule these out from Parquet statistics, and their columns then go unread.
PROBED = (
    *("keys-present", "dates-present", "quantity", "price-positive", "discount", "line-number"),
    "commit-start",
)
NO_COMMENT = "l_comment IS NULL"
NO_MONEY = "l_extendedprice IS NULL OR l_discount IS NULL OR l_tax IS NULL"
INSTRUCTIONS = "'COLLECT COD', 'DELIVER IN PERSON', 'NONE', 'TAKE BACK RETURN'"


def compact(violation: str) -> str:
    """Cast from an interval, a decimal constant is a long and not a BigDecimal."""
    bound = r"(l_(?:quantity|extendedprice|discount|tax) [<>]=? )([0-9.]+)"
    return re.sub(bound, r"\1CAST(INTERVAL '\2' SECOND AS decimal(15,2))", violation)


TUNED = {name: compact(each) for name, each in VIOLATIONS.items()} | {
    "comment-length": "substr(l_comment, 10, 1) = '' OR octet_length(l_comment) > 44 AND length(l_comment) > 44",
    "instruction-format": f"l_shipinstruct NOT IN ({INSTRUCTIONS}) AND {VIOLATIONS['instruction-format']}",
}


def any_of(names: Iterable[str]) -> str:
    return f"coalesce({' OR '.join(f'({TUNED[name]})' for name in names)}, false)"


def collect(*queries: DataFrame) -> Counts:
    """Side by side: quicker than one after another, and than one query that cross-joins them."""
    with ThreadPoolExecutor(len(queries)) as pool:
        results = list(pool.map(DataFrame.collect, queries))
    return {name: value for [row] in results for name, value in row.asDict().items()}


def probe(rows: DataFrame) -> tuple[list[str], list[str]]:
    """The checks that can fail a row, and the NULL counts, less whatever a probe proves clean."""
    suspect = " OR ".join([*(VIOLATIONS[name] for name in PROBED), NO_COMMENT, NO_MONEY])
    if rows.where(suspect).isEmpty():
        return [name for name in CRITICAL if name not in PROBED], ["0 no_comment", "0 no_money"]
    return list(CRITICAL), [f"count_if({NO_COMMENT}) no_comment", f"count_if({NO_MONEY}) no_money"]


def key_queries(rows: DataFrame, orders: DataFrame) -> list[DataFrame]:
    """The keys lie close together, so that 64 of them share a word of a bitmap, and there are few groups."""

    def in_words(table: DataFrame, words: list[str], place: str) -> DataFrame:
        bits = f"bit_or(shiftleft(1L, int({place}))) bits"
        return table.groupBy(*map(f.expr, words)).agg(f.expr(bits), f.expr(f"count({place}) held"))

    words = ["shiftright(l_orderkey, 3)", "shiftright(l_linenumber, 3)"]
    lines = in_words(rows, words, "(l_orderkey & 7) * 8 + (l_linenumber & 7)")
    parts = in_words(rows, ["shiftright(l_partkey, 6)"], "l_partkey & 63")
    used = in_words(rows, ["shiftright(l_orderkey, 6) word"], "l_orderkey & 63").alias("used")
    known = in_words(orders, ["shiftright(o_orderkey, 6) word"], "o_orderkey & 63").alias("known")
    orphans = used.join(known, f.expr("used.word = known.word AND used.bits & ~known.bits = 0"), "anti")
    return [
        lines.selectExpr("count_if(bits IS NULL OR bit_count(bits) < held) = 0 `line-key`"),
        parts.selectExpr("sum(bit_count(bits)) / sum(held) >= 0.01 `many-parts`"),
        orphans.selectExpr("count(*) = 0 `known-order`"),
    ]


def measure(case: Case, rows: DataFrame, measures: list[str]) -> Counts:
    keys = key_queries(rows, table(case, "orders")) if case.has("known-order") else []
    found = collect(rows.selectExpr("count(*) rows", *measures), *keys)
    found["enough-rows"] = found["rows"] >= 1000
    found["comments-filled"] = 1 - found.pop("no_comment") / found["rows"] >= 0.99
    found["money-complete"] = not found.pop("no_money")
    return found


def count_rows(case: Case, rows: DataFrame, critical: list[str], null_counts: list[str]) -> Counts:
    flags = rows.selectExpr("*", f"{any_of(critical)} failed", f"{any_of(WARNINGS)} warned")
    return measure(case, flags, ["count_if(failed) failed", "count_if(warned AND NOT failed) warned", *null_counts])


def summarise(case: Case) -> Counts:
    rows = table(case, "lineitem")
    return count_rows(case, rows, *probe(rows))


def error(name: str) -> str:
    severity = "warning" if name in WARNINGS else "critical"
    return f"if({TUNED[name]}, named_struct('check-id', '{name}', 'severity', '{severity}'), NULL)"


def save(case: Case, passed: DataFrame, failed: DataFrame) -> None:
    errors = f"array_compact(array({', '.join(map(error, VIOLATIONS))})) _dq_errors"
    passed.write.parquet(str(case.output / "passed"))
    failed.selectExpr("*", errors, "false _dq_passed", "now() _dq_validation_ts").write.parquet(
        str(case.output / "failed")
    )


def write(case: Case) -> Counts:
    rows = table(case, "lineitem")
    critical, null_counts = probe(rows)
    found = measure(case, rows, [f"count_if({any_of(WARNINGS)}) warned", *null_counts])
    warned = found.pop("warned")
    failed = any_of(critical) if all(found.values()) else "true"  # A failed aggregate check fails every row.

    # The few failed rows are counted as they are written, so only the warnings need a pass, over three columns.
    seen = Observation()
    counts = f.expr("count(*) failed"), f.expr(f"count_if({any_of(WARNINGS)}) warned")
    save(case, rows.where(f"NOT {failed}"), rows.where(failed).observe(seen, *counts))
    return found | {"failed": seen.get["failed"], "warned": warned - seen.get["warned"]}


def count_and_write(case: Case) -> Counts:
    """As a SparkDQ program must: the counts are known before a row is written."""
    rows = table(case, "lineitem")
    critical, null_counts = probe(rows)
    found = count_rows(case, rows, critical, null_counts)
    holds = all(value for name, value in found.items() if case.has(name))
    failed = any_of(critical) if holds else "true"
    save(case, rows.where(f"NOT {failed}"), rows.where(failed))
    return found
