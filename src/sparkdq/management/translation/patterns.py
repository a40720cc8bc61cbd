"""Other tools' regular expressions as Java's. Each is found in the same texts as its original."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Mapping, Sequence

from sparkdq.exceptions import SparkDQError
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.sql import regex

_ESCAPE = r"\\(?:[NpPx]\{[^{}]*\}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|0[0-7]{0,2}|[0-7]{3}|.)"
_POSIX = r"\[:\^?\w+:\]"
_REST = r"\(\?(?:\#[^)]*\)|P?<\w+>|[a-zA-Z-]*[:)]|<?[=!]|>)|(?:[*+?]|\{\d+\}|\{\d*,\d*\})[?+]?|."
_PYTHON = re.compile(rf"{_ESCAPE}|\[\^?+\]?+(?:\\.|[^\]\\])*+\]|{_REST}", re.DOTALL)
_DATABASE = re.compile(rf"\\Q.*?(?:\\E|\Z)|{_ESCAPE}|\[\^?+\]?+(?:{_POSIX}|\\.|[^\]\\])*+\]|{_REST}", re.DOTALL)
_FLAGS = re.compile(r"\(\?([a-zA-Z]*)(?:-([a-zA-Z]+))?([:)])")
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
    return _written(letters, tokens, classes, {r"\Z": r"\z"}, folds_unicode=not flags & re.ASCII)


def from_database(pattern: str, dialect: str | None) -> str:
    """A pattern that is found in the same texts as a database's search finds this one. With no dialect, as RE2's."""
    if dialect in ("spark", "databricks", "trino", "athena"):
        return require_supported(pattern)
    letters, body = _split_flags(pattern)
    tokens, is_postgres = _DATABASE.findall(body), dialect in ("postgres", "redshift")
    if unknown := re.search("[^is]" if is_postgres else "[^ims]", letters):
        raise UntranslatableError(f"the flag (?{unknown[0]}) of its regular expression is not translated")
    if any(each[:1] == "(" and "m" in each and _FLAGS.fullmatch(each) for each in tokens):
        raise UntranslatableError("the flag (?m) is translated only at the start of a regular expression")
    if is_postgres and "." in tokens:
        letters += "" if "s" in letters else "s"
    elif "m" in letters or ("." in tokens and ("s" not in letters or "-s" in body)):
        letters += "d"
    changes = {"$": "$" if "m" in letters else r"\z", r"\Z": r"\z"}
    if dialect == "postgres":
        tokens = [{r"\b": r"\x08", r"\B": r"\\"}.get(each, each) for each in tokens]
    if any(each.startswith("{,") for each in tokens):
        raise UntranslatableError("databases differ on {,n} in a regular expression")
    by_dialect = {"postgres": _POSTGRES_CLASSES, "bigquery": _RE2_CLASSES, "duckdb": _RE2_CLASSES}
    return _written(letters, tokens, by_dialect.get(dialect or "", _ASCII_CLASSES), changes, has_posix=True)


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
    whole = _with_flags(letters, "".join(inner))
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
    return require_supported(_with_flags(letters, start + "".join(tokens) + ("" if tokens[-1:] == [r"\z"] else r"\z")))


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


def _with_flags(letters: str, body: str) -> str:
    return f"(?{letters}){body}" if letters else body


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


def _written(
    letters: str,
    tokens: Sequence[str],
    classes: Mapping[str, str],
    changes: Mapping[str, str],
    *,
    folds_unicode: bool = True,
    has_posix: bool = False,
) -> str:
    folding, parts = "iu" if folds_unicode else "i", []
    for index, token in enumerate(tokens):
        if token in changes:
            part = changes[token]
        elif token in (r"\y", r"\m", r"\M") or (token in (r"\b", r"\B") and "w" in classes):
            part = _boundary(tokens, index, classes.get("w", r"\w"))
        elif token[0] == "[" and token[1:]:
            part = _class(token, classes, has_posix)
        elif token[0] == "\\":
            part = _escape(token, classes)
        elif flags := _FLAGS.fullmatch(token):
            if set(flags[1] + (flags[2] or "")) - {*"ims"}:
                raise UntranslatableError(f"{token} in its regular expression is not translated")
            part = token.replace("i", folding)
        else:
            part = "(" if re.fullmatch(r"\(\?P?<\w+>", token) else r"\{" if token == "{" else token
        parts.append(part)
    return require_supported(_with_flags(letters.replace("i", folding), "".join(parts)))


def _escape(token: str, classes: Mapping[str, str], *, in_class: bool = False) -> str:
    code = token[1:]
    if inside := classes.get(code.lower()):
        if re.fullmatch(r"\\p\{\w+\}", inside):
            return inside if code.islower() else inside.replace("p", "P", 1)
        return f"[^{inside}]" if code.isupper() else inside if in_class else f"[{inside}]"
    if code.startswith("N{"):
        return rf"\x{{{ord(unicodedata.lookup(code[2:-1])):x}}}"
    if re.fullmatch(r"U\w{8}|0[0-7]*|[0-7]{3}", code) or (in_class and code in tuple("1234567")):
        return rf"\x{{{int(code[1:], 16) if code[0] == 'U' else int(code, 8):x}}}"
    if script := re.fullmatch(r"([pP])\{([A-Z][a-z]{2,})\}", code):
        return rf"\{script[1]}{{Is{script[2]}}}"
    if code in tuple("hHRVXGYce"):
        raise UntranslatableError(f"{token} in its regular expression is not translated")
    return r"\x0b" if code == "v" else r"\x08" if code == "b" and in_class else token


def _class(token: str, classes: Mapping[str, str], has_posix: bool) -> str:
    """In Java a `[` within a class opens another, and `&&` intersects."""
    opening = "[^" if token[1] == "^" else "["

    def member(found: re.Match[str]) -> str:
        text = found[0]
        if text[0] == "\\":
            return _escape(text, classes, in_class=True)
        if not text.startswith("[:"):
            return "".join("\\" + each for each in text)
        if (inside := classes.get(text.strip("[:^]"))) is None:
            raise UntranslatableError(f"the class {text} in its regular expression is not translated")
        return f"[^{inside}]" if "^" in text else inside

    if has_posix and re.search(r"\[[.=]|\[:[<>]", token[1:]) and re.search(r"[.=:]\]", token):
        raise UntranslatableError(f"the class {token[:40]} in its regular expression is not translated")
    if not has_posix and re.search(r"\\[1-7][0-7](?![0-7])", token):
        raise UntranslatableError("an octal escape of two digits in its regular expression is not translated")
    # A hyphen after a set is plain, but would make a range with the set's last character.
    hyphen = r"(?:(?<=\\[dws])|(?<=:\]))-(?!\Z)"
    members = "|".join([*([_POSIX, hyphen] if has_posix else []), _ESCAPE, r"[\[\]]|&&+"])
    return opening + re.sub(members, member, token[len(opening) : -1], flags=re.DOTALL) + "]"


def _boundary(tokens: Sequence[str], index: int, word: str) -> str:
    """The edge of a word of any script. Java's own counts other characters, so only a pattern's ends can have one."""
    shapes = [_shape(token) for token in tokens]
    before, after, token = "".join(shapes[:index]), "".join(shapes[index + 1 :]), tokens[index]
    if token not in (r"\B", r"\M") and before in ("", "^"):
        if token == r"\m" and not re.match("w(?!\\?)", after):
            return rf"(?:^|[^{word}])(?=[{word}])"
        if re.match(r"(?:w|\((?:w(?!\?)[^()|]*(?:\||(?=\))))+\))(?!\?)", after):
            return "" if before else f"(?:^|[^{word}])"
    if (
        token not in (r"\B", r"\m")
        and after in ("", "$")
        and re.search(r"(?:w|\((?:[^()|]*w\+?(?:\||(?=\))))+\))\+?$", before)
    ):
        return "" if after else f"(?![{word}])"
    raise UntranslatableError(f"{token} is translated only before a pattern's first word, or after its last")


def _shape(token: str) -> str:
    """`w` for a word's character, `?` for a count that may be 0, `+` for another count, and `x` for the rest."""
    if re.fullmatch(r"\w|\\[dw]|\[(?:a-z|A-Z|a-f|A-F|[0-9]-[0-9]|\w|\\[dw])+\]", token):
        return "w"
    if re.match(r"[*?]|\{0+[,}]", token):
        return "?"
    if re.match(r"\+|\{\d", token):
        return "+"
    return "(" if token == "(?:" else token if token in ("(", ")", "|", "^", "$") else "x"
