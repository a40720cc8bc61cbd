"""What the search for causes is told of the failing row checks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sparkdq.engine.broken_records import ReadableRecordCheck
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.privacy import Secrets, mask_partitions
from sparkdq.sql import Expr

if TYPE_CHECKING:
    from sparkdq.causes import Diagnosis


def diagnosis_of(evaluation: Evaluation, failing: Sequence[int], secrets: Secrets) -> Diagnosis:
    """For the row rules of these indexes."""
    from sparkdq.causes import Diagnosis, Symptom

    rules, catalog, source = evaluation.rules, evaluation.inputs.catalog, evaluation.inputs.source

    def symptom(index: int) -> Symptom | None:
        check, table, condition = rules.row_rules[index]
        reads = table.schema.columns if isinstance(check, ReadableRecordCheck) else table.used
        failed, rows = evaluation.rows_failing(index), evaluation.rows_where(table.scope)
        # A check in Spark's own API does not say which columns it reads.
        return Symptom(condition, failed, rows, list(reads.values()), table.scope) if reads else None

    def is_secret(value: Expr) -> bool:
        if source and catalog.files and value is catalog.files.within_folder:
            return any(mask_partitions(path, secrets.names) != path for path in source.files)
        return secrets.covers(value)

    return Diagnosis(evaluation.runner, catalog, list(map(symptom, failing)), rows=rules.rows, is_secret=is_secret)
