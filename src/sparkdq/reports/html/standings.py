"""How each table of a project stands: its state, since when, and what is wrong with it."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import TYPE_CHECKING, Literal, NamedTuple

from sparkdq.reports import wording

if TYPE_CHECKING:
    from sparkdq.reports.model import CheckReport
    from sparkdq.reports.project import ProjectReport, TableReport, UnrunTable
    from sparkdq.reports.trends import Point

State = Literal["error", "closed", "overdue", "warnings", "open", "unrun"]

_WORST_FIRST = ("error", "closed", "overdue", "last seen broken", "warnings", "open", "unrun")
_FEWEST_RUNS = 3
_LEAST_GRACE = 3600


class Cadence(NamedTuple):
    """How often a table is run, in seconds."""

    gap: float
    """The longest usual time between two runs."""
    grace: float
    """How much later than that a run may be."""


@dataclass(frozen=True)
class Standing:
    """A table, as the overview shows it."""

    name: str
    owner: str | None
    state: State
    """The worst that applies."""
    runs: Sequence[Point]
    since: dt.datetime | None
    is_overdue: bool
    table: TableReport | None = None
    """None if this run left it out."""
    failures: Sequence[CheckReport] = ()
    """The failed checks, starting with those that gave it its state."""

    @property
    def is_new(self) -> bool:
        """Whether its trouble began with this run."""
        if self.table is None or self.since is None:
            return False
        return self.since.timestamp() >= self.table.report.summary.timestamp.timestamp()

    @property
    def was_broken(self) -> bool:
        """Whether this run left it out, and its last run did not end open."""
        return self.table is None and bool(self.runs) and self.runs[-1].status in ("failed", "error")


def standings_of(report: ProjectReport) -> list[Standing]:
    """Worst first. Within a state, what has been wrong for longest comes first."""

    def rank(standing: Standing) -> tuple[int, float, str]:
        state = "last seen broken" if standing.state == "unrun" and standing.was_broken else standing.state
        return _WORST_FIRST.index(state), (standing.since or report.timestamp).timestamp(), standing.name.casefold()

    left_out = [_left_out(table, report.timestamp) for table in report.not_run]
    return sorted([*map(_ran, report.tables), *left_out], key=rank)


def cadence_of(runs: Sequence[Point]) -> Cadence | None:
    """None if there are too few runs to tell."""
    times = sorted({run.run_at.timestamp() for run in runs})
    if len(times) < _FEWEST_RUNS:
        return None
    gaps = sorted(later - earlier for earlier, later in pairwise(times))
    # A long gap that recurs, such as a weekend, is usual. The longest tenth are taken for outages.
    return Cadence(gaps[-1 - len(gaps) // 10], max(median_low(gaps) / 2, _LEAST_GRACE))


def expiry_of(report: ProjectReport) -> float | None:
    """The Unix time by which another run should have replaced this one, going by the typical table of this run."""
    waits = [cadence.gap + cadence.grace for table in report.tables if (cadence := cadence_of(table.runs))]
    return report.timestamp.timestamp() + median_low(waits) if waits else None


def summary_of(check: CheckReport) -> str:
    """A failure in a few words."""
    if _is_freshness(check) and (newest := check.metrics.get("max_timestamp")):
        return f"newest value {str(newest)[:16]}"
    outcome = wording.outcome_of(check)
    return f"expected {wording.expectation_of(check)}" if outcome == "failed" else outcome


def _is_freshness(check: CheckReport) -> bool:
    return check.check == "FreshnessCheck"


def _ran(table: TableReport) -> Standing:
    report = table.report
    failures = sorted(
        (check for check in report.checks if check.status == "failed"),
        key=lambda check: (check.severity not in report.fail_levels, not _is_freshness(check), -check.failed_rows),
    )
    late = [check for check in failures if _is_freshness(check)]
    state: State = table.status
    since = table.since
    if state == "open":
        state = "overdue" if late else "warnings" if failures else "open"
        starts = [check.failing_since for check in late or failures if check.failing_since]
        since = min(starts, key=dt.datetime.timestamp, default=None)
    return Standing(table.name, table.owner, state, table.runs, since, bool(late), table, failures)


def _left_out(table: UnrunTable, now: dt.datetime) -> Standing:
    cadence = cadence_of(table.runs)
    if cadence and (due := table.runs[-1].run_at.timestamp() + cadence.gap) + cadence.grace < now.timestamp():
        return Standing(table.name, table.owner, "overdue", table.runs, dt.datetime.fromtimestamp(due, dt.UTC), True)
    return Standing(table.name, table.owner, "unrun", table.runs, table.since, False)
