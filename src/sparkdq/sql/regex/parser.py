"""Parse a pattern as `java.util.regex` does."""

from __future__ import annotations

from collections.abc import Iterator
from string import ascii_letters, digits

from sparkdq.sql.regex.charset import LINE_TERMINATORS, CharSet, one_of, span
from sparkdq.sql.regex.scanner import Scanner
from sparkdq.sql.regex.tree import Anchor, Char, Group, LineBreak, LookAhead, Node, Place, Repeat, Series

_ANCHORS = {
    "A": Place.START,
    "z": Place.END,
    "Z": Place.LAST_LINE_END,
    "b": Place.BOUNDARY,
    "B": Place.NO_BOUNDARY,
}
_SPELLED_OUT = {"b": r"(?:(?<!\w)(?=\w)|(?<=\w)(?!\w))", "B": r"(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))"}


def validate(pattern: str) -> None:
    """Raise `InvalidSQLExpressionError`, with cause and position, if Java would refuse the pattern."""
    Parser(pattern).parse()


def count_groups(pattern: str) -> int:
    parser = Parser(pattern)
    parser.parse()
    return parser.groups


def for_java(pattern: str) -> str:
    r"""The pattern to give Spark, with the same meaning.

    `\b` and `\B` are spelled out, as JVMs disagree on them beyond ASCII. Java recurses for each round of `(a|b)*`
    and overflows its stack on a long value, but it loops over `((?=a|b)(?s:.))*`.
    """
    parser, pieces = Parser(pattern), list(pattern)
    root = parser.parse()
    for place in parser.boundaries:
        pieces[place - 1 : place + 1] = "", _SPELLED_OUT[pattern[place]]
    for group in () if parser.unsupported else _repeated_choices(root):
        before, after = group.edges
        pieces[before] += "(?="
        pieces[after] = ")(?s:.))"
    return "".join(pieces)


def _repeated_choices(node: Node, in_loop: bool = False) -> Iterator[Group]:
    """The groups like `(a|b)*`. One that captures inside another loop is left, as it could keep stale text."""
    match node:
        case Repeat(body=Group(parts=[_, _, *_]) as group, loops=True) if node.least != node.most:
            single = all(len(part.parts) == 1 and isinstance(part.parts[0], Char) for part in group.parts)
            if single and not (in_loop and group.captures):
                yield group
    for part in node.parts:
        yield from _repeated_choices(part, in_loop or (isinstance(node, Repeat) and node.loops))


class Parser(Scanner):
    def __init__(self, pattern: str) -> None:
        super().__init__(pattern)
        self.names: set[str] = set()
        self.boundaries: list[int] = []
        self.groups = 0

    def parse(self) -> Group:
        root = Group(self._alternatives())
        return self.fail('")" closes nothing') if self.take(")") else root

    def _alternatives(self) -> list[Series]:
        alternatives = []
        while True:
            parts = []
            while self.peek() not in ("", "|", ")"):
                if atom := self._atom():
                    parts.append(self._quantified(atom))
            alternatives.append(Series(parts))
            if not self.take("|"):
                return alternatives

    def _atom(self) -> Node | None:
        if self.peek() == "{":  # Java lets a count with nothing before it repeat the empty text.
            return Series([])
        match character := self.read("it ends early"):
            case "(":
                return self._group()
            case "[":
                return Char(self.bracket())
            case "\\":
                return self._escaped()
            case "^":
                return Anchor(Place.LINE_START if "m" in self.flags else Place.START, self.flags)
            case "$":
                return Anchor(Place.LINE_END if "m" in self.flags else Place.LAST_LINE_END, self.flags)
            case "." if "s" in self.flags:
                return Char(span(0, 0x10FFFF))
            case ".":
                return Char(~one_of("\n" if "d" in self.flags else LINE_TERMINATORS))
            case "*" | "+" | "?":
                self.fail(f'"{character}" has nothing to repeat')
        return self._character(ord(character))

    def _character(self, code: int) -> Char:
        if code == ord("ß") and {"i", "u"} <= self.flags:
            self.refuse('"ß" outside a class under the flags i and u')  # Its neighbours decide its cases.
        return Char(self.literal(code))

    def _escaped(self) -> Node:
        letter = self.raw()
        if not letter or letter not in "AzZbBRGXk123456789":
            meaning = self.escape()
            return Char(meaning) if isinstance(meaning, CharSet) else self._character(meaning)
        self.at += 1
        if letter in _SPELLED_OUT and "U" not in self.flags and not self.text.startswith("{g", self.at):
            self.boundaries.append(self.origins[self.at - 1])
        if letter == "b" and self.peek() == "{" and self.raw(1) == "g":
            self.at += 2
            return Char(self.refuse(r"\b{g}")) if self.take("}") else self.fail('"{" is never closed')
        if letter in _ANCHORS:
            return Anchor(_ANCHORS[letter], self.flags)
        if letter == "R":
            return LineBreak()
        if letter == "k" and not (self.take("<") and self._name() in self.names):
            self.fail(r"\k needs the <name> of an earlier group")
        return Char(self.refuse(f"\\{letter}" if letter in "GX" else "a back-reference"))

    def _name(self) -> str:
        name = self.take(ascii_letters) and self.text[self.at - 1] + self.take_run(ascii_letters + digits)
        if not (name and self.take(">")):
            self.fail("a group's name is a letter, then letters or digits, between < and >")
        return name

    def _group(self) -> Node | None:
        """What follows a `(`. None if it only sets flags, which then last until the enclosing group ends."""
        outer, kind = set(self.flags), "capture"
        if self.take("?"):
            kind = self.take(":=!><") if self.raw() in ":=!><" else ""
            if kind == "<":
                kind = "behind" if self.take("=!") else self._new_name()
            elif not kind:
                self._set_flags()
                if self.take(")"):
                    return None
                kind = self.take(":") or self.fail('unknown flag or kind of group after "(?"')
        self.nest()
        self.groups += kind == "capture"
        opening = self.origins[self.at - 1]
        group = Group(self._alternatives(), captures=kind == "capture")
        if not self.take(")"):
            self.fail('"(" is never closed')
        group.edges = opening, self.origins[self.at - 1]
        self.flags, self.depth = outer, self.depth - 1
        if kind == "behind":
            loops = (part for part in group.walk() if isinstance(part, Repeat) and part.loops)
            if any(not loop.body.rigid and not loop.possessive for loop in loops):
                self.fail("a look-behind needs an obvious maximum length")
            self.refuse("a look-behind")
            return Series([])
        if kind == ">":
            self.refuse("an atomic group")
            return Series([group])
        return LookAhead(group, wanted=kind == "=") if kind in ("=", "!") else group

    def _new_name(self) -> str:
        name = self._name()
        if name in self.names:
            self.fail(f'two groups are named "{name}"')
        self.names.add(name)
        return "capture"

    def _set_flags(self) -> None:
        while flag := self.take("cdimsuxU"):
            self.flags |= {flag, flag.lower()}
        if self.take("-"):
            while flag := self.take("cdimsuxU"):
                self.flags -= {flag, flag.lower()}
        if "c" in self.flags:
            self.refuse("the flag c")

    def _quantified(self, atom: Node) -> Node:
        least: int
        most: int | None
        match self.take("?*+{"):
            case "":
                return atom
            case "{":
                if not self.raw() or self.raw() not in digits:
                    self.fail(r'"{" must begin a count such as {2,5}; the character itself is "\{"')
                least = most = self._count() or 0
                if self.take(","):
                    most = self._count()
                if not self.take("}"):
                    self.fail('"{" is never closed')
                if most is not None and most < least:
                    self.fail("a count's maximum is below its minimum")
            case symbol:
                least, most = int(symbol == "+"), 1 if symbol == "?" else None
        return Repeat(atom, least, most, self.take("?+"))

    def _count(self) -> int | None:
        written = self.take_run(digits)
        count = int(written.lstrip("0")[:11] or "0")
        return self.fail("a count is too large") if count >= 2**31 else count if written else None
