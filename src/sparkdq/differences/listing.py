"""Every difference, for an output."""

from __future__ import annotations

from sparkdq.checks.paired_columns import PairedColumn
from sparkdq.checks.pairing import NEW, OLD, Pairing, Pairs
from sparkdq.differences.discretion import Discretion
from sparkdq.differences.joining import shown_in
from sparkdq.plan.relations import Select
from sparkdq.plan.staging import narrow, select
from sparkdq.reports.differences import FIELDS, Differences
from sparkdq.sql import Expr, literal, logic
from sparkdq.sql.coercion import unify
from sparkdq.sql.expression import null
from sparkdq.sql.functions.keys import legible
from sparkdq.sql.registry import FUNCTIONS
from sparkdq.sql.types import STRING

_WITHHELD, _NO_TEXT = literal("***"), null(STRING)


def list_differences(found: Differences, pairing: Pairing, pairs: Pairs, discretion: Discretion) -> Select:
    """Each row that differs: its key, and then an array with a struct of `FIELDS` or a NULL for each finding."""
    keys = [_in_one_type(pairs, each, discretion) for each in (*pairing.keys, *pairing.groups)]
    changed = [each for each in pairing.columns if each.name in found.columns]

    def text(column: PairedColumn, n: int) -> Expr:
        return _WITHHELD if discretion.withholds(column) else legible(shown_in(pairs, column, n))

    def entry(condition: Expr, *values: Expr) -> Expr:
        parts = (each for name, value in zip(FIELDS, values, strict=True) for each in (literal(name), value))
        return logic.when(condition, FUNCTIONS["named_struct"](*parts))

    change = logic.when(pairs.missing, literal("missing"), literal("extra"))
    entries = [entry(is_alone := logic.any_of([pairs.missing, pairs.extra]), change, *[_NO_TEXT] * 3)]
    entries += [
        entry(pairs.changed([each]), literal("changed"), literal(each.name), text(each, OLD), text(each, NEW))
        for each in changed
    ]
    either = [logic.when(pairs.is_there[NEW], *each) for each in keys]
    rows = narrow(pairs.rows, logic.any_of([is_alone, pairs.changed(changed)]))
    return select(rows, [*either, FUNCTIONS["array"](*entries)])


def _in_one_type(pairs: Pairs, key: PairedColumn, discretion: Discretion) -> list[Expr]:
    if discretion.withholds(key):
        return [_WITHHELD, _WITHHELD]
    one, two = (shown_in(pairs, key, n) for n in (NEW, OLD))
    if one.type == two.type or (one.type.is_integer and two.type.is_integer):
        return unify([one, two])
    return [legible(one), legible(two)]
