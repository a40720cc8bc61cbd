"""Groupings of the whole table, merged from stored groups. They serve `group-by` and distinct counts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from sparkdq.backends.polars.types import to_polars
from sparkdq.exceptions import UnsupportedExpressionError
from sparkdq.incremental.files import Files, on_state
from sparkdq.incremental.lineage import ACROSS_ROWS, UnmergeableError, keeps_columns, trace
from sparkdq.incremental.merges import ROUNDING, as_partials, combined, require_storable
from sparkdq.incremental.partials import SENSITIVE, Partials
from sparkdq.incremental.ranges import MODULUS
from sparkdq.plan.queries import AsFrame, Query
from sparkdq.plan.relations import Aggregate, Join, Limit, OneRow, Relation, Rows, Scan, Select
from sparkdq.plan.staging import group, narrow, select, stage
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE, TRUE, column, find
from sparkdq.sql.expression import replace as substitute

MOST_GROUPS = {"polars": 5_000_000, "spark": 200_000}
"""On Spark, the groups have to come to the driver."""
MOST_BY_FILE = 200_000
"""Up to so many rows, each file keeps groups of its own. Beyond, they are merged, and a removed file costs a read."""
_BATCH = "batch"


class Grouping(NamedTuple):
    name: str
    rows: Relation
    keys: Sequence[Expr]
    partials: Sequence[Expr]
    merged: Relation
    """The grouping, from the stored table of that name."""
    inexact: Relation | None
    """The groups whose figures a full run might round otherwise."""

    @property
    def stored(self) -> list[Expr]:
        return _columns([*self.keys, *self.partials])

    def regrouped(self, rows: Relation) -> tuple[Relation, Sequence[Expr]]:
        keys, values = self.stored[: len(self.keys)], self.stored[len(self.keys) :]
        return group(rows, keys, list(map(combined, self.partials, values)))


def _columns(values: Sequence[Expr]) -> list[Expr]:
    return [column(str(n), each.type) for n, each in enumerate(values)]


class Groupings:
    """Groups are stored in batches of files. A batch is named by the sum of its files' ids, so it goes with any."""

    def __init__(self, files: Files, partials: Partials, stored: Mapping[str, pl.DataFrame]) -> None:
        self._files, self._partials, self._stored = files, partials, stored
        self.tables: dict[str, pl.DataFrame] = {}
        """Those that this run has used. One with no columns stands for too many groups."""

    def plan(self, query: Query) -> tuple[Query, list[Grouping]]:
        """The query on stored groups, and those. Raises `UnmergeableError`, and reads no data file."""
        found: list[Grouping] = []

        def on_groups(rows: Relation) -> Relation:
            if isinstance(rows, Scan):
                raise UnmergeableError(ACROSS_ROWS if rows.dataset is None else f'it reads all of "{rows.dataset}"')
            if isinstance(rows, OneRow | Rows):
                return rows
            if isinstance(rows, Aggregate) and rows.keys and _is_row_by_row(rows.input):
                found.append(self._grouping(rows))
                return found[-1].merged
            if isinstance(rows, Join):
                return replace(rows, input=on_groups(rows.input), other=on_groups(rows.other))
            return replace(rows, input=on_groups(rows.input))

        merged = replace(query, input=on_groups(query.input))
        if any(self._is_too_large(each.name) for each in found):
            raise UnmergeableError("it has too many groups to store")
        if self._files.backend.session is not None:
            embedded = on_state({each.name: _empty(each) for each in found}, self._files.backend.time_zone).backend
            try:
                embedded.frame(merged.input)
            except UnsupportedExpressionError:
                raise UnmergeableError("only Spark can run it") from None
        return merged, found

    def _is_too_large(self, name: str) -> bool:
        if (table := self.tables.get(name, self._stored.get(name))) is None or table.columns != ["too large"]:
            return False
        self.tables[name] = table
        return True

    def _grouping(self, step: Aggregate) -> Grouping:
        if step.mostly_unique:
            raise UnmergeableError(ACROSS_ROWS)
        merges = [as_partials(each) for _, each in step.measures]
        keys = list(dict.fromkeys(key for _, key in step.keys))
        partials = find([each for merge in merges for each in merge], "aggregate")
        lineage = trace(step.input)
        for value in (*keys, *(each for each in partials if each.value != "count_if")):
            require_storable(value.type)
            if not self._files.is_public(value, lineage):
                raise UnmergeableError(SENSITIVE)
        name = self._files.name_of(step.input, keys, partials)
        grouping = Grouping(name, step.input, keys, partials, Scan(name), None)
        rows, values = grouping.regrouped(Scan(name))
        known = dict(zip([*keys, *partials], values, strict=True))
        wanted = [*(key for _, key in step.keys), *(merge.value for merge in merges)]
        staged, (unless, *columns) = stage(rows, substitute([logic.any_of(m.unless for m in merges), *wanted], known))
        merged = Select(staged, tuple(zip((name for name, _ in (*step.keys, *step.measures)), columns, strict=True)))
        return grouping._replace(merged=merged, inexact=None if unless is FALSE else narrow(staged, unless))

    def answer(self, query: Query) -> Any:
        """Raises `UnmergeableError` if there turn out to be too many groups."""
        merged, groupings = self.plan(query)
        for each in groupings:
            if each.name not in self.tables:
                self._update(each)
        tables: dict[str | None, pl.DataFrame] = {each.name: self.tables[each.name] for each in groupings}
        doubts = [Query(select(Limit(each.inexact, 1), [TRUE])) for each in groupings if each.inexact]
        answer, *inexact = on_state(tables, self._files.backend.time_zone).answers(merged, *doubts)
        if any(inexact):
            raise UnmergeableError(ROUNDING)
        return answer

    def _update(self, grouping: Grouping) -> None:
        name, stored = grouping.name, self._stored.get(grouping.name)
        members: dict[int | None, list[int]] = defaultdict(list)
        for n, batch in enumerate(self._partials.get(name, pl.UInt64()).to_list()):
            members[batch].append(n)
        whole = [batch for batch, files in members.items() if stored is not None and batch == self._batch(files)]
        table = (
            _empty(grouping)
            if stored is None
            else stored.filter(pl.col(_BATCH).is_in(pl.Series(whole, dtype=pl.UInt64).implode()))
        )
        if missing := self._files.all.difference(*(members[batch] for batch in whole)):
            table = pl.concat([table, self._read(grouping, missing)])
            if table.height > MOST_BY_FILE and len(missing) < len(self._files.all):
                table = self._in_one_batch(grouping, table)
        self._require_few(grouping, table)
        self.tables[name] = table

    def _read(self, grouping: Grouping, files: Collection[int]) -> pl.DataFrame:
        subset, wanted = self._files.subset(files), [*grouping.keys, *grouping.partials]
        rows, values = group(grouping.rows, grouping.keys, grouping.partials)
        limited = Limit(rows, self._most + 1)
        found = subset.frame(subset.runner.answers(subset.query(limited, values, "find the groups"))[0], wanted)
        self._require_few(grouping, found)
        if len(files) == 1 or found.height * len(files) > MOST_BY_FILE:
            return self._labelled(grouping, found, files)
        rows, (position, *own) = group(grouping.rows, [subset.position, *grouping.keys], grouping.partials)
        (answer,) = subset.runner.answers(subset.query(rows, [*own, position], "find each file's groups"))
        found, ids = subset.frame(answer, [*wanted, position]), pl.Series(self._files.ids, dtype=pl.UInt64)
        self._partials.put(grouping.name, ids, files)
        last = found.columns[-1]
        return found.drop(last).with_columns(ids.gather(list(subset.files)).gather(found[last]).alias(_BATCH))

    def _in_one_batch(self, grouping: Grouping, table: pl.DataFrame) -> pl.DataFrame:
        query = AsFrame(select(*grouping.regrouped(Scan())))
        (merged,) = on_state({None: table}, self._files.backend.time_zone).answers(query)
        return self._labelled(
            grouping, merged.rename(dict(zip(merged.columns, table.columns, strict=False))), self._files.all
        )

    def _labelled(self, grouping: Grouping, groups: pl.DataFrame, files: Collection[int]) -> pl.DataFrame:
        batch = self._batch(files)
        self._partials.put(grouping.name, pl.repeat(batch, len(self._files.ids), dtype=pl.UInt64, eager=True), files)
        return groups.with_columns(pl.lit(batch, pl.UInt64).alias(_BATCH))

    def _batch(self, files: Collection[int]) -> int:
        return sum(self._files.ids[n] for n in files) % MODULUS

    @property
    def _most(self) -> int:
        return MOST_GROUPS["polars" if self._files.backend.session is None else "spark"]

    def _require_few(self, grouping: Grouping, groups: pl.DataFrame) -> None:
        if groups.height > self._most:
            self.tables[grouping.name] = pl.DataFrame(schema={"too large": pl.Boolean})
            raise UnmergeableError("it has too many groups to store")


def _empty(grouping: Grouping) -> pl.DataFrame:
    return pl.DataFrame(schema={**{each.value: to_polars(each.type) for each in grouping.stored}, _BATCH: pl.UInt64})


def _is_row_by_row(rows: Relation) -> bool:
    try:
        return trace(rows).keys is None and keeps_columns(rows)
    except UnmergeableError:
        return False
