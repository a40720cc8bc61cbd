"""The files that `--report` names. Each is replaced however the run ends, unless that could destroy data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sparkdq.exceptions import SparkDQError

if TYPE_CHECKING:
    from sparkdq.io.outputs.targets import Target
    from sparkdq.reports import Report


@dataclass
class ReportFiles:
    paths: Sequence[str]
    inputs: list[str]
    """The paths that the run reads, as far as they are known."""
    outputs: Sequence[str | None]

    def require_apart_from(self, inputs: Sequence[str]) -> None:
        from sparkdq.io.outputs import require_apart

        for path in self.paths:
            require_apart(path, inputs)

    def require_safe(self, targets: Iterable[Target]) -> None:
        """Raise if a report could not be written, or would change what the run reads or writes."""
        from sparkdq.io.outputs import require_apart
        from sparkdq.reports.files import REPORT_FILE

        for path in self.paths:
            REPORT_FILE.target(path)
            require_apart(path, self.inputs, targets)

    def save(self, report: Report, samples: Mapping[str, int], *, knows_inputs: bool = True) -> list[str]:
        """Save the report to each path that is safe. Gives the reasons why any other was not written."""
        refusals = []
        for path in self.paths:
            if report.error and not self._is_safe(path, knows_inputs):
                continue
            try:
                report.with_samples_cut_to(samples.get(path, 0)).save(path)
            except SparkDQError as error:
                refusals.append(str(error))
        return refusals

    def _is_safe(self, path: str, knows_inputs: bool) -> bool:
        from sparkdq.io.outputs import require_apart
        from sparkdq.reports import Report
        from sparkdq.reports.files import REPORT_FILE

        try:
            target = REPORT_FILE.target(path)
            require_apart(path, [*self.inputs, *filter(None, self.outputs)])
            # Of the formats of reports, only JSON can be a reference of a suite that could not be read.
            if not knows_inputs and Path(path).suffix.lower() == ".json" and target.exists():
                Report.load(target)
        except SparkDQError:
            return False
        return True
