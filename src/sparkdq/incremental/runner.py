"""A runner that merges stored partial results, and gives whatever has no mergeable form to the ordinary one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from typing import Any, NamedTuple

import polars as pl

from sparkdq.backends.base import Backend
from sparkdq.backends.runner import Runner
from sparkdq.exceptions import UnsupportedExpressionError
from sparkdq.incremental.files import Files, Privacy, on_state
from sparkdq.incremental.fingerprints import number_for
from sparkdq.incremental.groupings import Groupings
from sparkdq.incremental.lineage import ACROSS_ROWS, UnmergeableError, reads_data
from sparkdq.incremental.merges import as_partials, combined
from sparkdq.incremental.outcomes import count_together, counts_row, is_of_flags
from sparkdq.incremental.partials import Partial, Partials
from sparkdq.incremental.state import FILES, State, StateFile
from sparkdq.plan.passes import Plan, Subquery, parts_of
from sparkdq.plan.queries import FailedGroups, Query
from sparkdq.plan.relations import Filter, Relation, Scan, flagged
from sparkdq.plan.staging import group, select, unwrap
from sparkdq.sql import Expr, literal, logic, sql
from sparkdq.sql.expression import FALSE, column, find
from sparkdq.sql.expression import replace as substitute
from sparkdq.sql.functions.aggregates import count_if


class Recipe(NamedTuple):
    """How a part of a measure follows from the files' partials."""

    value: Expr
    unless: Expr
    """Whether it does not after all. Both read the partials as columns of their names."""
    partials: Sequence[Partial]


class IncrementalRunner(Runner):
    def __init__(self, backend: Backend, optimize: bool, state: StateFile, privacy: Privacy) -> None:
        super().__init__(backend, optimize)
        self.files, self._state = Files(backend, state, privacy, optimize), state
        self._marked = privacy.marked
        names = backend.datasets[None].names
        # Where names differ only in case, a file's column may pass from one to the other as files come and go.
        clashes = len({name.lower() for name in names}) < len(names) and names
        self._context = f"{number_for(repr((version('sparkdq'), backend.name, backend.time_zone, clashes))):x}"
        stored = state.state.tables if state.state.context == self._context else {}
        self._partials = Partials(self.files, stored.get(FILES))
        self._groupings = Groupings(self.files, self._partials, stored)
        self._has_measured = False

    def measure(self, plan: Plan, beside: Sequence[Query] = ()) -> dict[Expr, Any]:
        measures = unwrap(plan.measures, ["speculation"])
        known: dict[Expr, Any] = {}
        with self.unchanged():
            if self.files.ids:
                with suppress(UnmergeableError):
                    plan = self._merge(plan, parts_of(measures), known)
            unanswered = self._unanswered(beside)
        self._has_measured = True
        constants = {part: literal(value, part.type) for part, value in known.items()}
        rest = {
            given: substitute([plain if known.keys() >= set(parts_of([plain])) else given], constants)[0]
            for given, plain in zip(plan.measures, measures, strict=True)
        }
        values = {each: each.value for each in rest.values() if each.is_literal}
        if (wanted := [each for each in rest.values() if each not in values]) or unanswered:
            has_flags = any("flagged" in each.ops for each in wanted)
            values |= super().measure(
                replace(plan, measures=wanted, conditions=plan.conditions if has_flags else ()), unanswered
            )
        return {given: values[each] for given, each in rest.items()}

    def answers(self, *queries: Query) -> list[Any]:
        if any(query not in self._answers for query in queries):
            with self.unchanged():
                self._unanswered(queries)
        return super().answers(*queries)

    def _run(self, queries: Sequence[Query]) -> None:
        if any(query not in self._answers and reads_data(query.input) for query in queries):
            self.files.read |= self.files.all
        super()._run(queries)

    def _unanswered(self, queries: Sequence[Query]) -> list[Query]:
        """Answers those that stored groups can, and gives the others."""
        for query in queries:
            if query not in self._answers and isinstance(query, FailedGroups) and self.files.ids:
                with suppress(UnmergeableError):
                    self._answers[query] = self._groupings.answer(query)
        return [query for query in queries if query not in self._answers]

    def _merge(self, plan: Plan, parts: Sequence[Expr], known: dict[Expr, Any]) -> Plan:
        """Adds the parts that can be merged to `known`. The plan comes back without the checks that have held."""
        recipes: dict[Expr, Recipe] = {}
        for part in parts:
            with suppress(UnmergeableError):
                known[part] = self._groupings.answer(self._on_groups(part))[0][0]
            if part not in known:
                with suppress(UnmergeableError):
                    recipes[part] = self._recipe(part)
        live = {n: each for n, each in enumerate(plan.conditions) if each is not FALSE and n not in (plan.held or ())}
        flags = self._flags(live)
        counts = [part for part in parts if is_of_flags(part)]
        together = [each for each in counts if len({n for node in find([each], "flagged") for n in node.value}) > 1]
        wanted = [*flags.values(), *(each for recipe in recipes.values() for each in recipe.partials)]
        tallies = self._partials.update(wanted, together, flags)
        known |= self._follow(recipes)

        failures = {n: int(self._partials.values(each).sum()) for n, each in flags.items()}
        if others := {n: count_if(flagged([n])) for n in live if n not in flags}:
            conditions = [each if n in others else FALSE for n, each in enumerate(plan.conditions)]
            found = super().measure(replace(plan, measures=list(others.values()), conditions=conditions))
            failures |= {n: found[each] for n, each in others.items()}
        failing = [n for n, count in failures.items() if count]
        for count in counts:
            if len(own := [n for n in failing if any(n in node.value for node in find([count], "flagged"))]) <= 1:
                known[count] = sum(failures[n] for n in own if counts_row(count, n))
        if not known.keys() >= set(together) and flags.keys() >= set(failing):
            totals = count_together(self._partials, together, flags, tallies, plan.reason)
            known.update(zip(together, totals, strict=True))
        return replace(plan, conditions=[each if n in failing else FALSE for n, each in enumerate(plan.conditions)])

    def _flags(self, conditions: Mapping[int, Expr]) -> dict[int, Partial]:
        flags = {}
        for index, condition in conditions.items():
            with suppress(UnmergeableError):
                flags[index] = self._flag(condition)
        return flags

    def _flag(self, condition: Expr) -> Partial:
        if not self.files.is_own(condition):
            raise UnmergeableError("it runs code of its own")
        return self._partials.of(Scan(), count_if(condition))

    def _on_groups(self, part: Expr) -> Query:
        if part.op != "subquery" or not reads_data(part.value.rows):
            raise UnmergeableError(ACROSS_ROWS)
        return Query(select(*group(part.value.rows, [], [part.value.measure])))

    def _recipe(self, part: Expr) -> Recipe:
        rows, measure, _ = part.value if part.op == "subquery" else Subquery(Scan(), part)
        (measure,) = unwrap([measure], ["speculation"])
        if "flagged" in measure.ops:
            raise UnmergeableError(ACROSS_ROWS)
        merges = {each: as_partials(each) for each in find([measure], "aggregate")}
        (value,) = substitute([measure], {each: merge.value for each, merge in merges.items()})
        unless = logic.any_of(merge.unless for merge in merges.values())
        partials = {each: self._partials.of(rows, each) for each in find([value, unless], "aggregate")}
        merged = {each: combined(each, column(partial.name, each.type)) for each, partial in partials.items()}
        value, unless = unwrap(substitute([value, unless], merged))
        if value.ops & {"lookup", "subquery", "foreign"}:
            raise UnmergeableError("only the whole table gives it")
        if self.backend.session is not None:
            try:
                on_state({}, self.backend.time_zone).backend.require_supported([value])
            except UnsupportedExpressionError:
                raise UnmergeableError("only Spark can run it") from None
        return Recipe(value, unless, list(partials.values()))

    def _follow(self, recipes: Mapping[Expr, Recipe]) -> dict[Expr, Any]:
        table = pl.DataFrame(
            {each.name: self._partials.values(each) for one in recipes.values() for each in one.partials}
        )
        plan = Plan([each for recipe in recipes.values() for each in recipe[:2]], reason="merge the files' figures")
        values = on_state({None: table}, self.backend.time_zone).measure(plan)
        return {part: values[recipe.value] for part, recipe in recipes.items() if not values[recipe.unless]}

    def sample(self, plan: Plan, into: Callable[[Relation], Query]) -> tuple[Any, bool]:
        """Reads the new files that have failures and, for a check that fails in none of them, one old file."""
        flags = self._flags(dict(enumerate(plan.conditions)))
        if len(flags) < len(plan.conditions) or not self._has_measured:
            return super().sample(plan, into)
        with self.unchanged():
            self._partials.update(flags.values(), (), {})
            failing = [frozenset((self._partials.values(each) > 0).arg_true().to_list()) for each in flags.values()]
            chosen = frozenset(n for files in failing for n in files & self._partials.new)
            for files in failing:
                chosen |= set() if files & chosen else set(sorted(files)[:1])
            subset = self.files.subset(chosen.union(*(self._partials.around(each, chosen) for each in flags.values())))
            listed = ", ".join(str(position) for position, n in enumerate(subset.files) if n in chosen)

            def of_chosen(rows: Relation) -> Query:
                is_all = len(chosen) == len(subset.files)
                return into(rows if is_all else Filter(rows, sql(f":file IN ({listed})", file=subset.position)))

            answer, _ = subset.runner.stream(replace(plan, rows=Scan(), reason=subset.reason(plan.reason)), of_chosen)
        return answer, all(files <= chosen for files in failing)

    def reasons_to_read_all(
        self, condition: Expr | None, measures: Sequence[Expr], queries: Sequence[Query]
    ) -> list[str]:
        """Why a check with this condition, these measures and these queries has no mergeable form, if it has none."""
        return list(dict.fromkeys(self._reasons(condition, measures, queries)))

    def _reasons(self, condition: Expr | None, measures: Sequence[Expr], queries: Sequence[Query]) -> Iterator[str]:
        def refusal(step: Callable[[Any], object], subject: object) -> list[str]:
            try:
                step(subject)
            except UnmergeableError as error:
                return [str(error)]
            return []

        if condition is not None:
            yield from refusal(self._flag, condition)
        for query in queries:
            yield from refusal(self._groupings.plan, query)
        for part in parts_of(unwrap(measures, ["speculation"])):
            is_of_data = part.op != "subquery" or reads_data(part.value.rows)
            if is_of_data and refusal(lambda each: self._groupings.plan(self._on_groups(each)), part):
                yield from refusal(self._recipe, part)

    @property
    def new_files(self) -> int:
        return len(self._partials.new)

    def save(self) -> None:
        """Store the state, if it has changed. Every figure in it is of files that were then seen to be unchanged."""
        if self._has_measured:
            tables, known = (
                {FILES: self._partials.table().hstack(self.files.footers()), **self._groupings.tables},
                self._state.state,
            )
            if (
                known.context != self._context
                or list(known.sensitive) != self._marked
                or tables.keys() != known.tables.keys()
                or not tables[FILES].equals(known.tables[FILES])
            ):
                self._state.save(State(self._context, tables, self._marked))
