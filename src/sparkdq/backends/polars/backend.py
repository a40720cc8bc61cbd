"""The embedded engine: Polars, streaming."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import polars as pl

from sparkdq.backends.base import Backend
from sparkdq.backends.polars import annotation, estimates
from sparkdq.backends.polars.compiler import compiler_for
from sparkdq.backends.polars.derived import derived_in_duckdb, require_own_dialect
from sparkdq.backends.polars.relations import Frames
from sparkdq.backends.polars.snapshots import rescanned
from sparkdq.backends.polars.stored import PolarsStored
from sparkdq.backends.polars.top_values import top_values
from sparkdq.backends.polars.unreadable import READ_ERRORS, why_unreadable
from sparkdq.backends.stored import Dataset
from sparkdq.backends.zones import iana_zone
from sparkdq.exceptions import DataAccessError, describe_without_values, system_cause
from sparkdq.optimize.order import ON_POLARS
from sparkdq.optimize.rewrite import TableInfo
from sparkdq.plan import queries as plan
from sparkdq.plan.derivation import Derivation
from sparkdq.plan.relations import Limit, Relation, Select, steps
from sparkdq.sql import Expr
from sparkdq.sql.expression import walk


def store(dataset: Dataset) -> PolarsStored:
    if isinstance(dataset.frame, pl.LazyFrame) and dataset.snapshot is None:
        dataset = replace(dataset, frame=rescanned(dataset.frame))
    if isinstance(dataset.frame, pl.DataFrame | pl.LazyFrame):
        return PolarsStored(dataset, dataset.frame)
    from sparkdq.backends.polars.borrowed import borrow

    return borrow(dataset)


def open_on_polars(datasets: Mapping[str | None, Dataset], time_zone: str | None) -> PolarsBackend:
    return PolarsBackend({name: store(each) for name, each in datasets.items()}, iana_zone(time_zone or "UTC"))


class PolarsBackend(Backend):
    name, shares_scans = "polars", True
    rewrites = ON_POLARS
    datasets: Mapping[str | None, PolarsStored]

    def __init__(self, datasets: Mapping[str | None, PolarsStored], time_zone: str) -> None:
        super().__init__(datasets, time_zone)
        self._compile = compiler_for(time_zone)

    def _derived(self, derivation: Derivation) -> PolarsStored:
        require_own_dialect(self.datasets[None].dataset)
        return derived_in_duckdb(derivation, [self.frame(each.rows) for each in derivation.sources], self.time_zone)

    def describe(self, dataset: str | None) -> TableInfo:
        stored = self.datasets[dataset]
        return estimates.describe(stored.rows, stored.dataset.estimated_rows, stored.snapshot)

    def require_supported(self, expressions: Sequence[Expr]) -> None:
        for expression in expressions:
            self._compile(expression)
        built: set[int] = set()  # A wide join may have a measure for each of its columns.
        for node in walk(expressions, stop_at=lambda node: node.ops.isdisjoint(("subquery", "lookup"))):
            if node.op in ("subquery", "lookup"):
                if id(rows := node.value.rows if node.op == "subquery" else node.value.lookup.rows) not in built:
                    self._frames().of(rows)
                    built.add(id(rows))
                self.require_supported([node.value.measure if node.op == "subquery" else node.value.column])

    def frame(self, what: Relation | plan.Annotated | plan.WithColumn) -> Any:
        return self._frame(what, self._frames())

    def run(self, queries: Sequence[plan.Query]) -> list[Any]:
        return self._run(queries, self._frames())

    def _frames(self) -> Frames:
        return Frames(self.datasets, self._compile, self._collect)

    def _frame(self, what: Relation | plan.Annotated | plan.WithColumn, frames: Frames) -> Any:
        data = self.datasets[None]
        if isinstance(what, plan.WithColumn):
            return data.restore(frames.of(what.input), "all", {what.name: self._compile(what.value)})
        if isinstance(what, plan.Annotated):
            views = annotation.Views(frames.of(what.input), what.input, what.annotation, self._compile)
            return data.restore(views.rows(what.view), what.view, views.added(what.view))
        return frames.of(what)

    def _run(self, queries: Sequence[plan.Query], frames: Frames) -> list[Any]:
        if isinstance(queries[0], plan.Write):
            return self._write(queries[0], queries[1:], frames)
        first, *others = queries
        riders = [each for each in others if isinstance(first, plan.TopValues) and first.input in steps(each.input)]
        if riders:
            frames.shared(first.input)
        # Polars holds a shared frame's rows for each query that has yet to start, and a count starts at once.
        starters = [frames.shared(each.input).select(pl.len()) for each in riders]
        parts = [self._parts(query, frames) for query in queries]
        # A shared scan reads every row, where each probe alone would skip by statistics and stop at its limit.
        are_probes = all(isinstance(each.input, Select) and isinstance(each.input.input, Limit) for each in queries)
        collect = partial(self._collect, shares_scans=False) if are_probes and len(queries) > 1 else self._collect
        tables = iter(collect([*(frame for own, _ in parts for frame in own), *starters]))
        return [answer(*islice(tables, len(own))) for own, answer in parts]

    def _parts(self, query: plan.Query, frames: Frames) -> tuple[list[pl.LazyFrame], Callable[..., Any]]:
        """The frames that a query adds to the one call that runs them all, and its answer as a function of those."""
        rows = frames.of(query.input)
        match query:
            case plan.TopValues(_, selections, limit):
                return top_values(rows, selections, limit, self._compile, self._collect)
            case plan.FailedGroups(_, keys, limit):
                failed, size, *others = (groups := rows.cache()).collect_schema()
                counts = groups.select(pl.len(), pl.col(failed).sum(), pl.col(size).filter(failed).sum())
                first = groups.filter(failed).sort(others[:keys], nulls_last=True).head(limit).drop(failed)
                return [counts, first], lambda counts, first: plan.GroupVerdicts._make([*counts.row(0), first.rows()])
            case plan.AsFrame():
                return [rows], lambda frame: frame
            case plan.Digest():
                rows = self.datasets[None].export(rows, self.datasets[None].outputs("all"), {})
                row = pl.struct(pl.all().name.prefix("_"))
                sums = rows.select(pl.len(), low=row.hash(1).sum(), high=row.hash(2).sum())
                return [sums], lambda sums: str((list(rows.collect_schema().items()), sums.row(0)))
        return [rows], pl.DataFrame.rows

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
                    files = (
                        each.frame for each in self.datasets.values() if each.dataset.path and not each.dataset.remote
                    )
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

    def _collect(self, frames: Sequence[pl.LazyFrame], shares_scans: bool = True) -> list[pl.DataFrame]:
        try:
            flags = pl.QueryOptFlags(comm_subplan_elim=shares_scans)
            return pl.collect_all(frames, engine="streaming", optimizations=flags) if frames else []
        except READ_ERRORS as error:
            paths = [stored.dataset.path for name, stored in self.datasets.items() if name not in self.derivations]
            if not all(paths):
                raise
            cause = describe_without_values(error)
            place = why_unreadable((stored.snapshot for stored in self.datasets.values()), error)
        # Polars' error may quote values. Raised out here, ours does not keep it as its context.
        raise DataAccessError(f"{place}." if place else f"{' or '.join(map(str, paths))}: it cannot be read: {cause}.")
