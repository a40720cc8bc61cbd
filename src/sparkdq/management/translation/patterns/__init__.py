"""Other tools' regular expressions as Java's. Each is found in the same texts as its original."""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence

from sparkdq.exceptions import SparkDQError
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.patterns.writer import ESCAPE, FLAGS, POSIX, as_java, with_flags
from sparkdq.sql import regex

_REST = r"\(\?(?:\#[^)]*\)|P?<\w+>|[a-zA-Z-]*[:)]|<?[=!]|>)|(?:[*+?]|\{\d+\}|\{\d*,\d*\})[?+]?|."
_PYTHON = re.compile(rf"{ESCAPE}|\[\^?+\]?+(?:\\.|[^\]\\])*+\]|{_REST}", re.DOTALL)
_DATABASE = re.compile(rf"\\Q.*?(?:\\E|\Z)|{ESCAPE}|\[\^?+\]?+(?:{POSIX}|\\.|[^\]\\])*+\]|{_REST}", re.DOTALL)
_LEADING_FLAGS = re.compile(r"(?:\(\?[a-zA-Z]+\))*")

# The contents of a class, by its escape's letter or its POSIX name.
_PYTHON_CLASSES = {"d": r"\p{Nd}", "w": r"\p{L}\p{N}_", "s": r"\p{Z}\t-\r\x1c-\x1f\x85"}
_ASCII_CLASSES = {
    **{name: rf"\p{{{name.title()}}}" for name in ("punct", "blank", "cntrl", "graph", "print")},
    "alpha": "A-Za-z",
    "digit": "0-9",
    "alnum": "A-Za-z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "xdigit": "0-9A-Fa-f",
    "space": r"\s",
    "word": r"\w",
    "ascii": r"\x00-\x7f",
}
_RE2_CLASSES = {**_ASCII_CLASSES, "s": r" \t\n\f\r"}
_POSTGRES_CLASSES = {
    **{name: _ASCII_CLASSES[name] for name in ("digit", "xdigit", "ascii")},
    "alpha": r"\p{L}",
    "alnum": r"\p{L}\p{Nd}",
    "upper": r"\p{Lu}",
    "lower": r"\p{Ll}",
    "blank": r" \t",
    **dict.fromkeys(("w", "word"), r"\p{L}\p{Nd}_"),
    **dict.fromkeys(("s", "space"), r"\s\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000"),
}


def from_python(pattern: str) -> str:
    """A pattern that is found in the same texts as `re.search` finds this one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            flags = re.compile(pattern).flags
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        raise UntranslatableError(f"its regular expression is malformed ({error})") from None
    classes = {} if flags & re.ASCII else _PYTHON_CLASSES
    tokens = [each for each in _PYTHON.findall(_split_flags(pattern)[1]) if not each.startswith("(?#")]
    tokens = _without_layout(tokens) if flags & re.VERBOSE else tokens
    letters = "".join(letter for letter, flag in zip("ims", (re.I, re.M, re.S), strict=True) if flags & flag)
    if "$" in tokens or ("." in tokens and ("s" not in letters or "-s" in pattern)) or re.search(r"\(\?\w*m", pattern):
        letters += "d"
    tokens = ["{0" + each[1:] if each.startswith("{,") else each for each in tokens]
    return require_supported(as_java(letters, tokens, classes, {r"\Z": r"\z"}, folds_unicode=not flags & re.ASCII))


def from_database(pattern: str, dialect: str | None) -> str:
    """A pattern that is found in the same texts as a database's search finds this one. With no dialect, as RE2's."""
    if dialect in ("spark", "databricks", "trino", "athena"):
        return require_supported(pattern)
    letters, body = _split_flags(pattern)
    tokens, is_postgres = _DATABASE.findall(body), dialect in ("postgres", "redshift")
    if unknown := re.search("[^is]" if is_postgres else "[^ims]", letters):
        raise UntranslatableError(f"the flag (?{unknown[0]}) of its regular expression is not translated")
    if any(each[:1] == "(" and "m" in each and FLAGS.fullmatch(each) for each in tokens):
        raise UntranslatableError("the flag (?m) is translated only at the start of a regular expression")
    if is_postgres and "." in tokens:
        letters += "" if "s" in letters else "s"
    elif "m" in letters or ("." in tokens and ("s" not in letters or "-s" in body)):
        letters += "d"
    changes = {"$": "$" if "m" in letters else r"\z", r"\Z": r"\z"}
    if dialect == "postgres":
        tokens = [{r"\b": r"\x08", r"\B": r"\\"}.get(each, each) for each in tokens]
    if any(each.startswith("{,") for each in tokens) or r"\N" in re.findall(r"\\.", body):
        raise UntranslatableError(r"{,n} and \N in a database's regular expression are not translated")
    by_dialect = {"postgres": _POSTGRES_CLASSES, "bigquery": _RE2_CLASSES, "duckdb": _RE2_CLASSES}
    return require_supported(
        as_java(letters, tokens, by_dialect.get(dialect or "", _ASCII_CLASSES), changes, has_posix=True)
    )


def as_whole(pattern: str) -> str | None:
    """What a whole value must match, if a translated pattern is anchored at both ends. Otherwise None."""
    letters, body = _split_flags(pattern)
    tokens = _DATABASE.findall(body)
    if "m" in letters or "x" in letters or not (_starts(tokens) and tokens[1:]) or _has_alternatives(tokens):
        return None
    if tokens[-1] == r"\z":
        inner = tokens[1:-1]
    elif tokens[-1] == "$" and "d" in letters:
        inner = [*tokens[1:-1], r"\n?"]
    else:
        return None
    letters = letters if {".", "$"} & {*inner} else letters.replace("d", "")
    whole = with_flags(letters, "".join(inner))
    try:
        require_supported(rf"\A(?:{whole})\z")
    except UntranslatableError:
        return None
    return whole or None


def anchored(pattern: str) -> str:
    """A translated pattern that is found only where this one matches the whole text."""
    letters, body = _split_flags(pattern)
    tokens = _DATABASE.findall(body)
    if _has_alternatives(tokens):
        tokens = ["(?:", *tokens, ")"]
    start = "" if _starts(tokens) and "m" not in letters else r"\A" if "m" in letters else "^"
    return require_supported(with_flags(letters, start + "".join(tokens) + ("" if tokens[-1:] == [r"\z"] else r"\z")))


def require_supported(pattern: str, *, to_edit: bool = False) -> str:
    """The pattern, if the embedded engine can search with it, or with `to_edit` can extract and replace."""
    try:
        regex.validate(pattern)
        regex.for_capture(pattern) if to_edit else regex.search_plan(pattern)
    except SparkDQError as error:
        raise UntranslatableError(str(error).rstrip(".")) from None
    return pattern


def _split_flags(pattern: str) -> tuple[str, str]:
    flags = _LEADING_FLAGS.findall(pattern)[0]
    return re.sub(r"\W", "", flags), pattern[len(flags) :]


def _starts(tokens: Sequence[str]) -> bool:
    return bool(tokens) and tokens[0] in ("^", r"\A") and not (tokens[1:] and tokens[1][0] in "*+?{")


def _has_alternatives(tokens: Sequence[str]) -> bool:
    """Whether a `|` stands outside every group."""
    depth = 0
    for token in tokens:
        depth += token.startswith("(") - (token[0] in "()" and token.endswith(")"))
        if token == "|" and not depth:
            return True
    return False


def _without_layout(tokens: Sequence[str]) -> list[str]:
    """Without the white space and the comments of a verbose pattern."""
    kept, in_comment = [], False
    for token in tokens:
        if in_comment and "\n" in token and token != "\n":
            raise UntranslatableError("a comment in its regular expression has an open bracket or ends in a backslash")
        in_comment = token != "\n" and (in_comment or token == "#")
        if not in_comment and token not in " \t\n\r\v\f":
            kept.append(token)
    return kept
