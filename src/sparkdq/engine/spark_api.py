"""Adapt the checks that are written against Spark's own API to rules, and to opaque steps of the plan."""

from __future__ import annotations

import copy
from typing import Any

from sparkdq.backends.base import Backend
from sparkdq.backends.runner import Runner
from sparkdq.core import (
    BaseAggregateCheck,
    BaseCheck,
    BaseRowCheck,
    IntegrityCheckMixin,
    ObservableAggregateCheck,
)
from sparkdq.core.aggregate_rule import AggregateRule, Values, Verdict
from sparkdq.exceptions import InvalidCheckConfigurationError, RuntimeCheckConfigurationError
from sparkdq.plan import Table
from sparkdq.plan.measures import shared
from sparkdq.plan.passes import Plan, subquery
from sparkdq.plan.relations import Custom, Native, Relation, Scan, name_of, steps
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import column
from sparkdq.sql.functions.aggregates import ROW_COUNT
from sparkdq.sql.types import BOOLEAN


def _inject_references(check: BaseCheck, backend: Backend) -> None:
    backend.require_supported([Expr("spark code", value=type(check).__name__)])
    if isinstance(check, IntegrityCheckMixin):
        check.inject_reference_datasets(
            {name: backend.frame(Scan(name)) for name in backend.datasets if name and name not in backend.derivations}
        )


class _Marker:
    """Calls a row check's `validate(df)`, and notes whether that built a frame of its own."""

    def __init__(self, check: BaseRowCheck) -> None:
        self.check, self.reshapes = check, False

    def __call__(self, df: Any, name: str) -> Any:
        check = self.check
        if check.check_id.lower() in map(str.lower, df.columns):
            check = copy.copy(check)  # It writes to the column that its id names, which must not be the data's.
            vars(check)["check_id"] = name
        result = check.validate(df)
        self.reshapes = vars(result).get("_dq_made_from") is not df
        kept = {field.name: field.dataType for field in result.schema.fields}
        if check.check_id not in kept or any(kept.get(field.name) != field.dataType for field in df.schema.fields):
            raise RuntimeCheckConfigurationError(
                "validate(df) must keep the columns of df as they are, and add one through with_check_result_column."
            )
        return result.withColumnRenamed(check.check_id, name)


def marked(check: BaseRowCheck, rows: Relation, backend: Backend) -> tuple[Relation, Expr]:
    """The rows with the check's column, and the condition that reads it."""
    _inject_references(check, backend)
    step = Custom(rows, marker := _Marker(check), name_of(Expr("custom", value=marker)))
    backend.frame(step)
    return step, logic.is_true(column(step.name, BOOLEAN))


def reshaping(rows: Relation) -> list[BaseCheck]:
    """The checks among these steps that could drop or repeat rows."""
    markers = (step.mark for step in steps(rows) if isinstance(step, Custom))
    return [each.check for each in markers if isinstance(each, _Marker) and each.reshapes]


def require_every_row(rows: Relation, runner: Runner) -> None:
    if checks := reshaping(rows):
        counts = Plan(
            [subquery(Scan(), ROW_COUNT), ROW_COUNT], rows=rows, reason="prove that validate(df) keeps all rows"
        )
        before, after = runner.measure(counts).values()
        if before != after:
            ids = " or ".join(f'check "{check.check_id}"' for check in checks)
            raise RuntimeCheckConfigurationError(f"{ids}: validate(df) turned {before:,} rows into {after:,}.")


def aggregate_rule(check: BaseCheck, table: Table, backend: Backend) -> AggregateRule:
    if not isinstance(check, BaseAggregateCheck):
        raise InvalidCheckConfigurationError("it is neither a row check nor an aggregate check.")
    _inject_references(check, backend)
    if table.groups:
        raise InvalidCheckConfigurationError(
            '"group-by" needs a verdict that the engine computes. Write the check as an AggregateCheck.'
        )
    aggregations = check.aggregations() if isinstance(check, ObservableAggregateCheck) else {}
    measures = {name: shared(table, Native(each).as_aggregate()) for name, each in aggregations.items()}

    def conclude(values: Values, runner: Runner) -> Verdict:
        if isinstance(check, ObservableAggregateCheck):
            return Verdict(check._evaluate_from_agg_results({name: values[each] for name, each in measures.items()}))
        with runner.unchanged():
            return Verdict(check._evaluate_logic(runner.backend.frame(table.rows)))

    return AggregateRule(check, table, list(measures.values()), conclude)
