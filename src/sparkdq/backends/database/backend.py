"""The backend of a run that has a table in a database, as its data or as a reference."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar, cast

from sparkdq.backends.database import summaries
from sparkdq.backends.database.compiler import FoldingCompiler
from sparkdq.backends.database.connection import Database, RemoteTable, StatementError
from sparkdq.backends.database.derived import derived_in_database
from sparkdq.backends.database.flags import columns_read
from sparkdq.backends.database.leaves import Fetch
from sparkdq.backends.database.placement import Placement
from sparkdq.backends.database.statements import columns_of, expressions_of
from sparkdq.backends.database.stored import RemoteStored
from sparkdq.backends.database.transfer import FetchingFrames, Transfers, verify
from sparkdq.backends.polars import estimates
from sparkdq.backends.polars.backend import PolarsBackend, store
from sparkdq.backends.polars.deferred import deferred
from sparkdq.backends.polars.derived import stored_result
from sparkdq.backends.polars.stored import PolarsStored
from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.dialect import InexactError
from sparkdq.backends.stored import Dataset
from sparkdq.backends.zones import iana_zone
from sparkdq.optimize.order import ON_DATABASES, WITH_REFERENCES_IN_DATABASES
from sparkdq.optimize.rewrite import TableInfo
from sparkdq.plan import queries as plan
from sparkdq.plan.derivation import Derivation
from sparkdq.plan.passes import Plan
from sparkdq.plan.relations import Relation, Scan, steps
from sparkdq.plan.staging import select
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import TRUE
from sparkdq.sql.types import BOOLEAN

_LOG = logging.getLogger("sparkdq")

Outcome = TypeVar("Outcome")


def open_on_databases(datasets: Mapping[str | None, Dataset], time_zone: str | None) -> DatabaseBackend:
    stored = {name: RemoteStored(each, each.remote) if each.remote else store(each) for name, each in datasets.items()}
    return DatabaseBackend(stored, iana_zone(time_zone or "UTC"))


class DatabaseBackend(PolarsBackend):
    """It takes whatever the embedded engine does, as that can stand in for any step."""

    def __init__(self, datasets: Mapping[str | None, PolarsStored], time_zone: str) -> None:
        super().__init__(datasets, time_zone)
        data = self.table(None)
        self.name = data.database.name if data else self.name
        self.rewrites = ON_DATABASES[self.name] if data else WITH_REFERENCES_IN_DATABASES
        self._compiler: Callable[[Database], Compile] = cache(lambda database: FoldingCompiler(database, time_zone))
        self._waiting: dict[str, Callable[[], Any]] = {}
        """What runs each user's query whose turn in the database has not yet come."""

    def table(self, dataset: str | None) -> RemoteTable | None:
        stored = self.datasets[dataset]
        return stored.table if isinstance(stored, RemoteStored) else None

    def _derived(self, derivation: Derivation) -> PolarsStored:
        if not (data := self.table(None)):
            return super()._derived(derivation)
        schema, run = derived_in_database(derivation, data.database, self.datasets, self._compiler(data.database))
        self._waiting[derivation.name] = run
        return stored_result(schema, run)

    def describe(self, dataset: str | None) -> TableInfo:
        if not (isinstance(stored := self.datasets[dataset], RemoteStored) and (table := stored.table)):
            return super().describe(dataset)
        size, identity = estimates.size_of(table.estimated_rows), table.identity and (table.database, table.identity)
        is_cheap = table.is_repeatable and table.identity is not None
        return TableInfo(size, table.is_repeatable, is_cheap, constraints=stored.constraints, identity=identity)

    def _estimate(self, dataset: str | None) -> float:
        if table := self.table(dataset):
            return table.estimated_rows
        stored = self.datasets[dataset]
        if dataset is None and not stored.snapshot.is_repeatable:
            return math.inf  # The keys that one pass would send need not be those of the next.
        rows = estimates.rows_in(stored.rows, stored.dataset.estimated_rows, stored.snapshot)
        return estimates.most_rows(super().describe(dataset).size) if rows is None else rows

    def placement(self, computes_there: bool = True) -> Placement:
        return Placement(self.datasets, self._compiler, cache(self._estimate), computes_there)

    def transfers(self) -> Transfers:
        return Transfers(self.datasets, self._compiler, self._compile, self._collect)

    def embedded_parts(self, expressions: Sequence[Expr], rows: Sequence[Relation] = ()) -> list[str]:
        measures = [each for each in expressions if each.ops & {"aggregate", "subquery"}]
        values = [each for each in expressions if each not in measures]
        placement = self.placement()
        for each in (select(Scan(), values), *(query.input for query, _ in Plan(measures).passes), *rows):
            placement.place(each)
        return list(placement.reasons)

    def frame(self, what: Relation | plan.Annotated | plan.WithColumn) -> Any:
        if isinstance(what, plan.Annotated | plan.WithColumn):
            if not self.table(None):
                return self._in_any_case(partial(self._placed_frame, what))
            # The frame's types must be right before it runs.
            read = columns_read(value for step in steps(what.input) for value in expressions_of(step))
            for stored in self.datasets.values():
                if isinstance(stored, RemoteStored) and stored.table:
                    verify(stored, stored.described if stored is self.datasets[None] else read)
        schema = super().frame(what).collect_schema()
        return deferred(schema, lambda: self._in_any_case(partial(self._placed_frame, what, shown=schema.names())))

    def _placed_frame(
        self, what: Relation | plan.Annotated | plan.WithColumn, placement: Placement, shown: Sequence[str] = ()
    ) -> Any:
        if isinstance(what, plan.Annotated):
            wanted = rows_of([what.view], what.annotation)
            what = what._replace(input=placement.narrowed(placement.place(what.input), wanted))
            return self._frame(what, FetchingFrames(self.transfers(), [what.input], self._own_columns))
        if isinstance(what, plan.WithColumn):
            what, shown = what._replace(input=placement.place(what.input)), [*columns_read([what.value])]
            return self._frame(what, FetchingFrames(self.transfers(), [what.input], [*self._own_columns, *shown]))
        return FetchingFrames(self.transfers(), [rows := placement.place(what)], shown).of(rows).select(shown)

    @property
    def _own_columns(self) -> Sequence[str]:
        return self.datasets[None].aliases if self.table(None) else ()

    def run(self, queries: Sequence[plan.Query]) -> list[Any]:
        # In this thread, Ctrl-C can cancel a user's query. The size of its result then decides where it is joined.
        for name, run in list(self._waiting.items()):
            cast("dict[str | None, PolarsStored]", self.datasets)[name] = store(Dataset(run()))
            del self._waiting[name]
        # Embedded data is scanned once for all the queries, and a table in its database once for each.
        if not self.table(None):
            return self._in_any_case(partial(self._answers, queries))
        return list(map(self._answer, queries))

    def _answer(self, query: plan.Query) -> Any:
        attempt = partial(self._answers, [query])
        return (self._in_any_case(attempt) if query.may_copy_table else attempt(self.placement()))[0]

    def _in_any_case(self, attempt: Callable[[Placement], Outcome]) -> Outcome:
        """Where the database raises on a value, or the statement is past its limits, it gives only columns."""
        try:
            return attempt(self.placement())
        except (StatementError, InexactError) as error:
            _LOG.info("run again embedded: %s", error)
        return attempt(self.placement(computes_there=False))

    def _answers(self, queries: Sequence[plan.Query], placement: Placement) -> list[Any]:
        transfers, (first, *_) = self.transfers(), queries
        rows = placement.place(first.input) if self.table(None) else None
        if isinstance(first, plan.TopValues) and rows:
            return [self._top_values(first, rows, placement)]
        if isinstance(first, plan.FailedGroups) and isinstance(rows, Fetch):
            keys = summaries.keys_of(first, transfers)
            if placement.is_exact(rows.database, (Expr("<", [key, key], BOOLEAN) for key in keys)):
                return [summaries.group_verdicts(rows, first, transfers)]
        if isinstance(first, plan.Write) and rows:
            rows = placement.narrowed(rows, rows_of(first.layouts, first.annotation))
        placed = [replace(each, input=rows or placement.place(each.input)) for each in queries]
        shown = [name for each in placed for name in self._shown(each)]
        return self._run(placed, FetchingFrames(transfers, [each.input for each in placed], shown))

    def _shown(self, query: plan.Query) -> Collection[str]:
        return (
            self._own_columns if isinstance(query, plan.Write | plan.Digest) else columns_of(query.input, self.datasets)
        )

    def _top_values(self, query: plan.TopValues, rows: Relation, placement: Placement) -> list[plan.Frequencies]:
        found, transfers = dict[plan.Selection, plan.Frequencies](), self.transfers()
        if source := placement.with_exact_flags(rows):
            there = [
                each for each in query.selections if placement.is_exact_on(source, *summaries.needed_for(each, source))
            ]
            found.update(zip(there, summaries.top_values(source, there, query.limit, transfers), strict=True))
        if here := tuple(each for each in query.selections if each not in found):
            rows = placement.narrowed(rows, logic.any_of(each.condition for each in here))
            shown = columns_read(value for each in here for value in (each.condition, *each.values))
            (answers,) = self._run([plan.TopValues(rows, here, query.limit)], FetchingFrames(transfers, [rows], shown))
            found.update(zip(here, answers, strict=True))
        return [found[each] for each in query.selections]


def rows_of(views: Collection[plan.View], annotation: plan.RowAnnotation) -> Expr:
    """True on the rows that are in any of these views."""
    passed = logic.negate(annotation.failed)
    if "all" in views or {"passed", "failed"} <= set(views):
        return TRUE
    tests = {"passed": passed, "failed": annotation.failed, "warned": logic.all_of([passed, annotation.warned])}
    return logic.any_of(tests[view] for view in views)
