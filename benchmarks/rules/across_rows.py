"""Checks that judge a row by the other rows of its table. A count needs no way back to the rows, and takes none."""

from datetime import timedelta
from functools import reduce
from operator import xor

import polars as pl
from polars import col
from pyspark.sql import DataFrame
from pyspark.sql import functions as f

from benchmarks.rules.case import Case, Figures, polars_count, polars_row, spark_count, spark_row

KEY = ["l_partkey", "l_suppkey", "l_shipdate"]
OPEN_END = 2**63 - 1


def follows(partition: str) -> pl.Expr:
    """Whether the row before is of the same partition. Sorting each group is quicker than one sort by two columns."""
    return col(partition).eq_missing(col(partition).shift())


def spark_unique(lines: DataFrame) -> Figures:
    # Repartitioning first skips a partial aggregation, which merges next to nothing on a key.
    groups = lines.select(*KEY).repartition(*KEY).groupBy(*KEY).count()
    whole = " AND ".join(f"{name} IS NOT NULL" for name in KEY)
    return spark_row(groups.selectExpr("sum(count) rows", f"sum(if(count > 1 AND {whole}, count, 0)) failed"))


def polars_unique(lines: pl.LazyFrame) -> Figures:
    """Sorting hashes is quicker than grouping keys, so only the keys whose hash repeats are grouped."""
    digest = reduce(xor, (col(name).hash(seed) for seed, name in enumerate(KEY)))
    keys = lines.select(*KEY, digest=digest).collect(engine="streaming")
    digests = keys["digest"].sort()
    suspects = keys.filter(col("digest").is_in(digests.filter(digests == digests.shift()).implode()))
    return {"rows": keys.height, "failed": suspects.drop_nulls().is_duplicated().sum()}


def spark_monotonic(lines: DataFrame) -> Figures:
    window = "PARTITION BY l_suppkey ORDER BY shipped_at NULLS LAST, meter"
    return spark_count(lines, f"meter < lag(meter) IGNORE NULLS OVER ({window})")


def polars_monotonic(lines: pl.LazyFrame) -> Figures:
    in_order = col("meter").sort_by("shipped_at", "meter", nulls_last=True)
    rows = lines.drop_nulls("meter").group_by("l_suppkey").agg(in_order).explode("meter")
    falls = follows("l_suppkey") & (col("meter") < col("meter").shift())
    return polars_row(lines.select(rows=pl.len()), rows.select(failed=falls.sum()))


def spark_no_gaps(lines: DataFrame) -> Figures:
    before = "lag(shipped_at) OVER (PARTITION BY l_suppkey ORDER BY shipped_at)"
    return spark_count(lines, f"shipped_at - {before} > INTERVAL 30 DAYS")


def polars_no_gaps(lines: pl.LazyFrame) -> Figures:
    rows = lines.group_by("l_suppkey").agg(col("shipped_at").sort()).explode("shipped_at")
    return polars_count(rows, follows("l_suppkey") & (col("shipped_at").diff() > timedelta(days=30)))


def spark_no_overlap(lines: DataFrame) -> Figures:
    """In order of start, a span overlaps another if it starts before some earlier end, or ends after the next start."""
    spans = lines.selectExpr(
        "l_partkey", "unix_micros(shipped_at) start", f"coalesce(unix_micros(received_at), {OPEN_END}) stop"
    )
    # Spans that hold no instant get a partition apart.
    window = "PARTITION BY l_partkey, start < stop ORDER BY start"
    reach = f"max(stop) OVER ({window} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)"
    overlaps = f"start < {reach} OR stop > lead(start) OVER ({window})"
    return spark_count(spans, f"stop < start OR (start < stop AND ({overlaps}))")


def polars_no_overlap(lines: pl.LazyFrame) -> Figures:
    start, stop, part = col("start"), col("stop"), col("l_partkey")
    spans = lines.select(
        part, start=col("shipped_at").to_physical(), stop=col("received_at").to_physical().fill_null(OPEN_END)
    ).collect(engine="streaming")
    groups = spans.lazy().filter(start < stop).group_by(part).agg(start.sort(), stop.sort_by(start))
    rows = groups.with_columns(reach=stop.list.eval(pl.element().cum_max())).explode("start", "stop", "reach")
    overlaps_earlier = follows("l_partkey") & (start < col("reach").shift())
    overlaps_next = part.eq_missing(part.shift(-1)) & (stop > start.shift(-1))
    overlapping = polars_count(rows, overlaps_earlier | overlaps_next)["failed"]
    return {"rows": spans.height, "failed": overlapping + (spans["stop"] < spans["start"]).sum()}


def fences(low: float, high: float) -> tuple[float, float]:
    return low - 1.5 * (high - low), high + 1.5 * (high - low)


def spark_quartiles(weights: DataFrame) -> list[float]:
    """An exact percentile holds every distinct value, so those that a sketch puts far from a quartile are merged."""
    sketch = "percentile_approx(weight, array(0.247, 0.253, 0.747, 0.753), 1000)"
    [(count, (a, b, c, d))] = weights.selectExpr("count(*)", sketch).collect()
    merged = f"if(weight < {c}D, least(greatest(weight, {a}D), {b}D), least(weight, {d}D))"
    # The sketch is off by a thousandth of the rows at most. With few rows the margin is under one row.
    counts = weights.groupBy(f.expr(merged if count > 1000 else "weight").alias("weight")).count()
    return counts.selectExpr("percentile(weight, array(0.25, 0.75), count)").collect()[0][0]


def spark_outlier(lines: DataFrame) -> Figures:
    low, high = fences(*spark_quartiles(lines.where("abs(weight) < double('inf')")))
    return spark_count(lines, f"weight NOT BETWEEN {low}D AND {high}D")


def polars_outlier(lines: pl.LazyFrame) -> Figures:
    weights = lines.select("weight").collect(engine="streaming").to_series()
    low, high = fences(*weights.filter(weights.is_finite()).quantile([0.25, 0.75], "linear"))
    return {"rows": len(weights), "failed": (~weights.is_between(low, high)).sum()}


def spark_dependency(lines: DataFrame) -> Figures:
    varies = "min(buyer) < max(buyer) OR count(buyer) BETWEEN 1 AND count(*) - 1"
    groups = lines.groupBy("l_orderkey").agg(
        f.expr("count(*) size"), f.expr(f"l_orderkey IS NOT NULL AND ({varies}) fails")
    )
    return spark_row(groups.selectExpr("sum(size) rows", "sum(if(fails, size, 0)) failed"))


def polars_dependency(lines: pl.LazyFrame) -> Figures:
    buyer, size = col("buyer"), col("size")
    groups = lines.group_by("l_orderkey").agg(size=pl.len(), low=buyer.min(), high=buyer.max(), known=buyer.count())
    fails = col("l_orderkey").is_not_null() & ((col("low") < col("high")) | col("known").is_between(1, size - 1))
    return polars_row(groups.select(rows=size.sum(), failed=(size * fails).sum()))


CASES = [
    Case("unique", f"{{check: unique-check, columns: {KEY}}}", spark_unique, polars_unique),
    Case(
        "monotonic",
        "{check: monotonic-check, column: meter, order-by: shipped_at, partition-by: l_suppkey}",
        spark_monotonic,
        polars_monotonic,
    ),
    Case(
        "no-gaps",
        "{check: no-gaps-check, column: shipped_at, step: 30 days, partition-by: l_suppkey}",
        spark_no_gaps,
        polars_no_gaps,
    ),
    Case(
        "no-overlap",
        "{check: no-overlap-check, start: shipped_at, end: received_at, partition-by: l_partkey}",
        spark_no_overlap,
        polars_no_overlap,
    ),
    Case("outlier", "{check: outlier-check, column: weight, method: iqr}", spark_outlier, polars_outlier),
    Case(
        "functional-dependency",
        "{check: functional-dependency-check, determinant: [l_orderkey], dependent: [buyer]}",
        spark_dependency,
        polars_dependency,
    ),
]
