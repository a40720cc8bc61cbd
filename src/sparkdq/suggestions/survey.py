"""The data's profile, and how its columns move from its earlier rows to its later ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, TypeVar

from sparkdq.backends.runner import Runner
from sparkdq.io.inputs import Inputs
from sparkdq.optimize.rewrite import Constraints
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Frequencies, Selection, TopValues
from sparkdq.plan.relations import Scan
from sparkdq.plan.table import EVERY, Table
from sparkdq.profiling import profile_inputs
from sparkdq.profiling.columns import Column as Measured
from sparkdq.profiling.run import Profiler
from sparkdq.reports.profiles import ColumnProfile
from sparkdq.sql import DataType, Expr, logic, sql
from sparkdq.sql.expression import TRUE
from sparkdq.suggestions.candidates import ENOUGH_ROWS
from sparkdq.suggestions.columns import Column
from sparkdq.suggestions.nested import nested_paths
from sparkdq.suggestions.personal import is_named_as_personal, personal_columns

Key = TypeVar("Key")


class Survey:
    def __init__(self, inputs: Inputs, constraints: Constraints) -> None:
        profile = profile_inputs(inputs, with_null_segments=False)
        self.rows, self.table, self._runner = profile.rows, Table(inputs.catalog), Runner(inputs.backend)
        self.constraints = constraints
        schema, paths = self.table.schema, nested_paths(self.table.schema)
        fields = {
            path: value
            for path in paths
            if EVERY not in path and (value := schema.resolve(path.split("."))) is not None
        }
        # No check could tell apart two columns of one name.
        uses = Counter(each.name for each in profile.columns)
        profiles = [each for each in profile.columns if uses[each.name] == 1 and each.name]
        profiles += _profile_fields(inputs, fields)
        personal = personal_columns(profiles)
        personal |= {
            path
            for path, type in paths.items()
            if EVERY in path and type.kind != "boolean" and is_named_as_personal(path)
        }
        columns: dict[str, Column] = {}
        for each in profiles:
            parent = columns.get(each.name.rpartition(".")[0]) if each.name in fields else None
            # A field that few rows have may be a key of a map, and so be data.
            if each.name not in fields or (parent and 2 * (self.rows - each.nulls) > parent.present):
                is_personal = each.name in personal or bool(parent and parent.is_personal)
                value = logic.typed(fields[each.name] if parent else schema.columns[each.name])
                columns[each.name] = Column(each, value, self.rows, is_personal, parent)
        self.columns = list(columns.values())
        self.sensitive = [
            name
            for name in [*uses, *paths]
            if name in personal
            and not (name in paths and name.startswith(tuple(f"{p}{s}" for p in personal for s in ".[")))
        ]
        """The columns and the outermost fields that look personal."""
        self.elements = {path: type for path, type in paths.items() if _has_enough_elements(path, type, columns)}
        """The plain values inside arrays, by their paths."""
        self.informative = [column for column in self.columns if column.has_enough_values]
        self.clock = _clock(self.informative)
        """The column that says which rows are the later ones, if any does."""
        self.periods = self._split(0.25, 0.5, 0.75)
        """Conditions that cut the rows into up to four stretches of time."""
        self.halves = self._split(0.5)

    def beside(self, inputs: Inputs) -> Survey:
        """The same survey, of the same data with other references."""
        survey = copy(self)
        survey.table, survey._runner = Table(inputs.catalog), Runner(inputs.backend)
        return survey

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


def _profile_fields(inputs: Inputs, fields: Mapping[str, Expr]) -> list[ColumnProfile]:
    if not fields:
        return []
    profiler = Profiler(inputs.backend, [Measured.of(path, value) for path, value in fields.items()])
    profiler.take_totals()
    profiler.take_distributions()
    profiler.take_frequencies()
    return [profiler.describe(each) for each in profiler.columns]


def _has_enough_elements(path: str, type: DataType, columns: Mapping[str, Column]) -> bool:
    array = columns.get(path.partition(EVERY)[0])
    if EVERY not in path or type.parts or array is None or array.profile.lengths is None:
        return False
    return array.present * array.profile.lengths.mean >= ENOUGH_ROWS


def _clock(columns: Sequence[Column]) -> Column | None:
    """The first time that nearly every row has, or else a year or a running number."""
    full = [each for each in columns if each.present >= 0.95 * each.rows >= 2 * ENOUGH_ROWS and each.distinct > 1]
    times = [each for each in full if each.is_time and not {"birth", "born", "dob", "birthdate"} & set(each.words)]
    years = [each for each in full if each.is_year]
    serials = [each for each in full if each.is_serial and each.looks_unique]
    return next(iter([*times, *years, *serials]), None)
