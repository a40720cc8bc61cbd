"""Does a pattern match anywhere in a text?"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from sparkdq.sql.regex.charset import LINE_TERMINATORS, TERMINATORS, one_of
from sparkdq.sql.regex.tree import Anchor, Char, Group, LookAhead, Node, Place, Repeat, Series, is_start
from sparkdq.sql.regex.writer import MAX_COMPILED_SIZE, Writer, compiled_size

Test = tuple[str, bool]


@lru_cache(maxsize=256)
def search_plan(pattern: str) -> Sequence[Sequence[Test]]:
    """Lists of (Rust pattern, whether it must be found). It matches if all tests of any list hold."""
    writer = Writer(pattern)
    return tuple(tuple((writer.rust(node), wanted) for node, wanted in plan) for plan in searches(writer.root))


def searches(root: Group) -> list[list[tuple[Node, bool]]]:
    """The same lists, of patterns that are not yet written in any syntax."""
    plans = [_tests(alternative) for alternative in root.parts]
    return [[(root, True)]] if all(len(plan) == 1 for plan in plans) else plans


def _tests(alternative: Series) -> list[tuple[Node, bool]]:
    """One alternative as searches, each with whether it must be found. A leading look-ahead is one of its own."""
    parts = _ungrouped(alternative)
    ends = (at for at, part in enumerate(parts) if not (is_start(part) or isinstance(part, LookAhead)))
    split = next(ends, len(parts))
    start = next(filter(is_start, parts[:split]), None)
    if start is None:
        return [(alternative, True)]
    looks = [(Series([start, part.body]), part.wanted) for part in parts[:split] if isinstance(part, LookAhead)]
    return [*looks, *((rest, True) for rest in _within_size(Series([start, *parts[split:]])))]


def _within_size(whole: Series) -> list[Series]:
    r"""Split a pattern that is too large for Rust, such as `^\p{L}{1,255}$`, into tests of letters and length."""
    match whole.parts:
        case [
            start,
            Repeat(body=Char() as char) as run,
            Anchor(place=Place.LAST_LINE_END | Place.END) as end,
        ]:
            if compiled_size(whole) > MAX_COMPILED_SIZE and not char.first & TERMINATORS:
                length = Repeat(Char(~one_of(LINE_TERMINATORS)), run.least, run.most, "")
                return [Series([start, Repeat(char, 0, None, ""), end]), Series([start, length, end])]
    return [whole]


def _ungrouped(node: Node) -> list[Node]:
    if isinstance(node, Series) or (isinstance(node, Group) and len(node.parts) == 1):
        return [inner for part in node.parts for inner in _ungrouped(part)]
    return [node]
