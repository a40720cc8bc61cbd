"""The embedded engine: Polars, streaming."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any

import polars as pl

from sparkdq.backends.base import Backend
from sparkdq.backends.polars import annotation, estimates
from sparkdq.backends.polars.compiler import compiler_for
from sparkdq.backends.polars.relations import Frames
from sparkdq.backends.polars.stored import PolarsStored
from sparkdq.backends.polars.top_values import top_values
from sparkdq.backends.polars.unreadable import READ_ERRORS, first_unreadable
from sparkdq.backends.stored import Dataset
from sparkdq.backends.zones import iana_zone
from sparkdq.exceptions import DataAccessError, describe_without_values, system_cause
from sparkdq.optimize.counts import known_counts, skip_held_checks
from sparkdq.optimize.keys import clear_keys, few_keys
from sparkdq.optimize.patterns import known_matches
from sparkdq.optimize.read_first import read_first
from sparkdq.optimize.rewrite import TableInfo
from sparkdq.optimize.speculation import assume_no_ties, assume_unique_keys
from sparkdq.optimize.statistics import prune_by_column
from sparkdq.plan import queries as plan
from sparkdq.plan.relations import Relation
from sparkdq.sql import Expr
from sparkdq.sql.expression import walk


def open_on_polars(datasets: Mapping[str | None, Dataset], time_zone: str | None) -> PolarsBackend:
    def store(dataset: Dataset) -> PolarsStored:
        if isinstance(dataset.frame, pl.DataFrame | pl.LazyFrame):
            return PolarsStored(dataset, dataset.frame)
        from sparkdq.backends.polars.borrowed import borrow

        return borrow(dataset)

    return PolarsBackend({name: store(each) for name, each in datasets.items()}, iana_zone(time_zone or "UTC"))


class PolarsBackend(Backend):
    name, shares_scans = "polars", True
    rewrites = (
        *(skip_held_checks, clear_keys, prune_by_column, known_counts, few_keys, known_matches),
        *(assume_unique_keys, assume_no_ties, read_first),
    )
    datasets: Mapping[str | None, PolarsStored]

    def __init__(self, datasets: Mapping[str | None, PolarsStored], time_zone: str) -> None:
        super().__init__(datasets, time_zone)
        self._compile = compiler_for(time_zone)

    def describe(self, dataset: str | None) -> TableInfo:
        stored = self.datasets[dataset]
        return estimates.describe(stored.rows, stored.dataset.estimated_rows, stored.snapshot)

    def require_supported(self, expressions: Sequence[Expr]) -> None:
        for expression in expressions:
            self._compile(expression)
        for node in walk(expressions, stop_at=lambda node: node.ops.isdisjoint(("subquery", "lookup"))):
            if node.op in ("subquery", "lookup"):
                self.frame(node.value.rows if node.op == "subquery" else node.value.lookup.rows)
                self.require_supported([node.value.measure if node.op == "subquery" else node.value.column])

    def frame(self, what: Relation | plan.Annotated | plan.WithColumn) -> Any:
        frames, data = Frames(self.datasets, self._compile, self._collect), self.datasets[None]
        if isinstance(what, plan.WithColumn):
            return data.restore(frames.of(what.input), "all", {what.name: self._compile(what.value)})
        if isinstance(what, plan.Annotated):
            views = annotation.Views(frames.of(what.input), what.input, what.annotation, self._compile)
            return data.restore(views.rows(what.view), what.view, views.added(what.view))
        return frames.of(what)

    def run(self, queries: Sequence[plan.Query]) -> list[Any]:
        frames = Frames(self.datasets, self._compile, self._collect)
        if isinstance(queries[0], plan.Write):
            return self._write(queries[0], queries[1:], frames)
        parts = [self._parts(query, frames) for query in queries]
        tables = iter(self._collect(list(chain(*parts))))
        return [
            self._answer(each, list(islice(tables, len(own))), frames) for each, own in zip(queries, parts, strict=True)
        ]

    def _parts(self, query: plan.Query, frames: Frames) -> list[pl.LazyFrame]:
        """What a query adds to the one call that runs them all."""
        match query:
            case plan.TopValues():
                return []
            case plan.FailedGroups(verdicts, keys, limit):
                groups = frames.of(verdicts).cache()
                failed, size, *others = groups.collect_schema()
                counts = groups.select(pl.len(), pl.col(failed).sum(), pl.col(size).filter(failed).sum())
                return [counts, groups.filter(failed).sort(others[:keys], nulls_last=True).head(limit).drop(failed)]
            case plan.Digest():
                row = pl.struct(pl.all().name.prefix("_"))
                return [self._own_columns().select(pl.len(), low=row.hash(1).sum(), high=row.hash(2).sum())]
        return [frames.of(query.input)]

    def _answer(self, query: plan.Query, tables: Sequence[pl.DataFrame], frames: Frames) -> Any:
        match query:
            case plan.TopValues(rows, selections, limit):
                return [
                    plan.Frequencies(
                        [(values, n) for *values, n, _ in top.rows()], top["distinct"][0] if top.height else 0
                    )
                    for top in top_values(frames.of(rows), selections, limit, self._compile, self._collect)
                ]
            case plan.FailedGroups():
                return plan.GroupVerdicts._make([*tables[0].row(0), tables[1].rows()])
            case plan.Digest():
                return str((list(self._own_columns().collect_schema().items()), tables[0].row(0)))
        return tables[0].rows()

    def _own_columns(self) -> pl.LazyFrame:
        data = self.datasets[None]
        return data.export(data.frame, data.outputs("all"), {})

    def _write(self, write: plan.Write, queries: Sequence[plan.Query], frames: Frames) -> list[Any]:
        data, flagged, answers = self.datasets[None], frames.shared(write.input), list[Any]()
        views = annotation.Views(flagged, write.input, write.annotation, self._compile)

        def run(sinks: Sequence[pl.LazyFrame]) -> dict[plan.View, int]:
            counting = [views.counts(), *(frames.of(each.input) for each in queries)]
            try:
                counts, *others = pl.collect_all([*sinks, *counting], engine="streaming")[len(sinks) :]
            except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
                if not system_cause(error):
                    # Reading the files by themselves tells a damaged input from an output that failed.
                    files = (each.frame for each in self.datasets.values() if each.dataset.path)
                    self._collect([each.select(pl.all().hash().sum()) for each in files])
                raise
            answers.extend(each.rows() for each in others)
            return {view: counts[view].item() for view in write.layouts}

        numbered = {
            view: data.export(data.with_copied_text(views.rows(view), layout), layout, views.added(view, numbered=True))
            for view, layout in write.layouts.items()
        }
        written = write.sink(annotation.PendingWrite(numbered, views.errors, run))
        return [written, *answers]

    def _collect(self, frames: Sequence[pl.LazyFrame]) -> list[pl.DataFrame]:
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
