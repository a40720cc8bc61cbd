"""Spark's date patterns, such as `dd/MM/yyyy`: their pieces, and the text that they accept."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from sparkdq.sql.errors import TypeMismatchError

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
DAY_OF_ANY_YEAR = "(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
"""A regular expression for `MM-dd`, without 29 February. Matching it is quicker than parsing a date."""
STRFTIME = {
    "yyyy": "%Y",
    "M": "%-m",
    "MM": "%m",
    "MMM": "%b",
    "MMMM": "%B",
    "d": "%-d",
    "dd": "%d",
    "H": "%-H",
    "HH": "%H",
    "h": "%-I",
    "hh": "%I",
    "m": "%-M",
    "mm": "%M",
    "s": "%-S",
    "ss": "%S",
    "a": "%p",
    "E": "%a",
    "EE": "%a",
    "EEE": "%a",
    "EEEE": "%A",
}
"""The fields that `strftime` writes as Spark does, and its directive for each."""
_PIECE = re.compile(r"(?P<field>([A-Za-z])\2*)|'(?P<quoted>[^']+)'(?!')|(?P<plain>[^\[\]{}#'])")
_FIELD = re.compile("yy|yyyy|M{1,4}|dd?|HH?|hh?|mm?|ss?|S{1,9}|a|E{1,4}|X{1,3}|Z{1,3}")
# The values of each field that has two digits: below ten, and from ten on.
_RANGES = {
    "M": ("[1-9]", "1[0-2]"),
    "d": ("[1-9]", "[12][0-9]|3[01]"),
    "H": ("[0-9]", "1[0-9]|2[0-3]"),
    "h": ("[1-9]", "1[0-2]"),
    "m": ("[0-9]", "[1-5][0-9]"),
    "s": ("[0-9]", "[1-5][0-9]"),
}


class Piece(NamedTuple):
    """A run of one pattern letter, or with no `letter`, text that stands for itself."""

    text: str
    letter: str = ""

    @property
    def is_digits(self) -> bool:
        if self.letter == "M":
            return len(self.text) < 3
        return self.letter in (*_RANGES, "y", "S") if self.letter else self.text[0].isdigit()

    @property
    def width(self) -> int | None:
        """How many characters it reads, if that is fixed."""
        fixed = not self.letter or self.text == "MMM" or (self.is_digits and self.letter != "S" and len(self.text) > 1)
        return len(self.text) if fixed else None


def for_writing(pattern: str) -> tuple[Piece, ...]:
    pieces: list[Piece] = []
    position = 0
    while position < len(pattern) or not pieces:
        match = _PIECE.match(pattern, position)
        if not match or (match["field"] and not _FIELD.fullmatch(match["field"])):
            raise TypeMismatchError(f'"{match[0] if match else pattern[position:]}" in a pattern runs on Spark only.')
        pieces.append(Piece(match[0], match[2]) if match["field"] else Piece(match["quoted"] or match["plain"]))
        position = match.end()
    return tuple(pieces)


def for_reading(pattern: str) -> tuple[Piece, ...]:
    pieces = for_writing(pattern)
    letters = [piece.letter for piece in pieces if piece.letter]
    if "E" in letters:
        raise TypeMismatchError("the name of a day can be written, but not read.")
    if len({letter.replace("h", "H").replace("Z", "X") for letter in letters}) < len(letters):
        raise TypeMismatchError("a pattern that reads a field twice runs on Spark only.")
    if "a" in letters and "h" not in letters:
        raise TypeMismatchError('a pattern with "a" but no "h" runs on Spark only.')
    for one, two in pairwise(pieces):
        touch = (one.is_digits or one.text == "X" or one.text[-1].isdigit()) and two.is_digits
        if touch and not (one.width and two.width and one.letter and two.letter):
            raise TypeMismatchError(f'a pattern with "{one.text}" next to "{two.text}" runs on Spark only.')
    return pieces


def regex(pieces: Sequence[Piece], narrowed: Mapping[str, str] | None = None) -> str:
    """What the pieces accept, in syntax that Java and Rust share. Each field is a group named by its letter."""
    parts = (
        f"(?<{piece.letter}>{_field_regex(piece)})"
        if piece.letter and narrowed is None
        else f"(?:{(narrowed or {}).get(piece.letter) or _field_regex(piece)})"
        for piece in pieces
    )
    return rf"\A{''.join(parts)}\z"


def _field_regex(piece: Piece) -> str:
    count = len(piece.text)
    match piece.letter:
        case "":
            return _any_case(piece.text)
        case "y":
            return f"[0-9]{{{count}}}"
        case "S":
            return f"[0-9]{{1,{count}}}"
        case "a":
            return "[AaPp][Mm]"
        case "M" if count > 2:
            return "|".join(_any_case(month[:3] if count == 3 else month) for month in MONTHS)
        case "X" | "Z":
            minutes = {"X": "(?:{})?", "XXX": ":{}"}.get(piece.text, "{}")
            offset = f"[+-](?:(?:0[0-9]|1[0-7]){minutes.format('[0-5][0-9]')}|18{minutes.format('00')})"
            return f"{offset}|[Zz]" if piece.letter == "X" else offset
    small, large = _RANGES[piece.letter]
    return f"0{small}|{large}" if count == 2 else f"0{{0,17}}(?:0?{small}|{large})"


def _any_case(text: str) -> str:
    def one(char: str) -> str:
        forms = sorted(form for form in {char, char.lower(), char.upper()} if len(form) == 1)
        return "[" + "".join(form if form.isalnum() else rf"\x{{{ord(form):x}}}" for form in forms) + "]"

    return "".join(map(one, text))
