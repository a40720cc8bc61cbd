"""Match a table's rows with a reference's. Repeated keys there never multiply rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sparkdq.plan.alternatives import KeyTest, speculation
from sparkdq.plan.measures import count, count_repeated
from sparkdq.plan.relations import Join, Relation
from sparkdq.plan.staging import Lookup, columns_of, group, narrow, select, stage, unmatched, unwrap
from sparkdq.plan.table import Table
from sparkdq.sql import Expr, logic, sql, types
from sparkdq.sql.expression import FALSE, TRUE, find, replace
from sparkdq.sql.functions.aggregates import aggregate
from sparkdq.sql.functions.keys import legible, matching_keys
from sparkdq.sql.functions.lambdas import any_element
from sparkdq.sql.functions.windows import is_sortable, window
from sparkdq.sql.registry import FUNCTIONS
from sparkdq.sql.schema import member
from sparkdq.sql.syntax.calls import Order

# A join's condition cannot be cut into steps, as deeper expressions must be.
_SHALLOW = 14


class Match:
    """Looks up some values of a table's row among the keys of a reference."""

    def __init__(self, values: Sequence[Expr], reference: Table, keys: Sequence[Expr]) -> None:
        self._reference = reference
        self._ours, self._theirs = zip(*map(matching_keys, values, keys), strict=True)

    def exists(self) -> Expr:
        rows, keys = group(self._reference.rows, self._theirs)
        return logic.is_true(Lookup(rows, keys).of(TRUE, self._ours))

    def is_missing(self, table: Table, among: Expr) -> Expr:
        """True on the table's rows that have no match, of those where `among` is true."""
        test = KeyTest(table.scope, self._absent(table, among), keys=self._ours, among=among)
        return test.of(logic.all_of([among, logic.negate(self.exists())]))

    def _absent(self, table: Table, among: Expr) -> Relation:
        return unmatched(narrow(table.rows, among), self._ours, self._reference.rows, self._theirs)

    def count_absent(self, table: Table, among: Expr) -> Expr:
        """The number of the table's rows that have no match, of those where `among` is true."""
        return count(table, self._absent(table, among), table.groups, [TRUE])[0]

    def _having_match(self, table: Table, condition: Expr) -> Relation:
        reads = find([condition], "matched")
        other = select(self._reference.rows, [*self._theirs, *(read.value for read in reads)], "other")
        keys, values = columns_of(other)[: len(self._theirs)], columns_of(other)[len(self._theirs) :]
        rows, ours = stage(table.rows, self._ours)
        (provided,) = unwrap(replace([condition], dict(zip(reads, values, strict=True))))
        return Join(rows, other, tuple(zip(ours, keys, strict=True)), how="semi", provided=provided)

    def any(self, table: Table, condition: Expr) -> Expr:
        """Whether a condition, never NULL, is true for some match. Its `matched` nodes read the match's columns."""
        reads = find([condition], "matched")
        if not reads:
            return logic.all_of([self.exists(), condition])
        only = Lookup(self._reference.rows, self._theirs)
        (on_only,) = replace([condition], {read: only.of(read.value, self._ours) for read in reads})

        fields = FUNCTIONS["struct"](*(read.value for read in reads))
        rows, (*keys, matches) = group(
            self._reference.rows, self._theirs, [aggregate("collect_list", types.array(fields.type), fields)]
        )

        def on_element(element: Expr) -> Expr:
            values = (member(element, name) for name in fields.type.names)
            return replace([condition], {r: v for r, v in zip(reads, values, strict=True) if v is not None})[0]

        found = speculation(
            logic.all_of([logic.is_true(only.of(TRUE, self._ours)), on_only]),
            unless=repeats(self._reference, self._theirs, with_nulls=False),
            otherwise=any_element(Lookup(rows, tuple(keys)).of(matches, self._ours), on_element),
        )
        if condition.ops & {"window", "foreign"} or condition.depth > _SHALLOW:
            return found
        return KeyTest(table.scope, self._having_match(table, condition)).of(found)


class KeyGroups(NamedTuple):
    """A row for each of a table's keys, and its columns."""

    rows: Relation
    keys: tuple[Expr, ...]
    members: Expr
    size: Expr
    """The number of the table's rows that have the key."""


def is_shared(table: Table, keys: Sequence[Expr], groups: KeyGroups, *, null_fails: bool) -> Expr:
    """True on the rows whose key's group has several members. `null_fails` decides for a key with a NULL."""
    several = sql(":members > 1", members=groups.members)
    # As a conjunct, Polars would push the test for NULL into the scan, where it is slower.
    shared = narrow(groups.rows, logic.when(logic.all_of(map(logic.is_not_null, groups.keys)), several, FALSE))
    found = logic.is_true(Lookup(shared, groups.keys).of(TRUE, keys))
    if not null_fails:
        return KeyTest(table.scope, shared, groups.size).of(found)
    offenders = narrow(groups.rows, logic.any_of([several, *map(logic.is_null, groups.keys)]))
    return KeyTest(table.scope, offenders, groups.size).of(logic.any_of([*map(logic.is_null, keys), found]))


def repeats(table: Table, keys: Sequence[Expr], *, with_nulls: bool) -> Expr:
    return sql(":repeated > 0", repeated=count_repeated(table, keys, with_nulls=with_nulls))


class Side(NamedTuple):
    table: Table
    keys: Sequence[Expr]
    values: Sequence[Expr]
    """What to carry through the join."""
    order: Sequence[Expr]
    """The order in which rows that share a key are paired."""


def _by_value(values: Sequence[Expr]) -> list[tuple[Expr, Order]]:
    """The engines have no common order for nested values, so those go by their text."""
    keys = (legible(each) if each.type.parts and not each.type.holds("other") else each for each in values)
    sortable = [key for key in dict.fromkeys(keys) if is_sortable(key.type) and not key.is_literal]
    return [(key, Order(nulls_last=True)) for key in sortable or [TRUE]]


def turn_of(side: Side, tie_breakers: Sequence[Expr] = ()) -> Expr:
    """Each row's place among the rows that have its key, from 1."""
    return window("row_number", [], side.keys, _by_value([*side.order, *tie_breakers]))


class Paired(NamedTuple):
    """One side's columns in a join."""

    is_there: Expr
    turn: Expr | None
    values: Sequence[Expr]


def pair(ours: Side, theirs: Side, *, numbered: bool) -> tuple[Relation, list[Paired]]:
    """Every row of both sides, with its partner if it has one.

    With `numbered`, the first row of a key meets the other side's first, the second its second, and so on.
    """
    selections, keys, sides = [], [], []
    for name, side in (("ours", ours), ("theirs", theirs)):
        turns = [turn_of(side)] if numbered else []
        selections.append(select(side.table.rows, [*side.keys, *turns, TRUE, *side.values], name))
        columns, split = columns_of(selections[-1]), len(side.keys) + len(turns)
        keys.append(columns[:split])
        sides.append(Paired(logic.is_true(columns[split]), columns[split - 1] if turns else None, columns[split + 1 :]))
    on = tuple(zip(*keys, strict=True))
    return Join(selections[0], selections[1], on, nulls_match=True, how="full"), sides
