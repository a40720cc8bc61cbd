"""Put values into a dataset's path, table or query, so that no value can change which data is meant."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Mapping
from urllib.parse import quote

from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.management.sql_variables import VARIABLE, as_literal, as_text, fill_sql, value_of

# What SQLite and PostgreSQL read as one piece. Unlike in Spark, a backslash in plain text is itself.
_PIECE = re.compile(
    r"""
      (?P<comment>  --[^\r\n]* | /\*.*?\*/ )
    | (?P<variable> \$\{[^{}]*\} )
    | (?P<other>    [eE]'(?:[^'\\]|\\.|'')*' | "(?:[^"]|"")*" | `[^`]*` | (?P<tag>\$\w*\$).*?(?P=tag) | \w+ )
    | (?P<text>     '(?:[^']|'')*' )
    | (?P<open>     /\* | ['"`] )
    """,
    re.VERBOSE | re.DOTALL,
)
_DATABASE_URL = re.compile(r"postgres[\w+]*://", re.IGNORECASE)


def fill_path(path: str, values: Mapping[str, object]) -> str:
    """Fill in the variables of a path. Only one at its start may be any address; later ones cannot climb out."""

    def part(text: str, mark: re.Match[str]) -> str:
        if _DATABASE_URL.match(path):
            return quote(text, safe="")
        if not text or (mark.start() and (re.search(r"[*?\[]", text) or {".", ".."} & set(re.split(r"[/\\]", text)))):
            raise _unfit(mark, 'a path: it is empty, or has a wildcard or ".."')
        return text

    return _fill(path, values, part)


def fill_table(table: str, values: Mapping[str, object]) -> str:
    def part(text: str, mark: re.Match[str]) -> str:
        if mark[0] != table and not re.fullmatch(r"[\w-]+", text):
            raise _unfit(mark, "a table's name: it may have only letters, digits, _ and -")
        return text

    return _fill(table, values, part)


def fill_query(query: str, values: Mapping[str, object], *, on_spark: bool) -> str:
    """Fill in the variables of a query, each as a literal or as part of the string that it stands in."""
    if not (marks := list(VARIABLE.finditer(query))):
        return query
    for mark in marks:
        if re.search(r"\$\{|\\x00", repr(value_of(mark[1], values))):
            raise _unfit(mark, 'a query: it has "${" or a NUL character')
    filled = fill_sql(query, values) if on_spark else _PIECE.sub(lambda piece: _fill_piece(piece, values), query)
    if left := VARIABLE.search(filled):
        raise InvalidCheckConfigurationError(f"in a query, {left[0]} must stand alone or between single quotes.")
    return filled


def _fill_piece(piece: re.Match[str], values: Mapping[str, object]) -> str:
    if piece["open"] or "/*" in (piece["comment"] or "").removeprefix("/*"):
        raise InvalidCheckConfigurationError("a query with variables must close its quotes and not nest comments.")
    if piece["comment"]:
        return " "
    if piece["text"]:
        return _fill(piece[0], values, lambda text, _: text.replace("'", "''"))
    if not piece["variable"]:
        return piece[0]
    name = piece[0][2:-1]
    value = values[name]
    if not isinstance(value, list | tuple):
        # The spaces keep it from fusing with a neighbour, as in `E'...'`.
        return f" {_standard_literal(name, value)} "
    before, after = piece.string[: piece.start()], piece.string[piece.end() :]
    if not (value and re.search(r"(?i)\bin\s*\(\s*$", before) and after.lstrip().startswith(")")):
        raise InvalidCheckConfigurationError(f"in SQL a list must have items, and stand as IN ({piece[0]}).")
    return ", ".join(_standard_literal(name, item) for item in value)


def _standard_literal(name: str, value: object) -> str:
    """The value as a literal for SQLite and PostgreSQL. A time is written as text, which both accept."""
    if isinstance(value, str | dt.date):
        return "'" + str(value).replace("'", "''") + "'"
    literal = as_literal(name, value)
    return f"({literal})" if literal.startswith("-") else literal


def _fill(text: str, values: Mapping[str, object], part: Callable[[str, re.Match[str]], str]) -> str:
    return VARIABLE.sub(lambda mark: part(as_text(mark[1], value_of(mark[1], values)), mark), text)


def _unfit(mark: re.Match[str], place: str) -> InvalidCheckConfigurationError:
    # The value is not repeated, as it may be a password.
    return InvalidCheckConfigurationError(f'the value of the variable "{mark[1]}" cannot be part of {place}.')
