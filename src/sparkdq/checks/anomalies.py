"""A check that learns what is normal from a history."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from sparkdq.checks import baselines
from sparkdq.checks.metrics import Metric, Share
from sparkdq.core import AggregateCheck, Assessment, Expr, Table, sql
from sparkdq.core.options import read_share
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.plan import measures, recall
from sparkdq.plan.past import LATEST_RUNS, Group, Past
from sparkdq.sql import logic, types
from sparkdq.sql.coercion import cast, read_number


class Fences(NamedTuple):
    expected: float | None
    low: float | None
    high: float | None
    may_be_null: bool

    def admit(self, value: float | None) -> bool:
        if value is None or self.low is None or self.high is None:
            return self.may_be_null
        return self.low <= value <= self.high


class AnomalyCheck(AggregateCheck, name="anomaly-check"):
    """A measure must fit the earlier runs in the history. Metrics: `value`, `expected`, `expected_min`, `expected_max`.

    It passes, with a `note`, until there are `min-runs`. With `group-by`, a group that has vanished is judged too.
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
        calendar = baselines.Calendar(past, None if self.season == "none" else self.season)
        series = dict(_series(past, absent))
        fences = {
            group: self._fences(values, calendar, is_count)
            for group, values in series.items()
            if len(values) >= self.min_runs
        }
        recall.expect_groups(table, [group for group, each in fences.items() if not each.admit(absent)])
        expected, low, high, may_be_null = recall.by_group(table, [*[types.DOUBLE] * 3, types.BOOLEAN], fences)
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
            recorded={"value": value},
            note=None if fences else f"not judged yet: {len(past.runs)} of {self.min_runs} earlier runs",
        )

    def _fences(self, values: baselines.Values, calendar: baselines.Calendar, is_count: bool) -> Fences:
        baseline, is_seasonal = calendar.baseline(values)
        numbers = [value for value in baseline if value is not None]
        if not numbers:
            return Fences(None, None, None, True)
        if self.method == "change":
            centre, spread = baselines.trend(numbers)
        else:
            centre, spread = baselines.level(numbers, calendar.recent_pairs(values) if is_seasonal else [])
        if isinstance(self.threshold, str):
            margin = abs(centre) * float(read_share(self.threshold) or 0)
        else:
            # A count that is off by one row is never an anomaly.
            margin = max(self.threshold * spread, float(is_count))
        nulls = len(baseline) - len(numbers)
        low = max(centre - margin, 0.0) if is_count else centre - margin
        return Fences(centre, low, centre + margin, nulls > max(1, len(baseline) / 4))


def _as_double(value: Expr) -> Expr:
    if not (value.type.is_number or value.type.kind in ("boolean", "string", "void")):
        raise InvalidCheckConfigurationError(f"the metric must be a number, but is {value.type}.")
    return cast(value if value.type == types.BOOLEAN else read_number(value), types.DOUBLE)


def _series(past: Past, absent: float | None) -> Iterator[tuple[Group, baselines.Values]]:
    """Each group's values, from the first run that had it."""
    firsts = {group: index for index, run in reversed(list(enumerate(past.runs))) for group in run.values}
    for group, first in firsts.items():
        yield group, [run.values[group]["value"] if group in run.values else absent for run in past.runs[first:]]
