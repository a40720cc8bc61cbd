"""A parsed pattern, with the facts about each part that decide whether Rust can run it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import IntEnum

from sparkdq.sql.regex.charset import EVERYTHING, OTHERS, CharSet


class Place(IntEnum):
    """What an anchor asks for. The values extend the masks of characters."""

    START = OTHERS << 1
    END = OTHERS << 2
    LAST_LINE_END = OTHERS << 3
    LINE_START = OTHERS << 4
    LINE_END = OTHERS << 5
    BOUNDARY = OTHERS << 6
    NO_BOUNDARY = OTHERS << 7
    UNIX = OTHERS << 8  # Stands for LAST_LINE_END in a mask, where only "\n" ends a line.


ANCHORS = sum(Place)


class Node:
    parts: Sequence[Node] = ()
    may_be_empty = True
    first = 0  # A mask of the characters and anchors that a match can begin with.
    rigid = True  # It has no alternatives and no variable counts.

    def walk(self) -> Iterator[Node]:
        yield self
        for part in self.parts:
            yield from part.walk()


class Char(Node):
    def __init__(self, members: CharSet) -> None:
        self.members, self.first, self.may_be_empty = members, members.maybe, False


class LineBreak(Node):
    first, may_be_empty = EVERYTHING, False


class Anchor(Node):
    def __init__(self, place: Place, flags: set[str]) -> None:
        self.place, self.unix, self.unicode = place, "d" in flags, "U" in flags
        self.first = Place.UNIX if self.unix and place is Place.LAST_LINE_END else place


class Series(Node):
    def __init__(self, parts: Sequence[Node]) -> None:
        self.parts, self.rigid = parts, all(part.rigid for part in parts)
        for part in parts:
            if self.may_be_empty:
                self.first |= part.first
                self.may_be_empty = part.may_be_empty


class Group(Node):
    """Alternatives. The whole pattern is a group too."""

    parts: Sequence[Series]
    edges = (0, 0)  # The places in the pattern of the characters just before and after the alternatives.

    def __init__(self, parts: Sequence[Series], *, captures: bool = False) -> None:
        self.parts, self.captures = parts, captures
        self.may_be_empty = any(part.may_be_empty for part in parts)
        self.rigid = len(parts) == 1 and parts[0].rigid
        for part in parts:
            self.first |= part.first


class LookAhead(Node):
    def __init__(self, body: Group, *, wanted: bool) -> None:
        self.body, self.wanted = body, wanted
        self.first = EVERYTHING | Place.END | body.first


class Repeat(Node):
    def __init__(self, body: Node, least: int, most: int | None, mode: str) -> None:
        self.body, self.parts, self.least, self.most = body, [body], least, most
        self.lazy, self.possessive = mode == "?", mode == "+"
        self.loops = (least, most) != (0, 1)
        self.first, self.may_be_empty = body.first, body.may_be_empty or least == 0
        self.rigid = body.rigid and least == most


def captures(node: Node) -> int:
    return sum(isinstance(part, Group) and part.captures for part in node.walk())


def is_start(node: Node) -> bool:
    return isinstance(node, Anchor) and node.place is Place.START
