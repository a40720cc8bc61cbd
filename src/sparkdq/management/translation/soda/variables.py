"""Soda pastes a variable's text anywhere. Ours are values, so one that stands for a name or for SQL is filled in."""

from __future__ import annotations

import re
from collections.abc import Mapping

from sparkdq.management.scalars import read_number, read_scalar
from sparkdq.management.translation.model import UntranslatableError

MARK = r"\$\{[^{}]*\}"
_NOW = re.compile(r"(?i:\b(date|timestamp)\s*)?'\$\{\s*NOW\s*\}'")
_SQL_PIECE = re.compile(
    rf"""(?P<comment> --[^\n]* ) | (?P<text> '[^']*' )
       | "[^"]*" | `[^`]*` | (?:[\w.]|{MARK})+""",
    re.VERBOSE,
)


class Variables:
    def __init__(self, defaults: Mapping[str, str], filled: set[str]) -> None:
        self._defaults = defaults
        self.filled = filled
        """The variables whose default has been written in their place. They cannot be given any more."""
        self.kept: dict[str, object] = {}
        """The variables that stay variables, with their defaults."""

    def has(self, name: str) -> bool:
        return name in self._defaults

    def text(self, text: str) -> str:
        """With each variable's default in its place."""
        return re.sub(MARK, lambda mark: self._default(_name(mark[0])), text)

    def value(self, text: str) -> str:
        """As `text`, but a variable that is the whole value stays."""
        return self._keep(text) if re.fullmatch(MARK, text) else self.text(text)

    def sql(self, text: str) -> str:
        """With only those variables left that stand for a value, or for a part of a string."""
        if "{%" in text:
            raise UntranslatableError("it has a Jinja statement, and no Jinja is executed")
        if "NOW" not in self._defaults:
            text = _NOW.sub(lambda now: f"current_{(now[1] or 'timestamp').lower()}", text)
        return _SQL_PIECE.sub(self._in_sql, text)

    def _in_sql(self, piece: re.Match[str]) -> str:
        if piece["comment"]:
            return re.sub(MARK, lambda mark: mark[0][1:], piece[0])
        if piece["text"]:
            return re.sub(MARK, lambda mark: self._keep(mark[0]), piece[0])
        if re.fullmatch(MARK, piece[0]) and read_number(self._defaults.get(_name(piece[0]), "0")) is not None:
            return self._keep(piece[0])
        return self.text(piece[0])

    def _keep(self, mark: str) -> str:
        name = _name(mark)
        if name in self.filled or (name == "NOW" and name not in self._defaults):
            return self._default(name)
        default = self._known(name)
        is_number = default is not None and type(read_scalar(default)) in (int, float)
        self.kept[name] = read_scalar(default) if default and is_number else default
        return f"${{{name}}}"

    def _known(self, name: str) -> str | None:
        """Its default, unless that takes its value from another variable."""
        default = self._defaults.get(name)
        return None if default is None or re.search(MARK, default) else default

    def _default(self, name: str) -> str:
        if (default := self._known(name)) is None:
            raise UntranslatableError(f'${{{name}}} is not a whole value there, so it needs a default in "variables"')
        self.filled.add(name)
        return default


def _name(mark: str) -> str:
    if not (name := mark[2:-1].strip()).isidentifier():
        raise UntranslatableError(f"{mark} is an expression of Jinja, and no Jinja is executed")
    return name
