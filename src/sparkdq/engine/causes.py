"""The search for the causes of the failing row checks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sparkdq.engine.broken_records import ReadableRecordCheck
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.privacy import Secrets, value_mask
from sparkdq.io.inputs import Inputs
from sparkdq.io.remote.store import is_remote
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Relation
from sparkdq.reports.cause import Cause
from sparkdq.sql import Expr
from sparkdq.sql.expression import walk

if TYPE_CHECKING:
    from sparkdq.causes import Diagnosis

_Sampled = tuple[Any, bool, Mapping[int, Sequence[Cause]]]

_SCANNED_IN_PLACE = ("parquet", "delta", "iceberg")
_MOST_FETCHED = 20
"""How many unchecked columns are worth fetching from a store."""


def sample_with_causes(
    evaluation: Evaluation, plan: Plan, into: Callable[[Relation], Query], failing: Sequence[int], secrets: Secrets
) -> _Sampled:
    """As `Runner.sample`, with the causes of the row rules of these indexes."""
    from sparkdq.causes import guarded

    runner = evaluation.runner

    def by_rule(causes: Sequence[Sequence[Cause]]) -> dict[int, Sequence[Cause]]:
        return dict(zip(failing, causes, strict=True))

    def together() -> _Sampled | None:
        if not (diagnosis := _diagnosis_of(evaluation, failing, secrets)).sampler:
            return None
        (answers, drawn), _ = runner.stream_all(plan, [into, diagnosis.sampler.query])
        return answers, True, by_rule(diagnosis.causes(drawn))

    if runner.backend.shares_scans and not _is_in_database(evaluation.inputs):
        return guarded(together, lambda: (*runner.sample(plan, into), {}))
    sampled = runner.sample(plan, into)
    return *sampled, guarded(lambda: by_rule(_diagnosis_of(evaluation, failing, secrets).in_own_passes()), dict)


def _diagnosis_of(evaluation: Evaluation, failing: Sequence[int], secrets: Secrets) -> Diagnosis:
    from sparkdq.causes import Diagnosis, Discretion, Symptom

    rules, inputs = evaluation.rules, evaluation.inputs

    def symptom(index: int) -> Symptom | None:
        check, table, condition = rules.row_rules[index]
        if _is_in_database(inputs) and inputs.backend.embedded_parts([condition]):
            return None  # Its draw would fetch every column of every row.
        reads = table.schema.columns if isinstance(check, ReadableRecordCheck) else table.used
        failed, rows = evaluation.rows_failing(index), evaluation.rows_where(table.scope)
        # A check in Spark's own API does not say which columns it reads.
        return Symptom(condition, failed, rows, list(reads.values()), table.scope) if reads else None

    return Diagnosis(
        evaluation.runner,
        inputs.catalog,
        list(map(symptom, failing)),
        rows=rules.rows,
        discretion=Discretion(secrets.covers, value_mask(inputs, secrets)),
        left_out=_too_costly(evaluation),
    )


def _too_costly(evaluation: Evaluation) -> list[Expr]:
    """The unchecked columns of a wide table in a store, which would multiply the bytes that a run fetches."""
    inputs = evaluation.inputs
    if not _is_fetched_by_column(inputs):
        return []
    checked = set(walk(value for rule in evaluation.rules.all for value in rule.table.used.values()))
    partitions: Any = inputs.source.description.get("partitions", ()) if inputs.source else ()
    columns = inputs.catalog.schemas[None].columns
    unchecked = [value for name, value in columns.items() if value not in checked and name not in partitions]
    return unchecked if len(unchecked) > _MOST_FETCHED else []


def _is_fetched_by_column(inputs: Inputs) -> bool:
    is_copied = inputs.source is not None and inputs.source.description.get("format") not in _SCANNED_IN_PLACE
    addresses = inputs.backend.datasets[None].snapshot.addresses or ()
    return inputs.backend.name == "polars" and not is_copied and any(map(is_remote, addresses))


def _is_in_database(inputs: Inputs) -> bool:
    return inputs.backend.datasets[None].dataset.remote is not None
