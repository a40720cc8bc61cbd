"""Checks against a second table, whose keys may repeat."""

from functools import reduce

import polars as pl
from polars import col
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as f

from benchmarks.rules.case import Case, Figures, polars_count, polars_row, spark_row

KEY = ["l_orderkey", "l_linenumber"]
COMPARED = ["l_quantity", "l_extendedprice", "l_shipdate", "l_shipmode"]


def spark_counts(**tables: DataFrame) -> DataFrame:
    first, *others = (table.selectExpr(f"count(*) {name}") for name, table in tables.items())
    return reduce(lambda one, two: one.crossJoin(two), others, first)


def spark_reference(lines: DataFrame, orders: DataFrame) -> Figures:
    orphans = lines.where("l_orderkey IS NOT NULL").join(orders, f.expr("l_orderkey = o_orderkey"), "anti")
    return spark_row(spark_counts(failed=orphans, rows=lines))


def polars_reference(lines: pl.LazyFrame, orders: pl.LazyFrame) -> Figures:
    known = orders.select("o_orderkey").collect(engine="streaming").to_series().implode()
    return polars_count(lines, ~col("l_orderkey").is_in(known))


def spark_lookup(lines: DataFrame, orders: DataFrame) -> Figures:
    late = f.expr("l_orderkey = o_orderkey AND (l_shipdate <= date_add(o_orderdate, 120)) IS NOT TRUE")
    return spark_row(spark_counts(failed=lines.join(orders, late, "semi"), rows=lines))


def polars_lookup(lines: pl.LazyFrame, orders: pl.LazyFrame) -> Figures:
    pairs = lines.with_row_index().join(orders, left_on="l_orderkey", right_on="o_orderkey")
    late = pairs.filter((col("l_shipdate").to_physical() <= col("o_orderdate").to_physical() + 120).ne_missing(True))
    return polars_row(late.select(failed=col("index").n_unique()), lines.select(rows=pl.len()))


def spark_metric_match(lines: DataFrame, copy: DataFrame) -> Figures:
    total = "sum(l_extendedprice)"
    return spark_row(lines.selectExpr(f"{total} value").crossJoin(copy.selectExpr(f"{total} reference_value")))


def polars_metric_match(lines: pl.LazyFrame, copy: pl.LazyFrame) -> Figures:
    total = pl.when(col("l_extendedprice").count() > 0).then(col("l_extendedprice").sum())
    return polars_row(lines.select(value=total), copy.select(reference_value=total))


def multiplied(found: Figures) -> bool:
    """Whether a repeated key made the join give some row twice. Takes the counts that tell so out of `found`."""
    return found.pop("joined") > found.pop("ours") + found.pop("theirs")


def spark_reconcile(lines: DataFrame, copy: DataFrame, key: list[str] = KEY) -> Figures:
    ours, theirs = (side.select(*key, *COMPARED, f.lit(True).alias("here")) for side in (lines, copy))
    same_key, same = (" AND ".join(f"a.{name} <=> b.{name}" for name in names) for names in (key, COMPARED))
    findings = (
        ours.alias("a")
        .join(theirs.alias("b"), f.expr(same_key), "full")
        .selectExpr(
            "count_if(a.here IS NULL) missing",
            "count_if(b.here IS NULL) extra",
            f"count_if(a.here AND b.here AND NOT ({same})) changed",
            "count(a.here) + count(b.here) joined",
        )
    )
    found = spark_row(findings.crossJoin(spark_counts(ours=lines, theirs=copy)))
    if not multiplied(found):
        return found
    turn = f.row_number().over(Window.partitionBy(key).orderBy(*map(f.asc_nulls_last, COMPARED)))
    return spark_reconcile(lines.withColumn("turn", turn), copy.withColumn("turn", turn), [*key, "turn"])


def polars_reconcile(lines: pl.LazyFrame, copy: pl.LazyFrame, key: list[str] = KEY) -> Figures:
    ours, theirs = (side.select(*key, *COMPARED, here=True) for side in (lines, copy))
    in_ours, in_theirs = col("here"), col("here_right")
    differs = pl.any_horizontal(col(name).ne_missing(col(f"{name}_right")) for name in COMPARED)
    findings = ours.join(theirs, on=key, how="full", nulls_equal=True).select(
        missing=in_ours.null_count(),
        extra=in_theirs.null_count(),
        changed=(in_ours & in_theirs & differs).sum(),
        joined=in_ours.count() + in_theirs.count(),
    )
    found = polars_row(findings, lines.select(ours=pl.len()), copy.select(theirs=pl.len()))
    if not multiplied(found):
        return found
    turn = pl.int_range(pl.len()).over(key)
    lines, copy = (side.sort(COMPARED, nulls_last=True).with_columns(turn=turn) for side in (lines, copy))
    return polars_reconcile(lines, copy, [*key, "turn"])


ORDERS = "columns: [l_orderkey], reference-dataset: orders, reference-columns: [o_orderkey]"
CASES = [
    Case("reference", f"{{check: reference-check, {ORDERS}}}", spark_reference, polars_reference),
    Case(
        "lookup",
        f"{{check: lookup-check, {ORDERS}, condition: 'l_shipdate <= date_add(orders.o_orderdate, 120)'}}",
        spark_lookup,
        polars_lookup,
    ),
    Case(
        "metric-match",
        "{check: metric-match-check, metric: sum(l_extendedprice), reference-dataset: copy}",
        spark_metric_match,
        polars_metric_match,
    ),
    Case(
        "reconcile",
        f"{{check: reconcile-check, reference-dataset: copy, key: {KEY}, columns: {COMPARED}}}",
        spark_reconcile,
        polars_reconcile,
    ),
]
