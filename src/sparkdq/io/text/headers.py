"""Tell a row of column names from a first row of data."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sparkdq.core.read_options import NULL_VALUES

_KINDS = re.compile(
    r"""(?P<year>(?:19|20)[0-9]{2})
    |(?P<time>[0-9]{1,4}[-/. ](?:[0-9]{1,2}|[A-Za-z]{3})[-/. ][0-9]{2,4}(?:[ T].*)?|[0-9]{1,2}:[0-9]{2}.*)
    |(?P<number>[-+−(]?[$€£¥]?\ ?\.?[0-9][0-9.,'\ ]*(?:[eE][-+]?[0-9]+)?[-)%$€£]?)
    |(?P<boolean>(?i:true|false))
    |(?P<email>[^@\s]+@[^@\s]+\.[^@\s]+)
    |(?P<url>https?://\S+)
    |(?P<uuid>[0-9a-fA-F]{8}-[-0-9a-fA-F]{27})""",
    re.VERBOSE,
)


def looks_like_data(names: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether some name is of the same kind as the values below it, such as a date above dates, or is among them."""
    kinds = {n: kind for n, name in enumerate(names) if (kind := _kind(name))}
    if _is_numbered(names):
        return False
    years = [int(names[n]) for n, kind in kinds.items() if kind == "year"]
    # A table with a column for each year has years above its numbers.
    has_year_columns = len(set(years)) == len(years) > 1 and sorted(years) in (years, years[::-1])
    for n, kind in kinds.items():
        below = {_kind(row[n]) for row in rows if row[n]}
        if kind == "year" and has_year_columns:
            alike = below == {"year"}
        else:
            alike = not below or not below.isdisjoint(("year", "number") if kind in ("year", "number") else (kind,))
        if alike:
            return True
    # Files that were glued together repeat their whole header.
    others = (row for row in rows if list(row) != list(names))
    return any(name and column.count(name) > 1 for name, column in zip(names, zip(*others, strict=True), strict=False))


def names_values(names: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether this row cannot be data: it has a word, or one of several years, above numbers, dates or the like."""
    has_years = sum(_kind(name) in ("year", "time") for name in names) > 1
    for n, name in enumerate(names):
        if name not in NULL_VALUES and any(map(str.isalnum, name)) and (has_years or not is_value(name)):
            below = [row[n] for row in rows if row[n] not in NULL_VALUES and row != names]
            if below and is_value(below[0]) and sum(map(is_value, below)) > len(below) / 2:
                return not looks_like_data(names, rows)
    return False


def is_value(cell: str) -> bool:
    """Whether this is a number, a time, an address or the like, which a name seldom is."""
    return _kind(cell) is not None


def _kind(cell: str) -> str | None:
    return match.lastgroup if (match := _KINDS.fullmatch(cell)) else None


def _is_numbered(names: Sequence[str]) -> bool:
    """pandas names the columns of an array 0, 1, 2, and leaves its index without a name."""
    return len(names) > 2 and list(names) == ["", *map(str, range(len(names) - 1))]
