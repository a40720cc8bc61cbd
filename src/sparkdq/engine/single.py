"""Run one check by itself, as a unit test does."""

from __future__ import annotations

from typing import Any

from sparkdq.core import AggregateCheck, AggregateCheckResult, RowCheck
from sparkdq.engine.batch import validate
from sparkdq.engine.binding import Rules
from sparkdq.engine.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.plan.staging import stage


def mark_rows(check: RowCheck, df: Any) -> Any:
    rules = Rules(open_inputs(df, check._dq_injected(), Settings()), alone=True)
    rules.add(check)
    rows, (failing,) = stage(rules.rows, [rules.row_rules[0].failing])
    return rules.inputs.backend.with_column(rows, check.check_id, failing)


def evaluate_alone(check: AggregateCheck, df: Any) -> AggregateCheckResult:
    return validate(df, [check], references=check._dq_injected()).aggregate_results[0]
