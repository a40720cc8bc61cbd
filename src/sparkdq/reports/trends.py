"""What a history shows."""

from __future__ import annotations

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from sparkdq.reports.wording import figure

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
    where: str | None = None
    group_by: Sequence[str] = ()
    measure: str | None = None
    """The name of the metric that its points' values are."""
    closes_gate: bool = True
    """Whether its failure closes the gate, or is only a warning."""
    dropped: bool = False
    """Whether the suite's latest run lacked it, as it was removed or skipped."""


@dataclass(frozen=True)
class SuiteHistory:
    """A suite's latest runs, oldest first, and the current series of each of its checks."""

    name: str
    runs: Sequence[Point]
    """A run's status is its gate's, and its value is its number of rows."""
    series: Sequence[Series]


def local_time(time: dt.datetime, zone: dt.tzinfo | None) -> dt.datetime:
    """The time on a zone's clock. Its offset is fixed, as Python confuses the times in an hour that a zone repeats."""
    local = time.astimezone(zone or dt.UTC)
    return local.replace(tzinfo=dt.timezone(local.utcoffset() or dt.timedelta(), str(local.tzname())), fold=0)


def plotted(points: Sequence[Point]) -> tuple[list[float | None], bool]:
    """The height of each point, if it has one, and whether those are measures rather than failing shares."""
    if any(each.value is not None for each in points):
        return [each.value if each.value is not None and math.isfinite(each.value) else None for each in points], True
    judged = (each if each.checked_rows and each.status != "error" else None for each in points)
    return [each.failed_rows / each.checked_rows if each else None for each in judged], False


def show_measure(value: float, *bounds: float | None) -> str:
    """A stored measure, which is a double even if it is a count. It is never rounded onto one of the `bounds`."""
    if value == int(value) and abs(value) < 1e15:
        return f"{int(value):,}"
    # A chart has many figures, and only a near bound is worth the time to compare exactly.
    text = figure(value, [each for each in bounds if each is not None and math.isclose(each, value, rel_tol=1e-4)])
    return text if "e" in text else f"{Decimal(text):,f}"
