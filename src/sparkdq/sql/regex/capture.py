"""Patterns for extracting, replacing and splitting, where a match's extent and groups must be Java's too."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from sparkdq.sql.regex.charset import OTHERS, TERMINATORS, mask
from sparkdq.sql.regex.tree import (
    Anchor,
    Char,
    Group,
    LookAhead,
    Node,
    Place,
    Repeat,
    Series,
    captures,
    is_start,
)
from sparkdq.sql.regex.writer import Context, Writer


class Translated(NamedTuple):
    rust: str
    groups: int
    """How many groups the user's pattern has. They keep their numbers."""
    may_be_empty: bool
    """If so, only the first match is sure to be Java's: the engines step past an empty match differently."""
    terminator_group: int | None
    """The extra group that holds the final line terminator, if any, that a trailing `$` consumed.

    Java leaves that text out of the match, so strip it from group 0 and put it back after a replacement.
    """
    has_anchors: bool
    matches_once: bool
    """Every alternative begins with `^`."""
    erasable: bool
    """Deleting every match gives Java's result, even where some are empty."""


@lru_cache(maxsize=256)
def for_capture(pattern: str) -> Translated:
    writer = _CaptureWriter(pattern)
    root, groups = writer.root, captures(writer.root)
    return Translated(
        writer.rust(root),
        groups,
        root.may_be_empty,
        terminator_group=groups + 1 if writer.end else None,
        has_anchors=any(isinstance(node, Anchor) for node in root.walk()),
        matches_once=all(part.parts and is_start(part.parts[0]) for part in root.parts),
        erasable=not (writer.end_is_contested or _may_split_a_character(root)),
    )


class _CaptureWriter(Writer):
    def __init__(self, pattern: str) -> None:
        super().__init__(pattern)
        self.end: Anchor | None = None
        self.end_is_contested = False
        ending = list(self.root.parts[-1].parts)
        while ending and isinstance(last := ending[-1], Group) and not last.captures:
            ending = list(last.parts[-1].parts)
        if ending and isinstance(last := ending[-1], Anchor) and last.place is Place.LAST_LINE_END:
            self.end = last
            self.end_is_contested = bool(_unanchored_first(self.root) & _left_over(Series(ending[:-1])))
            if self.end_is_contested and not self.root.may_be_empty:
                self.refuse('a "$" after which the line terminator could be another match')

    def anchor(self, node: Anchor, context: Context) -> str:
        if node.place is Place.LAST_LINE_END and node is not self.end:
            self.refuse(r'a "$" that is captured or does not end the pattern (\z would do)')
        if node.place in (Place.LINE_START, Place.LINE_END) and not node.unix:
            self.refuse('"^" or "$" under the flag m without the flag d')
        return super().anchor(node, context)

    def last_line_end(self, terminator: str) -> str:
        return rf"({terminator})\z"

    def look_ahead(self, node: LookAhead, context: Context) -> str:
        self.refuse("a look-ahead")

    def group(self, node: Group, context: Context) -> str:
        alternatives = [self.write(part, context) for part in node.parts]
        plain = any(all(isinstance(each, Char) for each in part.parts) for part in node.parts)
        if len(alternatives) > 1 and not plain:
            # Rust merges a beginning that all alternatives share, which can change the one that wins.
            # One more, which matches nothing, prevents that.
            alternatives.append(r"[a&&b]")
        return f"({'' if node.captures else '?:'}{'|'.join(alternatives)})"

    def repeat(self, node: Repeat, context: Context) -> str:
        body = node.body
        if node.loops and body.may_be_empty:
            self.refuse("a repeated part that may be empty")
        if node.loops and (inside := captures(body)):
            # When Java backtracks out of a loop over a rigid group, captures keep their stale text.
            own = isinstance(body, Group) and body.captures
            if node.most == 0 or (body.rigid and (inside > own or context.in_loop)):
                self.refuse("a capturing group nested in repeated groups")
        return super().repeat(node, context)


def _unanchored_first(root: Group) -> int:
    """What a match that is not at the start of the text can begin with."""
    return Group([part for part in root.parts if not (part.parts and is_start(part.parts[0]))]).first


def _may_split_a_character(root: Group) -> bool:
    """Whether Java could match the second half of a surrogate pair, as it steps one unit after an empty match."""
    match root.parts:
        case [Series(parts=[Repeat(body=Char(members=members), lazy=False, most=None)])] if members.surely & OTHERS:
            return False
    return root.may_be_empty and bool(_unanchored_first(root) & OTHERS)


def _left_over(node: Node) -> int:
    r"""The line terminators that can remain after this. A greedy `\s+` leaves none that it could take."""
    if isinstance(node, Series | Group) and node.parts and (isinstance(node, Series) or len(node.parts) == 1):
        return _left_over(node.parts[-1])
    if isinstance(node, Repeat) and isinstance(node.body, Char) and node.most is None and not node.lazy:
        left = TERMINATORS & ~node.body.members.surely
        return left | mask("\r\n") if left & mask("\r\n") else left
    return TERMINATORS
