"""How often each value occurs on each side. These rows stay in the engine."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import NamedTuple

from sparkdq.plan.relations import Join, Relation
from sparkdq.plan.staging import Lookup, columns_of, group, select
from sparkdq.sql import Expr, sql
from sparkdq.sql.functions.aggregates import ROW_COUNT
from sparkdq.sql.functions.windows import over
from sparkdq.sql.syntax.calls import Frame, Order

_SO_FAR = Frame("rows", None, 0)
_STRETCHES_PER_E_FOLD = 4096


class Counts(NamedTuple):
    """A row for each group and value, with a count for each side."""

    rows: Relation
    groups: Sequence[Expr]
    value: Expr
    sides: Sequence[Expr]

    @property
    def is_number(self) -> Expr:
        return sql(":x IS NOT NULL AND NOT isnan(:x)", x=self.value)

    @property
    def sums(self) -> list[Expr]:
        return [sql("sum(:n)", n=n) for n in self.sides]

    @property
    def totals(self) -> list[Expr]:
        """On each row, each side's sum for its group."""
        width = len(self.groups)
        rows, columns = group(self.rows, self.groups, self.sums)
        lookup = Lookup(rows, columns[:width], nulls_match=True)
        return [lookup.of(total, self.groups) for total in columns[width:]]


class Rank(NamedTuple):
    """Where a value stands among the numbers of one side."""

    up_to: Expr
    """How many are this one or less."""
    among: Expr


def count_values(rows: Relation, groups: Sequence[Expr], value: Expr, weight: Expr = ROW_COUNT) -> Counts:
    rows, (*keys, value, count) = group(rows, [*groups, value], [weight])
    return Counts(rows, keys, value, [count])


def side_by_side(ours: Counts, theirs: Counts) -> Counts:
    left = select(ours.rows, [*ours.groups, ours.value, *ours.sides], "ours")
    right = select(theirs.rows, [*theirs.groups, theirs.value, *theirs.sides], "theirs")
    *keys, counts = zip(columns_of(left), columns_of(right), strict=True)
    both = select(
        Join(left, right, tuple(keys), nulls_match=True, how="full"),
        [*(sql("coalesce(:a, :b)", a=a, b=b) for a, b in keys), *(sql("coalesce(:n, 0)", n=n) for n in counts)],
        "both",
    )
    *groups, value, one, two = columns_of(both)
    return Counts(both, groups, value, [one, two])


def ranks(counts: Counts) -> list[Rank]:
    """Each side's running count. The number line is sorted in short stretches, so that Spark can share them out."""
    stretch = sql(
        "IF(:x < 0, -1, 1) * floor(ln(1 + least(abs(:x), :most)) * :fineness)",
        x=counts.value,
        most=sys.float_info.max,
        fineness=_STRETCHES_PER_E_FOLD,
    )
    keys = [*counts.groups, stretch]
    sums = [sql("sum(IF(:is_number, :n, 0))", is_number=counts.is_number, n=n) for n in counts.sides]
    rows, columns = group(counts.rows, keys, sums)
    *groups, their_stretch = columns[: len(keys)]
    stretches = Lookup(rows, columns[: len(keys)], nulls_match=True)
    found = []
    for own, size in zip(sums, columns[len(keys) :], strict=True):
        total = sql("sum(:size)", size=size)
        before = sql(":sum - :size", sum=over(total, groups, [(their_stretch, Order())], _SO_FAR), size=size)
        within = over(own, keys, [(counts.value, Order())], _SO_FAR)
        up_to = sql(":before + :within", before=stretches.of(before, keys), within=within)
        found.append(Rank(up_to, stretches.of(over_group(total, groups, size), keys)))
    return found


def over_group(measure: Expr, groups: Sequence[Expr], count: Expr) -> Expr:
    """A window over a group's few rows. With no key at all, the planner would compute those rows a second time."""
    return over(measure, groups or [sql(":n >= 0", n=count)])


def slice_keys(counts: Counts, count: Expr, rank: Rank, slices: int) -> list[Expr]:
    """Keys that cut one side's numbers at its quantiles. NULL, NaN and a value that fills a slice are each alone."""
    parts = {"x": counts.value, "is_number": counts.is_number, "n": count, "slices": slices, **rank._asdict()}
    return [
        sql("IF(:is_number, least((:up_to - :n) * :slices DIV greatest(:among, 1), :slices - 1), -1)", **parts),
        sql("IF(:is_number, :n * :slices >= greatest(:among, 1), :x IS NULL)", **parts),
    ]
