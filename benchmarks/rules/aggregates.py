"""Checks that judge a whole table, or each of its groups."""

import polars as pl
from polars import col
from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as f

from benchmarks.rules.case import Case, Figures, polars_row, spark_row

MODES = ["AIR", "DRONE", "MAIL", "RAIL", "SHIP"]
LISTED_GROUPS = 100


def spark_metric(lines: DataFrame) -> Figures:
    return spark_row(lines.selectExpr("avg(datediff(l_receiptdate, l_shipdate)) value"))


def polars_metric(lines: pl.LazyFrame) -> Figures:
    return polars_row(lines.select(value=(col("l_receiptdate").to_physical() - col("l_shipdate").to_physical()).mean()))


def absent(found: Figures) -> Figures:
    return {"missing_values": [mode for mode in MODES if not found[mode]]}


def spark_values_present(lines: DataFrame) -> Figures:
    return absent(spark_row(lines.selectExpr(*(f"any(l_shipmode = '{mode}') {mode}" for mode in MODES))))


def polars_values_present(lines: pl.LazyFrame) -> Figures:
    return absent(polars_row(lines.select((col("l_shipmode") == mode).any().alias(mode) for mode in MODES)))


def listed(groups: list[tuple]) -> Figures:
    return {
        "first_failed_groups": [
            {"group": {"l_orderkey": key}, "rows": size, "metrics": {"value": value}} for key, size, value in groups
        ]
    }


def spark_group_by(lines: DataFrame) -> Figures:
    fails = "(value <= 250) IS NOT TRUE"
    counts = ["count(*) groups", f"count_if({fails}) failed_groups", f"sum(if({fails}, size, 0)) failed"]
    groups = lines.groupBy("l_orderkey").agg(f.expr("count(*) size"), f.expr("sum(l_quantity) value"))
    # The counts ride on the search for the first groups, so the rows are grouped once.
    seen = Observation()
    failing = groups.observe(seen, *map(f.expr, counts)).where(fails)
    return listed(failing.orderBy(f.asc_nulls_last("l_orderkey")).limit(LISTED_GROUPS).collect()) | seen.get


def polars_group_by(lines: pl.LazyFrame) -> Figures:
    quantity = col("l_quantity")
    sums = lines.group_by("l_orderkey").agg(size=pl.len(), value=quantity.sum(), known=quantity.count())
    groups = sums.collect(engine="streaming")
    failing = groups.filter((col("value") > 250) | (col("known") == 0))
    first = failing.bottom_k(LISTED_GROUPS, by="l_orderkey").sort("l_orderkey", nulls_last=True)
    counts = {"groups": groups.height, "failed_groups": failing.height, "failed": failing["size"].sum()}
    return listed(first.select("l_orderkey", "size", pl.when(col("known") > 0).then("value")).rows()) | counts


CASES = [
    Case(
        "metric",
        "{check: metric-check, metric: 'avg(datediff(l_receiptdate, l_shipdate))', max-value: 14}",
        spark_metric,
        polars_metric,
    ),
    Case(
        "values-present",
        f"{{check: values-present-check, column: l_shipmode, values: {MODES}}}",
        spark_values_present,
        polars_values_present,
    ),
    Case(
        "group-by",
        "{check: metric-check, metric: sum(l_quantity), max-value: 250, group-by: [l_orderkey]}",
        spark_group_by,
        polars_group_by,
    ),
]
