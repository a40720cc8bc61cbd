"""The report of a project's run: how each table ended."""

from __future__ import annotations

import datetime as dt
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sparkdq.reports.loading import load_json
from sparkdq.reports.model import Gate, Report
from sparkdq.reports.project.stored import from_stored, to_stored
from sparkdq.reports.trends import Point
from sparkdq.reports.wording import counted

_ENDINGS: dict[Gate, str] = {"error": "ended in an error", "closed": "closed", "open": "open"}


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
    """The outcome of a project's run. It is true if every gate is open.

    Example:
        report = sparkdq.run("sparkdq.yml")
        broken = [table.name for table in report.tables if table.status != "open"]
        failed_ids = [check.check_id for check in report["orders"].report.blocking]
    """

    name: str
    timestamp: dt.datetime
    """The run's time, in the project's zone."""
    tables: Sequence[TableReport]
    not_run: Sequence[UnrunTable] = ()
    tags: Sequence[str] = ()
    """What its checks were chosen by, such as `hourly` or `not slow`. Empty if it ran them all."""

    @classmethod
    def of_error(cls, name: str, file: str, error: str, timestamp: dt.datetime) -> ProjectReport:
        """The report of a run that reached no table. The project's file stands in for them."""
        return cls(name, timestamp, [TableReport(file, None, Report.of_error(file, error, timestamp))])

    @property
    def passed(self) -> bool:
        """Whether every gate is open."""
        return all(table.status == "open" for table in self.tables)

    @property
    def status(self) -> Gate:
        """The worst of the tables': `error`, `closed` or `open`."""
        return self.worst_first()[0].status if self.tables else "open"

    @property
    def is_partial(self) -> bool:
        """Whether checks were left out of the tables that ran, by tag or by id."""
        return bool(self.tags) or any(table.report.skipped for table in self.tables)

    @property
    def verdict(self) -> str:
        """One sentence that counts the tables by how they ended."""
        counts = Counter(table.status for table in self.tables)
        if self.passed:
            return "Every gate is open, for the checks that ran." if self.is_partial else "Every gate is open."
        parts = [f"{counts[status]:,} {word}" for status, word in _ENDINGS.items() if counts[status]]
        return f"Of {counted(len(self.tables), 'table')}: {', '.join(parts)}."

    def worst_first(self) -> list[TableReport]:
        """The tables that ended in an error, then the closed, then the open."""
        return sorted(self.tables, key=lambda table: list(_ENDINGS).index(table.status))

    def with_samples_cut_to(self, limit: int) -> ProjectReport:
        """The same report with at most this many samples for each check. With none, it holds no row's value."""
        tables = [replace(table, report=table.report.with_samples_cut_to(limit)) for table in self.tables]
        return replace(self, tables=tables)

    def to_dict(self) -> dict[str, Any]:
        """The report as plain values that strict JSON can hold. `from_dict` reads them back."""
        return to_stored(self)

    @staticmethod
    def from_dict(stored: Mapping[str, Any]) -> ProjectReport:
        """Rebuild a report from what `to_dict` gave, in this version or an earlier one.

        Args:
            stored: The report's values. Unknown keys are ignored.

        Raises:
            DataAccessError: If they are not a project's report, or are in a newer format.

        Example:
            ProjectReport.from_dict(json.loads(text)).save("site")
        """
        return from_stored(ProjectReport, stored)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> ProjectReport:
        """Open a project's report that was saved as JSON.

        Args:
            path: A local file.

        Raises:
            DataAccessError: If the file cannot be read, is not a project's report, or is in a newer format.

        Example:
            ProjectReport.load("report.json").save("site")
        """
        return load_json(ProjectReport.from_dict, path)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report. Each file is replaced whole or not at all.

        Args:
            path: A local file that ends in `.json`, `.md` or, for JUnit, `.xml`; or a folder, which gets a site.

        Raises:
            DataAccessError: If it cannot be written.

        Example:
            report.save("site")
        """
        from sparkdq.reports.project.files import save_project

        save_project(self, path)

    def __getitem__(self, name: str) -> TableReport:
        """The table of this name."""
        return {table.name: table for table in self.tables}[name]

    def __iter__(self) -> Iterator[TableReport]:
        return iter(self.tables)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<ProjectReport {self.name!r}: {self.verdict}>"

    def __str__(self) -> str:
        from sparkdq.reports.project.terminal import render

        return render(self)

    def _repr_html_(self) -> str:
        from sparkdq.reports.html import framed
        from sparkdq.reports.html.overview import render_overview

        return framed(render_overview(self, links=False))
