"""Bind an aggregate check: to one verdict for all the rows that it sees, or to one for each group."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sparkdq.backends.base import Backend, Tally
from sparkdq.core import AggregateCheck, AggregateEvaluationResult, BaseAggregateCheck
from sparkdq.engine.recording import Recording, plan_recording
from sparkdq.plan import Assessment, Table
from sparkdq.plan.groups import Groups
from sparkdq.plan.measures import shared
from sparkdq.plan.passes import compute
from sparkdq.plan.relations import Scan
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.expression import FALSE
from sparkdq.sql.functions.aggregates import count_if
from sparkdq.sql.implicit_reads import refuse_alphabetical_extremes

LISTED_GROUPS = 100
_UNREADABLE, _LISTED = "unreadable_values", "first_failed_groups"

Judge = Callable[[Mapping[Expr, Any]], AggregateEvaluationResult]


@dataclass(frozen=True, eq=False)
class AggregateRule:
    check: BaseAggregateCheck
    table: Table
    measures: Sequence[Expr]
    judge: Judge
    verdict: Expr | None = None
    """For `explain`. None for a check that is written against Spark's API."""
    revealing: frozenset[str] = frozenset()
    """The metrics that may hold a row's value, as a maximum does and a count does not."""
    groups: Groups | None = None
    tally: Callable[[], Tally] | None = None
    recording: Recording | None = None
    measured: Sequence[str] = ()
    """The metrics that are measured of the whole table, and are not settings."""

    @property
    def failing(self) -> Expr:
        """True on the rows that carry the error, if the check has failed."""
        return logic.all_of([self.table.scope, self.groups.failing]) if self.groups else self.table.scope


def bind_aggregate(check: AggregateCheck, table: Table, backend: Backend) -> AggregateRule:
    assessment = _failing_on_strays(check.assess(table), table)
    refuse_alphabetical_extremes([*assessment.measures, *assessment.recorded.values()])
    recording = plan_recording(table, assessment, backend)
    note = {"note": assessment.note} if assessment.note else {}

    def metrics(values: Mapping[Expr, Any]) -> dict[str, Any]:
        measured = assessment.filled(values)
        strays = measured.pop(_UNREADABLE, 0)
        return check.reported(measured) | ({_UNREADABLE: strays} if strays else {})

    if not table.groups:
        measures = {value: shared(table, value) for value in assessment.measures}

        def judge(values: Mapping[Expr, Any]) -> AggregateEvaluationResult:
            found = {value: values[each] for value, each in measures.items()}
            return AggregateEvaluationResult(found[assessment.passed], metrics(found) | note)

        wanted = [*measures.values(), *(recording.measures if recording else ())]
        named = [name for name, metric in assessment.metrics.items() if isinstance(metric, Expr)]
        return AggregateRule(
            check, table, wanted, judge, assessment.passed, assessment.revealing, recording=recording, measured=named
        )

    groups, width = Groups(table, assessment), len(table.groups)
    backend.frame(groups.verdicts)  # Refuses what the engine cannot run, before any row is read.
    tally = cache(lambda: backend.tally(groups.verdicts, width, LISTED_GROUPS))

    def judge_groups(_: Mapping[Expr, Any]) -> AggregateEvaluationResult:
        listed = [
            {
                "group": dict(zip(table.group_by, values[:width], strict=True)),
                "rows": size,
                "metrics": metrics(dict(zip(assessment.measures, values[width:], strict=True))),
            }
            for size, *values in tally().first
        ]
        counts = {"groups": tally().groups, "failed_groups": tally().failed_groups}
        # A check that learns from a history expects the groups that it has seen, and no others.
        passed = not listed if tally().groups or assessment.recorded else _passes_as_a_whole(check, table, backend)
        return AggregateEvaluationResult(passed, counts | {_LISTED: listed} | note)

    return AggregateRule(
        check, table, [], judge_groups, assessment.passed, frozenset([_LISTED]), groups, tally, recording
    )


def _passes_as_a_whole(check: AggregateCheck, table: Table, backend: Backend) -> bool:
    """The verdict without `group-by`. Where there is no row there is no group, but a minimum is missed all the same."""
    rule = bind_aggregate(check, table.ungrouped(), backend)
    return rule.judge(compute(rule.measures, Scan(), backend.collect)).passed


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
