"""A way to read text as a type, and the hints for choosing one, as numbers, times and booleans share them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from sparkdq.core.read_options import FIRST_YEAR
from sparkdq.exceptions import DataAccessError

Transform = Callable[[pl.Expr], pl.Expr]


@dataclass(frozen=True)
class Reading:
    """One way to read a column's text as a working type. Columns with equal readings are tried out together."""

    type: str
    parse: Transform
    """NULL where the text is unreadable."""
    surprise: Transform | None = None
    """Marks readable text that could still change the choice of type."""
    inexact: bool = False
    """Whether `parse` drops digits of some values."""
    nanoseconds: bool = False
    """Whether those digits are the nanoseconds of times."""
    iso: bool = False
    """Whether it reads only times that start with an ISO date."""
    question: str | None = None
    """Set where the text can be read in two ways: what the user must settle."""

    def refusal(self, column: str) -> str | None:
        return self.question and f'column "{column}" is ambiguous: {self.question}'

    def require_settled(self, column: str) -> None:
        if refusal := self.refusal(column):
            raise DataAccessError(refusal)


@dataclass(frozen=True)
class Hints:
    """What is known of a column, apart from its own values."""

    declared: str | None
    date_format: str | None
    decimal_mark: str | None
    """The one that the user or the file's format gives."""
    stored: bool = False
    """Whether the format itself holds its numbers as numbers."""
    marks_nearby: frozenset[str] = frozenset()
    """Those that other columns show. They can put a mark in doubt, but never settle one."""
    delimiters: frozenset[str] = frozenset()
    """Those of its files. `;` goes with decimal commas, and files that differ in it may differ in their marks."""
    first_year: int = FIRST_YEAR


def nearly_all(part: int, whole: int) -> bool:
    """Whether the part is nine in ten of the whole or, in a short column, all but one."""
    others = whole - part
    return part > others and others <= max(1, whole // 10)
