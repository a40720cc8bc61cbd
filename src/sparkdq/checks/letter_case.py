"""Compare text in any letter case. The engines' own `lower` differ by locale and by version of Unicode."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from sparkdq.sql import Expr, literal, sql
from sparkdq.sql.functions.comparison import is_in

_END_OF_CASED_LETTERS = 0x1F000


def is_in_any_case(text: Expr, listed: Sequence[str]) -> Expr:
    """Whether the text is in the list, letter case aside. NULL if the text is."""
    folded = dict.fromkeys(each.translate(_foldings()) for each in listed)
    letters = set("".join(folded))
    # Any other letter rules out a match, in whichever case it is.
    changes = {chr(code): letter for code, letter in _foldings().items() if letter in letters}
    if changes:
        old, new = literal("".join(changes)), literal("".join(changes.values()))
        text = sql("translate(:text, :old, :new)", text=text, old=old, new=new)
    return is_in(text, *map(literal, folded))


@cache
def _foldings() -> dict[int, str]:
    """Unicode's simple case folding: the one letter that stands for each of its other cases."""
    foldings = {}
    for letter in map(chr, range(_END_OF_CASED_LETTERS)):
        folded = letter.casefold() if len(letter.casefold()) == 1 else letter.lower()
        if len(folded) == 1 and folded != letter:
            foldings[ord(letter)] = folded
    return foldings
