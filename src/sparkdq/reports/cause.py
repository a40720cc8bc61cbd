"""A segment of the data, as every report holds it."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Cause:
    """A segment of the data that holds many of a check's failures. Both counts are exact, among the checked rows."""

    where: str
    """The segment, as SQL that a check's `where` takes."""
    rows: int
    failed_rows: int
