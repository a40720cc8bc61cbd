"""The one join that examples, segments and the output all read."""

from __future__ import annotations

from collections.abc import Sequence

from sparkdq.backends.runner import Runner
from sparkdq.checks.paired_columns import PairedColumn
from sparkdq.checks.pairing import NEW, OLD, Pairing, Pairs
from sparkdq.differences.discretion import shown
from sparkdq.plan.staging import narrow, select
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.expression import find, replace


def join_sides(pairing: Pairing, columns: Sequence[PairedColumn], numbered: bool, runner: Runner) -> Pairs:
    """The pairs, or at least all that differ in these columns or repeat a key. Reads, if the engine holds rows."""
    keys = [*pairing.keys, *pairing.groups]
    more = [
        [*(each.comparable[n] for each in keys), *find([shown(each.own[n]) for each in (*keys, *columns)], "column")]
        for n in (NEW, OLD)
    ]
    pairs = pairing.pairs(columns, numbered=numbered, more=more)
    if not runner.holds_rows:
        return pairs
    repeats = [is_repeat(pairs, n) for n in range(len(pairs.turns))]
    differing = narrow(pairs.rows, logic.any_of([pairs.missing, pairs.extra, pairs.changed(columns), *repeats]))
    values = [*pairs.is_there, *pairs.turns, *(value for side in pairs.carried for value in side.values())]
    rows = runner.hold(select(differing, values), reason="find the rows that differ")
    held = dict(zip(values, rows.columns, strict=True))
    carried = [{own: held[value] for own, value in side.items()} for side in pairs.carried]
    return Pairs(rows, [held[each] for each in pairs.is_there], [held[each] for each in pairs.turns], carried)


def is_repeat(pairs: Pairs, n: int) -> Expr:
    """True where a side's row is not the first of its key."""
    return sql("coalesce(:turn > 1, false)", turn=pairs.turns[n])


def shown_in(pairs: Pairs, column: PairedColumn, n: int) -> Expr:
    """It is worked out after the join, and so only for the rows that differ."""
    value = shown(column.own[n])
    return replace([value], {each: pairs.carried[n][each] for each in find([value], "column")})[0]
