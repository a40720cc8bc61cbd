from __future__ import annotations

import dataclasses
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from sparkdq.checks.drift.bins import category_bins, decile_bins
from sparkdq.checks.drift.counts import Counts, count_values, side_by_side
from sparkdq.checks.drift.distances import METHODS, distance
from sparkdq.checks.drift.scales import place, scale_of
from sparkdq.checks.drift.sketches import DRIFTED, Baseline, sketch
from sparkdq.checks.references import ReferenceName, ReferenceWhere, rows_of
from sparkdq.core import AggregateCheck, Assessment, Table, sql
from sparkdq.core.fields import AnyCase, ColumnName, Number, must
from sparkdq.exceptions import InvalidCheckConfigurationError, RuntimeCheckConfigurationError
from sparkdq.plan import measures, recall
from sparkdq.sql import DataType, logic
from sparkdq.sql.types import INT, STRING


class DriftCheck(AggregateCheck, name="drift-check"):
    """A column's distribution must stay near that of a reference, or else of earlier runs. An empty side fails.

    Metrics: `value` (the distance), `baseline_rows`, and `moved` (the three bins that changed most).
    [Drift](drift.md) states the bins and the formulas.
    """

    column: ColumnName
    reference_dataset: ReferenceName | None = Field(
        default=None, description="The dataset to compare with. Without one, the earlier runs in the history."
    )
    reference_where: ReferenceWhere = None
    method: Annotated[Literal["psi", "ks", "js"], AnyCase] = Field(
        default="psi", description="`psi`, `js`, or for numbers and times `ks`."
    )
    max_value: Annotated[Number, must("be a finite number, 0 or more", lambda value: 0 <= value < 1e300)] | None = (
        Field(default=None, description="The greatest distance that passes. By default 0.25 for `psi`, or else 0.2.")
    )
    example = {"column": "amount", "reference_dataset": "last_year", "method": "psi"}

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self.method != "psi" and self._limit >= 1:
            raise ValueError(f'the {self.method} distance is at most 1, so "max-value" must be below that')
        return self

    @model_validator(mode="after")
    def _filters_a_reference(self) -> Self:
        if self.reference_where and not self.reference_dataset:
            raise InvalidCheckConfigurationError('"reference-where" has no effect without "reference-dataset".')
        return self

    @property
    def _limit(self) -> float:
        return METHODS[self.method].limit if self.max_value is None else float(self.max_value)

    @property
    def expectation(self) -> str:
        baseline = rows_of(self.reference_dataset or "earlier runs", self.reference_where)
        return f"{self.column} distributed as in {baseline} ({self.method} <= {self._limit:g})"

    def assess(self, table: Table) -> Assessment:
        if self.reference_dataset is not None:
            reference = table.reference(self.reference_dataset, self.reference_where, filtered=True)
            return self._against_reference(table, reference)
        if (past := table.past) is None:
            raise RuntimeCheckConfigurationError(
                'there is nothing to compare with. Give a "reference-dataset", or a history (history=, --history).'
            )
        return self._against_history(table, Baseline.of(past))

    def _against_reference(self, table: Table, reference: Table) -> Assessment:
        theirs = reference.column(self.column)
        scale = self._scale(table, theirs.type)
        counts = count_values(reference.rows, measures.groups_in(reference, table), place(theirs, scale))
        return self._compare(table, counts, scale)

    def _against_history(self, table: Table, baseline: Baseline) -> Assessment:
        recall.expect_groups(table, baseline.sketches)
        type = table.column(self.column).type
        scale = self._scale(table, baseline.type(type))
        compared = self._compare(table, baseline.counts(table, scale), scale)
        (runs,) = recall.by_group(table, [INT], {key: [len(each)] for key, each in baseline.sketches.items()})
        passed = logic.any_of([logic.is_null(runs), logic.is_true(compared.passed)])
        # A run is kept on its own scale, so that a change of type can become the new normal too.
        own = scale if self.method == "ks" else self._scale(table, type)
        return dataclasses.replace(
            compared,
            passed=passed,
            metrics={**compared.metrics, "baseline_runs": sql("coalesce(:runs, 0)", runs=runs)},
            recorded={DRIFTED: logic.negate(passed)},
            listed=sketch(self._counts(table, own), own),
            note=None if baseline.sketches else "not judged yet: there is no earlier run to compare with",
        )

    def _scale(self, table: Table, theirs: DataType) -> DataType:
        return scale_of(self.column, table.column(self.column).type, theirs, needs_order=self.method == "ks")

    def _counts(self, table: Table, scale: DataType) -> Counts:
        return count_values(table.rows, table.groups, place(table.column(self.column), scale))

    def _compare(self, table: Table, theirs: Counts, scale: DataType) -> Assessment:
        counts = side_by_side(self._counts(table, scale), theirs)
        sketched = self.reference_dataset is None
        bins = category_bins(counts, sketched=sketched) if scale == STRING else decile_bins(counts, scale)
        found = distance(table, bins, METHODS[self.method])
        passed = sql(":value <= :limit", value=found.value, limit=self._limit)
        strays = table.unreadable([place(table.column(self.column), scale)])
        return Assessment(passed, found._asdict(), strays, harmless=frozenset({"value", "baseline_rows"}))

    def reported(self, metrics: dict[str, Any]) -> dict[str, Any]:
        moved = [each for each in metrics["moved"].values() if each["bin"] is not None]
        return metrics | {"moved": moved}
