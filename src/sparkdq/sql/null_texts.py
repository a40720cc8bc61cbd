"""A text file spells NULL in several ways, such as `N/A`. A check that names one of them means that text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from sparkdq.sql import logic
from sparkdq.sql.expression import FALSE, Expr, literal
from sparkdq.sql.types import BOOLEAN

Naming = Callable[[str], bool]
"""Whether a check names a spelling of NULL."""

_BLANK = re.compile(r"(?:\^|\\A)(?:(?:\\s| )\*)?(?:\$|\\[zZ])")


class NullTexts(NamedTuple):
    text: Expr
    """On the rows where a column is NULL, the text that it was read from."""
    spellings: Sequence[str]

    def meets(self, is_named: Naming, test: Callable[[Expr], Expr]) -> Expr:
        """True where the text is a named one, and the test is true of it. Never NULL."""
        if not (named := [literal(spelling) for spelling in self.spellings if is_named(spelling)]):
            return FALSE
        return logic.is_true(logic.all_of([Expr("in", [self.text, *named], BOOLEAN), test(self.text)]))


def in_list(values: Iterable[object], *, any_case: bool = False) -> Naming:
    texts = {str(value).lower() if any_case else str(value) for value in values if value is not None}
    return lambda spelling: (spelling.lower() if any_case else spelling) in texts


def in_pattern(pattern: str) -> Naming:
    """A test of whether the pattern names a spelling of NULL as a word. `[^0-9]` matches `NA`, but names none."""

    def is_named(spelling: str) -> bool:
        if not (word := spelling.replace("\\", "")):
            return pattern == "" or bool(_BLANK.search(pattern))
        unescaped = re.sub(r"\\[AbszZ]|\\", lambda escape: " " * (len(escape[0]) - 1), pattern)
        return bool(re.search(f"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", unescaped, re.IGNORECASE))

    return is_named
