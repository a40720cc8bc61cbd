"""What is to be explained."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from sparkdq.sql import Expr
from sparkdq.sql.expression import TRUE


class Symptom(NamedTuple):
    """Some failing rows, which have been counted."""

    failing: Expr
    """True on those rows, and never NULL."""
    failed_rows: int
    rows: int
    """The number of rows in scope."""
    reads: Collection[Expr]
    """The columns that decide whether a row fails. A segment of these would explain nothing."""
    scope: Expr = TRUE
    most_nulls: float = 1
    """A column is left out if it is NULL on a greater share of the failing rows."""
