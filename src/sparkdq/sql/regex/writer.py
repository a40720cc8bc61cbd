"""Write a parsed pattern in Rust's syntax, for the question of whether it matches."""

from __future__ import annotations

from typing import NamedTuple, NoReturn

from sparkdq.exceptions import UnsupportedExpressionError
from sparkdq.sql.regex.charset import OTHERS, TERMINATORS, mask
from sparkdq.sql.regex.parser import Parser
from sparkdq.sql.regex.scanner import shown
from sparkdq.sql.regex.tree import (
    ANCHORS,
    Anchor,
    Char,
    Group,
    LineBreak,
    LookAhead,
    Node,
    Place,
    Repeat,
    Series,
)

MAX_COMPILED_SIZE = 10 * 2**20
_RARE_TERMINATOR = r"[\x{85}\x{2028}\x{2029}]"
# Rust's (?mR) anchors never hold inside "\r\n", and neither do Java's.
_TERMINATOR = rf"(?:(?mR:$)(?:\r\n?|\n)|{_RARE_TERMINATOR})"
_LINE_BREAK = rf"(?:\r\n|[\n-\r]|{_RARE_TERMINATOR})"
_WHOLE_LINE_BREAK = rf"(?:\r\n|\r(?mR:^)|[\n-\f]|{_RARE_TERMINATOR})"


class Context(NamedTuple):
    """What surrounds a part of a pattern."""

    follow: int = 0  # A mask of the characters and anchors that can come next.
    leads: bool = True  # Nothing comes before it.
    text_follows: bool = False  # At least one character must come after it.
    in_loop: bool = False

    def before(self, node: Node) -> Context:
        if node.may_be_empty:
            return self._replace(follow=self.follow | node.first)
        return self._replace(follow=node.first, text_follows=True)


class Writer:
    """Rust cannot look around. Where no later part could tell, we consume what Java only looks at."""

    def __init__(self, pattern: str) -> None:
        parser = Parser(pattern)
        self.pattern, self.root = pattern, parser.parse()
        if parser.unsupported:
            self.refuse(parser.unsupported)

    def refuse(self, construct: str) -> NoReturn:
        raise UnsupportedExpressionError(
            f"{shown(self.pattern)} has {construct}, which only Spark can run with Java's meaning."
        )

    def rust(self, node: Node) -> str:
        if compiled_size(node) > MAX_COMPILED_SIZE:
            self.refuse("repeat counts too large for their character classes")
        if node.first & Place.NO_BOUNDARY and (node.may_be_empty or node.first & OTHERS):
            # Java finds a \B inside a surrogate pair, and can start a match there.
            self.refuse(r"a leading \B that is not followed by an ASCII character")
        return self.write(node, Context())

    def write(self, node: Node, context: Context) -> str:
        match node:
            case Char():
                return node.members.rust
            case Anchor():
                return self.anchor(node, context)
            case Group():
                return self.group(node, context)
            case Repeat():
                return self.repeat(node, context)
            case LookAhead():
                return self.look_ahead(node, context)
            case LineBreak():
                if context.in_loop and context.follow & (mask("\n") | ANCHORS):
                    self.refuse(r"\R in a repeated group")  # Java may or may not give back its "\n".
                return _LINE_BREAK
        written = []
        for index, part in reversed(list(enumerate(node.parts))):
            written.append(self.write(part, context._replace(leads=context.leads and index == 0)))
            context = context.before(part)
        return "".join(reversed(written))

    def group(self, node: Group, context: Context) -> str:
        return f"(?:{'|'.join(self.write(part, context) for part in node.parts)})"

    def repeat(self, node: Repeat, context: Context) -> str:
        body = node.body
        if node.possessive:
            ends = Place.LAST_LINE_END | Place.LINE_END | Place.UNIX
            rivals = context.follow & ~(ends | Place.END) | (TERMINATORS if context.follow & ends else 0)
            if not isinstance(body, Char) or rivals & (body.first | ANCHORS):
                self.refuse("a possessive quantifier that may change the match")
        if node.least > 1 and body.may_be_empty and body.first & ANCHORS:
            self.refuse("a counted anchor")  # Java stops counting at the first empty round.
        if node.loops:
            context = Context(context.follow | body.first, False, context.text_follows, in_loop=True)
        written = _WHOLE_LINE_BREAK if isinstance(body, LineBreak) else self.write(body, context)
        if not isinstance(body, Char | Group):
            written = f"(?:{written})"
        return f"{written}{{{node.least},{'' if node.most is None else node.most}}}{'?' if node.lazy else ''}"

    def look_ahead(self, node: LookAhead, context: Context) -> str:
        if not context.follow:
            if node.wanted:
                return self.write(node.body, context)
            match node.body.parts:
                case [Series(parts=[Char(members=members)])]:
                    return rf"(?:{(~members).rust}|\z)"
        return self.refuse('a look-ahead that is not right after a leading "^"')

    def anchor(self, node: Anchor, context: Context) -> str:
        match node.place:
            case Place.START:
                return r"\A"
            case Place.END:
                return r"\z"
            case Place.BOUNDARY | Place.NO_BOUNDARY:
                written = r"\b" if node.place is Place.BOUNDARY else r"\B"
                return written if node.unicode else f"(?-u:{written})"
            case Place.LAST_LINE_END:
                if context.follow & (TERMINATORS | ANCHORS) & ~node.first:
                    self.refuse('"$" before something that can match at a line terminator')
                return self.last_line_end(r"\n?" if node.unix else f"{_TERMINATOR}?")
            # Java's (?m)^ never holds at the end of the text.
            case Place.LINE_START if context.text_follows and (node.unix or context.leads):
                return "(?m:^)" if node.unix else f"(?:(?mR:^)|{_RARE_TERMINATOR})"
            case Place.LINE_END if node.unix or not context.follow:
                return "(?m:$)" if node.unix else f"(?:(?mR:$)|{_RARE_TERMINATOR})"
        return self.refuse('"^" or "$" under the flag m, in mid-pattern or in a match that may be empty')

    def last_line_end(self, terminator: str) -> str:
        return rf"{terminator}\z"


def compiled_size(node: Node) -> int:
    """An upper estimate, in bytes, of the automaton that Rust builds."""
    match node:
        case Char():
            return node.members.size
        case Repeat():
            return (compiled_size(node.body) + 60) * max(node.most or node.least, 1)
        case LookAhead():
            return 2 * compiled_size(node.body) + 2_000
        case Anchor() | LineBreak():
            return 1_000
    return sum(map(compiled_size, node.parts)) + 100
