"""Split a warehouse's SQL into tokens. Quotes and backslashes are read as its dialect reads them."""

from __future__ import annotations

import re
from functools import cache

from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.sql.dialects import Dialect, NotInDialectError
from sparkdq.sql.syntax.tokens import MAX_LENGTH, Token, quote_text

TEXT_IN_DOUBLE_QUOTES = "bigquery spark"
_BACKSLASH_ESCAPES = "bigquery redshift snowflake spark"
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}
_WITH_ESCAPES = r"'(?:[^'\\]|\\.|'')*+'"


@cache
def _grammar(dialect: Dialect) -> re.Pattern[str]:
    strings = [_WITH_ESCAPES if dialect.among(_BACKSLASH_ESCAPES) else "'(?:[^']|'')*+'"]
    if dialect.among(TEXT_IN_DOUBLE_QUOTES):
        strings += [r'"(?:[^"\\]|\\.)*+"', "[rR]'[^']*'", '[rR]"[^"]*"']
    else:
        strings += [f"[eE]{_WITH_ESCAPES}", r"\$\$(?!\{).*?\$\$"]
    comment = {"bigquery": r"| \#[^\r\n]*", "snowflake": r"| //[^\r\n]*"}.get(dialect.name, "")
    return re.compile(
        rf"""(?P<space> \s+ ) | (?P<comment> --[^\r\n]* | /\*.*?\*/ {comment} ) | (?P<string> {"|".join(strings)} )
           | (?P<quoted> "(?:[^"]|"")*+" | `(?:[^`]|``)*+` )
           | (?P<number> (?:[0-9]++\.?[0-9]*+|\.[0-9]++) (?:[eE][+-]?[0-9]+)? (?!\w) )
           | (?P<word> \w+ ) | (?P<variable> \$\{{[^{{}}]*\}} ) | (?P<open> (?:/\*|['"`]).* )
           | (?P<symbol> <=> | <> | [<>!=]= | !?~~?\*? | \|\| | :: | ->>? | => | << | >> | . )""",
        re.VERBOSE | re.DOTALL,
    )


def tokenize(text: str, dialect: Dialect) -> list[Token]:
    """Every token, white space and comments included."""
    if len(text) > MAX_LENGTH:
        raise UntranslatableError(f"its SQL is longer than the limit of {MAX_LENGTH:,} characters")
    tokens = [Token(match.lastgroup or "", match[0], match.start()) for match in _grammar(dialect).finditer(text)]
    if tokens and tokens[-1].kind == "open":
        raise NotInDialectError("its SQL has a quote or a comment that is never closed")
    return tokens


def without_comments(text: str, dialect: Dialect) -> str:
    """A comment at the end would swallow whatever a caller writes after the expression."""
    kept: list[str] = []
    follows_comment = False
    for token in tokenize(text, dialect):
        if token.kind == "comment" and "/*" in token.text[2:] and token.text.startswith("/*"):
            raise UntranslatableError("its SQL has a comment within a comment")
        is_gap = token.kind == "comment" or (follows_comment and token.kind == "space")
        if is_gap and kept and kept[-1].isspace():
            kept.pop()
        kept.append(" " if is_gap else token.text)
        follows_comment = is_gap
    return "".join(kept).strip()


def name_of(token: Token) -> str:
    quote = token.text[0]
    return token.text[1:-1].replace(2 * quote, quote) if token.kind == "quoted" else token.text


def text_of(token: Token, dialect: Dialect) -> str:
    """What a string holds."""
    prefix = token.text[0].lower()
    if prefix in "r$":
        return token.text[2 : -2 if prefix == "$" else -1]
    inside = token.text[2 if prefix == "e" else 1 : -1]
    if prefix != "e" and not dialect.among(_BACKSLASH_ESCAPES):
        return inside.replace("''", "'")
    escapes = r"(?s)\\u[0-9a-fA-F]{4}|\\." + ("|''" if token.text[-1] == "'" else "")
    return re.sub(escapes, lambda escape: _unescaped(escape[0], dialect), inside)


def _unescaped(escape: str, dialect: Dialect) -> str:
    code = escape[1:]
    if code in _ESCAPED:
        return _ESCAPED[code]
    if code[1:] and not 0xD800 <= int(code[1:], 16) <= 0xDFFF and not dialect.among("redshift"):
        return chr(int(code[1:], 16))
    if code in "%_" and dialect.among("spark"):
        return escape
    if not dialect.is_given or dialect.among("bigquery"):
        # Nobody writes '\d' to mean 'd'.
        raise NotInDialectError(f"{escape} is no escape that is known in a string of {dialect.name}")
    if code[0] in "01234567abfuvxUZ":
        raise UntranslatableError(f"the escape {escape} in a string is not translated")
    return code


def as_string(text: str) -> str:
    """Our string for a text, in which `${variables}` stay variables."""
    return "${".join(quote_text(part)[1:-1] for part in text.split("${")).join("''")
