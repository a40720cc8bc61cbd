"""The two passes: one draws a sample to search, and one counts what the search has found."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from sparkdq.backends.runner import Runner
from sparkdq.backends.zones import as_tzinfo
from sparkdq.causes.columns import columns_of, without
from sparkdq.causes.discretion import NO_SECRETS, Discretion
from sparkdq.causes.guard import guarded
from sparkdq.causes.sampling import Sampler, without_free_text
from sparkdq.causes.search import MOST_CAUSES, Search
from sparkdq.causes.segments import (
    LEAST_EVIDENCE,
    LEAST_EXCESS,
    NEARLY_ALL,
    Condition,
    Fit,
    Segment,
    form_of,
    has_null,
    sql_of,
)
from sparkdq.causes.symptoms import Symptom
from sparkdq.exceptions import SparkDQError
from sparkdq.plan import Table
from sparkdq.plan.passes import Plan
from sparkdq.plan.relations import Relation, Scan, flagged
from sparkdq.plan.table import Catalog
from sparkdq.reports.cause import Cause
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE
from sparkdq.sql.functions.aggregates import count_if

LEAST_FAILURES, MOST_SYMPTOMS = 5, 50
LARGE = 500_000
"""From so many rows, free text is left out."""
_SHARED = 1.05
"""The advantage of a segment that another symptom has chosen, so that one incident gets one name."""

Counts = Mapping[Segment, tuple[int, int]]
"""Each segment's rows, and its failed rows."""


class Diagnosis:
    """The search for some symptoms' causes. Its first pass may ride on another that flags the same rows."""

    def __init__(
        self,
        runner: Runner,
        catalog: Catalog,
        symptoms: Sequence[Symptom | None],
        *,
        dataset: str | None = None,
        rows: Relation | None = None,
        discretion: Discretion = NO_SECRETS,
        left_out: Collection[Expr] = (),
    ) -> None:
        """Of more than `MOST_SYMPTOMS`, the first are searched. None stands for a flag that is not to be explained."""
        self._runner, self._catalog, self._dataset, self._flags = runner, catalog, dataset, len(symptoms)
        self.rows = Scan(dataset) if rows is None else rows
        searchable = [(n, each) for n, each in enumerate(symptoms) if each and _may_have_a_cause(each)][:MOST_SYMPTOMS]
        self.searched = dict(searchable)
        every = columns_of(catalog, dataset, as_tzinfo(runner.backend.time_zone), discretion) if searchable else []
        every = without(every, left_out)
        if any(each.rows >= LARGE for _, each in searchable):
            every = without_free_text(runner, Scan(dataset), every)
        self._columns = {n: without(every, each.reads) for n, each in searchable}
        columns = list(dict.fromkeys(column for own in self._columns.values() for column in own))
        self.sampler = Sampler(self.searched, columns) if columns else None
        """None if there is nothing to search. Its query takes the rows with a flag for each symptom, in order."""

    def in_own_passes(self) -> list[list[Cause]]:
        """As `causes`, with a draw that computes only the flags that are searched."""
        conditions = [self.searched[n].failing if n in self.searched else FALSE for n in range(self._flags)]
        plan = Plan((), conditions, self.rows, keeps_rows=True, held=frozenset())
        return self.causes(self._runner.stream(plan, self.sampler.query)[0] if self.sampler else [])

    def causes(self, drawn: Sequence[Sequence[Any]]) -> list[list[Cause]]:
        """Each symptom's causes, best first, given the answer to the sampler's query."""
        samples = self.sampler.samples(drawn) if self.sampler else []
        every = {
            n: Search(sample, own, samples) for (n, own), sample in zip(self._columns.items(), samples, strict=False)
        }
        searches = {n: each for n, each in every.items() if each.shortlists}
        for segment in [segment for each in searches.values() for segment in each.favourites]:
            for search in searches.values():
                search.consider(segment)
        counted = _count(self._runner, self._catalog, self._dataset, self.rows, list(searches.values()))
        found: list[list[Cause]] = [[] for _ in range(self._flags)]
        chosen: set[Segment] = set()
        checked = {column for each in self.searched.values() for column in each.reads}
        for (n, search), counts in zip(searches.items(), counted, strict=True):
            chosen.update(winners := _winners(search, counts, chosen, checked))
            found[n] = [Cause(sql_of(each), *counts[each]) for each in winners]
        return found


def find_causes(
    runner: Runner,
    catalog: Catalog,
    symptoms: Sequence[Symptom],
    *,
    dataset: str | None = None,
    rows: Relation | None = None,
    discretion: Discretion = NO_SECRETS,
) -> list[list[Cause]]:
    """A whole `Diagnosis`, in passes of its own. If it fails, there are no causes."""

    def search() -> list[list[Cause]]:
        return Diagnosis(runner, catalog, symptoms, dataset=dataset, rows=rows, discretion=discretion).in_own_passes()

    return guarded(search, lambda: [[] for _ in symptoms])


def _may_have_a_cause(symptom: Symptom) -> bool:
    return LEAST_FAILURES <= symptom.failed_rows <= symptom.rows * (1 - LEAST_EXCESS)


def _count(
    runner: Runner, catalog: Catalog, dataset: str | None, rows: Relation, searches: Sequence[Search]
) -> list[Counts]:
    """Each segment is counted by the very SQL that the report gives, as a check's `where` would read it."""
    if not searches:
        return []
    segments = [[segment for rivals in (*each.shortlists, each.behind_echo) for segment in rivals] for each in searches]
    tests: dict[Condition, Expr] = {}
    for condition in dict.fromkeys(condition for own in segments for segment in own for condition in segment):
        with suppress(SparkDQError):  # A check would be refused this filter too, as for a date of two meanings.
            table = Table(catalog, dataset, condition.sql, sees_unreadable=False)
            table.raise_if_missing()
            table.unreadable([table.scope])
            runner.backend.require_supported([table.scope])
            tests[condition] = table.scope
    wanted = [
        {
            segment: [
                count_if(logic.all_of([among, *map(tests.__getitem__, segment)]))
                for among in (search.symptom.scope, flagged([n]))
            ]
            for segment in [(), *own]
            if all(each in tests for each in segment)
        }
        for n, (search, own) in enumerate(zip(searches, segments, strict=True))
    ]
    measures = list(dict.fromkeys(measure for own in wanted for pair in own.values() for measure in pair))
    conditions = [each.symptom.failing for each in searches]
    plan = Plan(measures, conditions, rows, held=frozenset(), reason="count the rows of the likely causes")
    values = runner.measure(plan)
    return [{segment: (values[all], values[failed]) for segment, (all, failed) in own.items()} for own in wanted]


def _winners(search: Search, counts: Counts, shared: set[Segment], checked: set[Expr]) -> list[Segment]:
    """The best of each shortlist by the exact counts, if those bear it out. `checked` has the symptoms' own columns."""
    rows, failures = counts[()]
    if (rows, failures) != (search.symptom.rows, search.symptom.failed_rows):
        return []  # The input gives other rows each time that it is computed.
    scores = {}
    for segment, (inside, failed) in counts.items():
        if segment and (fit := Fit(failures, failed / failures, inside / rows)).is_telling():
            form, choices = form_of(segment), search.choices(segment)
            if fit.evidence(form, choices) >= LEAST_EVIDENCE:
                scores[segment] = fit.score(form, choices) * (_SHARED if segment in shared else 1)

    def best_of(shortlists: Iterable[Sequence[Segment]]) -> list[Segment]:
        rivals = ([each for each in own if each in scores] for own in shortlists)
        winners = dict.fromkeys(max(own, key=scores.__getitem__) for own in rivals if own)
        return sorted(winners, key=lambda each: -scores[each])

    winners, behind = best_of(search.shortlists), best_of([search.behind_echo])
    for first in winners[:1]:
        if search.restates_another(first) or any(each.is_null and each.column.value in checked for each in first):
            winners = [*behind, *winners]  # Two failing checks would only point at each other.
        elif has_null(first) and counts[first][1] >= NEARLY_ALL * counts[first][0]:
            winners = [first, *behind, *winners]
    return list(dict.fromkeys(winners))[:MOST_CAUSES]
