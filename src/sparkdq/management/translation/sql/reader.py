"""A position in a warehouse's SQL, which gives back what it has passed with the translated parts put in."""

from __future__ import annotations

from typing import NoReturn

from sparkdq.management.translation.sql.dialects import Dialect, NotInDialectError
from sparkdq.management.translation.sql.pieces import Kind, Piece
from sparkdq.management.translation.sql.tokens import tokenize
from sparkdq.sql.syntax.tokens import Cursor


class Reader(Cursor):
    def __init__(self, text: str, dialect: Dialect) -> None:
        super().__init__("")
        self._tokens = [token for token in tokenize(text, dialect) if token.kind != "space"]
        self._text, self.dialect = text, dialect

    @property
    def next_start(self) -> int:
        return self.peek().start

    def placed(self, start: int, piece: Piece) -> Piece:
        """The piece, as the translation of all that was read from `start` on."""
        last = self._tokens[self.position - 1]
        return piece._replace(start=start, end=last.start + len(last.text))

    def kept(self, start: int, *parts: Piece, kind: Kind = "unknown") -> Piece:
        """All that was read from `start` on, as it was typed but for these parts of it."""
        whole, texts = self.placed(start, Piece("", kind)), []
        for part in parts:
            gap = self._text[start : part.start]
            # As in `not"a"` or `and(a)::int`, what was typed may touch a word.
            texts += [gap, " " if gap[-1:].isalnum() and part.sql[0].isalnum() else "", part.sql]
            start = part.end
        return whole._replace(sql="".join([*texts, self._text[start : whole.end]]))

    def fail(self, expected: str) -> NoReturn:
        found = f'"{self.peek().text[:40]}"' if self.peek().text else "the end"
        raise NotInDialectError(f"its SQL is not understood: expected {expected}, but found {found}")
