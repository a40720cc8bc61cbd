"""The rows of the data beside those of a reference. `reconcile-check` and `diff` count and show what differs here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sparkdq.checks.paired_columns import PairedColumn
from sparkdq.core import Expr, Table, sql
from sparkdq.plan import measures
from sparkdq.plan.alternatives import speculation
from sparkdq.plan.matches import Side, pair, turn_of
from sparkdq.plan.passes import subquery
from sparkdq.plan.relations import Relation
from sparkdq.plan.staging import Lookup
from sparkdq.sql import logic
from sparkdq.sql.expression import TRUE
from sparkdq.sql.functions.aggregates import ROW_COUNT, count_if

NEW, OLD = 0, 1
"""The places of the data and of the reference in every pair."""


class Pairs(NamedTuple):
    """Every row of both sides, with its partner if it has one. The expressions are columns of `rows`."""

    rows: Relation
    is_there: Sequence[Expr]
    turns: Sequence[Expr]
    """Each side's place among its rows of the same key, from 1. Empty where keys are taken to be unique."""
    carried: Sequence[Mapping[Expr, Expr]]
    """Each side's values, by their expressions on its own table."""

    @property
    def missing(self) -> Expr:
        return logic.negate(self.is_there[NEW])

    @property
    def extra(self) -> Expr:
        return logic.negate(self.is_there[OLD])

    def changed(self, columns: Sequence[PairedColumn]) -> Expr:
        """True where both rows are there, and differ in one of these columns."""
        tests = (each.differs(*(self.carried[n][each.comparable[n]] for n in (NEW, OLD))) for each in columns)
        return logic.all_of([*self.is_there, logic.any_of(tests)])


class Totals(NamedTuple):
    """Measures of both tables as wholes."""

    missing: Expr
    extra: Expr
    changed: Expr
    columns: Mapping[str, Expr]
    new_rows: Expr
    new_repeats: Expr
    old_repeats: Expr

    @property
    def all(self) -> list[Expr]:
        return [*self[:3], *self.columns.values(), *self[4:]]


@dataclass(frozen=True, eq=False)
class Pairing:
    tables: tuple[Table, Table]
    keys: Sequence[PairedColumn]
    groups: Sequence[PairedColumn]
    columns: Sequence[PairedColumn]
    unpaired: tuple[Sequence[str], Sequence[str]]
    """The names of the columns to compare that only this side has."""
    renamed: Sequence[tuple[Expr, Expr]]
    """The columns that have two names, whether or not they are compared."""

    def _side(self, n: int, values: Sequence[Expr] = ()) -> Side:
        keys = [each.comparable[n] for each in (*self.keys, *self.groups)]
        return Side(self.tables[n], keys, values, [each.comparable[n] for each in self.columns])

    def pairs(
        self, columns: Sequence[PairedColumn], *, numbered: bool, more: Sequence[Sequence[Expr]] = ((), ())
    ) -> Pairs:
        """With these columns, and `more` values of each side. Unless it is `numbered`, no key may repeat."""
        values = [list(dict.fromkeys([*(each.comparable[n] for each in columns), *more[n]])) for n in (NEW, OLD)]
        rows, sides = pair(self._side(NEW, values[NEW]), self._side(OLD, values[OLD]), numbered=numbered)
        carried = [dict(zip(own, side.values, strict=True)) for own, side in zip(values, sides, strict=True)]
        return Pairs(
            rows, [side.is_there for side in sides], [side.turn for side in sides if side.turn is not None], carried
        )

    @cached_property
    def repeats(self) -> list[Expr]:
        """Each side's number of repeated keys."""
        tables = [each.ungrouped() if each.groups else each for each in self.tables]
        return [measures.count_repeated(tables[n], self._side(n).keys, with_nulls=True) for n in (NEW, OLD)]

    def unless_repeated(self, quick: Expr, numbered: Expr) -> Expr:
        """A value that takes its quick form if no key repeats."""
        repeated = logic.any_of(sql(":repeats > 0", repeats=each) for each in self.repeats)
        return speculation(quick, unless=repeated, otherwise=numbered)

    @cached_property
    def totals(self) -> Totals:
        quick, numbered = (self.pairs(self.columns, numbered=each) for each in (False, True))
        counts = (self._counts(each, each.is_there[NEW]) for each in (quick, numbered))
        *findings, new_rows = map(self.unless_repeated, *counts)
        return self._totals(findings, new_rows)

    def totals_of(self, differing: Pairs) -> Totals:
        """The same, from at least the pairs that differ."""
        return self._totals(self._counts(differing), subquery(self.tables[NEW].rows, ROW_COUNT))

    def _counts(self, pairs: Pairs, *more: Expr) -> list[Expr]:
        changes = [pairs.changed(self.columns), *(pairs.changed([each]) for each in self.columns)]
        return [subquery(pairs.rows, count_if(each)) for each in (pairs.missing, pairs.extra, *changes, *more)]

    def _totals(self, counts: Sequence[Expr], new_rows: Expr) -> Totals:
        missing, extra, changed, *columns = counts
        by_name = {each.name: count for each, count in zip(self.columns, columns, strict=True)}
        return Totals(missing, extra, changed, by_name, new_rows, *self.repeats)

    def counts_by_group(self) -> list[Expr]:
        """The missing, the extra and the changed rows of each group."""
        pairs = self.pairs([*self.columns, *self.groups], numbered=True)
        groups = [
            logic.when(pairs.is_there[NEW], *(pairs.carried[n][each.comparable[n]] for n in (NEW, OLD)))
            for each in self.groups
        ]
        findings = [pairs.missing, pairs.extra, pairs.changed(self.columns)]
        return measures.count(self.tables[NEW], pairs.rows, groups, findings)

    def identity(self, n: int, *, numbered: bool) -> list[Expr]:
        """What tells a row of one side from the others, on its own table."""
        side = self._side(n)
        # Of rows that differ only in other columns, every pass must pick the same one.
        turns = [side.table.windowed(turn_of(side, side.table.schema.tie_breakers()))] if numbered else []
        return [*side.keys, *turns]

    def partner(self, n: int, *, numbered: bool) -> Partner:
        """What a row of one side can look up in its partner."""
        theirs = self._side(1 - n)
        keys = (*theirs.keys, turn_of(theirs)) if numbered else tuple(theirs.keys)
        return Partner(n, Lookup(theirs.table.rows, keys, nulls_match=True), self.identity(n, numbered=numbered))

    def at_fault(self) -> Expr:
        """True on the data's rows that are extra or changed, of those that the check sees."""
        partners = [self.partner(NEW, numbered=numbered) for numbered in (False, True)]
        return self.unless_repeated(*(logic.any_of([each.is_absent, each.changed(self.columns)]) for each in partners))


class Partner(NamedTuple):
    """Gives conditions on the rows of one side. They are never NULL."""

    side: int
    lookup: Lookup
    keys: Sequence[Expr]

    @property
    def is_absent(self) -> Expr:
        return logic.is_null(self.lookup.of(TRUE, self.keys))

    def changed(self, columns: Sequence[PairedColumn]) -> Expr:
        tests = (
            each.differs(each.comparable[self.side], self.lookup.of(each.comparable[1 - self.side], self.keys))
            for each in columns
        )
        return logic.all_of([logic.negate(self.is_absent), logic.any_of(tests)])
