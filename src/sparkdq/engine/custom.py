"""Checks that are written against Spark's own API become opaque steps of the plan."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any, TypeVar

from sparkdq.core import (
    AggregateEvaluationResult,
    BaseAggregateCheck,
    BaseCheck,
    BaseRowCheck,
    IntegrityCheckMixin,
    ObservableAggregateCheck,
)
from sparkdq.engine.aggregates import AggregateRule
from sparkdq.engine.inputs import Inputs
from sparkdq.exceptions import (
    InvalidCheckConfigurationError,
    RuntimeCheckConfigurationError,
    UnsupportedExpressionError,
)
from sparkdq.plan import Table
from sparkdq.plan.measures import shared
from sparkdq.plan.relations import Custom, Native, Relation, Scan, name_of
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import column
from sparkdq.sql.types import BOOLEAN

Check = TypeVar("Check", bound=BaseCheck)


def _prepared(check: Check, inputs: Inputs) -> Check:
    if inputs.backend.name != "spark":
        raise UnsupportedExpressionError(
            f"{type(check).__name__} is written against Spark's API, so it runs on Spark only. "
            "A custom check that returns SQL runs on both engines."
        )
    if isinstance(check, IntegrityCheckMixin):
        references = (name for name in inputs.backend.datasets if name is not None)
        check.inject_reference_datasets({name: inputs.backend.frame(Scan(name)) for name in references})
    return check


def mark(check: BaseRowCheck, rows: Relation, inputs: Inputs) -> tuple[Relation, Expr, bool]:
    """The rows with the check's column, the condition that reads it, and whether it may have changed the rows."""
    check = _prepared(check, inputs)
    reshaped = False

    def run(df: Any, name: str) -> Any:
        nonlocal reshaped
        # The check writes to the column that its id names, which must not be one of the data's.
        clashes = check.check_id.lower() in map(str.lower, df.columns)
        runner = copy.copy(check) if clashes else check
        if clashes:
            vars(runner)["check_id"] = name
        marked = runner.validate(df)
        reshaped = vars(marked).get("_dq_made_from") is not df
        kept = {field.name: field.dataType for field in marked.schema.fields}
        if runner.check_id not in kept or any(kept.get(field.name) != field.dataType for field in df.schema.fields):
            raise RuntimeCheckConfigurationError(
                "validate(df) must keep the columns of df as they are, and add one through with_check_result_column."
            )
        return marked.withColumnRenamed(runner.check_id, name)

    marked = Custom(rows, run, name_of(Expr("custom", value=run)))
    inputs.backend.frame(marked)
    return marked, logic.is_true(column(marked.name, BOOLEAN)), reshaped


def bind_aggregate(check: BaseAggregateCheck, table: Table, inputs: Inputs) -> AggregateRule:
    check = _prepared(check, inputs)
    if table.groups:
        raise InvalidCheckConfigurationError(
            '"group-by" needs a verdict that the engine computes. Write the check as an AggregateCheck.'
        )
    if not isinstance(check, ObservableAggregateCheck):
        return AggregateRule(check, table, [], lambda _: check._evaluate_logic(inputs.backend.frame(table.rows)))
    natives = {name: Native(aggregate).as_aggregate() for name, aggregate in check.aggregations().items()}
    measures = {name: shared(table, each) for name, each in natives.items()}

    def judge(values: Mapping[Expr, Any]) -> AggregateEvaluationResult:
        return check._evaluate_from_agg_results({name: values[each] for name, each in measures.items()})

    return AggregateRule(check, table, list(measures.values()), judge)
