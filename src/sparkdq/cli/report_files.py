"""The files that `--report` names. Each is replaced however the run ends, unless that could destroy data."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from sparkdq.exceptions import SparkDQError, explained, is_interrupt

if TYPE_CHECKING:
    from sparkdq.reports import Report
    from sparkdq.reports.project import ProjectReport


@dataclass
class ReportFiles:
    paths: Sequence[str]
    of_error: Callable[[str], Report | ProjectReport]
    """Makes the report of a run that this cause has stopped."""
    in_use: list[str]
    """The paths that the run reads or writes, as far as they are known."""
    knows_all_in_use: bool = False
    _done: set[str] = field(default_factory=set)

    def save(self, report: Report | ProjectReport, samples: Mapping[str, int]) -> list[str]:
        """Save the report to each path that is safe. Gives the reasons why any other was not written."""
        refusals = []
        for path in self.paths:
            if path not in self._done and (report.status != "error" or self._is_safe(path, report)):
                try:
                    report.with_samples_cut_to(samples.get(path, 0)).save(path)
                except SparkDQError as error:
                    refusals.append(str(error))
            self._done.add(path)
        return refusals

    def save_error(self, error: BaseException) -> None:
        """Say why the run stopped, in each file that does not have this run's report yet."""
        if not self._done.issuperset(self.paths):
            self.save(self.of_error("the run was interrupted." if is_interrupt(error) else explained(error)), {})

    def _is_safe(self, path: str, report: Report | ProjectReport) -> bool:
        from sparkdq.io.outputs import require_apart

        with suppress(SparkDQError, OSError, RuntimeError):  # The last is for a `~user` who does not exist.
            require_apart(path, self.in_use)
            place = Path(path).expanduser()
            if self.knows_all_in_use or not place.exists():
                return True
            if place.is_dir():  # A folder that holds something else than a site may be an input.
                return (place / "index.html").exists() or not any(place.iterdir())
            if place.suffix.lower() == ".json":  # Of the formats of reports, only JSON is also one of data.
                report.load(place)
            return True
        return False


def suite_error(cause: str, name: str | None = None, now: str | None = None, time_zone: str | None = None) -> Report:
    from sparkdq.engine.failures import run_time
    from sparkdq.reports import Report

    return Report.of_error(name, cause, run_time(now, time_zone))


def project_error(
    cause: str, project: str | None = None, now: str | None = None, time_zone: str | None = None
) -> ProjectReport:
    from sparkdq.engine.failures import run_time
    from sparkdq.projects.file import default_name, find_file
    from sparkdq.reports.project import ProjectReport

    file = find_file(None if "://" in (project or "") else project)
    return ProjectReport.of_error(default_name(file), file.name, cause, run_time(now, time_zone))
