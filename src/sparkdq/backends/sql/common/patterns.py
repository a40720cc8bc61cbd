"""The functions that take a Java pattern, over the few that a database has."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import starmap
from typing import TypeVar

from sparkdq.backends.sql.common.dialect import Compile, DatabaseDialect
from sparkdq.backends.sql.common.operands import unless_null
from sparkdq.backends.sql.common.regex import Flavour
from sparkdq.backends.sql.common.text import characters, pieces
from sparkdq.backends.sql.dialect import refuse
from sparkdq.exceptions import UnsupportedExpressionError
from sparkdq.sql import Expr, literal, regex
from sparkdq.sql.binder import sql
from sparkdq.sql.functions.patterns import plain_text, replacement_parts
from sparkdq.sql.regex.search import searches
from sparkdq.sql.regex.tree import Node

T = TypeVar("T")

_LAST_GROUP = 9


@dataclass(frozen=True)
class Patterns:
    """A database's functions. The texts are format strings of `text`, `pattern`, and `group` or `replacement`."""

    flavour: type[Flavour]
    matches: Callable[[str, Node, Flavour], str]
    """Whether a text, given as SQL, has a match of a part of the flavour's pattern."""
    extract: str
    """The group of the first match. It is empty text if there is none, and may be so for a NULL text."""
    extract_all: Callable[[Compile, Expr, str, int], str]
    replace: str
    split: str
    whole_match: str
    """What stands for it in a replacement."""

    def register(self, dialect: DatabaseDialect) -> None:
        dialect.composes("rlike")(self._rlike)
        dialect.composes("regexp_count")(self._count)
        dialect.composes("regexp_extract")(self._extract)
        dialect.composes("regexp_extract_all")(self._extract_all)
        dialect.composes("regexp_replace")(self._replace)
        dialect.composes("split")(self._split)

    def _by_line_end(self, compile: Compile, node: Expr, write: Callable[[Flavour], str]) -> str:
        pattern, capturing = node.args[1].value, node.op != "rlike"
        usual = write(flavour := self.flavour(pattern, capturing=capturing))
        if not flavour.may_split_line_end:
            return usual
        rare = write(self.flavour(pattern, capturing=capturing, after_crlf=True))
        return f"CASE WHEN {compile(node.args[0])} LIKE ('%' || chr(13) || chr(10)) THEN {rare} ELSE {usual} END"

    def _rlike(self, compile: Compile, node: Expr) -> str:
        _as_embedded(regex.search_plan, node)

        def write(flavour: Flavour) -> str:
            def test(part: Node, wanted: bool) -> str:
                found = self.matches(compile(node.args[0]), part, flavour)
                return found if wanted else f"NOT {found}"

            alternatives = (" AND ".join(starmap(test, tests)) for tests in searches(flavour.root))
            return f"({' OR '.join(alternatives)})"

        return self._by_line_end(compile, node, write)

    def _call(self, compile: Compile, node: Expr, function: str, **others: object) -> str:
        def write(flavour: Flavour) -> str:
            pattern = compile.dialect.text(flavour.spell(flavour.root))
            return function.format(text=compile(node.args[0]), pattern=pattern, **others)

        return self._by_line_end(compile, node, write)

    def _count(self, compile: Compile, node: Expr) -> str:
        """Each match makes the text one longer."""
        _for_every_match(node)
        marked = self._call(compile, node, self.replace, replacement=compile.dialect.text(f"{self.whole_match}x"))
        return f"CAST(length({marked}) - length({compile(node.args[0])}) AS integer)"

    def _extract(self, compile: Compile, node: Expr) -> str:
        pattern, group = _for_capture(node), node.args[2].value
        found = self._call(compile, node, self.extract, group=group)
        if group == 0 and pattern.terminator_group:
            terminator = self._call(compile, node, self.extract, group=pattern.terminator_group)
            found = f"left({found}, length({found}) - length({terminator}))"
        return unless_null(compile, found, node.args[0])

    def _extract_all(self, compile: Compile, node: Expr) -> str:
        if _for_every_match(node).has_anchors:
            refuse('"regexp_extract_all" with an anchor in its pattern')
        flavour = self.flavour(node.args[1].value, capturing=True)
        return self.extract_all(compile, node, flavour.spell(flavour.root), node.args[2].value)

    def _replace(self, compile: Compile, node: Expr) -> str:
        pattern = _for_every_match(node, erasing=not node.args[2].value)
        parts = replacement_parts(node.args[2].value, pattern.groups)
        if pattern.terminator_group:
            if 0 in parts:
                refuse('"regexp_replace" with "$0" and a pattern that ends in "$"')
            parts.append(pattern.terminator_group)
        written = (
            part.replace("\\", r"\\") if isinstance(part, str) else f"\\{part}" if part else self.whole_match
            for part in parts
        )
        return self._call(compile, node, self.replace, replacement=compile(literal("".join(written))))

    def _split(self, compile: Compile, node: Expr) -> str:
        text, written, limit = node.args
        if not written.value:
            return compile(sql("IF(:text = '', array(''), :each)", text=text, each=characters(text)))
        if (delimiter := plain_text(written.value)) is None:
            if _for_every_match(node).has_anchors or limit.value > 0:
                refuse('"split" by a pattern that has an anchor or a limit')
            return self._call(compile, node, self.split)
        parts = pieces(text, literal(delimiter))
        if limit.value > 0:
            parts = sql(
                "IF(size(:all) > :limit, concat(slice(:all, 1, :kept),"
                " array(array_join(slice(:all, :limit, size(:all)), :delimiter))), :all)",
                all=parts,
                limit=limit,
                kept=limit.value - 1,
                delimiter=delimiter,
            )
        return compile(parts)


def _as_embedded(translate: Callable[[str], T], node: Expr) -> T:
    """A database has no more of Java's constructs than the embedded engine has."""
    try:
        return translate(node.args[1].value)
    except UnsupportedExpressionError:
        refuse("a pattern that only Java can run")


def _for_capture(node: Expr) -> regex.Translated:
    pattern = _as_embedded(regex.for_capture, node)
    if (pattern.terminator_group or pattern.groups) > _LAST_GROUP:
        refuse("a pattern with so many groups")
    return pattern


def _for_every_match(node: Expr, *, erasing: bool = False) -> regex.Translated:
    pattern = _for_capture(node)
    if pattern.may_be_empty and not (pattern.matches_once or (erasing and pattern.erasable)):
        refuse(f'"{node.op}" with a pattern that can match empty text')
    return pattern
