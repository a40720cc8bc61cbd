"""The passes of a profile: three for a small table, and five at most, before those that place the NULLs.

The first takes totals. They say which columns have few enough values to hold, and the others go by a sample.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Any

from sparkdq.backends.base import Backend
from sparkdq.backends.runner import Runner
from sparkdq.backends.zones import as_tzinfo
from sparkdq.io.inputs import Inputs
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Frequencies, Selection, TopValues
from sparkdq.plan.relations import Filter, Relation, Scan
from sparkdq.profiling.bins import inner_edges
from sparkdq.profiling.columns import Column
from sparkdq.profiling.nulls import null_segments
from sparkdq.reports.profiles import Bin, ColumnProfile, Frequency, Lengths, Profile
from sparkdq.sql import Expr, logic
from sparkdq.sql.functions.aggregates import ROW_COUNT, count_if
from sparkdq.sql.functions.summaries import at_percents, counts_below, estimate_distinct, sampled

PERCENTS = (1, 5, 25, 50, 75, 95, 99)
TOP = 20
"""How many values, patterns and strays to list for a column."""
MOST_HELD, LEAST_HELD, CELLS_HELD = 100_000, 10_000, 5_000_000
FEW_VALUES = 10_000
"""With up to this many distinct values, a column's values are counted on all the rows."""
LEAST_OCCURRENCES = 10
"""A value that a sample has less often may be there by chance, and its count would be a guess."""

Figure = tuple[Column | None, str]


def profile_inputs(inputs: Inputs, *, with_null_segments: bool = True) -> Profile:
    stored = inputs.backend.datasets[None]
    schema = stored.schema
    columns = [
        # A Spark frame may have one name twice.
        Column.of(name, schema.columns[name] if name in stored.dataset.texts else stored.column(index))
        for index, name in zip(stored.inputs, schema.names, strict=True)
    ]
    profiler = Profiler(inputs.backend, columns)
    profiler.take_totals()
    profiler.take_distributions()
    profiler.take_frequencies()
    if with_null_segments:
        nulls = {column: profiler.found[column, "nulls"] for column in columns}
        segments = null_segments(inputs, nulls, profiler.found[None, "rows"])
        profiler.found |= {(column, "null_segment"): segment for column, segment in segments.items()}
    return Profile(
        rows=profiler.found[None, "rows"],
        columns=tuple(map(profiler.describe, columns)),
        engine=inputs.backend.name,
        source=stored.dataset.path,
        sampled_rows=profiler.found.get((None, "sampled_rows")),
        broken_records=profiler.found.get((None, "broken_records"), 0),
    )


class Profiler:
    def __init__(self, backend: Backend, columns: list[Column]) -> None:
        self.backend, self.columns, self._runner = backend, columns, Runner(backend)
        self.zone = as_tzinfo(backend.time_zone)
        self.held = min(max(CELLS_HELD // max(len(columns), 1), LEAST_HELD), MOST_HELD)
        self.found: dict[Figure, Any] = {}

    def take_totals(self) -> None:
        wanted: dict[Figure, Expr] = {(None, "rows"): ROW_COUNT}
        if (record := self.backend.datasets[None].schema.broken_record) is not None:
            wanted[None, "broken_records"] = count_if(logic.is_not_null(record))
        wanted |= {(column, name): measure for column in self.columns for name, measure in column.totals.items()}
        self._measure(wanted, Scan())

    def take_distributions(self) -> None:
        whole: dict[Figure, Expr] = {}
        sample: dict[Figure, Expr] = {}
        for column in filter(self._count, self.columns):
            if self._is_large(column):
                if self._possible_values(column) > FEW_VALUES:
                    whole[column, "estimate"] = estimate_distinct(column.value)
                sample |= {(None, "sampled_rows"): ROW_COUNT, (column, "seen"): column.totals["count"]}
            if column.is_on_a_scale:
                wanted = sample if self._is_large(column) else whole
                wanted[column, "quantiles"] = at_percents(column.value, PERCENTS)
                edges = inner_edges(self.found[column, "min"], self.found[column, "max"], column.type)
                self.found[column, "edges"] = edges
                if edges:
                    wanted[column, "below"] = counts_below(column.value, edges)
        self._measure(whole, Scan())
        self._measure(sample, self._sample)

    def take_frequencies(self) -> None:
        whole: dict[Figure, Selection] = {}
        sample: dict[Figure, Selection] = {}
        for column in self.columns:
            if self.found.get((column, "strays")):
                whole[column, "top_strays"] = Selection(column.is_stray, (logic.original(column.read),))
            if self._count(column):
                present = logic.is_not_null(column.value)
                (sample if self._has_many_values(column) else whole)[column, "top"] = Selection(
                    present, (column.value,)
                )
                if column.kind == "text":
                    wanted = sample if self._is_large(column) else whole
                    wanted[column, "patterns"] = Selection(present, (column.pattern,))
        for rows, wanted in ((Scan(), whole), (self._sample, sample)):
            if wanted:
                (answers,) = self._runner.answers(
                    TopValues(rows, tuple(wanted.values()), TOP, reason="find the commonest values")
                )
                self.found.update(zip(wanted, answers, strict=True))

    def _measure(self, wanted: Mapping[Figure, Expr], rows: Relation) -> None:
        if wanted:
            values = self._runner.measure(Plan(list(wanted.values()), rows=rows, reason="measure the columns"))
            self.found.update({figure: values[measure] for figure, measure in wanted.items()})

    @property
    def _sample(self) -> Relation:
        return Filter(Scan(), sampled(self.held / max(self.found[None, "rows"], self.held)))

    def _count(self, column: Column) -> int:
        return int(self.found.get((column, "count"), 0))

    def _is_large(self, column: Column) -> bool:
        return self._count(column) > self.held

    def _has_many_values(self, column: Column) -> bool:
        return bool(self.found.get((column, "estimate"), 0) > FEW_VALUES)

    def describe(self, column: Column) -> ColumnProfile:
        def get(name: str, default: Any = None) -> Any:
            return self.found.get((column, name), default)

        def shown(value: Any) -> Any:
            return column.shown(value, self.zone)

        count, varied, nothing = self._count(column), self._has_many_values(column), Frequencies([], 0)
        seen = get("seen", count)
        weight = count / max(seen, 1)
        histogram, quantiles, top = [], {}, get("top", nothing)
        if seen and column.is_on_a_scale:
            quantiles = {each / 100: shown(value) for each, value in zip(PERCENTS, get("quantiles"), strict=True)}
            edges = pairwise(map(shown, [get("min"), *get("edges"), get("max")]))
            sums = pairwise(round(below * weight) for below in [0, *get("below", []), seen])
            histogram = [Bin(*ends, after - before) for ends, (before, after) in zip(edges, sums, strict=True)]
        lengths = [get(f"{name}_length") for name in Lengths._fields]
        return ColumnProfile(
            column.name,
            str(column.type),
            column.kind,
            **{name: get(name, 0) for name in ("nulls", "strays", "nans", "infinities")},
            distinct=None if column.kind == "other" else self._distinct_estimate(column) if varied else top.distinct,
            min=shown(get("min")),
            max=shown(get("max")),
            mean=get("mean"),
            stddev=get("stddev"),
            quantiles=quantiles,
            histogram=tuple(histogram),
            top=tuple(
                Frequency(shown(value), round(rows * weight) if varied else rows)
                for (value,), rows in top.top
                if not varied or rows >= LEAST_OCCURRENCES
            ),
            lengths=None if None in lengths else Lengths(*lengths),
            patterns=tuple(Frequency(shape, round(rows * weight)) for (shape,), rows in get("patterns", nothing).top),
            top_strays=tuple(Frequency(text, rows) for (text,), rows in get("top_strays", nothing).top),
            approximate=self._approximate_fields(column),
            null_segment=get("null_segment"),
        )

    def _distinct_estimate(self, column: Column) -> int:
        estimate = min(self.found[column, "estimate"], self._possible_values(column))
        return int(max(estimate, self.found[column, "top"].distinct))

    def _possible_values(self, column: Column) -> int:
        """The most distinct values that its rows, and the span from its least to its greatest, have room for."""
        if not (column.type.is_exact or column.kind in ("date", "boolean")):
            return self._count(column)
        span = Fraction(self.found[column, "max"]) - Fraction(self.found[column, "min"])
        return min(int(span * 10**column.type.scale) + 1, self._count(column))

    def _approximate_fields(self, column: Column) -> tuple[str, ...]:
        names = ["distinct", "top"] if self._has_many_values(column) else []
        if self._is_large(column) and column.is_on_a_scale:
            names += ["quantiles", "histogram"]
        if self._is_large(column) and column.kind == "text":
            names.append("patterns")
        text = self.backend.datasets[None].dataset.texts.get(column.name)
        if text and text.inexact:  # The file has more digits than the type holds.
            names += ["distinct", "top", "min", "max", "quantiles", "histogram"]
        return tuple(dict.fromkeys(names))
