"""Keys that differ only in case. A check finds a name in any case, so one record's spelling must not hide another's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from sparkdq.exceptions import DataAccessError

if TYPE_CHECKING:
    import polars as pl


def case_variants(keys: Iterable[str]) -> dict[str, list[str]]:
    """By key in lower case, its spellings, where there are several."""
    spellings = defaultdict(list)
    for key in keys:
        spellings[key.lower()].append(key)
    return {name: each for name, each in spellings.items() if len(each) > 1}


def to_unite(keys: Iterable[str], in_two_cases: Collection[str], named: Collection[str]) -> Iterator[list[str]]:
    """The spellings that are one field, led by the one to keep. They are not if one record, or `named`, has two."""
    for lower, spellings in case_variants(keys).items():
        if lower not in in_two_cases and sum(key in named for key in spellings) < 2:
            yield sorted(spellings, key=lambda key: key not in named)


def require_named_spelling(is_null: Mapping[str, pl.Series], named: Collection[str], prefix: str = "") -> None:
    """Refuse values that a contract's rules would miss. `is_null` has the spellings of a key, as separate fields."""
    others = [nulls for key, nulls in is_null.items() if key not in named]
    for key in is_null:
        if key in named and any((is_null[key] & ~nulls).any() for nulls in others):
            raise DataAccessError(
                f'the rules on "{prefix}{key}" cannot be enforced: some records have a value only under a key that '
                "differs from it in case. Spell the key one way, or give each spelling a property of its own"
            )
