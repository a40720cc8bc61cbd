"""Optimise plans, and run them. Every read of a run goes through here."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from sparkdq.backends.base import Backend
from sparkdq.backends.outline import Outline
from sparkdq.cancellation import raise_if_cancelled
from sparkdq.optimize.holding import HOLD_DIFFERENCES
from sparkdq.optimize.rewrite import Facts, optimize_plan, optimize_query
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import AsFrame, Query
from sparkdq.plan.relations import Relation, Rows, Select
from sparkdq.sql import Expr

_LOG = logging.getLogger("sparkdq")
_MOST_ROUNDS = 20

Outcome = TypeVar("Outcome")


class Runner:
    """Runs no query twice. Its answers are the facts that later plans are optimised by."""

    def __init__(self, backend: Backend, optimize: bool = True) -> None:
        self.backend, self.optimizes = backend, optimize
        self._rewrites = backend.rewrites if optimize else ()
        self._for_any_rows = [each for each in self._rewrites if each.for_any_rows]
        self._describe = cache(backend.describe)
        self._answers: dict[Query, Any] = {}

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Raises unless the reads in the block saw the same files as all the run's other reads."""
        with ExitStack() as stack:
            for stored in self.backend.datasets.values():
                stack.enter_context(stored.snapshot.unchanged())
            yield

    def measure(self, plan: Plan, beside: Sequence[Query] = ()) -> dict[Expr, Any]:
        """The value of each of the plan's measures. Other queries may run beside its passes, and share their scan."""
        with self.unchanged():
            quick = self._settle(lambda facts: optimize_plan(plan, self._rewrites, facts))
            self._run([*(query for query, _ in quick.passes), *beside])
            return self._values(plan, quick)

    def answers(self, *queries: Query) -> list[Any]:
        """Each query's answer. The new ones run together."""
        if any(query not in self._answers for query in queries):
            with self.unchanged():
                self._run(queries)
        return [self._answers[query] for query in queries]

    def stream(self, plan: Plan, into: Callable[[Relation], Query]) -> tuple[Any, dict[Expr, Any]]:
        """The answer to a query on the plan's flagged rows, and the plan's measures from the same pass."""
        (answer,), values = self.stream_all(plan, [into])
        return answer, values

    def stream_all(self, plan: Plan, into: Sequence[Callable[[Relation], Query]]) -> tuple[list[Any], dict[Expr, Any]]:
        """As `stream`, for several queries. They share the scan if the engine can."""
        # What a look finds holds for the pass only if both see the same rows.
        is_repeatable = all(each.snapshot.is_repeatable for each in self.backend.datasets.values())
        with self.unchanged():
            if is_repeatable:
                quick = self._settle(lambda facts: optimize_plan(plan, self._rewrites, facts))
            else:
                quick = optimize_plan(plan, self._for_any_rows, self._facts())
            asked = (each(quick.flagged) for each in into)
            queries = [replace(each, reason=each.reason or plan.reason, rewrites=quick.rewrites) for each in asked]
            self._run([*queries, *(each for each, _ in quick.passes)])
            return [self._answers.pop(each) for each in queries], self._values(plan, quick)

    def sample(self, plan: Plan, into: Callable[[Relation], Query]) -> tuple[Any, bool]:
        """The answer to a query on some flagged rows of each condition, and whether those were all of them."""
        return self.stream(plan, into)[0], True

    @property
    def holds_rows(self) -> bool:
        return HOLD_DIFFERENCES in self._rewrites

    def hold(self, rows: Select, reason: str) -> Rows:
        """The same rows, computed once for several plans. Only if it `holds_rows`."""
        with self.unchanged():
            self._run([query := AsFrame(rows, reason=reason, rewrites=(HOLD_DIFFERENCES.name,))])
        return Rows(tuple(value.type for _, value in rows.columns), (), self._answers.pop(query))

    def lazy_rows(self, plan: Plan) -> Relation:
        """The plan's flagged rows, for a frame that may run after the data has changed. It reads nothing."""
        rows = optimize_plan(plan, self._for_any_rows, self._facts()).flagged
        return optimize_query(Query(rows), self._for_any_rows, self._facts()).input

    def preview(self, plan: Plan, others: Sequence[Query] = ()) -> list[Query]:
        """The queries that the plan and the others take, as far as is known without reading."""
        facts = self._facts()
        passes = [query for query, _ in optimize_plan(plan, self._rewrites, facts).passes]
        previews = []
        for query in dict.fromkeys([*facts.asked, *passes, *others]):
            rewrites = optimize_query(query, self._rewrites, facts := self._facts()).rewrites
            previews += [*facts.asked, replace(query, rewrites=rewrites)]
        return previews

    def _facts(self) -> Facts:
        return Facts(self._describe, self._answers)

    def _settle(self, step: Callable[[Facts], Outcome]) -> Outcome:
        """Repeat a pure step, and answer what it asks, until it asks nothing new."""
        for _ in range(_MOST_ROUNDS):
            outcome = step(facts := self._facts())
            if not (queries := facts.unanswered):
                return outcome
            self._run(queries)
        raise AssertionError("A rewrite keeps asking new questions.")

    def _values(self, plan: Plan, optimized: Plan) -> dict[Expr, Any]:
        values = self._settle(lambda facts: optimized.values(facts.ask))
        return dict(zip(plan.measures, values or (), strict=False))  # A rewrite may add measures at the end.

    def _run(self, queries: Sequence[Query]) -> None:
        if not (queries := [query for query in dict.fromkeys(queries) if query not in self._answers]):
            return
        quick = self._settle(lambda facts: [optimize_query(each, self._rewrites, facts) for each in queries])
        raise_if_cancelled()
        start = time.perf_counter()
        self._answers.update(zip(queries, self.backend.run(quick), strict=True))
        if _LOG.isEnabledFor(logging.INFO):
            # Rewritten steps may hold the data's values, so only the rewrites' names are shown.
            shown = (replace(query, rewrites=each.rewrites) for query, each in zip(queries, quick, strict=True))
            outline = Outline(self.backend.datasets[None].schema)
            _LOG.info("%.3f s\n%s", time.perf_counter() - start, "\n".join(map(outline.of_query, shown)))
