"""Java's patterns for RE2, which prefers the same match."""

from __future__ import annotations

from typing import ClassVar

from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.common.patterns import Patterns
from sparkdq.backends.sql.common.regex import Flavour
from sparkdq.backends.sql.duckdb.dialect import DUCKDB
from sparkdq.sql import Expr
from sparkdq.sql.regex.tree import LookAhead, Node, Place, Repeat
from sparkdq.sql.regex.writer import compiled_size

_MOST_REPEATS = 1_000
"""RE2's limit on the product of nested counts."""
_MOST_BYTES = 4 * 2**20


class _RE2(Flavour):
    boundaries: ClassVar = {Place.BOUNDARY: r"\b", Place.NO_BOUNDARY: r"\B"}
    any_character = "(?s:.)"
    most_states = 20_000

    def code_point(self, code: int) -> str:
        return f"\\x{{{code:X}}}"

    def greatest_count(self, body: Node) -> int:
        return max(_MOST_REPEATS // _nested_counts(body), 1)

    def spell(self, node: Node) -> str:
        if compiled_size(node) > _MOST_BYTES:
            self.refuse("such large repeat counts")
        return super().spell(node)


def _nested_counts(node: Node) -> int:
    inner = max(map(_nested_counts, [node.body] if isinstance(node, LookAhead) else node.parts), default=1)
    return inner * max(node.most or node.least, 1) if isinstance(node, Repeat) else inner


def _extract_all(compile: Compile, node: Expr, pattern: str, group: int) -> str:
    found = f"regexp_extract_all({compile(node.args[0])}, {compile.dialect.text(pattern)}, {group})"
    return f"list_transform({found}, lambda _dq_item: coalesce(_dq_item, ''))" if group else found


Patterns(
    _RE2,
    matches=lambda text, part, flavour: f"regexp_matches({text}, {DUCKDB.text(flavour.spell(part))})",
    extract="regexp_extract({text}, {pattern}, {group})",
    extract_all=_extract_all,
    replace="regexp_replace({text}, {pattern}, {replacement}, 'g')",
    split="regexp_split_to_array({text}, {pattern})",
    whole_match=r"\0",
).register(DUCKDB)
