from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field

from sparkdq.checks.drift.bins import category_bins, decile_bins
from sparkdq.checks.drift.counts import count_values, side_by_side
from sparkdq.checks.drift.distances import METHODS, distance
from sparkdq.checks.drift.scales import place, scale_of
from sparkdq.checks.references import ReferenceName
from sparkdq.core import AggregateCheck, Assessment, Table, sql
from sparkdq.core.fields import AnyCase, ColumnName, Number, must
from sparkdq.plan import measures
from sparkdq.sql.types import STRING


class DriftCheck(AggregateCheck, name="drift-check"):
    """A column's distribution must stay near that of a reference. An empty side fails.

    Metrics: `value` (the distance), `baseline_rows`, and `moved` (the three bins that changed most).
    [Drift](drift.md) states the bins and the formulas.
    """

    column: ColumnName
    reference_dataset: ReferenceName
    method: Annotated[Literal["psi", "ks", "js"], AnyCase] = Field(
        default="psi", description="`psi`, `js`, or for numbers and times `ks`."
    )
    max_value: Annotated[Number, must("be a finite number, 0 or more", lambda value: 0 <= value < 1e300)] | None = (
        Field(default=None, description="The greatest distance that passes. By default 0.25 for `psi`, or else 0.2.")
    )
    example = {"column": "amount", "reference_dataset": "last_year", "method": "psi"}

    @property
    def _limit(self) -> float:
        return METHODS[self.method].limit if self.max_value is None else float(self.max_value)

    @property
    def expectation(self) -> str:
        return f"{self.column} distributed as in {self.reference_dataset} ({self.method} <= {self._limit:g})"

    def assess(self, table: Table) -> Assessment:
        reference = table.reference(self.reference_dataset, filtered=True)
        ours, theirs = table.column(self.column), reference.column(self.column)
        scale = scale_of(self.column, ours.type, theirs.type, needs_order=self.method == "ks")
        counts = side_by_side(
            count_values(table.rows, table.groups, place(ours, scale)),
            count_values(reference.rows, measures.groups_in(reference, table), place(theirs, scale)),
        )
        bins = category_bins(counts) if scale == STRING else decile_bins(counts, scale)
        found = distance(table, bins, METHODS[self.method])
        passed = sql(":value <= :limit", value=found.value, limit=self._limit)
        return Assessment(passed, found._asdict(), table.unreadable([place(ours, scale)]))

    def reported(self, metrics: dict[str, Any]) -> dict[str, Any]:
        return metrics | {"moved": [each for each in metrics["moved"].values() if each["bin"] is not None]}
