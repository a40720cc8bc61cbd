"""Bind each check to the data's schema. Every config and schema error is raised here, before a row is read."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sparkdq.core import (
    AggregateCheck,
    AggregateEvaluationResult,
    BaseAggregateCheck,
    BaseCheck,
    BaseRowCheck,
    RowCheck,
)
from sparkdq.engine import custom
from sparkdq.engine.inputs import Inputs
from sparkdq.exceptions import InvalidCheckConfigurationError, SparkDQError
from sparkdq.plan import Table
from sparkdq.plan.relations import Relation, Scan
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE
from sparkdq.sql.functions.aggregates import count_if


@dataclass(frozen=True)
class RowRule:
    check: BaseRowCheck
    table: Table
    failing: Expr
    """True on the rows that carry the check's error."""


@dataclass(frozen=True)
class AggregateRule:
    check: BaseAggregateCheck
    table: Table
    measures: Sequence[Expr]
    judge: Callable[[Mapping[Expr, Any]], AggregateEvaluationResult]
    shown: Expr | None
    """The verdict as `explain` shows it. None for a check that is written against Spark's API."""
    revealing: frozenset[str] = frozenset()
    """The metrics that may be a row's value, as a maximum is and a count is not."""


class Rules:
    """A suite, bound. `alone` is for `check.validate(df)`, which a subclass's own `validate` may be calling."""

    def __init__(self, inputs: Inputs, alone: bool = False) -> None:
        self.inputs, self._alone = inputs, alone
        self.rows: Relation = Scan()
        """The data, with the columns that custom row checks add."""
        self.reshaping: list[BaseCheck] = []
        """The custom row checks that build frames of their own, and so could drop or repeat rows."""
        self.row_rules: list[RowRule] = []
        self.aggregate_rules: list[AggregateRule] = []
        self.checks: list[BaseCheck] = []

    def add(self, check: BaseCheck, origin: str | None = None) -> None:
        with blaming(check, origin):
            table = Table(self.inputs.catalog, where=check._dq_options().where)
            try:
                expressions = self._bind(check, table)
            finally:
                # A missing column explains any other error, so it wins.
                table.raise_if_missing()
            self.inputs.backend.admit([table.scope, *expressions])
        self.checks.append(check)

    def _is_overridden(self, check: RowCheck) -> bool:
        return type(check).validate is not RowCheck.validate and not self._alone

    def _bind(self, check: BaseCheck, table: Table) -> list[Expr]:
        if isinstance(check, BaseRowCheck):
            if isinstance(check, RowCheck) and not self._is_overridden(check):
                fails = check.fails(table)
            else:
                self.rows, fails, reshaped = custom.mark(check, self.rows, self.inputs)
                self.reshaping += [check] * reshaped
            failing = logic.all_of([table.scope, logic.any_of([fails, table.unreadable([fails, table.scope])])])
            table.require_row_level(failing)
            self.row_rules.append(RowRule(check, table, failing))
            return [failing]
        if isinstance(check, AggregateCheck):
            rule = _assess(check, table)
        elif isinstance(check, BaseAggregateCheck):
            rule = AggregateRule(check, table, *custom.assess(check, table, self.inputs), shown=None)
        else:
            raise InvalidCheckConfigurationError("it is neither a row check nor an aggregate check.")
        self.aggregate_rules.append(rule)
        return list(rule.measures)


def _assess(check: AggregateCheck, table: Table) -> AggregateRule:
    assessment = check.assess(table)
    assessment = dataclasses.replace(assessment, passed=logic.is_true(assessment.passed))
    measures = {value: table.measure(value) for value in assessment.measures}
    unreadable = logic.any_of([assessment.unreadable, table.unreadable([table.scope, *measures])])
    strays = [] if unreadable is FALSE else [table.measure(count_if(unreadable))]

    def judge(values: Mapping[Expr, Any]) -> AggregateEvaluationResult:
        found = {value: values[each] for value, each in measures.items()}
        metrics = assessment.filled(found)
        metrics |= check.derived_metrics(metrics)
        if stray_count := sum(values[each] for each in strays):
            metrics["unreadable_values"] = stray_count
        return AggregateEvaluationResult(found[assessment.passed] and not stray_count, metrics)

    return AggregateRule(check, table, [*measures.values(), *strays], judge, assessment.passed, assessment.revealing)


@contextmanager
def blaming(check: BaseCheck, origin: str | None) -> Iterator[None]:
    """Put the check's id, and its place in a suite file, in front of any error of ours."""
    try:
        yield
    except SparkDQError as error:
        error.within(f'check "{check.check_id}"')
        if origin:
            error.within(origin)
        raise
