"""What a history shows."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Status = Literal["passed", "tolerated", "failed", "error"]
"""`error` is for a check, or a run, that could not be made."""


@dataclass(frozen=True)
class Point:
    """One check in one run, or a whole run."""

    run_at: dt.datetime
    status: Status
    checked_rows: int
    failed_rows: int
    value: float | None = None
    """An aggregate check's main measure. Without one, the failing share is what to plot."""
    low: float | None = None
    high: float | None = None
    """What an anomaly check expected of the value."""

    def without_measure(self) -> Point:
        """The same point with its status and its counts alone."""
        return Point(self.run_at, self.status, self.checked_rows, self.failed_rows)


@dataclass(frozen=True)
class Series:
    check_id: str
    expectation: str
    severity: str
    points: Sequence[Point]


@dataclass(frozen=True)
class SuiteHistory:
    """A suite's latest runs, oldest first, and the current series of each of its checks."""

    name: str
    runs: Sequence[Point]
    """A run's status is its gate's, and its value is its number of rows."""
    series: Sequence[Series]
