"""What differs between two tables. A diff is this, and a failed `reconcile-check` has it in its report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, zip_longest
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

from sparkdq.reports import difference_text
from sparkdq.reports.cause import Cause

if TYPE_CHECKING:
    from sparkdq.reports.model import CheckReport

Change = Literal["missing", "extra", "changed"]
FIELDS = ("change", "column", "old", "new")
Item = TypeVar("Item")


@dataclass(frozen=True)
class Difference:
    """A row that one side lacks, or one value that has changed."""

    key: Mapping[str, Any]
    change: Change
    column: str | None = None
    old: Any = None
    new: Any = None


@dataclass(frozen=True)
class Repeat:
    """A key that several rows of one side have."""

    side: Literal["old", "new"]
    key: Mapping[str, Any]
    rows: int


@dataclass(frozen=True)
class Segment(Cause):
    """Where the missing rows lie among the old ones, or the extra rows or a column's changes among the new."""

    change: Change
    column: str | None = None


@dataclass(frozen=True)
class Retyped:
    """A column's two types."""

    old: str
    new: str


@dataclass(frozen=True, kw_only=True)
class Differences:
    """How the new rows differ from the old. Only `examples`, `repeats` and `causes` hold rows' values."""

    key: Sequence[str]
    old_rows: int
    new_rows: int
    missing: int
    extra: int
    changed: int
    columns: Mapping[str, int]
    """The number of changed rows for each column that has any, the greatest first."""
    added_columns: Sequence[str] = ()
    dropped_columns: Sequence[str] = ()
    retyped_columns: Mapping[str, Retyped] = field(default_factory=dict)
    repeated_keys: Mapping[str, int] = field(default_factory=dict)
    """Under `old` and `new`: how many keys that side has more than once."""
    examples: Sequence[Difference] = ()
    repeats: Sequence[Repeat] = ()
    causes: Sequence[Segment] = ()
    withheld: Sequence[str] = ()
    """The sensitive columns that the examples lack."""

    @property
    def equal(self) -> bool:
        """Whether both sides have the same columns and the same rows. A column's type may have changed."""
        return not (self.missing or self.extra or self.changed or self.added_columns or self.dropped_columns)

    def with_samples_cut_to(self, limit: int) -> Self:
        """With at most this many examples of each finding. With none, it holds no row's value."""
        examples = _first(self.examples, limit, lambda each: (each.change, each.column))
        cut = replace(self, examples=examples, repeats=_first(self.repeats, limit, lambda each: each.side))
        return cut if limit > 0 else replace(cut, causes=(), withheld=())

    def sample_rows(self) -> list[dict[str, Any]]:
        """The examples as flat rows, like those of `--output`. The findings take turns."""
        turns = zip_longest(*(finding.examples for finding in self.findings()))
        return [
            dict(
                zip(
                    row_names(list(each.key)),
                    [*each.key.values(), each.change, each.column, each.old, each.new],
                    strict=True,
                )
            )
            for turn in turns
            for each in filter(None, turn)
        ]

    def findings(self) -> list[difference_text.Finding]:
        """Each kind of difference, with its evidence, in the order in which reports show them."""
        return difference_text.findings(self)

    def notes(self, check: CheckReport) -> list[str]:
        """The same as lines of text, to go below the check."""
        return difference_text.notes(self, check)


def row_names(key: Sequence[str]) -> list[str]:
    """The columns of a difference as a row. A key that is named like one of the others gets `key_` in front."""
    names: list[str] = []
    for name in key:
        others = {each.lower() for each in (*FIELDS, *names, *key) if each != name or each in FIELDS}
        names.append(next(each for n in count() if (each := "key_" * n + name).lower() not in others))
    return [*names, *FIELDS]


def _first(items: Sequence[Item], limit: int, kind_of: Callable[[Item], Hashable]) -> list[Item]:
    seen: Counter[Hashable] = Counter()
    kept = []
    for item in items:
        seen[kind := kind_of(item)] += 1
        if seen[kind] <= limit:
            kept.append(item)
    return kept
