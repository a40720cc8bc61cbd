"""Derives the tables from TPC-H, once for each size, with a few faults of every kind."""

import math
import shutil
from decimal import Decimal
from pathlib import Path

import polars as pl
from polars import col

from benchmarks.provision import HOME, tpch

ROWS_AT_SCALE_ONE = 6_000_000
FILES = 4
ROW_GROUP = 125_000


def noise(seed: int, below: int) -> pl.Expr:
    return (col("row").hash(seed) % below).cast(pl.Int64)


def spoiled(value: pl.Expr, seed: int, *faults: object) -> pl.Expr:
    """Each fault takes the place of one value in a thousand."""
    for index, fault in enumerate(faults):
        value = (
            pl.when(noise(seed, 1000) == index)
            .then(fault if isinstance(fault, pl.Expr) else pl.lit(fault))
            .otherwise(value)
        )
    return value


def price_plus(amount: str) -> pl.Expr:
    return (col("l_extendedprice") + Decimal(amount)).cast(pl.Decimal(15, 2))


def time_on(day: str, seed: int) -> pl.Expr:
    return col(day).cast(pl.Datetime("us", "UTC")) + pl.duration(microseconds=noise(seed, 86_400_000_000))


def with_extra_columns(lines: pl.LazyFrame) -> pl.LazyFrame:
    email = pl.format("buyer.{}@shop{}.example.com", "l_partkey", "l_suppkey")
    shipped_at = time_on("l_shipdate", 1)
    weight = col("l_extendedprice").cast(pl.Float64) / 100
    parcels = [pl.struct(sku=col("l_partkey") + n, price=spoiled(weight + n, 20 + n, -1.0, None)) for n in range(4)]
    return lines.with_columns(
        note=spoiled(col("l_comment"), 2, None, "", " \t "),
        email=spoiled(email, 3, None, None, email.str.replace("@", " at "), email + "."),
        phone=pl.when(noise(4, 2) == 0).then(pl.format("+1555{}", "l_partkey")),
        part_text=spoiled(col("l_partkey").cast(pl.String), 5, None, "n/a", "1.5", "99999999999"),
        weight=spoiled(weight, 6, None, weight * 10),
        ratio=spoiled(weight, 7, None, math.nan, math.inf),
        billed=spoiled(col("l_extendedprice"), 8, None, price_plus("0.01"), price_plus("5")),
        buyer=spoiled(col("l_orderkey") % 150_000, 9, -1),
        shipped_at=shipped_at,
        received_at=spoiled(time_on("l_receiptdate", 10), 11, None),
        meter=spoiled(shipped_at.dt.epoch("s"), 12, None, 0),
        items=spoiled(pl.concat_list(parcels).list.head(noise(13, 5)), 14, None),
    )


def perturbed(lines: pl.LazyFrame) -> pl.LazyFrame:
    """Some rows are gone, some have another key, and some another value."""
    return lines.filter(noise(15, 1000) > 0).select(
        "l_orderkey",
        "l_quantity",
        "l_shipdate",
        l_linenumber=spoiled(col("l_linenumber"), 16, col("l_linenumber") + 10),
        l_extendedprice=spoiled(col("l_extendedprice"), 17, price_plus("1")),
        l_shipmode=spoiled(col("l_shipmode"), 18, None),
    )


def orders_of(lines: pl.LazyFrame, orders: pl.LazyFrame) -> pl.LazyFrame:
    """Some orders are gone, and some come twice, with two dates."""
    last = lines.select(col("l_orderkey").max()).collect().item()
    orders = orders.filter(col("o_orderkey") <= last).with_row_index("row").filter(noise(19, 1000) > 0)
    twice = orders.filter(noise(19, 1000) == 1).with_columns(col("o_orderdate") - pl.duration(days=30))
    return pl.concat([orders, twice]).drop("row")


def write(rows: pl.LazyFrame, folder: Path) -> None:
    folder.mkdir(parents=True)
    frame = rows.collect()
    for index, part in enumerate(frame.iter_slices(math.ceil(frame.height / FILES))):
        part.write_parquet(folder / f"{index}.parquet", compression="snappy", row_group_size=ROW_GROUP)


def tables(rows: int) -> Path:
    """A folder with `lines`, which are the first rows of `lineitem`, their `orders`, and a perturbed `copy`."""
    folder = HOME / f"rules-{rows}"
    if not folder.exists():
        source, unfinished = tpch(math.ceil(rows / ROWS_AT_SCALE_ONE)), HOME / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        lines = pl.scan_parquet(source / "lineitem").head(rows).with_row_index("row")
        write(with_extra_columns(lines).drop("row"), unfinished / "lines")
        write(perturbed(lines), unfinished / "copy")
        write(orders_of(lines, pl.scan_parquet(source / "orders")), unfinished / "orders")
        unfinished.rename(folder)
    return folder
