"""Java's patterns in the syntax of a database. Every class lists its code points, so that no locale has a say."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import ClassVar, NoReturn

import polars as pl

from sparkdq.backends.sql.dialect import refuse
from sparkdq.sql.regex.charset import LINE_TERMINATORS, OTHERS, TRACKED, CharSet, mask, one_of
from sparkdq.sql.regex.tree import Anchor, Char, Group, LineBreak, LookAhead, Node, Place, Repeat, Series
from sparkdq.sql.regex.writer import Context, Writer

Ranges = list[tuple[int, int]]

_LAST_BEFORE_SURROGATES, _FIRST_AFTER_SURROGATES = 0xD7FF, 0xE000


class Flavour(Writer):
    r"""Spells a pattern that the embedded engine accepts. As there, a `$` consumes the line terminator after it.

    Java's `$` never holds inside "\r\n". Where the pattern could stop there, `may_split_line_end` is set, and a text
    that ends so needs the pattern as it is written with `after_crlf`.
    """

    any_character: ClassVar[str]
    boundaries: ClassVar[dict[Place, str]]
    most_states: ClassVar[int]
    """How many characters a pattern may have once its counts are written out."""

    def __init__(self, pattern: str, *, capturing: bool, after_crlf: bool = False) -> None:
        super().__init__(pattern)
        self.capturing, self.after_crlf = capturing, after_crlf
        self._takes_return = self._has_line_end = False

    @property
    def may_split_line_end(self) -> bool:
        return self._takes_return and self._has_line_end

    def code_point(self, code: int) -> str:
        raise NotImplementedError

    def greatest_count(self, body: Node) -> int:
        """The most that one pair of braces may repeat this."""
        raise NotImplementedError

    def refuse(self, construct: str) -> NoReturn:
        refuse(f"a pattern with {construct}")

    def spell(self, node: Node) -> str:
        if _states(node) > self.most_states:
            self.refuse("such large repeat counts")
        return (
            "".join(self.write(part, Context()) for part in node.parts)
            if _is_single(node)
            else self.write(node, Context())
        )

    def write(self, node: Node, context: Context) -> str:
        if isinstance(node, LineBreak):
            self.refuse(r"\R")
        if isinstance(node, Char):
            self._takes_return |= bool(node.members.maybe & mask("\r"))
            return self._one_of(node.members)
        return super().write(node, context)

    def group(self, node: Group, context: Context) -> str:
        alternatives = "|".join(self.write(part, context) for part in node.parts)
        return f"({alternatives})" if self.capturing and node.captures else f"(?:{alternatives})"

    def repeat(self, node: Repeat, context: Context) -> str:
        body = node.body
        if node.loops:
            context = Context(context.follow | body.first, False, context.text_follows, in_loop=True)
        written = self.write(body, context) if isinstance(body, Char | Group) else f"(?:{self.write(body, context)})"
        counts = list(_counts(node.least, node.most, self.greatest_count(body)))
        if self.capturing and len(counts) > 1 and not isinstance(body, Char):
            self.refuse("such large repeat counts")
        return "".join(written + count + ("?" if node.lazy and self.capturing else "") for count in counts)

    def look_ahead(self, node: LookAhead, context: Context) -> str:
        match node.body.parts:
            case [Series(parts=[Char(members=members)])] if not node.wanted:
                return f"(?:{self._one_of(~members)}|$)"
        return self.write(node.body, context)

    def anchor(self, node: Anchor, context: Context) -> str:
        match node.place:
            case Place.START:
                return "^"
            case Place.END:
                return "$"
            case Place.LAST_LINE_END:
                terminator = self._terminator(node)
                return f"({terminator}?)$" if self.capturing else f"{terminator}?$"
            case Place.BOUNDARY | Place.NO_BOUNDARY if not node.unicode:
                return self.boundaries[node.place]
        return self.refuse("an anchor under the flag m or U")

    def _terminator(self, end: Anchor) -> str:
        if end.unix:
            return r"\n"
        self._has_line_end = True
        return r"(?:\r\n)" if self.after_crlf else rf"(?:\r\n|{self._one_of(one_of(LINE_TERMINATORS))})"

    def _one_of(self, members: CharSet) -> str:
        def spelled(code: int) -> str:
            if code < 128 and (chr(code).isalnum() or chr(code) in " _"):
                return chr(code)
            if 32 < code < 127:
                return "\\" + chr(code)
            return {9: r"\t", 10: r"\n", 13: r"\r"}.get(code) or self.code_point(code)

        ranges = _ranges(members)
        if len(ranges) == 1 and ranges[0][0] == ranges[0][1]:
            return spelled(ranges[0][0])
        others = _complement(ranges)
        # PostgreSQL is slow to compile a wide range.
        negated = not ranges or (others and ranges[-1][1] == sys.maxunicode)
        if not others:
            return self.any_character
        listed = (
            spelled(low) + (f"-{spelled(high)}" if high > low else "") for low, high in (others if negated else ranges)
        )
        return f"[{'^' if negated else ''}{''.join(listed)}]"


def _is_single(node: Node) -> bool:
    return isinstance(node, Group) and len(node.parts) == 1


def _counts(least: int, most: int | None, limit: int) -> Iterator[str]:
    """Quantifiers that add up to these bounds, of which none is above the limit."""
    while (least if most is None else most) > limit:
        yield f"{{{min(least, limit)},{limit}}}"
        least, most = max(least - limit, 0), None if most is None else most - limit
    short = {(0, None): "*", (1, None): "+", (0, 1): "?"}
    yield short.get((least, most)) or (f"{{{least}}}" if least == most else f"{{{least},{most or ''}}}")


def _states(node: Node) -> int:
    if isinstance(node, Repeat):
        return _states(node.body) * max(node.most or node.least, 1)
    return _states(node.body) if isinstance(node, LookAhead) else sum(map(_states, node.parts)) or 1


@lru_cache(maxsize=1024)
def _ranges(members: CharSet) -> Ranges:
    """The set's code points. Beyond ASCII the embedded engine is asked, so that both go by the same Unicode tables."""
    if members.surely != members.maybe:
        runs = pl.Series([_every_character()]).str.extract_all(f"{members.rust}+")[0]
        return [(ord(run[0]), ord(run[-1])) for run in runs]
    if members.surely & OTHERS:
        return _complement(_ranges(~members))
    ranges: Ranges = []
    for code in (ord(character) for bit, character in enumerate(TRACKED) if members.surely >> bit & 1):
        ranges.append((ranges.pop()[0] if ranges and ranges[-1][1] == code - 1 else code, code))
    return ranges


def _complement(ranges: Ranges) -> Ranges:
    """No range of it starts or ends on a surrogate."""
    lows = [0, *(_FIRST_AFTER_SURROGATES if high == _LAST_BEFORE_SURROGATES else high + 1 for _, high in ranges)]
    highs = [
        *(_LAST_BEFORE_SURROGATES if low == _FIRST_AFTER_SURROGATES else low - 1 for low, _ in ranges),
        sys.maxunicode,
    ]
    return [(low, high) for low, high in zip(lows, highs, strict=True) if low <= high]


@cache
def _every_character() -> str:
    codes = (*range(_LAST_BEFORE_SURROGATES + 1), *range(_FIRST_AFTER_SURROGATES, sys.maxunicode + 1))
    return "".join(map(chr, codes))
