"""Bind an aggregate check: to one verdict for all the rows that it sees, or to one for each group."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from sparkdq.backends.runner import Runner
from sparkdq.core.base import BaseAggregateCheck
from sparkdq.core.results import AggregateEvaluationResult
from sparkdq.plan import Assessment, Table
from sparkdq.plan.groups import Groups
from sparkdq.plan.measures import shared
from sparkdq.plan.passes import Plan
from sparkdq.plan.recording import Recording, plan_recording
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.expression import FALSE, TRUE
from sparkdq.sql.functions.aggregates import count_if
from sparkdq.sql.implicit_reads import refuse_alphabetical_extremes

if TYPE_CHECKING:
    from sparkdq.core.declarative import AggregateCheck

_UNREADABLE, _LISTED = "unreadable_values", "first_failed_groups"

Values = Mapping[Expr, Any]


class Verdict(NamedTuple):
    result: AggregateEvaluationResult
    failed_groups: int = 0
    failed_rows: int | None = None
    """The rows of the failed groups, or the culprits. None if it fails all the rows that it saw."""


@dataclass(frozen=True, eq=False)
class AggregateRule:
    check: BaseAggregateCheck
    table: Table
    measures: Sequence[Expr]
    conclude: Callable[[Values, Runner], Verdict]
    """From the values of the measures. A grouped check, and one in Spark's API, run a query of their own."""
    passes_if: Expr | None = None
    """For `explain`. None for a check that is written against Spark's API."""
    revealing: frozenset[str] = frozenset()
    """The metrics that may hold a row's value, as a maximum does and a count does not."""
    groups: Groups | None = None
    recording: Recording | None = None
    measured: Sequence[str] = ()
    """The metrics that are measured of the whole table, and are not settings."""
    culprits: Expr | None = None

    def evaluate(self, runner: Runner) -> Verdict:
        """Its verdict, from a run of its own."""
        return self.conclude(runner.measure(Plan(self.measures, reason=f'measure "{self.check.check_id}"')), runner)

    def failing(self, verdict: Verdict) -> Expr:
        """True on the rows that carry the error, if the check has failed."""
        if self.culprits is not None and verdict.failed_rows is not None:
            return logic.all_of([self.table.scope, self.culprits if verdict.failed_rows else FALSE])
        return logic.all_of([self.table.scope, self.groups.failing(verdict.failed_groups) if self.groups else TRUE])


def bind_aggregate(check: AggregateCheck, table: Table) -> AggregateRule:
    assessment = _failing_on_strays(check.assess(table), table)
    refuse_alphabetical_extremes([*assessment.measures, *assessment.recorded.values()])
    recording = plan_recording(table, assessment)
    note = {"note": assessment.note} if assessment.note else {}

    def metrics(values: Values) -> dict[str, Any]:
        measured = assessment.filled(values)
        strays = measured.pop(_UNREADABLE, 0)
        return check.reported(measured) | ({_UNREADABLE: strays} if strays else {})

    if not table.groups:
        measures = {value: shared(table, value) for value in assessment.measures}
        culprits = assessment.culprits

        def conclude(values: Values, _: Runner) -> Verdict:
            found = {value: values[each] for value, each in measures.items()}
            result = AggregateEvaluationResult(found[assessment.passed], metrics(found) | note)
            if culprits and _UNREADABLE not in result.metrics:
                return Verdict(result, failed_rows=sum(found[each] for each in culprits.counts))
            return Verdict(result)

        wanted = [*measures.values(), *assessment.details, *(recording.measures if recording else ())]
        named = [name for name, metric in assessment.metrics.items() if isinstance(metric, Expr)]
        return AggregateRule(
            check,
            table,
            wanted,
            conclude,
            assessment.passed,
            assessment.revealing,
            recording=recording,
            measured=named,
            culprits=culprits.condition if culprits else None,
        )

    groups, width = Groups(table, assessment), len(table.groups)

    def conclude_groups(_: Values, runner: Runner) -> Verdict:
        (found,) = runner.answers(groups.query)
        listed = [
            {
                "group": dict(zip(table.group_by, values[:width], strict=True)),
                "rows": size,
                "metrics": metrics(dict(zip(assessment.measures, values[width:], strict=True))),
            }
            for size, *values in found.first
        ]
        counts = {"groups": found.groups, "failed_groups": found.failed_groups}
        # With no row there is no group, but a minimum is missed all the same. A check that learns from a history
        # expects the groups that it has seen, and no others.
        if found.groups or assessment.recorded:
            passed = not listed
        else:
            passed = bind_aggregate(check, table.ungrouped()).evaluate(runner).result.passed
        result = AggregateEvaluationResult(passed, counts | {_LISTED: listed} | note)
        return Verdict(result, found.failed_groups, found.failed_rows)

    return AggregateRule(check, table, [], conclude_groups, assessment.passed, frozenset([_LISTED]), groups, recording)


def _failing_on_strays(assessment: Assessment, table: Table) -> Assessment:
    """A value that cannot be read as the type that is measured fails the check, as a verdict of NULL does."""
    passed, metrics = logic.is_true(assessment.passed), dict(assessment.metrics)
    unreadable = logic.any_of(
        [assessment.unreadable, table.unreadable([table.scope, *assessment.measures]), table.misread]
    )
    if unreadable is not FALSE:
        metrics[_UNREADABLE] = count_if(unreadable)
        passed = logic.all_of([passed, sql("coalesce(:strays, 0) = 0", strays=metrics[_UNREADABLE])])
    return dataclasses.replace(assessment, passed=logic.is_true(passed), metrics=metrics)
