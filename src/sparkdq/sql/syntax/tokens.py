"""Split Spark SQL into tokens, and quote values so that they come back as one token."""

from __future__ import annotations

import re
from typing import NamedTuple, NoReturn

from sparkdq.exceptions import InvalidSQLExpressionError

MAX_LENGTH = 1_000_000
MAX_NESTING = 64

_TOKEN = re.compile(
    r"""
      (?P<space>    \s+ | --[^\r\n]* | /\*.*?\*/ )
    | (?P<string>   [rR]'[^']*' | [rR]"[^"]*" | '(?:[^'\\]|\\.|'')*+' | "(?:[^"\\]|\\.|"")*+" )
    | (?P<quoted>   `(?:[^`]|``)*+` )
    | (?P<number>   (?:[0-9]++\.?[0-9]*+|\.[0-9]++) (?:[eE][+-]?[0-9]+)? (?i:BD|[LSYDF])? (?!\w) )
    | (?P<word>     \w+ )
    | (?P<variable> \$\{[^{}]*\} )
    # What is never closed takes the rest, or each later opening would search to the end again.
    | (?P<symbol>   (?:/\*|['"`]).* | <=> | >>> | <> | [<>!=]= | ![<>] | \|\| | :: | -> | => | << | >> | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[01][0-7]{2}|.)"
_ESCAPED = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a", "%": "\\%", "_": "\\_"}
_KEYWORDS = (
    r"null|true|false|not|and|or|in|is|as|case|when|then|else|end|[ir]?like|regexp|between|div|interval|distinct"
    r"|all|any|some|exists|select|from|where|with|table|values|(try_)?cast|(current|session)_\w+|user|localtimestamp"
)
_BARE = re.compile(rf"(?!({_KEYWORDS})\Z)[a-z]\w*", re.IGNORECASE | re.ASCII)


class Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def key(self) -> str:
        """What the grammar matches: a keyword in lower case, or a symbol."""
        return self.text.lower() if self.kind in ("word", "symbol") else ""

    @property
    def value(self) -> str:
        """A string's or a name's content, without quotes and escapes."""
        if self.kind == "quoted":
            return self.text[1:-1].replace("``", "`")
        if self.kind != "string":
            return self.text
        if self.text[0] in "rR":
            return self.text[2:-1]
        text = re.sub(f"{_ESCAPE}|{self.text[0] * 2}", _unescape, self.text[1:-1], flags=re.DOTALL)
        # Two \u escapes may spell one character, as in Java.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescape(match: re.Match[str]) -> str:
    code = match[0][1:]
    if len(code) == 1:
        return _ESCAPED.get(code, code)
    return chr(min(int(code[1:], 16), 0x10FFFF) if code[0] in "uU" else int(code, 8))


def tokenize(text: str) -> list[Token]:
    """Every token, white space and comments included."""
    if len(text) > MAX_LENGTH:
        raise RefusedSqlError(f"the SQL is longer than the limit of {MAX_LENGTH:,} characters.")
    return [Token(match.lastgroup or "", match[0], match.start()) for match in _TOKEN.finditer(text)]


def quote_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def in_sql(name: str) -> str:
    """A column's name, in backticks only if it needs them."""
    return name if _BARE.fullmatch(name) else quote_name(name)


def quote_text(text: str) -> str:
    # Spark expands ${...} anywhere in SQL text, inside strings too.
    escaped = text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "\\u0024{")
    return "'" + re.sub(r"[\x00-\x1f\x7f]", lambda match: f"\\u{ord(match[0]):04X}", escaped) + "'"


class RefusedSqlError(InvalidSQLExpressionError):
    """SQL that is rejected outright, and is not passed on to Spark to try."""


class Cursor:
    """A position in a list of tokens."""

    def __init__(self, text: str) -> None:
        self._tokens = [token for token in tokenize(text) if token.kind != "space"]
        self._end = Token("end", "", len(text))
        self.position = 0
        self._nesting = 0

    def peek(self, ahead: int = 0) -> Token:
        index = self.position + ahead
        return self._tokens[index] if index < len(self._tokens) else self._end

    def take(self, *kinds: str) -> Token:
        token = self.peek()
        if kinds and token.kind not in kinds:
            self.fail("a name" if "word" in kinds else f"a {kinds[0]}")
        self.position += 1
        return token

    def name(self) -> str:
        return self.take("word", "quoted").value

    def integer(self) -> int:
        if not (self.peek().kind == "number" and self.peek().text.isdigit()):
            self.fail("a whole number")
        return int(self.take().text)

    def accept(self, *keys: str) -> bool:
        """Step over the keys if they come next, in this order."""
        if any(self.peek(ahead).key != key for ahead, key in enumerate(keys)):
            return False
        self.position += len(keys)
        return True

    def choose(self, *keys: str) -> str | None:
        """Step over whichever of the keys comes next."""
        return self.take().key if self.peek().key in keys else None

    def expect(self, *keys: str) -> None:
        if not self.accept(*keys):
            self.fail(f'"{" ".join(keys).upper()}"')

    def close_angle(self) -> None:
        """Take one `>`, though in `array<array<int>>` it was read as part of a shift."""
        token = self.peek()
        if token.key in (">>", ">>>"):
            self._tokens[self.position] = Token(token.kind, token.text[1:], token.start + 1)
        else:
            self.expect(">")

    def finish(self) -> None:
        if self.peek() is not self._end:
            self.fail("the end")

    def fail(self, expected: str) -> NoReturn:
        token = self.peek()
        found = "the end" if token is self._end else f'"{token.text[:40]}" at character {token.start + 1}'
        raise InvalidSQLExpressionError(f"expected {expected}, but found {found}.")

    def __enter__(self) -> None:
        """Go one level deeper."""
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise RefusedSqlError(f"the SQL is nested deeper than the limit of {MAX_NESTING} levels.")

    def __exit__(self, *_: object) -> None:
        self._nesting -= 1
