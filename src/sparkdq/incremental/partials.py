"""Partial results, one for each file. Each has a stamp, which tells whether it still holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from sparkdq.backends.polars.types import to_polars
from sparkdq.incremental.files import Files, Subset
from sparkdq.incremental.lineage import ACROSS_ROWS, UnmergeableError, keeps_columns, trace
from sparkdq.incremental.ranges import MODULUS, Ranges, range_measures
from sparkdq.incremental.state import ID
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Aggregate, Extend, Filter, Join, Relation, Scan, flagged, steps
from sparkdq.plan.staging import group, stage
from sparkdq.sql import Expr, sql, types
from sparkdq.sql.expression import FALSE, column, find
from sparkdq.sql.expression import replace as substitute
from sparkdq.sql.functions.aggregates import count_if

SENSITIVE = "no value of a sensitive column is stored"
_OWNER = column("_dq_owner", types.INT)


class Partial(NamedTuple):
    """A count, an exact sum, a minimum or a maximum of each file's rows, or of the groups that begin in it."""

    name: str
    rows: Relation
    aggregate: Expr
    keys: frozenset[Expr] | None
    """If rows of other files can change it: the columns in which they agree with one of its own."""
    is_of_groups: bool = False


class Tally(NamedTuple):
    """Counts of flags that one pass took of several checks together."""

    checks: Sequence[Partial]
    files: frozenset[int]
    counts: Sequence[pl.Series]


class Partials:
    def __init__(self, files: Files, stored: pl.DataFrame | None) -> None:
        self._files = files
        self._ids = pl.DataFrame({ID: files.ids}, {ID: pl.UInt64})
        self._stored = self._ids if stored is None else self._ids.join(stored, on=ID, how="left", maintain_order="left")
        self._used: dict[str, pl.Series] = {}
        self._masks: dict[frozenset[int], pl.Series] = {}
        self._ranges: dict[frozenset[Expr], tuple[Ranges, pl.Series]] = {}
        self._zeros = pl.zeros(len(files.ids), pl.UInt64, eager=True)
        self.new = files.all if stored is None else _positions(~self._ids[ID].is_in(stored[ID].implode()))
        """The files that the state knows nothing of."""

    def table(self) -> pl.DataFrame:
        """What this run has used, so that nothing outlives the check that it was stored for."""
        return self._ids.with_columns(values.alias(name) for name, values in self._used.items())

    def of(self, rows: Relation, aggregate: Expr) -> Partial:
        """Raises `UnmergeableError` unless it can be stored. It reads no data file."""
        staged_rows, (staged,) = stage(rows, [aggregate])
        lineage = trace(staged_rows)
        name = self._files.name_of(staged_rows, staged)
        if aggregate.value != "count_if" and not self._files.is_public(staged, lineage):
            raise UnmergeableError(SENSITIVE)
        if not keeps_columns(staged_rows):
            raise UnmergeableError(ACROSS_ROWS)
        keys = lineage.keys
        if keys is not None:
            ranged = [key for key in keys if self._files.is_own(key) and range_measures(key)]
            if not (keys := frozenset(key for key in ranged if self._files.is_public(key, lineage))):
                raise UnmergeableError(SENSITIVE if ranged else ACROSS_ROWS)
        return Partial(name, rows, aggregate, keys, lineage.is_grouped)

    def get(self, name: str, dtype: pl.DataType) -> pl.Series:
        if name not in self._used:
            stored = self._stored.get_column(name, default=None)
            self._used[name] = self._zeros.clear(len(self._zeros)).cast(dtype) if stored is None else stored
        return self._used[name]

    def put(self, name: str, values: pl.Series, files: Collection[int]) -> None:
        if (files := frozenset(files)) not in self._masks:
            self._masks[files] = self._zeros.cast(pl.Boolean).scatter(list(files), True)
        self._used[name] = values.zip_with(self._masks[files], self.get(name, values.dtype))

    def values(self, partial: Partial) -> pl.Series:
        return self.get(partial.name, to_polars(partial.aggregate.type))

    def stale(self, name: str, stamps: pl.Series) -> frozenset[int]:
        """The files whose figure is missing, or was stored under another stamp."""
        return _positions(self.get(f"{name} stamp", pl.UInt64()).ne_missing(stamps))

    def store(self, name: str, values: pl.Series, stamps: pl.Series, files: Collection[int]) -> None:
        self.put(name, values, files)
        self.put(f"{name} stamp", stamps, files)

    def stamps(self, partial: Partial) -> pl.Series:
        """For a figure of keys, a file's stamp changes when one of its neighbours comes or goes."""
        return self._zeros if partial.keys is None else self._ranges[partial.keys][1]

    def around(self, partial: Partial, files: frozenset[int]) -> frozenset[int]:
        """What must be read to work out a figure for these files."""
        return files if partial.keys is None else self._ranges[partial.keys][0].around(files)

    def update(
        self, partials: Iterable[Partial], together: Sequence[Expr], flags: Mapping[int, Partial]
    ) -> list[Tally]:
        """Work out what is stale. `together` are counts of the checks' `flags`, which their passes take as they go."""
        partials = list(dict.fromkeys(partials))
        self._find_ranges({each.keys for each in partials if each.keys} - self._ranges.keys())
        passes: dict[tuple[frozenset[int], Relation], dict[Partial, frozenset[int]]] = defaultdict(dict)
        for each in partials:
            if stale := self.stale(each.name, self.stamps(each)):
                passes[self.around(each, stale), each.rows][each] = stale
        tallies = []
        for (files, _), wanted in passes.items():
            own = {index: each for index, each in flags.items() if each in wanted}
            found = self.measure(files, list(wanted), together if len(own) > 1 else (), own)
            for (each, stale), values in zip(wanted.items(), found, strict=False):
                self.store(each.name, values, self.stamps(each), stale)
            if counts := found[len(wanted) :]:
                whole = files.intersection(*(wanted[each] for each in own.values()))
                tallies.append(Tally(list(own.values()), whole, counts))
        return tallies

    def _find_ranges(self, wanted: Collection[frozenset[Expr]]) -> None:
        bounds = {key: [self.of(Scan(), each) for each in range_measures(key) or ()] for keys in wanted for key in keys}
        if bounds:
            self.update((each for three in bounds.values() for each in three), (), {})
        ranges = {key: Ranges(*(self.values(each).to_list() for each in three)) for key, three in bounds.items()}
        ones = [1] * len(self._zeros)
        for keys in wanted:
            # Any one column of a key rules files out. This is the one that rules out the most.
            ranked = sorted(keys, key=lambda key: bounds[key][0].name)
            best = ranges[min(ranked, key=lambda key: sum(ranges[key].sums(ones))) if len(keys) > 1 else ranked[0]]
            self._ranges[keys] = best, pl.Series([n % MODULUS for n in best.sums(self._files.ids)], dtype=pl.UInt64)

    def measure(
        self,
        files: Collection[int],
        partials: Sequence[Partial],
        together: Sequence[Expr],
        flags: Mapping[int, Partial],
    ) -> list[pl.Series]:
        """One pass: each file's partials, which are all of the same rows, and then its counts of flags."""
        subset = self._files.subset(files)
        rows = partials[0].rows if partials else Scan()
        counts = {each: count_if(flagged([index])) for index, each in flags.items()}
        measures = [counts.get(each, each.aggregate) for each in partials]
        conditions = [flags[n].aggregate.args[0] if n in flags else FALSE for n in range(max(flags, default=-1) + 1)]
        measures += [only_flags(each, flags) for each in together]
        position = subset.position
        if partials and partials[0].is_of_groups:
            if _finds_nothing(subset, rows, measures):
                return [self._zeros.cast(pl.Int64)] * len(measures)
            if not position.is_literal:
                rows, position = _with_owner(rows, position), _OWNER

        def by_file(rows: Relation) -> Query:
            grouped, values = group(rows, [] if position.is_literal else [position], measures)
            return subset.query(grouped, [position, *values] if position.is_literal else values, "measure each file")

        if conditions:
            plan = Plan((), conditions, keeps_rows=True, reason=subset.reason("count the failures of each file"))
            answer, _ = subset.runner.stream(plan, by_file)
        else:
            (answer,) = subset.runner.answers(by_file(rows))
        found = subset.frame(answer, [position, *measures])
        ids = pl.Series(ID, [self._files.ids[n] for n in subset.files], pl.UInt64).gather(found["0"])
        aligned = self._ids.join(found.with_columns(ids), on=ID, how="left", maintain_order="left")
        columns = (aligned[str(n)] for n in range(1, len(measures) + 1))
        return [each.fill_null(0) if _is_count(one) else each for each, one in zip(columns, measures, strict=True)]


def only_flags(count: Expr, kept: Collection[int]) -> Expr:
    """A count of flags, where all but these are false."""
    return substitute(
        [count], {each: flagged(n for n in each.value if n in kept) for each in find([count], "flagged")}
    )[0]


def _is_count(measure: Expr) -> bool:
    return bool(measure.value == "count_if")


def _positions(mask: pl.Series) -> frozenset[int]:
    return frozenset(mask.arg_true().to_list()) if mask.any() else frozenset()


def _finds_nothing(subset: Subset, rows: Relation, measures: Sequence[Expr]) -> bool:
    """Whether a search for repeated keys counts none. That is far quicker than finding the file of each key."""
    if not (all(map(_is_count, measures)) and any(getattr(step, "mostly_unique", False) for step in steps(rows))):
        return False
    reason = subset.reason("look for repeated keys")
    return not any(subset.runner.measure(Plan(measures, rows=rows, reason=reason)).values())


def _with_owner(rows: Relation, position: Expr) -> Relation:
    """The groups, each with the first file that has a row of it. So each is counted in exactly one file."""
    if isinstance(rows, Aggregate):
        below = rows.input
        if trace(below).is_grouped:
            below, position = _with_owner(below, position), _OWNER
        owner = (_OWNER.value, sql("min(:position)", position=position))
        return Aggregate(below, rows.keys, (*rows.measures, owner))
    assert isinstance(rows, Filter | Extend | Join)
    return replace(rows, input=_with_owner(rows.input, position))
