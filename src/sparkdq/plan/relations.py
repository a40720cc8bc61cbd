"""A small relational algebra. It is all that a backend has to run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeGuard

from sparkdq.sql import DataType, Expr
from sparkdq.sql.expression import FALSE, column
from sparkdq.sql.schema import RESERVED_PREFIX
from sparkdq.sql.types import BIGINT, BOOLEAN

Named = tuple[tuple[str, Expr], ...]


@dataclass(frozen=True)
class Scan:
    dataset: str | None = None
    """A reference's name, or None for the data under test."""


@dataclass(frozen=True)
class OneRow:
    """For expressions that read no column."""


@dataclass(frozen=True, eq=False)
class Rows:
    """A small table of constants, maybe an empty one: text, numbers and booleans."""

    types: tuple[DataType, ...]
    values: tuple[tuple[Any, ...], ...]
    held: Any = None
    """In place of `values`: rows of any types that the engine has computed, as its own frame."""

    @property
    def columns(self) -> tuple[Expr, ...]:
        return tuple(column(f"{RESERVED_PREFIX}given_{index}", type) for index, type in enumerate(self.types))


@dataclass(frozen=True)
class Filter:
    input: Relation
    condition: Expr


@dataclass(frozen=True)
class Extend:
    input: Relation
    columns: Named


@dataclass(frozen=True)
class Select:
    input: Relation
    columns: Named


@dataclass(frozen=True)
class Aggregate:
    """A row for each distinct key; with no keys, exactly one row. Each measure is one `aggregate` node."""

    input: Relation
    keys: Named
    measures: Named
    mostly_unique: bool = False
    """For a search for repeated keys, which are few. A group of one row may be left out, unless a key is NULL."""
    reads_first: bool = False
    """Whether to read the keys before the pass that needs their groups."""
    by_flags: bool = False
    """Whether to group the rows by their flags first, and take the counts from those groups."""


@dataclass(frozen=True)
class Limit:
    """At most `count` of the rows, in no given order."""

    input: Relation
    count: int


@dataclass(frozen=True)
class Join:
    """The two sides share no column name. With no `on`, `other` is one row, which every input row gets."""

    input: Relation
    other: Relation
    on: tuple[tuple[Expr, Expr], ...]
    nulls_match: bool = False
    how: Literal["left", "anti", "semi", "full"] = "left"
    provided: Expr | None = None
    """For a semi join: what must also be true of a row and its match."""
    is_small: bool = False
    """Whether `other` is known to have few rows, though it is made from many."""
    reads_first: bool = False
    """Whether to read `other` before the pass that joins it."""


@dataclass(frozen=True)
class Flag:
    """Evaluates each condition once for each row. No condition may be NULL. `flagged` reads the results."""

    input: Relation
    conditions: tuple[Expr, ...]


@dataclass(frozen=True)
class Custom:
    """Users' Spark code. `mark(df, name)` gives `df` with a boolean column of that name."""

    input: Relation
    mark: Callable[[Any, str], Any]
    name: str


Relation = Scan | OneRow | Rows | Filter | Extend | Select | Aggregate | Limit | Join | Flag | Custom


@dataclass(frozen=True, eq=False)
class Native:
    """A user's own Spark aggregate Column."""

    column: Any

    def as_aggregate(self) -> Expr:
        return Expr("aggregate", [Expr("native", value=self)], value="native")


def flagged(indexes: Iterable[int]) -> Expr:
    """Whether any of these conditions of a `Flag` is true. Each backend packs them in its own way."""
    chosen = tuple(indexes)
    return Expr("flagged", (), BOOLEAN, chosen) if chosen else FALSE


FLAGS_PER_MASK = 50


def flag_masks(count: int) -> list[Expr]:
    """Which of a `Flag`'s conditions are true, as bits: the first 50 in the first mask, and so on."""
    batches = (range(start, min(start + FLAGS_PER_MASK, count)) for start in range(0, count, FLAGS_PER_MASK))
    return [Expr("flag_mask", (), BIGINT, batch) for batch in batches]


def several_flags(count: int) -> Expr:
    """Whether more than one of a `Flag`'s conditions is true."""
    return Expr("several_flags", (), BOOLEAN, count)


class _Name(str):
    """A column name that keeps its expression alive, so that a rebuilt plan gets the same serial numbers."""

    value: Expr


def name_of(value: Expr) -> str:
    """The name of the column that holds an expression once it has been computed."""
    name = _Name(f"{RESERVED_PREFIX}{value.serial}")
    name.value = value
    return name


def computed(value: Expr) -> Expr:
    return column(name_of(value), value.type)


def named(values: Iterable[Expr]) -> Named:
    return tuple((name_of(value), value) for value in dict.fromkeys(values))


def only_adds_columns(step: Relation) -> TypeGuard[Extend | Flag | Join]:
    """Whether a step has each of its input's rows once. A left join does, as the keys of a lookup are unique."""
    return isinstance(step, Extend | Flag) or (isinstance(step, Join) and step.how == "left")


def steps(relation: Relation) -> Iterator[Relation]:
    """A relation and all that it is made from, the sources first."""
    if not isinstance(relation, Scan | OneRow | Rows):
        yield from steps(relation.input)
    if isinstance(relation, Join):
        yield from steps(relation.other)
    yield relation


def transform(relation: Relation, change: Callable[[Relation, Any], Relation | None], context: object) -> Relation:
    """The relation with `change` applied to each step, the sources first. A step stays where `change` gives None."""
    if not isinstance(relation, Scan | OneRow | Rows):
        inputs = {name: getattr(relation, name) for name in ("input", "other") if hasattr(relation, name)}
        changed: dict[str, Any] = {name: transform(each, change, context) for name, each in inputs.items()}
        if any(changed[name] is not each for name, each in inputs.items()):
            relation = replace(relation, **changed)
    return change(relation, context) or relation
