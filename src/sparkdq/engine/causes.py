"""What the search for causes is told of the failing row checks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sparkdq.engine.broken_records import ReadableRecordCheck
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.privacy import Secrets, value_mask

if TYPE_CHECKING:
    from sparkdq.causes import Diagnosis


def diagnosis_of(evaluation: Evaluation, failing: Sequence[int], secrets: Secrets) -> Diagnosis:
    """For the row rules of these indexes."""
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
