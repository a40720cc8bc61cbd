"""Examples of what is wrong: each failing check's most frequent failing values, and some of its rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from sparkdq.engine.broken_records import ReadableRecordCheck
from sparkdq.engine.causes import sample_with_causes
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.privacy import Secrets, value_mask
from sparkdq.engine.rules import RowRule
from sparkdq.plan import Table
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Selection, TopValues
from sparkdq.plan.relations import FLAGS_PER_MASK, flag_masks, flagged, several_flags
from sparkdq.reports import TopValue
from sparkdq.reports.cause import Cause
from sparkdq.reports.model import Overlap
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.functions.keys import presentable

_OVERLAPS = 10


class Examples(NamedTuple):
    samples: Sequence[Mapping[str, Any]] = ()
    top_values: Sequence[TopValue] = ()
    distinct_values: int | None = None
    withheld: Sequence[str] = ()
    causes: Sequence[Cause] = ()


class Evidence(NamedTuple):
    examples: Mapping[int, Examples] = {}
    """By the index of a row rule."""
    overlaps: Sequence[Overlap] = ()


def collect_evidence(
    evaluation: Evaluation, key: Mapping[str, Expr], secrets: Secrets, limit: int, with_causes: bool
) -> Evidence:
    """Samples, top values and overlaps of the failing row checks, from one pass. Causes may take one more."""
    rules = evaluation.rules
    failing = {index: rule for index, rule in enumerate(rules.row_rules) if evaluation.rows_failing(index)}
    wanted = {
        index: [
            _selection(flagged([n]), rule, columns, secrets)
            for columns in (rule.table.checked, {**key, **rule.table.used})
        ]
        for n, (index, rule) in enumerate(failing.items())
    }
    together = Selection(several_flags(len(failing)), tuple(flag_masks(len(failing))))
    selections = [selection for pair in wanted.values() for names, selection in pair if names]
    if not (selections := list(dict.fromkeys([*selections, together] if len(failing) > 1 else selections))):
        return Evidence()
    conditions = [rule.failing for rule in failing.values()]
    plan = Plan((), conditions, rules.rows, keeps_rows=True, held=frozenset(), reason="find samples of the failures")
    top_values = partial(TopValues, selections=tuple(selections), limit=max(limit, _OVERLAPS))
    # To count a segment, an incremental run would have to read its old files again.
    if with_causes and not evaluation.increment:
        answers, is_whole, causes = sample_with_causes(evaluation, plan, top_values, list(failing), secrets)
    else:
        (answers, is_whole), causes = evaluation.runner.sample(plan, top_values), {}
    found = dict(zip(selections, answers, strict=True))

    masked = value_mask(evaluation.inputs, secrets)

    def top(names: Sequence[str], selection: Selection) -> list[TopValue]:
        groups = found[selection].top[:limit] if names else []
        return [TopValue(dict(zip(names, map(masked, values), strict=True)), count) for values, count in groups]

    examples = {}
    for index, (checked, sample) in wanted.items():
        withheld = [name for name, value in failing[index].table.checked.items() if secrets.covers(value)]
        # A count of what is left of the values would point to too few causes.
        distinct = found[checked[1]].distinct if checked[0] and not withheld else None
        rows = _as_rows(top(*sample), limit)
        # Counts from only some of the files would mislead.
        counted = (top(*checked), distinct) if is_whole else ([], None)
        examples[index] = Examples(rows, *counted, withheld if rows else (), causes.get(index, ()))
    ids = [rule.check.check_id for rule in failing.values()]
    overlaps = [
        Overlap([id for n, id in enumerate(ids) if masks[n // FLAGS_PER_MASK] >> n % FLAGS_PER_MASK & 1], count)
        for masks, count in (found[together].top[:_OVERLAPS] if is_whole and together in found else ())
    ]
    return Evidence(examples, overlaps)


def _selection(
    failed: Expr, rule: RowRule, columns: Mapping[str, Expr], secrets: Secrets
) -> tuple[list[str], Selection]:
    shown = {name: _shown(rule.table, value) for name, value in columns.items() if not secrets.covers(value)}
    if secrets.in_broken_records:
        record = rule.table.schema.broken_record
        assert record is not None
        if isinstance(rule.check, ReadableRecordCheck):
            shown = {"record": sql("regexp_extract(:record, '^[^:]*:[^:]*', 0)", record=record)}
        else:
            failed = logic.all_of([failed, logic.is_null(record)])
    return list(shown), Selection(failed, tuple(shown.values()))


def _shown(table: Table, value: Expr) -> Expr:
    if value.op == "parsed":
        return logic.original(value) if value in table.schema.unreadable or value.type.is_temporal else value.args[0]
    # Formatting a time is slow, so that is left until the few that are shown have been found.
    return logic.split_precise(value)[0] if value.type.is_temporal else presentable(value)


def _as_rows(groups: Sequence[TopValue], limit: int) -> list[Mapping[str, Any]]:
    """Up to `limit` sample rows: each distinct one first, and then their duplicates."""
    return [group.values for turn in range(limit) for group in groups if turn < group.count][:limit]
