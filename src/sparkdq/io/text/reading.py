"""What the readers of numbers, times and booleans have in common."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from sparkdq.exceptions import DataAccessError

Measures = Mapping[str, Any]
Transform = Callable[[pl.Expr], pl.Expr]


@dataclass(frozen=True)
class Reading:
    """One way to read a column's text as a working type."""

    type: str
    parse: Transform
    """NULL where the text is unreadable."""
    surprise: Transform | None = None
    """Marks readable text that could still change the choice of type."""
    inexact: bool = False
    iso: bool = False
    """Whether it reads only times that start with an ISO date."""
    question: str | None = None
    """Set where the text can be read in two ways: what the user must settle."""

    def require_settled(self, column: str) -> None:
        if self.question:
            raise DataAccessError(f'column "{column}" is ambiguous: {self.question}')


@dataclass(frozen=True)
class Hints:
    """What is known of a column, apart from its own values."""

    declared: str | None
    date_format: str | None
    decimal_mark: str | None


def nearly_all(part: int, whole: int) -> bool:
    """Nine in ten; in a short column, all but one."""
    others = whole - part
    return part > others and others <= max(1, whole // 10)
