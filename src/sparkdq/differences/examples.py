"""Examples of each kind of difference: those with the least keys, so that every engine gives the same."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from sparkdq.backends.runner import Runner
from sparkdq.checks.pairing import NEW, OLD, Pairing, Pairs
from sparkdq.differences.discretion import Discretion
from sparkdq.differences.joining import is_repeat, shown_in
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Selection, TopValues
from sparkdq.plan.relations import flagged
from sparkdq.reports.differences import Change, Difference, Differences, Repeat
from sparkdq.sql import Expr

_SIDES: dict[int, Literal["old", "new"]] = {OLD: "old", NEW: "new"}


def with_examples(
    found: Differences, pairing: Pairing, pairs: Pairs, runner: Runner, discretion: Discretion, limit: int
) -> Differences:
    """Reads: one pass over the pairs."""
    every_key = [*pairing.keys, *pairing.groups]
    changed = [each for each in pairing.columns if each.name in found.columns]
    keys = [each for each in every_key if not discretion.withholds(each)]
    key_of = [[shown_in(pairs, each, n) for each in keys] for n in (NEW, OLD)]

    wanted: dict[tuple[Change | Literal["old", "new"], str | None], tuple[Expr, Sequence[Expr]]] = {}
    if found.missing:
        wanted["missing", None] = pairs.missing, key_of[OLD]
    if found.extra:
        wanted["extra", None] = pairs.extra, key_of[NEW]
    for each in changed:
        values = [] if discretion.withholds(each) else [shown_in(pairs, each, n) for n in (OLD, NEW)]
        wanted["changed", each.name] = pairs.changed([each]), [*key_of[NEW], *values]
    for n, side in _SIDES.items():
        if found.repeated_keys[side]:
            wanted[side, None] = is_repeat(pairs, n), key_of[n]
    withheld = [each.name for each in (*every_key, *changed) if discretion.withholds(each)]
    if not (wanted := {kind: pair for kind, pair in wanted.items() if pair[1]}):
        return replace(found, withheld=withheld)

    selections = tuple(Selection(flagged([n]), tuple(values)) for n, (_, values) in enumerate(wanted.values()))
    conditions = [condition for condition, _ in wanted.values()]
    plan = Plan((), conditions, pairs.rows, keeps_rows=True, reason="find examples of the differences")
    answers, _ = runner.stream(plan, lambda rows: TopValues(rows, selections, limit))

    examples, repeats = [], []
    for (kind, column), answer in zip(wanted, answers, strict=True):
        for values, count in answer.top:
            row = list(map(discretion.masked, values))
            key = {each.name: value for each, value in zip(keys, row, strict=False)}
            if kind == "old" or kind == "new":
                repeats.append(Repeat(kind, key, count + 1))
            else:
                examples.append(Difference(key, kind, column, *row[len(keys) :]))
    return replace(found, examples=examples, repeats=repeats, withheld=withheld)
