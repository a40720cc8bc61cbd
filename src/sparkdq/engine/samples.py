"""Examples of what is wrong: each failing check's commonest offending values, and some of its rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sparkdq.backends.base import COUNT, PICK, Selection, shown_name
from sparkdq.engine.binding import RowRule
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.privacy import Secrets
from sparkdq.engine.records import ReadableRecordCheck
from sparkdq.plan import Table
from sparkdq.plan.relations import flagged
from sparkdq.reports import TopValue
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.functions.keys import presentable


class Examples(NamedTuple):
    samples: Sequence[Mapping[str, Any]] = ()
    top_values: Sequence[TopValue] = ()


def collect_examples(
    evaluation: Evaluation, key: Mapping[str, Expr], secrets: Secrets, limit: int
) -> dict[int, Examples]:
    """By the index of a row rule. It takes one pass, over the failing checks only."""
    wanted: dict[int, list[tuple[list[str], Selection]]] = {}
    for index, rule in enumerate(evaluation.rules.row_rules):
        if evaluation.rows_failing(index):
            column_sets = (rule.table.judged, {**key, **rule.table.used})
            wanted[index] = [_selection(flagged([index]), rule, columns, secrets) for columns in column_sets]
    selections = list(dict.fromkeys(selection for pair in wanted.values() for names, selection in pair if names))
    if not selections:
        return {}
    tops: dict[Selection, list[Mapping[str, Any]]] = defaultdict(list)
    for row in evaluation.rules.inputs.backend.commonest(evaluation.row_marks.rows, selections, limit):
        tops[selections[row[PICK]]].append(row)

    def top(names: Sequence[str], selection: Selection) -> list[TopValue]:
        columns = dict(zip(names, map(shown_name, selection.values), strict=True))
        return [
            TopValue({name: row[column] for name, column in columns.items()}, row[COUNT]) for row in tops[selection]
        ]

    return {index: Examples(_as_rows(top(*sample), limit), top(*values)) for index, (values, sample) in wanted.items()}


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
    return presentable(value)


def _as_rows(groups: Sequence[TopValue], limit: int) -> list[Mapping[str, Any]]:
    """Different rows first, and then repeats of them as far as the data has repeats."""
    return [group.values for turn in range(limit) for group in groups if turn < group.count][:limit]
