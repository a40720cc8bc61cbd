"""Gather the values into a few bins."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sparkdq.checks.drift.counts import Counts, ranks, slice_keys
from sparkdq.checks.drift.scales import spell
from sparkdq.plan.relations import Relation
from sparkdq.plan.staging import group
from sparkdq.sql import DataType, Expr, logic, sql
from sparkdq.sql.expression import TRUE, null
from sparkdq.sql.types import DOUBLE

RARE = "(rare)"
_DECILES = 10
_COMMON = 100
"""A category has a bin of its own if one row in so many has it, on either side."""


class Bins(NamedTuple):
    """A row for each group and bin."""

    rows: Relation
    groups: Sequence[Expr]
    label: Expr
    ours: Expr
    theirs: Expr
    gap: Expr
    """How far apart the two cumulative distributions get inside the bin."""


def decile_bins(counts: Counts, scale: DataType) -> Bins:
    ours, theirs = ranks(counts)
    gap = sql("abs(:a / :all_a - :b / :all_b)", a=ours.up_to, all_a=ours.among, b=theirs.up_to, all_b=theirs.among)
    rows, (*groups, _, _, one, two, low, high, widest) = group(
        counts.rows,
        [*counts.groups, *slice_keys(counts, counts.sides[1], theirs, _DECILES)],
        [*counts.sums, sql("min(:x)", x=counts.value), sql("max(:x)", x=counts.value), sql("max(:gap)", gap=gap)],
    )
    label = sql(
        "CASE WHEN :low IS NULL THEN '(null)' WHEN isnan(:low) THEN '(not a number)' WHEN :low = :high THEN :first "
        "ELSE concat(:first, ' to ', :last) END",
        low=low,
        high=high,
        first=spell(low, scale),
        last=spell(high, scale),
    )
    return Bins(rows, groups, label, one, two, widest)


def category_bins(counts: Counts, *, sketched: bool) -> Bins:
    """A bin for each common category, and one each for NULL, the rare ones and those that the baseline lacks.

    A `sketched` baseline has pooled its rare categories, so none counts as unseen.
    """
    is_common = logic.any_of(
        sql(":n > 0 AND :n * :common >= :total", n=n, common=_COMMON, total=total)
        for n, total in zip(counts.sides, counts.totals, strict=True)
    )
    is_common = sql(":is_common AND :x != :rare", is_common=is_common, x=counts.value, rare=RARE)
    pool = sql(
        "CASE WHEN :x IS NULL THEN '(null)' WHEN :is_common THEN NULL WHEN :is_known THEN :rare ELSE '(unseen)' END",
        x=counts.value,
        is_common=is_common,
        is_known=TRUE if sketched else sql(":n > 0", n=counts.sides[1]),
        rare=RARE,
    )
    rows, (*groups, pool, name, one, two) = group(
        counts.rows, [*counts.groups, pool, logic.when(is_common, counts.value)], counts.sums
    )
    return Bins(rows, groups, sql("coalesce(:pool, :name)", pool=pool, name=name), one, two, null(DOUBLE))
