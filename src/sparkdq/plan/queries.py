"""What a backend can be asked for: answers to queries, and rows with their errors."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sparkdq.plan.relations import Relation
from sparkdq.sql import Expr

ERRORS, PASSED, VALIDATED_AT = "_dq_errors", "_dq_passed", "_dq_validation_ts"
SOURCE = "_dq_source"
ERROR_FIELDS = ("check", "check-id", "severity")

HELD = "_dq_held"
"""On a saved failed row whose delivery was held back, what that delivery is known by."""
View = Literal["all", "passed", "failed", "warned"]
VIEW_COLUMNS: dict[View, tuple[str, ...]] = {
    "all": (PASSED, ERRORS),
    "passed": (),
    "failed": (ERRORS, PASSED, VALIDATED_AT),
    "warned": (ERRORS, VALIDATED_AT),
}
Layout = Sequence[tuple[int, str]]
"""Columns to show: each one's position, and its name."""


@dataclass(frozen=True)
class Query:
    """Asks for the rows of `input`, which are few, as tuples. Each subclass asks for something else."""

    input: Relation
    reason: str = field(default="", compare=False, kw_only=True)
    rewrites: tuple[str, ...] = field(default=(), compare=False, kw_only=True)
    """The names of the rewrites that were applied to it."""
    may_copy_table: bool = field(default=True, compare=False, kw_only=True)
    """Whether its answer is worth fetching every row for, if a database refuses the statement."""


@dataclass(frozen=True)
class AsFrame(Query):
    """Asks for rows that may be many. The embedded engine gives them as a frame, and any other as tuples."""


@dataclass(frozen=True)
class FailedGroups(Query):
    """`input` has a row for each group: whether it failed, its size, `keys` key columns, and any other values."""

    keys: int
    limit: int


class GroupVerdicts(NamedTuple):
    """The answer to `FailedGroups`."""

    groups: int
    failed_groups: int
    failed_rows: int
    first: Sequence[Sequence[Any]]
    """The first failed groups in the order of their keys, NULLs last: each one's size, keys and other values."""


class Selection(NamedTuple):
    """Some values, on the rows where a condition is true."""

    condition: Expr
    values: tuple[Expr, ...]


@dataclass(frozen=True)
class TopValues(Query):
    """Its answer has the `Frequencies` of each selection, from one pass. The values come `presentable`."""

    selections: tuple[Selection, ...]
    limit: int


class Frequencies(NamedTuple):
    top: Sequence[tuple[Sequence[Any], int]]
    """Values and their numbers of rows, most frequent first. Ties go by value."""
    distinct: int


@dataclass(frozen=True)
class Digest(Query):
    """Asks for a hash of the data under test, as text. The order of the rows does not affect it."""


class RowAnnotation(NamedTuple):
    """How the flags of a `Flag` relation become `_dq_errors` and the views."""

    errors: tuple[tuple[str, str, str], ...]
    """The `ERROR_FIELDS` for each condition."""
    failed: Expr
    warned: Expr
    now: Expr
    source: Expr | None = None
    """Each row's file or table. Only failed rows that are being saved get it."""


@dataclass(frozen=True)
class Write(Query):
    """Hands views of the flagged rows to `sink`, as the engine's lazy frames. Its answer is each view's row count."""

    annotation: RowAnnotation
    layouts: Mapping[View, Layout] = field(compare=False)
    sink: Callable[..., Mapping[View, int]]


class Annotated(NamedTuple):
    """One view of flagged rows, in the kind of frame that came in."""

    input: Relation
    annotation: RowAnnotation
    view: View


class WithColumn(NamedTuple):
    """The data's own columns and one more, in the kind of frame that came in."""

    input: Relation
    name: str
    value: Expr
