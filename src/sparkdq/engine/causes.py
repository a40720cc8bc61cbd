"""The search for the causes of the failing row checks."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sparkdq.backends.database.connection import RetypedError
from sparkdq.engine.broken_records import ReadableRecordCheck
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.privacy import Secrets, value_mask
from sparkdq.exceptions import is_interrupt
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Relation
from sparkdq.reports.model import Cause

if TYPE_CHECKING:
    from sparkdq.causes import Diagnosis

_LOG = logging.getLogger("sparkdq")


def sample_with_causes(
    evaluation: Evaluation, plan: Plan, into: Callable[[Relation], Query], failing: Sequence[int], secrets: Secrets
) -> tuple[Any, bool, Mapping[int, Sequence[Cause]]]:
    """As `Runner.sample`, with the causes of the row rules of these indexes.

    The search reads columns that no check does. A role may be denied those, or a view may raise on them, and neither
    is a reason to have no report.
    """
    problem = None
    try:
        if (diagnosis := _diagnosis_of(evaluation, failing, secrets)).sampler:
            (answers, drawn), _ = evaluation.runner.stream_all(plan, [into, diagnosis.sampler.query])
            return answers, True, dict(zip(failing, diagnosis.causes(drawn), strict=True))
    except Exception as error:
        if isinstance(error, RetypedError) or is_interrupt(error):
            raise
        problem = type(error).__name__  # Its text may quote the data.
    answers, is_whole = evaluation.runner.sample(plan, into)
    if problem:
        _LOG.warning(
            "No causes are named: their search, which reads unchecked columns too, failed (%s). "
            "`causes: false` in the suite turns it off.",
            problem,
        )
    return answers, is_whole, {}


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
