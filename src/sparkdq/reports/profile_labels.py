"""Short labels for a column's values, which differ wherever the values do."""

from __future__ import annotations

import datetime as dt
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from sparkdq.reports.wording import cut, printable, show_value

if TYPE_CHECKING:
    from sparkdq.reports.profiles import ColumnProfile

_USUAL_DIGITS, _ALL_DIGITS = 7, 17
_CONTEXT = 6
"""How many characters of a long text to keep on each side of a difference."""


class Labels:
    """Gives a value's label. It is rounded, or cut to about `longest`, only so far that no other value shares it."""

    def __init__(self, column: ColumnProfile, longest: int) -> None:
        listed = (*column.top, *column.patterns, *column.top_strays)
        edges = (edge for each in column.histogram for edge in (each.low, each.high))
        values = (column.min, column.max, *column.quantiles.values(), *edges, *(each.value for each in listed))
        # Keyed by text, as the two times of a repeated hour compare equal.
        pending = {_spelled(value, _ALL_DIGITS): value for value in values}
        texts = [text for text, value in pending.items() if isinstance(value, str)]
        self._labels = {text: _abridged(text, texts, longest) for text in texts}
        pending = {text: value for text, value in pending.items() if text not in self._labels}

        self._digits = _USUAL_DIGITS
        while True:
            rounded = {text: _spelled(value, self._digits) for text, value in pending.items()}
            self._labels |= rounded
            uses = Counter(rounded.values())
            pending = {text: value for text, value in pending.items() if uses[rounded[text]] > 1}
            if not pending:
                break
            self._digits += 1

    def __call__(self, value: Any) -> str:
        """The label of one of the column's values, or of a figure on their scale, such as their mean."""
        return self._labels.get(_spelled(value, _ALL_DIGITS)) or _spelled(value, self._digits)


def _spelled(value: Any, digits: int) -> str:
    # A number of four digits may be a year.
    commas = "," if type(value) in (int, float, Decimal) and abs(value) >= 10_000 else ""
    if isinstance(value, float):
        whole_digits = len(f"{abs(value):.0f}") if abs(value) < 1e15 else 0
        # Digits past those of `repr` are noise: 0.3 would be 0.29999999999999999.
        known_digits = len(Decimal(repr(value)).as_tuple().digits)
        return f"{value:{commas}.{min(max(digits, whole_digits), known_digits)}g}"
    if isinstance(value, Decimal):
        whole, _, fraction = f"{value:{commas}f}".partition(".")
        return f"{whole}.{fraction}".rstrip("0").rstrip(".")
    if isinstance(value, dt.datetime):
        text = value.isoformat(" ", "seconds" if digits == _USUAL_DIGITS else "auto")
        return text.replace("+00:00", "Z")
    return f"{value:,}" if commas else printable(show_value(value))


def _abridged(text: str, texts: Iterable[str], longest: int) -> str:
    """The start of a text and, if others start the same, the places where it first differs from each."""
    start = cut(text, longest)
    rivals = [other for other in texts if other != text and cut(other, longest) == start]
    if not rivals:
        return start
    end = longest - len("...")
    label = text[:end]
    for place in sorted({_first_difference(text, other) for other in rivals}):
        if place - _CONTEXT > end:
            label, end = label + "...", place - _CONTEXT
        label, end = label + text[end : place + _CONTEXT], place + _CONTEXT
    return label + "..." if end < len(text) else label


def _first_difference(text: str, other: str) -> int:
    return next(place for place, (mine, its) in enumerate(zip_longest(text, other)) if mine != its)
