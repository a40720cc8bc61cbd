"""The fastest Polars that we could write for this suite."""

from datetime import date
from decimal import Decimal

import polars as pl
from polars import col

from benchmarks.case import Case, Counts
from benchmarks.contenders.polars_tables import table
from benchmarks.violations import CRITICAL, WARNINGS


def any_null(*names: str) -> pl.Expr:
    return pl.any_horizontal(col(name).is_null() for name in names)


def outside(name: str, low: object, high: object) -> pl.Expr:
    return (col(name) < low) | (col(name) > high)


def not_true(condition: pl.Expr) -> pl.Expr:
    return ~condition.fill_null(False)


VIOLATIONS = {
    "keys-present": any_null("l_orderkey", "l_partkey", "l_suppkey", "l_linenumber"),
    "dates-present": any_null("l_shipdate", "l_commitdate", "l_receiptdate"),
    "quantity": outside("l_quantity", Decimal("1.00"), Decimal("50.00")),
    "price-positive": col("l_extendedprice") <= Decimal("0.00"),
    "price-cap": col("l_extendedprice") > Decimal("100000.00"),
    "discount": outside("l_discount", Decimal("0.00"), Decimal("0.10")),
    "tax": col("l_tax") > Decimal("0.07"),
    "line-number": outside("l_linenumber", 1, 7),
    "return-flag": ~col("l_returnflag").is_in(["A", "N", "R"]),
    "line-status": ~col("l_linestatus").is_in(["F", "O"]),
    "ship-mode": ~col("l_shipmode").is_in(["AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"]),
    "instruction": col("l_shipinstruct").is_in(["UNKNOWN", "TBD"]),
    "ship-window": outside("l_shipdate", date(1992, 1, 1), date(1998, 11, 15)),
    "commit-start": col("l_commitdate") < date(1992, 1, 1),
    "receipt-start": col("l_receiptdate") < date(1992, 1, 15),
    "received-after-shipped": not_true(col("l_receiptdate") > col("l_shipdate")),
    "not-too-late": not_true(col("l_receiptdate").to_physical() <= col("l_commitdate").to_physical() + 90),
    "unit-price": not_true(col("l_extendedprice").to_physical() >= col("l_quantity").to_physical() * 900),
    "comment-length": ~col("l_comment").str.len_chars().is_between(10, 44),
    "instruction-format": ~col("l_shipinstruct").str.contains("^[A-Z ]+$"),
}
# Polars can rule these out from Parquet statistics and dictionaries, and their columns then go unread.
PROBED = (
    *("keys-present", "discount", "line-number", "return-flag", "line-status", "ship-mode"),
    *("instruction", "instruction-format"),
)


def collect(*queries: pl.LazyFrame) -> Counts:
    frames = pl.collect_all(queries, engine="streaming")
    return {name: value for frame in frames for name, value in frame.row(0, named=True).items()}


def proven_clean(rows: pl.LazyFrame) -> Counts:
    found = collect(*(rows.filter(VIOLATIONS[name]).select(pl.len().alias(name)) for name in PROBED))
    return {name: 0 for name, failed in found.items() if not failed}


def proven_clean_in_memory(rows: pl.LazyFrame) -> Counts:
    """With no dictionary to ask, it still pays to match the pattern against distinct values alone."""
    distinct = rows.select(col("l_shipinstruct").unique())
    found = collect(distinct.select(failed=VIOLATIONS["instruction-format"].any()))
    return {} if found["failed"] else {"instruction-format": 0}


def row_counts(rows: pl.LazyFrame, clean: Counts) -> pl.LazyFrame:
    flags = rows.select(**{name: flag for name, flag in VIOLATIONS.items() if name not in clean})
    failed = pl.any_horizontal(name for name in CRITICAL if name not in clean).fill_null(False)
    warned = pl.any_horizontal(WARNINGS) & ~failed
    return flags.select(pl.all().sum(), rows=pl.len(), failed=failed.sum(), warned=warned.sum())


def key_is_unique(rows: pl.LazyFrame) -> bool:
    """Distinct hashes prove the keys distinct, and sorting them is quicker than grouping the keys."""
    hashes = rows.select(hash=col("l_orderkey").hash(1).xor(col("l_linenumber").hash(2)).sort())
    if not collect(hashes.select((col("hash") == col("hash").shift()).any()))["hash"]:
        return True
    return not collect(rows.group_by("l_orderkey", "l_linenumber").len().select(col("len").max() > 1))["len"]


def aggregate_verdicts(rows: pl.LazyFrame, orders: pl.LazyFrame, total: int) -> Counts:
    known = orders.select("o_orderkey").collect(engine="streaming").to_series().implode()
    parts = col("l_partkey").drop_nulls()
    found = collect(
        rows.filter(any_null("l_comment")).select(no_comment=pl.len()),
        rows.filter(any_null("l_extendedprice", "l_discount", "l_tax")).select(no_money=pl.len()),
        rows.select(parts=parts.n_unique() / parts.len()),
        rows.select(orphans=not_true(col("l_orderkey").is_in(known)).sum()),
    )
    return {
        "enough-rows": total >= 1000,
        "comments-filled": 1 - found["no_comment"] / total >= 0.99,
        "money-complete": not found["no_money"],
        "many-parts": found["parts"] >= 0.01,
        "line-key": key_is_unique(rows),
        "known-order": not found["orphans"],
    }


def count(case: Case) -> Counts:
    rows = table(case, "lineitem")
    clean = proven_clean_in_memory(rows) if case.in_memory else proven_clean(rows)
    counts = clean | collect(row_counts(rows, clean))
    if case.has("known-order"):
        counts |= aggregate_verdicts(rows, table(case, "orders"), counts["rows"])
    return counts


def copy(case: Case) -> Counts:
    table(case, "lineitem").sink_parquet(case.output / "copy" / "rows.parquet", mkdir=True)
    return {}


def read_csv(case: Case) -> Counts:
    return {"rows": pl.read_csv(case.data).height}
