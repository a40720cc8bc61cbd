"""Write the tokens of another engine's pattern in Java's syntax."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence

from sparkdq.management.translation.model import UntranslatableError

ESCAPE = r"\\(?:[NpPx]\{[^{}]*\}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|0[0-7]{0,2}|[0-7]{3}|.)"
POSIX = r"\[:\^?\w+:\]"
FLAGS = re.compile(r"\(\?([a-zA-Z]*)(?:-([a-zA-Z]+))?([:)])")


def with_flags(letters: str, body: str) -> str:
    return f"(?{letters}){body}" if letters else body


def as_java(
    letters: str,
    tokens: Sequence[str],
    classes: Mapping[str, str],
    changes: Mapping[str, str],
    *,
    folds_unicode: bool = True,
    has_posix: bool = False,
) -> str:
    """`classes` gives the contents of named classes, and `changes` the tokens that are simply replaced."""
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
        elif flags := FLAGS.fullmatch(token):
            if set(flags[1] + (flags[2] or "")) - {*"ims"}:
                raise UntranslatableError(f"{token} in its regular expression is not translated")
            part = token.replace("i", folding)
        else:
            part = "(" if re.fullmatch(r"\(\?P?<\w+>", token) else r"\{" if token == "{" else token
        parts.append(part)
    return with_flags(letters.replace("i", folding), "".join(parts))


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
    members = "|".join([*([POSIX, hyphen] if has_posix else []), ESCAPE, r"[\[\]]|&&+"])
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
