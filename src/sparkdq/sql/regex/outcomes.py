"""Find patterns that match every text, or none. When unsure, the answer is no."""

from __future__ import annotations

from itertools import accumulate

from sparkdq.sql.regex.parser import Parser
from sparkdq.sql.regex.tree import Anchor, Group, Node, Place, Repeat, Series, is_start

_EDGES = (Place.START | Place.LINE_START, Place.END | Place.LAST_LINE_END | Place.LINE_END)


def always_matches(pattern: str) -> bool:
    r"""Whether it finds the empty text at the start or at the end of any text, as `\d*` and `^[a-z]*` do."""
    parser = Parser(pattern)
    root = parser.parse()
    return not parser.unsupported and any(_matches_empty(root, edge) for edge in _EDGES)


def never_matches(pattern: str) -> bool:
    """Whether it wants text before the start, as `/^a/` does."""

    def starts_late(parts: list[Node]) -> bool:
        has_text = accumulate((not part.may_be_empty for part in parts), max)
        return any(is_start(part) and late for part, late in zip(parts, has_text, strict=True))

    return all(starts_late(list(alternative.parts)) for alternative in Parser(pattern).parse().parts)


def _matches_empty(node: Node, edge: int) -> bool:
    """`edge` is a mask of the anchors that hold where it is tried."""
    match node:
        case Anchor():
            return bool(node.place & edge)
        case Repeat():
            return not (node.possessive and edge & Place.START) and (not node.least or _matches_empty(node.body, edge))
        case Series():
            return all(_matches_empty(part, edge) for part in node.parts)
        case Group():
            return any(_matches_empty(part, edge) for part in node.parts)
    return False
