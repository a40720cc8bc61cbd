"""A part of an expression, once it is translated."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple, NoReturn

from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.sql.dialects import Dialect

Kind = Literal["whole", "decimal", "double", "text", "boolean", "date", "timestamp", "interval", "unknown"]
NUMBERS = ("whole", "decimal", "double")


class Piece(NamedTuple):
    sql: str
    kind: Kind = "unknown"
    """Its type, as far as the text alone shows it."""
    constant: str | None = None
    """What it holds, if it is a string, or a number with its sign."""
    as_days: str | None = None
    """For a difference that may be of two dates: the SQL for its number of days."""
    is_rounded: bool = False
    """Whether it has no fraction, whatever its type."""
    start: int = 0
    end: int = 0

    def __str__(self) -> str:
        return self.sql

    @property
    def integer(self) -> int | None:
        return int(self.constant) if self.kind == "whole" and self.constant and len(self.constant) < 20 else None

    @property
    def text(self) -> str:
        """The content of an argument that must be written out, such as a pattern."""
        if self.kind != "text" or self.constant is None or "${" in self.constant:
            raise UntranslatableError(f"{self.sql[:40]} must be a constant text, with no variable")
        return self.constant


class Call(NamedTuple):
    name: str
    args: Sequence[Piece]
    typed: str
    """The call as it was typed, around its translated arguments."""
    dialect: Dialect

    def kept(self, kind: Kind = "unknown") -> Piece:
        return Piece(self.typed, kind)

    def renamed(self, name: str, kind: Kind = "unknown") -> Piece:
        return Piece(self.typed if name == self.name else name + self.typed[len(self.name) :], kind)

    def take(self, count: int) -> Sequence[Piece]:
        return self.args if len(self.args) == count else self.refuse()

    def refuse(self) -> NoReturn:
        raise UntranslatableError(f"this use of {self.name}() is not translated")


def common_kind(pieces: Sequence[Piece]) -> Kind:
    """The type that a sum or a choice of these has."""
    kinds = {piece.kind for piece in pieces if piece.sql.lower() != "null"}
    if "double" in kinds or "decimal" in kinds:
        return "double" if "double" in kinds else "decimal"
    return kinds.pop() if len(kinds) == 1 else "unknown"


def bracketed(piece: Piece) -> str:
    """Its SQL, fit to stand beside any operator."""
    return piece.sql if piece.sql.isidentifier() or piece.sql.isdigit() else f"({piece})"
