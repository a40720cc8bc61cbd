"""Which columns may refer to which keys, going by names and profiles. No row is read here."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from sparkdq.suggestions.columns import Column
from sparkdq.suggestions.names import words_of

_MOST_JOINS = 4
"""For each column."""
_ANY_TABLES_KEY = ("", "id", "key", "code", "name", "index")


class Naming(IntEnum):
    """How far a column's name points to a key. The examples are of `customer_id`."""

    NONE = 0
    KEY = 1
    """`accounts.customer_id`. Or `o_orderkey`, for `l_orderkey`."""
    LAST_WORD = 2
    """`raw_customers.id`."""
    TABLE = 3
    """`customers.id`, or `customer.customer_id`."""


class TextRange(NamedTuple):
    shortest: int
    longest: int
    first: str
    last: str


@dataclass(frozen=True, eq=False)
class Target:
    """A unique column, to which others may refer."""

    dataset: str
    key: str
    distinct: int
    text: TextRange | None
    """None for whole numbers."""

    def naming(self, letters: str) -> Naming:
        """`letters` is a column's name, as `letters_of` gives it."""
        return next((naming for naming, endings in self._endings.items() if letters.endswith(endings)), Naming.NONE)

    @cached_property
    def _endings(self) -> dict[Naming, tuple[str, ...]]:
        key, words = letters_of(self.key), words_of(self.dataset)
        return {
            Naming.TABLE: self._named_after("".join(words), key),
            Naming.LAST_WORD: self._named_after("".join(words[-1:]), key),
            Naming.KEY: () if key in _ANY_TABLES_KEY else (key,),
        }

    def _named_after(self, table: str, key: str) -> tuple[str, ...]:
        stems = {table, table.removesuffix("s"), table.removesuffix("es"), table.removesuffix("ies") + "y"} - {"", "y"}
        # A number whose name ends in the plural, as `total_orders` does, is a count.
        alone = [stem for stem in stems if self.text or stem != table or not table.endswith("s")]
        return (*alone, *(key if key.startswith(stem) else stem + key for stem in stems), *(s + key for s in stems))


class Link(NamedTuple):
    column: Column
    target: Target
    naming: Naming


def letters_of(name: str) -> str:
    """The words of a name, joined, without prefixes of one letter."""
    return "".join(word for word in words_of(name) if len(word) > 1)


def likely_links(columns: Iterable[Column], targets: Sequence[Target]) -> list[Link]:
    """For each column, the few links that are worth a join."""
    return [link for column in columns for link in best(links_of(column, targets))]


def links_of(column: Column, targets: Sequence[Target]) -> Iterator[Link]:
    if not column.present or column.profile.kind not in ("integer", "text"):
        return
    letters = letters_of(column.name)
    for target in targets:
        if (naming := target.naming(letters)) or _values_may_fit(column, target):
            yield Link(column, target, naming)


def best(links: Iterable[Link]) -> list[Link]:
    """Of one column's links, those with the best names, and then with the nearest number of values."""
    return sorted(links, key=lambda link: (-link.naming, abs(link.target.distinct - link.column.distinct)))[
        :_MOST_JOINS
    ]


def _values_may_fit(column: Column, target: Target) -> bool:
    """Small whole numbers are among any table's ids, so only text is matched by its values alone."""
    about, text = column.profile, target.text
    if not (text and about.lengths and column.has_enough_values and 1 < column.distinct <= 2 * target.distinct):
        return False
    return text.shortest <= about.lengths.mean <= text.longest and about.min <= text.last and text.first <= about.max
