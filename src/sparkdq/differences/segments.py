"""The segments in which the differences lie."""

from __future__ import annotations

from dataclasses import replace

from sparkdq.backends.runner import Runner
from sparkdq.causes import Symptom, find_causes
from sparkdq.checks.paired_columns import PairedColumn
from sparkdq.checks.pairing import NEW, OLD, Pairing, Pairs
from sparkdq.differences.discretion import Discretion
from sparkdq.plan.relations import Rows
from sparkdq.plan.staging import Lookup, narrow
from sparkdq.plan.table import Catalog
from sparkdq.reports.differences import Change, Differences, Segment
from sparkdq.sql import Expr, logic

MOST_COLUMNS = 10
"""Only so many of the most changed columns are searched."""


def with_segments(
    found: Differences, pairing: Pairing, pairs: Pairs, runner: Runner, catalog: Catalog, discretion: Discretion
) -> Differences:
    """Missing rows are placed among the old rows, and the others among the new."""
    columns = {each.name: each for each in pairing.columns}
    counts: dict[tuple[Change, str | None], int] = {("missing", None): found.missing, ("extra", None): found.extra}
    counts |= {("changed", name): count for name, count in list(found.columns.items())[:MOST_COLUMNS]}
    sought: dict[int, dict[tuple[Change, str | None], Symptom]] = {OLD: {}, NEW: {}}
    for (change, name), count in counts.items():
        n, column = OLD if change == "missing" else NEW, None if name is None else columns[name]
        scope, rows = pairing.tables[n].scope, (found.new_rows, found.old_rows)[n]
        failing = logic.all_of([scope, _has_finding(pairing, pairs, n, column)])
        sought[n][change, name] = Symptom(failing, count, rows, [column.own[NEW]] if column else [], scope)
    segments = []
    for n, symptoms in sought.items():
        dataset = pairing.tables[n].dataset
        causes = find_causes(runner, catalog, [*symptoms.values()], dataset=dataset, discretion=discretion)
        for (change, name), own in zip(symptoms, causes, strict=True):
            segments += [Segment(each.where, each.rows, each.failed_rows, change, name) for each in own]
    return replace(found, causes=segments)


def _has_finding(pairing: Pairing, pairs: Pairs, n: int, column: PairedColumn | None) -> Expr:
    """True on a side's own rows that changed in the column or, without one, have no partner."""
    numbered = bool(pairs.turns)
    if not isinstance(pairs.rows, Rows):
        partner = pairing.partner(n, numbered=numbered)
        return partner.changed([column]) if column else partner.is_absent
    # The rows that differ are at hand, and mostly far fewer than the other side's.
    keys = [pairs.carried[n][each.comparable[n]] for each in (*pairing.keys, *pairing.groups)]
    own = narrow(pairs.rows, pairs.is_there[NEW] if n == NEW else pairs.missing)
    lookup = Lookup(own, (*keys, *pairs.turns[n : n + 1]), nulls_match=True)
    finding = pairs.changed([column]) if column else logic.negate(pairs.is_there[1 - n])
    return logic.is_true(lookup.of(finding, pairing.identity(n, numbered=numbered)))
