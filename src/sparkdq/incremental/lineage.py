"""Which other rows a value depends on. Only what stays within a row, or within a key, can be stored by file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sparkdq.plan.relations import Aggregate, Extend, Filter, Join, Relation, Scan, Select, steps
from sparkdq.sql import Expr
from sparkdq.sql.expression import find, replace

ACROSS_ROWS = "it compares rows across the whole table"


class UnmergeableError(Exception):
    """Says why something has to be worked out from all the files."""


class Lineage(NamedTuple):
    """What is known of a relation that is made from the data under test."""

    columns: Mapping[str, Expr]
    """The columns that it has computed, in terms of the data's own."""
    keys: frozenset[Expr] | None = None
    """Each of its rows depends only on data rows that agree in all of these. None if it depends on one row alone."""
    is_grouped: bool = False

    def resolve(self, value: Expr) -> Expr:
        known = {each: self.columns[each.value] for each in find([value], "column") if each.value in self.columns}
        return replace([value], known)[0]

    def within(self, keys: Iterable[Expr]) -> Lineage:
        if not (shared := frozenset(keys) if self.keys is None else self.keys.intersection(keys)):
            raise UnmergeableError(ACROSS_ROWS)
        return self._replace(keys=shared)


def reads_data(rows: Relation) -> bool:
    return any(step == Scan() for step in steps(rows) if isinstance(step, Scan))


def keeps_columns(rows: Relation) -> bool:
    """Whether a column that is added to the data reaches the top, or the first grouping on the way."""
    while isinstance(rows, Filter | Extend | Join | Aggregate):
        rows = rows.input
    return isinstance(rows, Scan)


def trace(rows: Relation) -> Lineage:
    """Raises `UnmergeableError` if a row may depend on any other."""
    match rows:
        case Scan(None):
            return Lineage({})
        case Filter():
            return trace(rows.input)
        case Extend(_, columns) | Select(_, columns):
            if any("window" in value.ops for _, value in columns):
                # Among rows that tie, which comes first may differ from run to run.
                raise UnmergeableError("it puts rows in order")
            below = trace(rows.input)
            kept = below.columns if isinstance(rows, Extend) else {}
            return below._replace(columns={**kept, **{name: below.resolve(value) for name, value in columns}})
        case Aggregate(_, keys):
            below = trace(rows.input)
            resolved = {name: below.resolve(key) for name, key in keys}
            return below.within(resolved.values())._replace(columns=resolved, is_grouped=True)
        case Join(_, other, on, how=how) if how != "full":
            ours = trace(rows.input)
            if not reads_data(other):
                return ours
            theirs = trace(other)
            shared = [key for left, right in on if (key := ours.resolve(left)) is theirs.resolve(right)]
            return ours.within(theirs.within(shared).keys or ())
    raise UnmergeableError(ACROSS_ROWS)
