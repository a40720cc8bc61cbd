"""A check that learns what is normal from a history."""

from __future__ import annotations

from itertools import takewhile
from typing import Annotated, Literal

from pydantic import Field

from sparkdq.checks import baselines
from sparkdq.checks.fences import Judge, widen_for_rows
from sparkdq.checks.measure_kinds import as_proportion, counts_things
from sparkdq.checks.metrics import Metric, Share
from sparkdq.core import AggregateCheck, Assessment, Expr, Table, sql
from sparkdq.core.options import read_share
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.plan import measures, recall
from sparkdq.plan.past import LATEST_RUNS, Group, Past
from sparkdq.sql import logic, types
from sparkdq.sql.coercion import cast, read_number


class AnomalyCheck(AggregateCheck, name="anomaly-check"):
    """A measure must fit the earlier runs in the history. Metrics: `value`, `expected`, `expected_min`, `expected_max`.

    It passes, with a `note`, until there are `min-runs`. With `group-by`, a group that has vanished is judged too.
    A count or a share is always given room for the noise of counting.
    """

    metric: Metric = "count(*)"
    method: Literal["mad", "change"] = Field(
        default="mad", description="`mad` expects the usual value. `change` expects the usual step, as of a total."
    )
    threshold: Annotated[float, Field(gt=0, allow_inf_nan=False)] | Share = Field(
        default=3.5, description='How far off it may be: in robust standard deviations, or as a share such as `"20%"`.'
    )
    season: Literal["week", "day", "none"] = Field(
        default="week", description="Compare with this time of the week or of the day, once there are three such runs."
    )
    min_runs: int = Field(default=7, ge=1, le=LATEST_RUNS, description="The earlier runs that a verdict takes.")
    example = {"metric": "avg(amount)"}

    @property
    def expectation(self) -> str:
        return f"{self.metric} fits earlier runs"

    def assess(self, table: Table) -> Assessment:
        if (past := table.past) is None:
            raise InvalidCheckConfigurationError("it compares with earlier runs. Give --history DIR, or history=.")
        measure = measures.metric(table, self.metric)
        is_count = measures.is_count(measure)
        absent = 0.0 if is_count else None
        measured = measures.with_own_groupings(table, measure)
        value = _as_double(measured)
        # Text that spells no number would be NULL in every run, and so would become normal.
        is_readable = logic.any_of([logic.is_null(measured), logic.is_not_null(value)])
        value = sql("coalesce(:value, 0D)", value=value) if is_count else value

        # A run that recorded nothing is no evidence.
        past = Past(past.now, [run for run in past.runs if run.values])
        past = self._without_recent_loss(past, absent)
        series = {group: each for group, each in _series(past, "value", absent).items() if len(each) >= self.min_runs}
        judge, wholes = self._judge(past, measure, len(series)), _series(past, "whole", None)
        fences = {group: judge.fences(values, wholes[group]) for group, values in series.items()}
        recall.expect_groups(table, [group for group, each in fences.items() if not each.admit(absent)])
        expected, low, high, may_be_null, noise = recall.by_group(
            table, [*[types.DOUBLE] * 3, types.BOOLEAN, types.DOUBLE], fences
        )
        recorded = {"value": value}
        if judge.proportion:
            recorded["whole"] = judge.proportion.whole
            low, high = widen_for_rows(judge.proportion, expected, low, high, noise)
        fits = sql(
            "IF(:value IS NULL OR :low IS NULL, :may_be_null, :value BETWEEN :low AND :high)",
            value=value,
            low=low,
            high=high,
            may_be_null=may_be_null,
        )
        return Assessment(
            logic.all_of([logic.any_of([logic.is_null(may_be_null), fits]), is_readable]),
            {"value": value, "expected": expected, "expected_min": low, "expected_max": high},
            recorded=recorded,
            note=None if fences else f"not judged yet: {len(past.runs)} of {self.min_runs} earlier runs",
        )

    def _without_recent_loss(self, past: Past, absent: float | None) -> Past:
        """Leave out the latest runs, if all failed and lacked a group or a number, until that has become normal.

        Among few runs they would widen the spread until anything passed, on some days of the week and not on others.
        """
        failures = sum(1 for _ in takewhile(lambda run: not run.passed, reversed(past.runs)))
        if not failures or self.method == "change":
            return past
        season, longest = None if self.season == "none" else self.season, 0
        for values in _series(past, "value", absent).values():
            gap = sum(1 for _ in takewhile(lambda value: value == absent, reversed(values)))
            lost = min(gap, failures)
            if longest < lost and gap < len(values) and not baselines.has_lasted(past, gap, season):
                longest = lost
        return Past(past.now, past.runs[: len(past.runs) - longest])

    def _judge(self, past: Past, measure: Expr, groups: int) -> Judge:
        is_relative = isinstance(self.threshold, str)
        return Judge(
            baselines.Calendar(past, None if self.season == "none" else self.season),
            deviations=0.0 if is_relative else float(self.threshold),
            tolerance=float(read_share(str(self.threshold)) or 0) if is_relative else None,
            by_step=self.method == "change",
            is_count=counts_things(measure),
            proportion=as_proportion(measure),
            groups=max(groups, 1),
        )


def _as_double(value: Expr) -> Expr:
    if not (value.type.is_number or value.type.kind in ("boolean", "string", "void")):
        raise InvalidCheckConfigurationError(f"the metric must be a number, but is {value.type}.")
    return cast(value if value.type == types.BOOLEAN else read_number(value), types.DOUBLE)


def _series(past: Past, name: str, absent: float | None) -> dict[Group, baselines.Values]:
    """Each group's recorded values of this name, from the first run that had the group."""
    firsts = {group: index for index, run in reversed(list(enumerate(past.runs))) for group in run.values}
    return {
        group: [run.values[group].get(name) if group in run.values else absent for run in past.runs[first:]]
        for group, first in firsts.items()
    }
