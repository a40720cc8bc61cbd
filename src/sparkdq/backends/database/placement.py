"""Decide where each step of a plan runs. This reads nothing.

A step runs in a database if its input does, and the dialect has exact SQL for it. The steps above it are embedded,
and as much of their work as possible is still done in the database.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from sparkdq.backends.database.connection import Database
from sparkdq.backends.database.flags import columns_read, conditions_of, inlined
from sparkdq.backends.database.keys import can_send, only_matching
from sparkdq.backends.database.leaves import Fetch, Send
from sparkdq.backends.database.statements import Datasets, columns_of, expressions_of
from sparkdq.backends.database.stored import RemoteStored
from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.dialect import InexactError
from sparkdq.plan.relations import (
    Aggregate,
    Extend,
    Filter,
    Flag,
    Join,
    OneRow,
    Relation,
    Rows,
    Scan,
    Select,
    computed,
    named,
    only_adds_columns,
)
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.expression import FALSE, TRUE, column
from sparkdq.sql.functions.aggregates import count_if

MOST_SENT = 2_000_000
"""The most rows that are expected to go into a statement as constants."""


class Placement:
    def __init__(
        self,
        datasets: Datasets,
        compiler: Callable[[Database], Compile],
        estimate: Callable[[str | None], float],
        computes_there: bool = True,
    ) -> None:
        self._datasets, self._compiler, self._estimate = datasets, compiler, estimate
        self._computes_there = computes_there
        """If not, the database only gives columns."""
        self.reasons: dict[str, None] = {}
        """What kept steps out of a database."""

    def is_exact(self, database: Database, values: Iterable[Expr]) -> bool:
        try:
            for value in values:
                if value.op != "column":
                    self._compiler(database)(database.dialect.in_steps(value))
        except InexactError as error:
            self.reasons[f"{database.dialect.name} has no exact SQL for {error}"] = None
            return False
        return self._computes_there

    def place(self, rows: Relation) -> Relation:
        """The same rows, with each largest part that a database can run as a `Fetch`."""
        if isinstance(rows, Scan):
            stored = self._datasets[rows.dataset]
            table = stored.table if isinstance(stored, RemoteStored) else None
            return Fetch(database=table.database, rows=rows) if table else rows
        if isinstance(rows, OneRow | Rows):
            return rows
        step = replace(rows, input=self.place(rows.input))
        if isinstance(step, Join):
            return self._join(replace(step, other=self.place(step.other)))
        if isinstance(below := step.input, Fetch) and self._runs_there(step, below):
            return replace(below, rows=replace(step, input=below.rows))
        match step:
            case Filter(_, condition):
                return replace(step, input=self.narrowed(step.input, condition))
            case Aggregate(keys=()):
                return self._totals(replace(step, input=self.flags_embedded(step.input)))
        return replace(step, input=self.flags_embedded(step.input))

    def _runs_there(self, step: Relation, below: Fetch) -> bool:
        if isinstance(step, Aggregate) and not all(self._can_group(below.database, key) for _, key in step.keys):
            return False
        return self.is_exact(below.database, inlined(expressions_of(step), conditions_of(below.rows)))

    def _can_group(self, database: Database, key: Expr) -> bool:
        return self.is_exact(database, [Expr("=", [key, key], TRUE.type)])

    def flags_embedded(self, rows: Relation) -> Relation:
        """Placed rows, for an embedded step that reads their flags. The database still computes what it can."""
        if isinstance(rows, Fetch) and isinstance(flag := rows.rows, Flag):
            rows = Flag(replace(rows, rows=flag.input), flag.conditions)
        if not isinstance(rows, Flag) or (source := _source_of(rows)) is None:
            return rows
        there = [each for each in rows.conditions if each.args and self.is_exact_on(source, each)]
        extended = _with_source(rows.input, replace(source, rows=Extend(source.rows, named(there))))
        conditions = (computed(each) if each in there else each for each in rows.conditions)
        return Flag(extended, tuple(conditions)) if there else rows

    def with_exact_flags(self, rows: Relation) -> Fetch | None:
        """Placed rows as their database has them. An expression that reads an embedded flag is not exact on those."""
        if (source := _source_of(rows)) is None or source is rows:
            return source
        return replace(source, rows=Flag(source.rows, tuple(conditions_of(rows))))

    def is_exact_on(self, source: Fetch, *values: Expr) -> bool:
        is_there = columns_read(values) <= columns_of(source.rows, self._datasets).keys()
        return is_there and self.is_exact(source.database, values)

    def narrowed(self, rows: Relation, condition: Expr) -> Relation:
        """Placed rows, less some or all of those on which the condition is not true. Their flags are embedded."""
        rows = self.flags_embedded(rows)
        if (source := _source_of(rows)) is None or _has_window(rows):
            return rows
        needed = self._implied_by(inlined([condition], conditions_of(rows))[0], source)
        return rows if needed is TRUE else _with_source(rows, replace(source, rows=Filter(source.rows, needed)))

    def _implied_by(self, condition: Expr, source: Fetch) -> Expr:
        """A condition that the database can test, and that is true wherever this one is."""
        if self.is_exact_on(source, condition):
            return condition
        if condition.op == "several":
            return self._implied_by(logic.any_of(condition.args), source)
        negated = condition.op == "not"
        inner = condition.args[0] if negated else condition
        if inner.op not in ("and", "or"):
            return TRUE
        parts = (self._implied_by(logic.negate(each) if negated else each, source) for each in inner.args)
        return logic.all_of(parts) if (inner.op == "and") != negated else logic.any_of(parts)

    def _totals(self, step: Aggregate) -> Relation:
        """Take in the database the measures that it can, and count there the rows that no embedded check concerns."""
        if (source := _source_of(step.input)) is None or not self._computes_there:
            return step
        flags = conditions_of(step.input)
        inexact = [each for each in flags if not self.is_exact_on(source, each)]
        concerned = self._implied_by(logic.any_of(inexact), source)
        can_split = concerned is not TRUE and not _has_window(step.input)
        exact_flags = [FALSE if each in inexact else each for each in flags]
        there, here, split = {}, {}, {}
        for name, measure in step.measures:
            if self.is_exact_on(source, whole := inlined([measure], flags)[0]):
                there[name] = whole
            elif can_split and measure.value == "count_if" and measure.ops <= {"aggregate", "flagged", "and", "not"}:
                test = logic.all_of([logic.negate(logic.is_true(concerned)), *inlined(measure.args, exact_flags)])
                there[f"{name}_there"], split[name] = count_if(test), measure
            else:
                here[name] = measure
        if not there:
            return step
        totals: Relation = replace(source, rows=Aggregate(source.rows, (), tuple(there.items())))
        for rows, measures in ((step.input, here), (self.narrowed(step.input, concerned), split)):
            totals = Join(totals, Aggregate(rows, (), tuple(measures.items())), on=()) if measures else totals
        columns = {name: column(name, measure.type) for name, measure in step.measures}
        for name in split:
            columns[name] = sql(":a + :b", a=columns[name], b=column(f"{name}_there", columns[name].type))
        return Select(totals, tuple(columns.items()))

    def _join(self, join: Join) -> Relation:
        """Across two places, the smaller side goes to the larger, or at least its keys do."""
        ours, theirs = join.input, join.other
        tests = [*(Expr("=", pair, TRUE.type) for pair in join.on), *expressions_of(join)]
        if isinstance(ours, Fetch) and self.is_exact(ours.database, tests):
            if isinstance(theirs, Fetch) and theirs.database is ours.database:
                return replace(ours, rows=replace(join, input=ours.rows, other=theirs.rows))
            columns = columns_of(theirs, self._datasets)
            if self._is_smaller(theirs, ours) and columns and all(map(can_send, columns.values())):
                sent = Send(rows=theirs, columns=tuple(columns.items()))
                return replace(ours, rows=replace(join, input=ours.rows, other=sent))
            self.reasons["a join with rows from elsewhere that cannot be sent"] = None
        elif isinstance(theirs, Fetch) and self._is_smaller(ours, theirs) and self._computes_there:
            return replace(join, other=only_matching(join, theirs, self._datasets))
        return join

    def _is_smaller(self, one: Relation, other: Relation) -> bool:
        return self._rows(one) <= min(self._rows(other), MOST_SENT)

    def _rows(self, rows: Relation) -> float:
        """At most about how many."""
        match rows:
            case Fetch() | Send():
                return self._rows(rows.rows)
            case Scan(dataset):
                return self._estimate(dataset)
            case Rows():
                return len(rows.values)
            case OneRow() | Aggregate(keys=()):
                return 1
            case Join(how="full"):
                return self._rows(rows.input) + self._rows(rows.other)
        return self._rows(rows.input)


def _below(rows: Relation) -> Sequence[Relation]:
    """The steps that only add columns, from the top, and then the rows that they add them to."""
    return [rows, *_below(rows.input)] if only_adds_columns(rows) else [rows]


def _source_of(rows: Relation) -> Fetch | None:
    return source if isinstance(source := _below(rows)[-1], Fetch) else None


def _with_source(rows: Relation, source: Fetch) -> Relation:
    return replace(rows, input=_with_source(rows.input, source)) if isinstance(rows, Extend | Flag | Join) else source


def _has_window(rows: Relation) -> bool:
    return any("window" in value.ops for step in _below(rows) for value in expressions_of(step))
