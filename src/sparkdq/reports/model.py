"""The report of one run: the verdict, and each check's part in it."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, overload

from sparkdq.core import Severity, ValidationSummary
from sparkdq.reports.cause import Cause
from sparkdq.reports.differences import Differences
from sparkdq.reports.files import save_report
from sparkdq.reports.json_values import to_json_value
from sparkdq.reports.loading import format_of, load_json, report_from
from sparkdq.reports.trends import Point, Status
from sparkdq.reports.wording import counted

if TYPE_CHECKING:
    import polars as pl
    from pyspark.sql import DataFrame, SparkSession

Gate = Literal["open", "closed", "error"]


def is_unjudged(metrics: Mapping[str, Any]) -> bool:
    """Whether a check's note says that it had too few earlier runs to compare with."""
    return str(metrics.get("note")).startswith(("not judged", "not compared yet"))


NOT_PUBLISHED = "The branch was not published"
"""How the error of a report begins if that is all that went wrong."""


@dataclass(frozen=True)
class TopValue:
    """An offending value, keyed by the columns that the check reads, and how many rows have it."""

    values: Mapping[str, Any]
    count: int


@dataclass(frozen=True)
class Overlap:
    """The rows that fail exactly these row checks, of which there are at least two."""

    check_ids: Sequence[str]
    rows: int


@dataclass(frozen=True)
class CheckReport:
    """One check's outcome in a run: its status, its counts and its evidence."""

    check_id: str
    check: str
    kind: Literal["row", "aggregate"]
    severity: Severity
    status: Status
    expectation: str
    checked_rows: int
    failed_rows: int
    metrics: Mapping[str, Any] = field(default_factory=dict)
    samples: Sequence[Mapping[str, Any]] = ()
    top_values: Sequence[TopValue] = ()
    where: str | None = None
    group_by: Sequence[str] = ()
    tolerance: int | str = 0
    description: str | None = None
    tags: Sequence[str] = ()
    distinct_values: int | None = None
    """How many different offending values there are. Known only with samples."""
    trend: Sequence[Point] = ()
    """With a history: the latest runs of this check's series, oldest first, ending with this one."""
    failing_since: dt.datetime | None = None
    """With a history: the time of the first run in its current streak of failures."""
    sample_metrics: Sequence[str] = ()
    """The names of the metrics that hold rows' values, and so are there only with samples."""
    quarantine: bool = True
    """Whether its failed rows were marked. If not, they count here and not in the summary."""
    error: str | None = None
    """Why it could not be run, if its status is `error`."""
    withheld: Sequence[str] = ()
    """The sensitive columns that the check reads, and that its samples and top values therefore lack."""
    columns: Sequence[str] = ()
    """The data's columns that its rule reads, without those that only its filter does."""
    causes: Sequence[Cause] = ()
    """The segments in which its failures lie, best first. Known only with samples."""
    differences: Differences | None = None
    """What a failed `reconcile-check` has found."""

    @property
    def judged(self) -> bool:
        """False if it could not be run, or had too few earlier runs to compare with."""
        return self.status != "error" and not (self.status == "passed" and is_unjudged(self.metrics))

    def with_samples_cut_to(self, limit: int) -> CheckReport:
        """The same check with at most this many samples and top values. With none, it holds no row's value."""
        cut = replace(self, samples=self.samples[:limit], top_values=self.top_values[:limit])
        cut = replace(cut, differences=self.differences.with_samples_cut_to(limit)) if self.differences else cut
        if limit > 0:
            return cut
        figures = {name: value for name, value in self.metrics.items() if name not in self.sample_metrics}
        return replace(cut, metrics=figures, sample_metrics=(), withheld=(), causes=())


@dataclass(frozen=True)
class Report:
    """The outcome of one run: the verdict, the counts of rows, and each check's result.

    It is true if the gate is open. `print` shows it as the terminal does, and a notebook shows it as HTML.

    Example:
        report = sparkdq.validate("orders.parquet", "checks.yml").report()
        report.save("report.html")
        failed_ids = [check.check_id for check in report.blocking]
    """

    name: str | None
    engine: str
    summary: ValidationSummary
    checks: Sequence[CheckReport]
    fail_levels: Sequence[Severity]
    allow_empty: bool
    source: Mapping[str, Any] | None = None
    """How the input was read, if it is a file."""
    sample_limit: int = 0
    """How many of a check's failing groups its text names. Their keys are rows' values, as samples are."""
    overlaps: Sequence[Overlap] = ()
    """The commonest sets of checks that fail together. Known only with samples."""
    skipped: Sequence[str] = ()
    """The ids that were skipped, and a data contract's service levels. The verdict says nothing of them."""
    error: str | None = None
    """Why the run could not be made, or why some of its checks could not, or why its rows were not saved."""
    write_failed: bool = False
    """Whether the error is only in saving the rows. Every check was then made, and the counts are whole."""

    @classmethod
    def of_error(cls, name: str | None, error: str, timestamp: dt.datetime) -> Report:
        """The report of a run in which no check could be made."""
        return cls(name, "none", ValidationSummary(0, 0, 0, 0, 0.0, timestamp), [], [], False, error=error)

    @property
    def status(self) -> Gate:
        """`open`, `closed`, or `error` if the run or one of its checks could not be made, or its rows not saved."""
        return "error" if self.error else "open" if self.passed else "closed"

    @property
    def blocking(self) -> list[CheckReport]:
        """The checks that close the gate."""
        return [check for check in self.checks if check.status == "failed" and check.severity in self.fail_levels]

    @property
    def passed(self) -> bool:
        """Whether the gate is open."""
        return not (self.error or self.blocking) and (self.summary.total_records > 0 or self.allow_empty)

    @property
    def verdict(self) -> str:
        """One sentence that says whether the gate is open, and if not, why. It holds no row's values."""
        if self.write_failed:
            failed = self._tally(self.blocking, "failed") or (
                "" if self.summary.total_records else "the input has no rows"
            )
            what = NOT_PUBLISHED if str(self.error).startswith(NOT_PUBLISHED) else "The rows could not be saved"
            return f"{what}, and {failed or 'no check closes the gate'}."
        if self.error and all(check.status == "error" for check in self.checks):
            return "The run could not be made."
        if self.error:
            unrun = [check for check in self.checks if check.status == "error"]
            parts = [self._tally(unrun, "could not be run"), self._tally(self.blocking, "failed")]
            return (
                f"The run was made in part: {', and '.join(filter(None, parts)) or 'the suite does not fit the data'}."
            )
        if self.blocking:
            return f"The gate is closed: {self._tally(self.blocking, 'failed')}."
        return "The gate is open." if self.passed else "The gate is closed: the input has no rows."

    def _tally(self, checks: Sequence[CheckReport], outcome: str) -> str:
        ids = ", ".join(check.check_id for check in checks[:10]) + (", ..." if len(checks) > 10 else "")
        return f"{len(checks)} of {len(self.checks)} checks {outcome} ({ids})" if checks else ""

    def without_samples(self) -> Report:
        """The same report with no row's value: no samples, top values, groups' keys or categories."""
        return self.with_samples_cut_to(0)

    def with_samples_cut_to(self, limit: int) -> Report:
        """The same report with at most this many samples, top values and named groups for each check."""
        checks = [check.with_samples_cut_to(limit) for check in self.checks]
        return replace(self, checks=checks, sample_limit=min(limit, self.sample_limit))

    def to_dict(self) -> dict[str, Any]:
        """The report as plain values that strict JSON can hold. `from_dict` reads them back."""
        summary = self.summary.to_dict()
        report = {
            "format_version": format_of(self),
            "name": self.name,
            "passed": self.passed,
            "status": self.status,
            "error": self.error,
            "write_failed": self.write_failed,
            "timestamp": summary.pop("timestamp"),
            "engine": self.engine,
            "fail_levels": self.fail_levels,
            "allow_empty": self.allow_empty,
            "source": self.source,
            "sample_limit": self.sample_limit,
            "summary": summary,
            "checks": [to_json_value(check) | {"judged": check.judged} for check in self.checks],
            "overlaps": self.overlaps,
            "skipped": self.skipped,
        }
        return {key: to_json_value(value) for key, value in report.items()}

    @staticmethod
    def from_dict(stored: Mapping[str, Any]) -> Report:
        """Rebuild a report from what `to_dict` gave, in this version or an earlier one.

        Args:
            stored: The report's values. Unknown keys are ignored.

        Raises:
            DataAccessError: If they are not a report, or are in a newer format.

        Example:
            report = Report.from_dict(json.loads(text))
        """
        return report_from(Report, stored)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Report:
        """Open a report that was saved as JSON.

        Args:
            path: A local file.

        Raises:
            DataAccessError: If the file cannot be read, is not a report, or is in a newer format.

        Example:
            Report.load("report.json").save("report.html")
        """
        return load_json(Report.from_dict, path)

    @overload
    def to_frame(self, spark: None = None) -> pl.DataFrame: ...
    @overload
    def to_frame(self, spark: SparkSession) -> DataFrame: ...
    def to_frame(self, spark: SparkSession | None = None) -> pl.DataFrame | DataFrame:
        """The report as a table with a row for each check, and no samples.

        Args:
            spark: A session in which to make the frame.

        Returns:
            A Polars frame, or a Spark one if a session is given. Its columns never vary, so runs can be appended.

        Example:
            report.to_frame(spark).write.saveAsTable("quality.runs", mode="append")
        """
        from sparkdq.reports.frames import frame_of

        return frame_of(self.without_samples(), spark)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report to a file, which is replaced whole or not at all.

        Args:
            path: A local path that ends in `.json`, `.html`, `.md` or, for JUnit, `.xml`. Missing folders are made.

        Raises:
            DataAccessError: If it has another extension, or cannot be written.

        Example:
            report.save("reports/orders.html")
        """
        save_report(self, path)

    def __bool__(self) -> bool:
        """Whether the gate is open."""
        return self.passed

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        size = f"{counted(len(self.checks), 'check')}, {counted(self.summary.total_records, 'row')}"
        return f"<Report{name}: {'error' if self.error else f'gate {self.status}'}, {size}>"

    def _repr_html_(self) -> str:
        from sparkdq.reports.html import framed, render_report

        return framed(render_report(self))

    def __str__(self) -> str:
        from sparkdq.reports.terminal import render

        return render(self)
