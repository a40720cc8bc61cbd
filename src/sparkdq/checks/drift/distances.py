"""The distance between two sides' bins, and the bins that add most to it."""

from __future__ import annotations

from typing import Any, NamedTuple

from sparkdq.checks.drift.bins import Bins
from sparkdq.checks.drift.counts import over_group
from sparkdq.plan import Table, measures
from sparkdq.plan.staging import columns_of, select
from sparkdq.sql import Expr, sql
from sparkdq.sql.functions.windows import window
from sparkdq.sql.syntax.calls import Order

_LISTED_BINS = 3


class Method(NamedTuple):
    part: str
    """SQL for what a bin adds, from its shares `p` and `q`."""
    whole: str
    limit: float
    """The default. Each is about what a normal distribution gives when it moves by half a standard deviation."""


METHODS = {
    "psi": Method(
        "(greatest(:p, 1e-4) - greatest(:q, 1e-4)) * ln(greatest(:p, 1e-4) / greatest(:q, 1e-4))", "sum(:part)", 0.25
    ),
    "js": Method(
        "IF(:p > 0, :p * log2(2 * :p / (:p + :q)), 0) + IF(:q > 0, :q * log2(2 * :q / (:p + :q)), 0)",
        "sqrt(greatest(sum(:part), 0) / 2)",
        0.2,
    ),
    "ks": Method("abs(:p - :q)", "max(:gap)", 0.2),
}


class Distance(NamedTuple):
    value: Expr
    """NULL if a side is empty."""
    baseline_rows: Expr
    moved: dict[str, Any]


def distance(table: Table, bins: Bins, method: Method) -> Distance:
    p, q = (
        sql(":n / :total", n=n, total=over_group(sql("sum(:n)", n=n), bins.groups, bins.ours))
        for n in (bins.ours, bins.theirs)
    )
    shares = select(bins.rows, [*bins.groups, bins.label, p, q, bins.theirs, bins.gap], "bin")
    *groups, label, p, q, theirs, gap = columns_of(shares)
    part = sql(method.part, p=p, q=q)
    # Rounded, so that neither a verdict nor an order hangs on the last digits, in which engines differ.
    order = [(sql("-round(:part, 12)", part=part), Order()), (label, Order())]
    place = window("row_number", (), groups or [sql(":n >= 0", n=theirs)], order)
    listed = [
        sql("max(IF(:place = :wanted AND :p != :q, :field, NULL))", place=place, wanted=wanted, p=p, q=q, field=field)
        for wanted in range(1, _LISTED_BINS + 1)
        for field in (label, sql("round(:p, 6)", p=p), sql("round(:q, 6)", q=q))
    ]
    whole = sql(f"IF(count(:p + :q) > 0, round({method.whole}, 12), NULL)", p=p, q=q, part=part, gap=gap)
    value, size, *fields = measures.summarize(table, shares, groups, [whole, sql("sum(:n)", n=theirs), *listed])
    moved = {
        str(index): dict(zip(("bin", "share", "baseline_share"), fields[index * 3 :], strict=False))
        for index in range(_LISTED_BINS)
    }
    return Distance(value, sql("coalesce(:size, 0)", size=size), moved)
