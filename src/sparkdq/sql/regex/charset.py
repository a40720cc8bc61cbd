"""Sets of characters: how Rust spells them, and enough about their members to reason with."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import cache, lru_cache, reduce
from operator import and_, or_
from typing import NamedTuple

LINE_TERMINATORS = "\n\r\x85\u2028\u2029"
# A mask has a bit for each of these characters, and one more for all the others together.
TRACKED = "".join(map(chr, range(128))) + LINE_TERMINATORS[2:]
OTHERS = 1 << len(TRACKED)
EVERYTHING = 2 * OTHERS - 1


def mask(characters: str) -> int:
    return sum(1 << TRACKED.index(character) for character in characters)


TERMINATORS = mask(LINE_TERMINATORS)


class CharSet(NamedTuple):
    rust: str  # Valid both alone and inside brackets.
    surely: int  # Masks that bound the members from below and above.
    maybe: int
    size: int  # An upper estimate of the bytes that Rust compiles it to.

    def __invert__(self) -> CharSet:
        size = self.size + 1_500 + (min(self.size // 4, 12_000) if self.maybe >= OTHERS else 0)
        # Rust's own [^...] wrongly keeps U+D7FF and U+E000 where two ranges meet at the surrogates.
        rust = rf"[\x00-\x{{10FFFF}}--{self.rust}]"
        return CharSet(rust, EVERYTHING ^ self.maybe, EVERYTHING ^ self.surely, size)


def union(sets: Sequence[CharSet]) -> CharSet:
    if len(sets) == 1:
        return sets[0]
    rust, surely, maybe, sizes = zip(*sets, strict=True)
    size = sum(sizes) if max(maybe) >= OTHERS else 100 + 16 * min(len(rust) + max(sizes) // 16, 64)
    return CharSet(f"[{''.join(rust)}]", reduce(or_, surely), reduce(or_, maybe), size)


def intersection(sets: Sequence[CharSet]) -> CharSet:
    if len(sets) == 1:
        return sets[0]
    rust, surely, maybe, sizes = zip(*sets, strict=True)
    return CharSet(f"[{'&&'.join(rust)}]", reduce(and_, surely), reduce(and_, maybe), sum(sizes))


@lru_cache(maxsize=4096)
def span(low: int, high: int) -> CharSet:
    """The code points from `low` to `high`, both included."""
    members = sum(1 << bit for bit, character in enumerate(TRACKED) if low <= ord(character) <= high)
    others = OTHERS if high - low + 1 > members.bit_count() else 0
    if low == high:
        return CharSet(_spell(low), members, members | others, 40 if low < 128 else 160)
    size = 100 if high < 128 else 400 if high < 0x800 else 2_000
    return CharSet(f"[{_spell(low)}-{_spell(high)}]", members, members | others, size)


def one_of(characters: str) -> CharSet:
    return union([span(ord(character), ord(character)) for character in characters])


def _spell(code: int) -> str:
    return chr(code) if code < 128 and chr(code).isalnum() else f"\\x{{{code:X}}}"


@lru_cache(maxsize=1024)
def any_case(low: int, high: int, *, unicode: bool, as_range: bool) -> CharSet:
    """A span with its other letter cases. Java's rules are not Rust's, so the cases are listed."""
    cases = _cases(sys.maxunicode if unicode else 127)
    if as_range:
        extra = [code for code, forms in cases.items() if any(low <= form <= high for form in forms)]
    else:
        extra = [code for code, (_, folded) in cases.items() if low in cases and folded == cases[low][1]]
    return union([span(low, high), *(span(code, code) for code in extra if not low <= code <= high)])


@cache
def _cases(last: int) -> dict[int, tuple[int, int]]:
    """Each cased character's upper case, and the lower case of that, by Unicode's one-to-one mappings."""
    cases = {}
    for character in map(chr, range(min(last + 1, 0x20000))):
        if character.upper() != character or character.lower() != character:
            upper = next(form for form in (character.upper(), character.title(), character) if len(form) == 1)
            cases[ord(character)] = ord(upper), ord(upper.lower()[0])
    return cases
