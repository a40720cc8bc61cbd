"""Java's patterns as PostgreSQL's advanced regular expressions."""

from __future__ import annotations

from itertools import combinations
from typing import ClassVar

from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.common.operands import unless_null
from sparkdq.backends.sql.common.patterns import Patterns
from sparkdq.backends.sql.common.regex import Flavour
from sparkdq.backends.sql.postgresql.collections import require_row_values
from sparkdq.backends.sql.postgresql.dialect import POSTGRESQL
from sparkdq.sql import Expr
from sparkdq.sql.regex.charset import EVERYTHING
from sparkdq.sql.regex.tree import Anchor, Group, Node, Place, Repeat, Series, captures
from sparkdq.sql.regex.writer import Context

_LARGE_COUNT = 16
_GROUPS = """regexp_match({text} COLLATE "C", '(' || {pattern} || ')')"""
_AMBIGUOUS = "a choice that PostgreSQL, which takes the longest match, may make otherwise than Java"


class _Advanced(Flavour):
    """A match's extent and groups are sure to be Java's where the next character settles every choice."""

    any_character = "."
    boundaries: ClassVar = {Place.BOUNDARY: r"\y", Place.NO_BOUNDARY: r"\Y"}
    most_states = 3_000

    def code_point(self, code: int) -> str:
        return f"\\u{code:04X}" if code < 0x10000 else f"\\U{code:08X}"

    def greatest_count(self, body: Node) -> int:
        return 255

    def group(self, node: Group, context: Context) -> str:
        pairs = combinations(node.parts, 2) if self.capturing else ()
        if any(one.may_be_empty or two.may_be_empty or one.first & two.first & EVERYTHING for one, two in pairs):
            self.refuse(_AMBIGUOUS)
        return super().group(node, context)

    def repeat(self, node: Repeat, context: Context) -> str:
        body = node.body
        if max(node.least, node.most or 0) >= _LARGE_COUNT and any(isinstance(each, Anchor) for each in body.walk()):
            self.refuse("an anchor under a large count")
        if self.capturing:
            is_contested = body.may_be_empty or body.first & context.follow & EVERYTHING
            if node.lazy or (node.least != node.most and is_contested):
                self.refuse(_AMBIGUOUS)
            if node.loops and captures(body):
                self.refuse("a repeated group that captures")
        return super().repeat(node, context)


def _matches(text: str, part: Node, flavour: Flavour) -> str:
    """A row's cost grows with the pattern's counts, so a text too short to exceed them is searched without them."""

    def test(node: Node) -> str:
        return f'({text} COLLATE "C" ~ {POSTGRESQL.text(flavour.spell(node))})'

    large = (each for each in part.walk() if isinstance(each, Repeat) and _is_large(each))
    limits = [((each.most or 0) + 1) * _shortest(each.body) for each in large]
    if not limits:
        return test(part)
    return f"CASE WHEN octet_length({text}) < {min(limits)} THEN {test(_unbounded(part))} ELSE {test(part)} END"


def _is_large(repeat: Repeat) -> bool:
    return (repeat.most or 0) - repeat.least >= _LARGE_COUNT and not repeat.body.may_be_empty


def _shortest(node: Node) -> int:
    """The fewest characters that a match has."""
    if isinstance(node, Repeat):
        return node.least * _shortest(node.body)
    if isinstance(node, Group):
        return min(map(_shortest, node.parts))
    return sum(map(_shortest, node.parts)) if node.may_be_empty or node.parts else 1


def _unbounded(node: Node) -> Node:
    match node:
        case Repeat():
            return Repeat(_unbounded(node.body), node.least, None if _is_large(node) else node.most, "")
        case Group():
            return Group([Series([*map(_unbounded, series.parts)]) for series in node.parts])
        case Series():
            return Series([*map(_unbounded, node.parts)])
    return node


def _extract_all(compile: Compile, node: Expr, pattern: str, group: int) -> str:
    require_row_values(node)
    matches = f"regexp_matches({compile(node.args[0])}, {compile.dialect.text(f'({pattern})')}, 'g')"
    found = (
        f"ARRAY(SELECT coalesce(_dq_groups[{group + 1}], '')"
        f" FROM {matches} WITH ORDINALITY AS _dq_matches(_dq_groups, _dq_place) ORDER BY _dq_place)"
    )
    return unless_null(compile, found, node.args[0])


# In the C locale, a word's edge is that of a run of ASCII letters, digits and underscores.
Patterns(
    _Advanced,
    matches=_matches,
    extract=f"""(coalesce(({_GROUPS})[{{group}} + 1], '') COLLATE "default")""",
    extract_all=_extract_all,
    replace="""(regexp_replace({text} COLLATE "C", {pattern}, {replacement}, 'g') COLLATE "default")""",
    split="regexp_split_to_array({text}, {pattern})",
    whole_match=r"\&",
).register(POSTGRESQL)
