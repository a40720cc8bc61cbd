"""Examples of what is wrong: each failing check's commonest offending values, and some of its rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sparkdq.backends.base import Selection
from sparkdq.engine.evaluation import Evaluation
from sparkdq.plan import Table
from sparkdq.plan.relations import flagged
from sparkdq.reports import TopValue
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import walk
from sparkdq.sql.functions.keys import presentable


class Examples(NamedTuple):
    samples: Sequence[Mapping[str, Any]] = ()
    top_values: Sequence[TopValue] = ()


def collect_examples(
    evaluation: Evaluation, key: Mapping[str, Expr], hidden: Sequence[Expr], limit: int
) -> dict[int, Examples]:
    """By the index of a row rule. It takes one pass, over the failing checks only."""
    rules = evaluation.rules.row_rules
    wanted: dict[int, list[dict[str, Expr]]] = {}
    for index, rule in enumerate(rules):
        if evaluation.rows_failing(index):
            values = _visible(rule.table, rule.table.judged, hidden)
            wanted[index] = [values, _visible(rule.table, {**key, **rule.table.used}, hidden)]
    selections = {
        Selection(flagged([index]), tuple(columns.values())): None
        for index, column_sets in wanted.items()
        for columns in column_sets
        if columns
    }
    if not selections:
        return {}
    found = evaluation.rules.inputs.backend.commonest(evaluation.row_marks.rows, list(selections), limit)
    tops = dict(zip(selections, found, strict=True))

    def top(index: int, columns: Mapping[str, Expr]) -> list[TopValue]:
        rows = tops.get(Selection(flagged([index]), tuple(columns.values())), [])
        return [TopValue(dict(zip(columns, values, strict=True)), count) for values, count in rows]

    return {
        index: Examples(_as_rows(top(index, sample), limit), top(index, values))
        for index, (values, sample) in wanted.items()
    }


def is_hidden(value: Expr, hidden: Sequence[Expr]) -> bool:
    """Whether a column is sensitive, is a field of one that is, or has a field that is."""
    return value in set(walk(hidden)) or not set(hidden).isdisjoint(walk([value]))


def _visible(table: Table, columns: Mapping[str, Expr], hidden: Sequence[Expr]) -> dict[str, Expr]:
    return {name: _shown(table, value) for name, value in columns.items() if not is_hidden(value, hidden)}


def _shown(table: Table, value: Expr) -> Expr:
    if value.op == "parsed":
        return logic.original(value) if value in table.schema.unreadable or value.type.is_temporal else value.args[0]
    return presentable(value)


def _as_rows(groups: Sequence[TopValue], limit: int) -> list[Mapping[str, Any]]:
    """Different rows first, and then repeats of them as far as the data has repeats."""
    return [group.values for turn in range(limit) for group in groups if turn < group.count][:limit]
