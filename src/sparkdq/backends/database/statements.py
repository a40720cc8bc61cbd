"""Relations as SELECT statements. Each step selects only the columns that are read above it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from sparkdq.backends.database.flags import columns_read, conditions_of, counted_by_flags, inlined
from sparkdq.backends.database.leaves import Fetch, Send
from sparkdq.backends.database.stored import RemoteStored
from sparkdq.backends.polars.stored import PolarsStored
from sparkdq.backends.sql.common.dialect import Compile, quoted
from sparkdq.plan import relations as plan
from sparkdq.plan.staging import MAX_DEPTH, stage
from sparkdq.sql import DataType, Expr
from sparkdq.sql.expression import column
from sparkdq.sql.types import BOOLEAN

Datasets = Mapping[str | None, PolarsStored]
_LONG = 2_000
IS_ODD = column("_dq_odd", BOOLEAN)
"""A column of any scan: whether the row has an odd value in one of the columns that its statement watches."""


def columns_of(rows: plan.Relation, datasets: Datasets) -> dict[str, DataType]:
    """The columns of a relation. Those of an embedded dataset itself are left out, as no statement reads them."""
    match rows:
        case Fetch():
            return columns_of(rows.rows, datasets)
        case Send():
            return dict(rows.columns)
        case plan.Scan(name) if isinstance(stored := datasets[name], RemoteStored):
            return {name: type for name, (_, type) in stored.fields.items()}
        case plan.Scan() | plan.OneRow():
            return {}
        case plan.Rows():
            return {each.value: each.type for each in rows.columns}
        case plan.Select(_, columns):
            return {name: value.type for name, value in columns}
        case plan.Aggregate(_, keys, measures):
            return {name: value.type for name, value in (*keys, *measures)}
        case plan.Extend(_, columns):
            return columns_of(rows.input, datasets) | {name: value.type for name, value in columns}
        case plan.Join(how="left" | "full"):
            return columns_of(rows.input, datasets) | columns_of(rows.other, datasets)
    return columns_of(rows.input, datasets)


def expressions_of(step: plan.Relation) -> list[Expr]:
    """What a step itself computes."""
    match step:
        case plan.Filter(_, condition):
            return [condition]
        case plan.Extend(_, columns) | plan.Select(_, columns):
            return [value for _, value in columns]
        case plan.Aggregate(_, keys, measures):
            return [value for _, value in (*keys, *measures)]
        case plan.Join(on=on, provided=provided):
            return [*(key for pair in on for key in pair), *([] if provided is None else [provided])]
        case plan.Flag(_, conditions):
            return list(conditions)
    return []


class Statement:
    """Writes one statement, and notes which of each dataset's columns it reads."""

    def __init__(self, compile: Compile, datasets: Datasets, constants: Callable[[Send], str]) -> None:
        self.compile, self._datasets, self._constants = compile, datasets, constants
        self.read: dict[RemoteStored, set[str]] = {}
        self.watched: dict[RemoteStored, set[str]] = {}
        """The columns that `IS_ODD` is to cover."""
        self._shared: dict[plan.Relation, str] = {}

    def whole(self, rows: plan.Relation, needed: Collection[str]) -> str:
        """As `select`, but a grouping or a full join that the plan has more than once is computed once."""
        costly = Counter(step for step in plan.steps(rows) if _is_costly(step))
        definitions: list[str] = []
        for step in (step for step, uses in costly.items() if uses > 1):
            sql, name = self.select(step, list(columns_of(step, self._datasets))), f"_dq_shared_{len(definitions)}"
            self._shared[step] = name
            definitions.append(f"{name} AS ({sql})")
        sql, self._shared = self.select(rows, needed), {}
        return f"WITH {', '.join(definitions)} {sql}" if definitions else sql

    def select(self, rows: plan.Relation, needed: Collection[str]) -> str:
        if self._shared and _is_costly(rows) and rows in self._shared:
            return f"SELECT {_listed(map(quoted, needed))} FROM {self._shared[rows]}"
        match rows:
            case Send():
                return self._constants(rows)
            case plan.Scan(dataset):
                return self._scan(dataset, needed)
            case plan.Flag():
                return self.select(rows.input, needed)
            case plan.Filter(_, condition):
                (test,), source = self.over(rows.input, [condition], needed)
                return f"SELECT {_listed(map(quoted, needed))} FROM {source} WHERE {test}"
            case plan.Limit(_, count):
                return f"SELECT * FROM ({self.select(rows.input, needed)}) AS t LIMIT {count}"
            case plan.Extend(_, columns) if any(self.compile.dialect.in_steps(each) is not each for _, each in columns):
                below, values = stage(rows.input, [self.compile.dialect.in_steps(each) for _, each in columns])
                return self.select(plan.Extend(below, tuple(zip(dict(columns), values, strict=True))), needed)
            case plan.Extend(_, columns) | plan.Select(_, columns):
                own = {name: value for name, value in columns if name in needed}
                kept = [name for name in needed if name not in own]
                texts, source = self.over(rows.input, list(own.values()), kept)
                fence = self.compile.dialect.fence if _must_stay_apart(rows, texts) else ""
                return f"SELECT {_listed([*map(quoted, kept), *map(_aliased, texts, own)])} FROM {source}{fence}"
            case plan.Aggregate():
                return self._aggregate(rows, needed)
            case plan.Join():
                return self._join(rows, needed)
        raise AssertionError("The placement keeps other steps embedded.")

    def over(self, rows: plan.Relation, values: Sequence[Expr], also: Iterable[str] = ()) -> tuple[list[str], str]:
        """The SQL of some values, and what follows FROM for them."""
        values = inlined(values, conditions_of(rows))
        return list(map(self.compile, values)), f"({self.select(rows, sorted({*columns_read(values), *also}))}) AS t"

    def _scan(self, dataset: str | None, needed: Collection[str]) -> str:
        stored = self._datasets[dataset]
        assert isinstance(stored, RemoteStored)
        assert stored.table is not None
        texts = {name: stored.fields[name][0] for name in needed if name != IS_ODD.value}
        self.read.setdefault(stored, set()).update(texts)
        if IS_ODD.value in needed:
            texts[IS_ODD.value] = stored.has_odd_value(self.watched[stored])
        return f"SELECT {_listed(map(_aliased, texts.values(), texts))} FROM {stored.table.source}"

    def _aggregate(self, step: plan.Aggregate, needed: Collection[str]) -> str:
        measures = {name: value for name, value in step.measures if name in needed}
        if step.by_flags:
            return self.select(counted_by_flags(step), list(measures))
        wanted = dict(step.keys) | measures
        texts, source = self.over(step.input, list(wanted.values()))
        groups = f" GROUP BY {', '.join(str(n + 1) for n in range(len(step.keys)))}" if step.keys else ""
        return f"SELECT {', '.join(map(_aliased, texts, wanted)) or 'count(*)'} FROM {source}{groups}"

    def _join(self, join: plan.Join, needed: Collection[str]) -> str:
        read = {*needed, *columns_read(expressions_of(join))}
        theirs = read & columns_of(join.other, self._datasets).keys()
        left, right = self.select(join.input, sorted(read - theirs)), self.select(join.other, sorted(theirs))
        same = self.compile.dialect.same if join.nulls_match else lambda one, two, _: f"{one} = {two}"
        tests = [same(self.compile(ours), self.compile(other), ours.type) for ours, other in join.on]
        match = " AND ".join([*tests, *([] if join.provided is None else [self.compile(join.provided)])]) or "true"
        start = f"SELECT {_listed(map(quoted, needed))} FROM ({left}) AS l"
        if join.how in ("anti", "semi"):
            exists = "NOT EXISTS" if join.how == "anti" else "EXISTS"
            return f"{start} WHERE {exists} (SELECT 1 FROM ({right}) AS r WHERE {match})"
        return f"{start} {join.how.upper()} JOIN ({right}) AS r ON {match}"


def _is_costly(step: plan.Relation) -> bool:
    return bool(step.keys) if isinstance(step, plan.Aggregate) else isinstance(step, plan.Join) and step.how == "full"


def _must_stay_apart(step: plan.Relation, texts: Sequence[str]) -> bool:
    """A step that is merged into the next is written out again for each use, but one that is not runs on one core."""
    if not isinstance(step, plan.Extend) or all(each.depth < MAX_DEPTH for _, each in step.columns):
        return False
    return isinstance(step.input, plan.Extend) or any(len(text) > _LONG for text in texts)


def _aliased(sql: str, name: str) -> str:
    return f"{sql} AS {quoted(name)}"


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(columns) or "1 AS _dq_one"
