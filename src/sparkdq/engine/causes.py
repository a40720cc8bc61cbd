"""The search for the causes of the failing row checks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sparkdq.engine.broken_records import ReadableRecordCheck
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.privacy import Secrets, value_mask
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Relation
from sparkdq.reports.cause import Cause

if TYPE_CHECKING:
    from sparkdq.causes import Diagnosis

_Sampled = tuple[Any, bool, Mapping[int, Sequence[Cause]]]


def sample_with_causes(
    evaluation: Evaluation, plan: Plan, into: Callable[[Relation], Query], failing: Sequence[int], secrets: Secrets
) -> _Sampled:
    """As `Runner.sample`, with the causes of the row rules of these indexes."""
    from sparkdq.causes import guarded

    def search() -> _Sampled | None:
        if not (diagnosis := _diagnosis_of(evaluation, failing, secrets)).sampler:
            return None
        (answers, drawn), _ = evaluation.runner.stream_all(plan, [into, diagnosis.sampler.query])
        return answers, True, dict(zip(failing, diagnosis.causes(drawn), strict=True))

    return guarded(search, lambda: (*evaluation.runner.sample(plan, into), {}))


def _diagnosis_of(evaluation: Evaluation, failing: Sequence[int], secrets: Secrets) -> Diagnosis:
    from sparkdq.causes import Diagnosis, Discretion, Symptom

    rules = evaluation.rules

    def symptom(index: int) -> Symptom | None:
        check, table, condition = rules.row_rules[index]
        reads = table.schema.columns if isinstance(check, ReadableRecordCheck) else table.used
        failed, rows = evaluation.rows_failing(index), evaluation.rows_where(table.scope)
        # A check in Spark's own API does not say which columns it reads.
        return Symptom(condition, failed, rows, list(reads.values()), table.scope) if reads else None

    discretion = Discretion(secrets.covers, value_mask(evaluation.inputs, secrets))
    return Diagnosis(
        evaluation.runner,
        evaluation.inputs.catalog,
        list(map(symptom, failing)),
        rows=rules.rows,
        discretion=discretion,
    )
