"""The segments in which the differences lie."""

from __future__ import annotations

from dataclasses import replace

from sparkdq.backends.runner import Runner
from sparkdq.causes import Symptom, find_causes
from sparkdq.checks.pairing import NEW, OLD, Pairing
from sparkdq.differences.discretion import Discretion
from sparkdq.plan.table import Catalog
from sparkdq.reports.differences import Change, Differences, Segment
from sparkdq.sql import Expr, logic

MOST_COLUMNS = 10
"""Only so many of the most changed columns are searched."""


def with_segments(
    found: Differences, pairing: Pairing, runner: Runner, catalog: Catalog, discretion: Discretion
) -> Differences:
    """Missing rows are placed among the old rows, and the others among the new."""
    numbered = any(found.repeated_keys.values())
    new, old = (pairing.partner(n, numbered=numbered) for n in (NEW, OLD))
    columns = {each.name: each for each in pairing.columns}

    def symptom(n: int, failing: Expr, count: int, *reads: Expr) -> Symptom:
        scope = pairing.tables[n].scope
        return Symptom(logic.all_of([scope, failing]), count, (found.new_rows, found.old_rows)[n], reads, scope)

    sought: dict[int, dict[tuple[Change, str | None], Symptom]] = {
        OLD: {("missing", None): symptom(OLD, old.is_absent, found.missing)},
        NEW: {("extra", None): symptom(NEW, new.is_absent, found.extra)},
    }
    for name, count in list(found.columns.items())[:MOST_COLUMNS]:
        sought[NEW]["changed", name] = symptom(NEW, new.changed([columns[name]]), count, columns[name].own[NEW])
    segments = []
    for n, symptoms in sought.items():
        dataset = pairing.tables[n].dataset
        causes = find_causes(runner, catalog, [*symptoms.values()], dataset=dataset, discretion=discretion)
        for (change, column), own in zip(symptoms, causes, strict=True):
            segments += [Segment(each.where, each.rows, each.failed_rows, change, column) for each in own]
    return replace(found, causes=segments)
