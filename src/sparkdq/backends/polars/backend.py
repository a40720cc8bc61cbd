"""Run relations as Polars lazy frames, on its streaming engine."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import polars as pl

from sparkdq.backends.base import Backend, Commonest, Dataset, Layout, Marks, Selection, Tally, View
from sparkdq.backends.polars import annotation, examples, functions, shortcuts
from sparkdq.backends.polars.compiler import compiler_for
from sparkdq.backends.polars.functions.aggregates import with_staged_operands
from sparkdq.backends.polars.repeats import group_sizes
from sparkdq.backends.polars.stored import PolarsStored
from sparkdq.backends.polars.types import to_polars
from sparkdq.backends.polars.unreadable import READ_ERRORS, first_unreadable
from sparkdq.backends.zones import iana_zone
from sparkdq.exceptions import DataAccessError, describe_without_values, system_cause
from sparkdq.plan.relations import (
    Aggregate,
    Extend,
    Filter,
    Flag,
    Join,
    Named,
    OneRow,
    Relation,
    Rows,
    Scan,
    Select,
    steps,
)
from sparkdq.sql import Expr
from sparkdq.sql.expression import find, walk
from sparkdq.sql.functions.aggregates import ROW_COUNT
from sparkdq.sql.functions.windows import is_sortable

_ROW = "_dq_row"


def _store(dataset: Dataset) -> PolarsStored:
    if isinstance(dataset.frame, pl.DataFrame | pl.LazyFrame):
        return PolarsStored(dataset, dataset.frame)
    from sparkdq.backends.polars.borrowed import ArrowStored, PandasStored

    return ArrowStored(dataset) if hasattr(dataset.frame, "column_names") else PandasStored(dataset)


class PolarsBackend(Backend):
    name = "polars"
    datasets: Mapping[str | None, PolarsStored]

    def __init__(self, datasets: Mapping[str | None, Dataset], time_zone: str | None) -> None:
        self.datasets = {name: _store(dataset) for name, dataset in datasets.items()}
        self.time_zone = iana_zone(time_zone or "UTC")
        self._compile = compiler_for(self.time_zone)
        self._may_read = False
        self._shared: dict[Relation, pl.LazyFrame] = {}

    def admit(self, expressions: Sequence[Expr]) -> None:
        for expression in expressions:
            self._compile(expression)
        for node in walk(expressions, stop_at=lambda node: node.ops.isdisjoint(("subquery", "lookup"))):
            if node.op in ("subquery", "lookup"):
                source, value = node.value
                self.frame(source if node.op == "subquery" else source.rows)
                self.admit([value])

    def shorten(self, conditions: Sequence[Expr]) -> Sequence[Expr]:
        data = self.datasets[None]
        return shortcuts.shorten(conditions, data, self._compile, self._run)

    def has_large_lookups(self, condition: Expr) -> bool:
        sources = (step for node in find([condition], "lookup") for step in steps(node.value[0].rows))
        return any(isinstance(step, Scan) and shortcuts.may_be_large(self.datasets[step.dataset]) for step in sources)

    def frame(self, relation: Relation) -> pl.LazyFrame:
        if isinstance(relation, Scan):
            return self.datasets[relation.dataset].frame
        if self._shared and relation in self._shared:
            return self._shared[relation]
        if isinstance(relation, OneRow):
            return pl.LazyFrame({"_dq_one": [1]})
        if isinstance(relation, Rows):
            schema = {each.value: to_polars(each.type) for each in relation.columns}
            return pl.LazyFrame(list(relation.values), schema, orient="row")
        rows = self.frame(relation.input)
        match relation:
            case Filter(_, condition):
                return rows.filter(self._compile(condition))
            case Extend(_, columns) if columns[0][1].op == "window":
                return functions.windows.extend(rows, columns, self._compile)
            case Extend(_, columns):
                return rows.with_columns(self._aliased(columns))
            case Select(_, columns) if all(value.op == "column" for _, value in columns):
                return rows.select(self._aliased(columns))
            case Select(_, columns):
                return rows.with_columns(self._aliased(columns)).select(name for name, _ in columns)
            case Aggregate(_, keys, measures, mostly_unique):
                return self._aggregate(rows, keys, measures, mostly_unique)
            case Join(_, other, ()) if self._may_read:
                # Constants cost nothing, whereas a join copies its one row for each of ours.
                (row,) = self._run([self.frame(other)])
                return rows.with_columns(pl.lit(each).first() for each in row)
            case Join(_, other, ()):
                return rows.join(self.frame(other), how="cross", maintain_order="left")
            case Join():
                return self._join(rows, relation)
            case Flag(_, conditions):
                names = map(functions.basics.flag_name, range(len(conditions)))
                return rows.with_columns(self._aliased(tuple(zip(names, conditions, strict=True))))
        raise AssertionError("Only Spark is given a custom check's own code.")

    def _join(self, rows: pl.LazyFrame, join: Join) -> pl.LazyFrame:
        # Not every expression may be a join's key, but any may be a column.
        left, right = (
            {f"_dq_key_{side}_{n}": self._compile(pair[side]) for n, pair in enumerate(join.on)} for side in (0, 1)
        )
        if self._may_read and join.how == "anti" and len(join.on) == 1 and join.on[0][0].type.is_integer:
            # A set of integers is over twice as quick as a join, but it has to be read before the plan is made.
            (known,) = self._run([self.frame(join.other).select(**right)])
            absent = self._compile(join.on[0][0]).is_in(known.to_series().implode()).ne_missing(True)
            # As a column, the test stays out of the scan, where it would take twice as long.
            return rows.with_columns(_dq_absent=absent).filter("_dq_absent").drop("_dq_absent")
        if join.provided is not None:
            rows = rows.with_row_index(_ROW).with_columns(**left)
            pairs = rows.join(
                self.frame(join.other).with_columns(**right), left_on=list(left), right_on=list(right), coalesce=False
            )
            return pairs.filter(self._compile(join.provided)).unique(_ROW).drop(_ROW, *left, *right)
        other = self.frame(join.other).with_columns(**right)
        joined = rows.with_columns(**left).join(
            # In one plan the two sides would share a scan, which is slower than reading this one first.
            self._run([other])[0].lazy() if self._may_read and join.is_small else other,
            how=join.how,
            left_on=list(left),
            right_on=list(right),
            nulls_equal=join.nulls_match,
            coalesce=False,
            maintain_order="left" if join.how == "left" else "none",
        )
        return joined.drop(*left, *right, strict=False)

    def _aliased(self, columns: Named) -> list[pl.Expr]:
        return [self._compile(value).alias(name) for name, value in columns]

    def _aggregate(self, rows: pl.LazyFrame, keys: Named, measures: Named, mostly_unique: bool) -> pl.LazyFrame:
        for _, key in keys:
            to_polars(key.type)  # Refuses a type whose values we cannot tell apart.
        operands: dict[str, Expr] = {}
        staged = tuple((name, with_staged_operands(each, operands)) for name, each in measures)
        if keys or operands:
            rows = rows.with_columns(self._aliased((*keys, *operands.items())))
        is_count = [each for _, each in measures] == [ROW_COUNT]
        if self._may_read and mostly_unique and is_count and all(is_sortable(key.type) for _, key in keys):
            return group_sizes(rows, [name for name, _ in keys], measures[0][0], self._run)
        aggregates = self._aliased(staged)
        if keys:
            return rows.group_by(name for name, _ in keys).agg(aggregates)
        return rows.select(aggregates or pl.len())

    def _run(self, frames: Sequence[pl.LazyFrame]) -> list[pl.DataFrame]:
        try:
            return pl.collect_all(frames, engine="streaming") if frames else []
        except READ_ERRORS as error:
            paths = [stored.dataset.path for stored in self.datasets.values()]
            if not all(paths):
                raise
            cause = describe_without_values(error)
        # Polars' error may quote values. Raised out here, ours does not keep it as its context.
        place = first_unreadable(file.name for stored in self.datasets.values() for file in stored.snapshot.files)
        raise DataAccessError(f"{place}." if place else f"{' or '.join(map(str, paths))}: it cannot be read: {cause}.")

    def collect(self, queries: Sequence[Select]) -> list[Sequence[Any]]:
        return [result.row(0) for result in self._run([self._frame_for_now(query) for query in queries])]

    def _frame_for_now(self, relation: Relation) -> pl.LazyFrame:
        """For a pass that follows at once, some steps are quicker if they read their inputs first."""
        self._may_read = True
        try:
            return self.frame(relation)
        finally:
            self._may_read = False

    def tally(self, verdicts: Select, keys: int, limit: int) -> Tally:
        failed, size, *others = (name for name, _ in verdicts.columns)
        groups = self.frame(verdicts).cache()
        counts = groups.select(pl.len(), pl.col(failed).sum(), pl.col(size).filter(failed).sum())
        first = groups.filter(failed).sort(others[:keys], nulls_last=True).head(limit).drop(failed)
        counted, listed = self._run([counts, first])
        return Tally._make([*counted.row(0), listed.rows()])

    def commonest(self, rows: Relation, selections: Sequence[Selection], limit: int) -> list[Commonest]:
        tops = examples.commonest(self._frame_for_now(rows), selections, limit, self._compile, self._run)
        return [
            Commonest([(values, count) for *values, count, _ in top.rows()], top["distinct"][0] if top.height else 0)
            for top in tops
        ]

    def annotate(self, marks: Marks) -> Callable[[View], Any]:
        def restored(view: View) -> Any:
            rows, added = annotation.view(self.frame(marks.rows), marks, view, self._compile)
            return self.datasets[None].restore(rows, view, added)

        return restored

    def export(self, marks: Marks, layouts: Mapping[View, Layout]) -> Mapping[View, pl.LazyFrame]:
        shared = self._shared[marks.rows] = self._frame_for_now(marks.rows).cache()
        stored, frames = self.datasets[None], {}
        for view, layout in layouts.items():
            rows, added = annotation.view(shared, marks, view, self._compile)
            frames[view] = stored.export(stored.loosened(rows, layout), layout, added)
        return frames

    def collect_during(self, jobs: Sequence[pl.LazyFrame], queries: Sequence[Select]) -> list[Sequence[Any]]:
        try:
            results = pl.collect_all([*jobs, *map(self.frame, queries)], engine="streaming")
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            if not system_cause(error):
                # Reading the files by themselves tells a damaged input from an output that failed.
                self._run(
                    [each.frame.select(pl.all().hash().sum()) for each in self.datasets.values() if each.dataset.path]
                )
            raise
        finally:
            self._shared.clear()
        return [result.row(0) for result in results[len(jobs) :]]

    def with_column(self, rows: Relation, name: str, value: Expr) -> Any:
        return self.datasets[None].restore(self.frame(rows), "all", {name: self._compile(value)})
