"""The report of a project's run: how each table ended."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from sparkdq.reports.model import Gate, Report
from sparkdq.reports.trends import Point


@dataclass(frozen=True)
class TableReport:
    """How one table ended in a project's run."""

    name: str
    owner: str | None
    report: Report
    """If the run could not be made, this has the error and no checks."""
    runs: Sequence[Point] = ()
    """With a history: the table's latest runs, oldest first, ending with this one."""
    since: dt.datetime | None = None
    """With a history: the time of the first run in the current streak of runs that did not end open."""

    @property
    def status(self) -> Gate:
        """`open`, `closed` or `error`."""
        return self.report.status

    @property
    def error(self) -> str | None:
        """Why the table, or some of its checks, could not be run."""
        return self.report.error


@dataclass(frozen=True)
class UnrunTable:
    """A table of the project that this run left out."""

    name: str
    owner: str | None
    runs: Sequence[Point] = ()
    """With a history: its latest runs, oldest first."""
    since: dt.datetime | None = None


@dataclass(frozen=True)
class ProjectReport:
    """The outcome of a project's run. It is true if every gate is open."""

    name: str
    timestamp: dt.datetime
    """The run's time, in the project's zone."""
    tables: Sequence[TableReport]
    not_run: Sequence[UnrunTable] = ()

    @property
    def passed(self) -> bool:
        """Whether every gate is open."""
        return all(table.status == "open" for table in self.tables)

    def __bool__(self) -> bool:
        return self.passed
