"""dataframely, with column rules wherever it has them, as its manual advises.

It has no severities, and its length rule counts bytes, which on this ASCII data gives the same answer.
"""

import re
from datetime import date
from decimal import Decimal

import dataframely as dy
import polars as pl

from benchmarks.case import Case, Counts
from benchmarks.contenders.polars_tables import table
from benchmarks.violations import MODES, VIOLATIONS

# It reports only rules that failed. One that is not named here keeps its name, and so fails the run.
CHECK_OF_RULE = {
    "l_extendedprice|max": "price-cap",
    "l_tax|max": "tax",
    "l_shipdate|max": "ship-window",
    "l_receiptdate|min": "receipt-start",
    "not_too_late": "not-too-late",
}


class LineItem(dy.Schema):
    l_orderkey = dy.Int64()
    l_partkey = dy.Int64()
    l_suppkey = dy.Int64()
    l_linenumber = dy.Int32(min=1, max=7)
    l_quantity = dy.Decimal(15, 2, nullable=True, min=1, max=50)
    l_extendedprice = dy.Decimal(15, 2, nullable=True, min_exclusive=0, max=100_000)
    l_discount = dy.Decimal(15, 2, nullable=True, min=0, max=Decimal("0.1"))
    l_tax = dy.Decimal(15, 2, nullable=True, max=Decimal("0.07"))
    l_returnflag = dy.String(nullable=True, check=lambda flag: flag.is_in(["A", "N", "R"]))
    l_linestatus = dy.String(nullable=True, check=lambda status: status.is_in(["F", "O"]))
    l_shipdate = dy.Date(min=date(1992, 1, 1), max=date(1998, 11, 15))
    l_commitdate = dy.Date(min=date(1992, 1, 1))
    l_receiptdate = dy.Date(min=date(1992, 1, 15))
    l_shipinstruct = dy.String(nullable=True, regex="^[A-Z ]+$", check=lambda s: ~s.is_in(["UNKNOWN", "TBD"]))
    l_shipmode = dy.String(nullable=True, check=lambda mode: mode.is_in(MODES))
    l_comment = dy.String(nullable=True, min_length=10, max_length=44)

    @dy.rule()
    def received_after_shipped(cls) -> pl.Expr:  # noqa: N805
        return pl.col("l_receiptdate") > pl.col("l_shipdate")

    @dy.rule()
    def not_too_late(cls) -> pl.Expr:  # noqa: N805
        return pl.col("l_receiptdate") <= pl.col("l_commitdate") + pl.duration(days=90)

    @dy.rule()
    def unit_price(cls) -> pl.Expr:  # noqa: N805
        return pl.col("l_extendedprice") >= pl.col("l_quantity") * 900


def by_check(failed: Counts) -> Counts:
    return dict.fromkeys(VIOLATIONS, 0) | {CHECK_OF_RULE.get(rule, rule): rows for rule, rows in failed.items()}


def count(case: Case) -> Counts:
    """`validate` keeps no rows, and gives the counts in its error. Streaming would stop at the first bad batch."""
    failed, column = {}, ""
    try:
        LineItem.validate(table(case, "lineitem")).select(pl.len()).collect(engine="in-memory")
    except pl.exceptions.ComputeError as error:
        for heading, rule, rows in re.findall(r"Column '(\w+)'|'(\w+)' failed for ([\d,]+) rows", str(error)):
            if heading:
                column = f"{heading}|"
            else:
                failed[column + rule] = int(rows.replace(",", ""))
    return by_check(failed)


def count_and_collect(case: Case) -> Counts:
    _, failures = LineItem.filter(table(case, "lineitem"))
    return by_check(failures.counts()) | {"collected": len(failures)}
