"""The data's profile, and how its columns move from its earlier rows to its later ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from sparkdq.backends.runner import Runner
from sparkdq.io.inputs import Inputs
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Frequencies, Selection, TopValues
from sparkdq.plan.relations import Scan
from sparkdq.plan.table import Table
from sparkdq.reports.profiles import Profile
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.expression import TRUE
from sparkdq.suggestions.candidates import ENOUGH_ROWS
from sparkdq.suggestions.columns import Column

Key = TypeVar("Key")


class Survey:
    def __init__(self, inputs: Inputs, profile: Profile) -> None:
        self.rows, self.table, self._runner = profile.rows, Table(inputs.catalog), Runner(inputs.backend)
        # No check could tell apart two columns of one name.
        uses = Counter(each.name for each in profile.columns)
        self.columns = [
            Column(each, logic.typed(self.table.schema.columns[each.name]), profile.rows)
            for each in profile.columns
            if uses[each.name] == 1 and each.name
        ]
        self.informative = [column for column in self.columns if column.has_enough_values]
        self.clock = _clock(self.informative)
        """The column that says which rows are the later ones, if any does."""
        self.periods = self._split(0.25, 0.5, 0.75)
        """Conditions that cut the rows into up to four stretches of time."""
        self.halves = self._split(0.5)

    def _split(self, *fractions: float) -> list[Expr]:
        if self.clock is None:
            return [TRUE]
        about = self.clock.profile
        edges = sorted({about.quantiles[each] for each in fractions} - {about.max})
        passed = [logic.is_true(sql(":time > :edge", time=self.clock.value, edge=edge)) for edge in edges]
        starts, ends = [TRUE, *passed], [*map(logic.negate, passed), TRUE]
        return [logic.all_of(pair) for pair in zip(starts, ends, strict=True)]

    def earliest(self, rows: int) -> Expr:
        """A condition that is true of at least about so many rows, and of few more if the clock allows."""
        edges = self.clock.profile.quantiles if self.clock else {}
        enough = [fraction for fraction in edges if fraction * self.rows >= rows]
        if self.clock is None or not enough:
            return TRUE
        return logic.is_true(sql(":time <= :edge", time=self.clock.value, edge=edges[min(enough)]))

    def measure(self, wanted: Mapping[Key, Sequence[Expr]]) -> dict[Key, list[Any]]:
        """The values of the aggregates, under the same keys, computed in one pass."""
        measures = [each for group in wanted.values() for each in group]
        values = self._runner.measure(Plan(measures, reason="gather evidence for rules"))
        return {key: [values[each] for each in group] for key, group in wanted.items()}

    def top_values(self, wanted: Mapping[Key, Selection], limit: int) -> dict[Key, Frequencies]:
        query = TopValues(Scan(), tuple(wanted.values()), limit, reason="find the commonest values")
        found = self._runner.answers(query)[0] if wanted else []
        return dict(zip(wanted, found, strict=True))


def _clock(columns: Sequence[Column]) -> Column | None:
    """The first time that nearly every row has, or else a year or a running number."""
    full = [each for each in columns if each.present >= 0.95 * each.rows >= 2 * ENOUGH_ROWS and each.distinct > 1]
    times = [each for each in full if each.is_time and not {"birth", "born", "dob", "birthdate"} & set(each.words)]
    years = [each for each in full if each.is_year]
    serials = [each for each in full if each.is_serial and each.looks_unique]
    return next(iter([*times, *years, *serials]), None)
