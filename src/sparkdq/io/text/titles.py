"""Find the header among the first rows of a file or a sheet, below any titles and export details."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from sparkdq.exceptions import DataAccessError
from sparkdq.io.text.headers import is_value, looks_like_data, names_values

_MOST_TITLES = 20
_LABEL = re.compile(r"#|[^:]*[^\W\d] ?:(?: |$)")


@dataclass(frozen=True)
class Row:
    """A record's cells, without the spaces around them, and the lines that it is on."""

    cells: Sequence[str]
    first_line: int
    last_line: int

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def names(self) -> set[str]:
        return {cell.lower() for cell in self.filled}

    @property
    def is_detail(self) -> bool:
        """Whether it starts as `# exported` and `Report:` do. In `Name:,City:`, the colons belong to names."""
        has_colons = len(self.filled) > 1 and all(cell.endswith(":") for cell in self.filled)
        return bool(_LABEL.match(self.filled[0])) and not has_colons


class Heading(NamedTuple):
    row: Row
    """The likeliest header."""
    choices: Sequence[int] = ()
    """If it is in doubt, every line that could be the header."""

    @property
    def listed_choices(self) -> str:
        *others, last = self.choices
        return f"{', '.join(map(str, others))} or {last}"


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if row.filled)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_heading(rows: Sequence[Row], expected: Collection[str]) -> Heading | None:
    """Find the header: the first row, unless a later one is likelier. `expected` are the names in the suite."""
    mentioned = {name.lower() for name in expected}
    head = _Head([row for row in rows if row.filled], usual_width(rows), mentioned)
    if not head.rows:
        return None
    rivals = [n for n in range(1, min(len(head.rows), _MOST_TITLES + 1)) if head.is_rival(n)]
    if not rivals:
        return Heading(head.rows[0])
    for n in rivals:
        skipped_names = set().union(*(row.names for row in head.rows[:n])) - head.rows[n].names
        if head.is_settled(n) and head.has_only_titles_above(n) and skipped_names.isdisjoint(mentioned):
            return Heading(head.rows[n])
    likely = [n for n in rivals if head.is_header(n)]
    lines = [head.rows[n].first_line for n in sorted({0, rivals[0], *likely})]
    return Heading(head.rows[(likely or rivals)[0]], lines)


def require_one_row(header: Sequence[str], below: Sequence[str], expected: Collection[str], place: str) -> None:
    """Refuse a header that goes on in the row below it. `place` names the header's own line."""
    second = set(map(str.lower, below)).difference(map(str.lower, header))
    if name := next((name for name in expected if name and name.lower() in second), None):
        raise DataAccessError(
            f'its header seems to take two rows: the column "{name}" is named below {place}, and not in it. '
            "Set `header` under `read`, or --header, to the number of the one row that names the columns. "
            "The rows above it are skipped."
        )


@dataclass(frozen=True)
class _Head:
    """The first rows that are not empty, and the width of most."""

    rows: list[Row]
    width: int
    mentioned: set[str]
    """The names in the suite, in lower case."""

    def is_rival(self, n: int) -> bool:
        """Whether this row, and not the first, could be the header."""
        first, row = self.rows[0], self.rows[n]
        if not self._is_wide(row) or row.cells == first.cells:
            return False
        lacks_only_an_index_name = len(first.cells) == self.width and all(first.cells[1:])
        if self._is_wide(first) or lacks_only_an_index_name:
            follows_details = all(above.is_detail for above in self.rows[:n])
            if not (follows_details or self._is_set_apart(n)):
                return False
            follows_at_once = follows_details or n == 1
            is_text = self.width > 1 and not any(map(is_value, row.filled))
            return (follows_at_once and is_text and not self._looks_like_data(n)) or self._names_values(n)
        if len(row.filled) <= len(first.filled) and not first.is_detail:
            return False
        # Below a title, even a row of numbers may be meant as names.
        follows_a_title = n == 1 and (len(first.filled) == 1 or first.is_detail)
        return follows_a_title or not self._looks_like_data(n)

    def is_header(self, n: int) -> bool:
        """Whether the suite names a cell of this row, or the row has a word above numbers, dates or the like."""
        return self._is_mentioned(n) or self._names_values(n)

    def is_settled(self, n: int) -> bool:
        """Whether this row is surely the header. A word above numbers may be a stray, if a header can be above it."""
        if self._is_mentioned(n):
            return True
        wide = [row for row in self.rows[:n] if len(row.cells) == self.width]
        other = next((row for row in wide if not row.is_detail), None)
        if self._is_set_apart(n):
            is_title = other is None or len(other.filled) < self.width / 2
        else:
            is_title = other is None and len(wide) != 1  # A lone `Name:` may be a header too.
        return is_title and self._names_values(n)

    def has_only_titles_above(self, n: int) -> bool:
        """Whether no row above this one could be a header, or a row of a narrower table."""
        header, above = self.rows[n], self.rows[:n]
        if any(len(row.filled) >= len(header.filled) or is_value(row.filled[0]) for row in above):
            return False
        if any(row.last_line > row.first_line for row in above):  # Stray quotes may have made one row of several.
            return False
        if n > 1 and not header.names.isdisjoint(above[0].names):
            return False
        if any(len(row.filled) == 1 and " " not in row.filled[0] and not row.is_detail for row in above[1:]):
            return False
        split = [row for row in above if len(row.filled) > 1]
        if any(not row.is_detail for row, _ in pairwise(split)):
            return False
        # What is left is a line such as `Exported,2024-01-31`, or the names of groups of columns.
        return all(
            row.is_detail
            or self._is_set_apart(n)
            or (len(row.filled) <= self.width / 2 and not any(map(is_value, row.filled)))
            for row in split
        )

    def _is_mentioned(self, n: int) -> bool:
        return not self.rows[n].names.isdisjoint(self.mentioned)

    def _is_wide(self, row: Row) -> bool:
        return len(row.cells) == self.width and len(row.filled) > self.width / 2

    def _is_set_apart(self, n: int) -> bool:
        """Whether an empty line comes before this row. That says nothing if one follows it too."""
        gaps = [below.first_line > row.last_line + 1 for row, below in pairwise(self.rows[n - 1 : n + 2])]
        return gaps[0] and not any(gaps[1:])

    def _records_below(self, n: int) -> list[Sequence[str]]:
        return [row.cells for row in self.rows[n + 1 :] if len(row.cells) == self.width]

    def _looks_like_data(self, n: int) -> bool:
        return looks_like_data(self.rows[n].cells, self._records_below(n))

    def _names_values(self, n: int) -> bool:
        return names_values(self.rows[n].cells, self._records_below(n))
