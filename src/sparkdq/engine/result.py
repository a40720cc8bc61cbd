"""What a run gives back."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

from sparkdq.backends.base import View
from sparkdq.core import AggregateCheckResult, ValidationSummary
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.explanation import Explanation, explain
from sparkdq.engine.reporting import Reporter
from sparkdq.engine.stream_limits import needs_all_rows
from sparkdq.engine.suite_history import SuiteHistory
from sparkdq.exceptions import DataAccessError, DataQualityError
from sparkdq.io.outputs import find_targets
from sparkdq.reports import Report


class BatchValidationResult:
    """The rows, the counts and the verdict of one run. Its frames are of the kind that came in."""

    def __init__(self, evaluation: Evaluation, reporter: Reporter, history: SuiteHistory | None = None) -> None:
        self._evaluation, self._reporter, self._history = evaluation, reporter, history
        inputs = evaluation.rules.inputs
        self.input_columns: list[str] = list(inputs.catalog.schemas[None].names)
        self.timestamp: dt.datetime = inputs.now

    @cached_property
    def _views(self) -> Callable[[View], Any]:
        return self._evaluation.rules.inputs.backend.annotate(self._evaluation.marks)

    def _view(self, view: View) -> Any:
        with self._reporter.private_errors():
            return self._views(view)

    @cached_property
    def df(self) -> Any:
        """Every row, with `_dq_passed` and `_dq_errors`."""
        return self._view("all")

    def pass_df(self) -> Any:
        """The passed rows, with the input's columns."""
        return self._view("passed")

    def fail_df(self) -> Any:
        """The failed rows, with `_dq_errors`, `_dq_passed` and `_dq_validation_ts`."""
        return self._view("failed")

    def warn_df(self) -> Any:
        """The passed rows that have a warning, with `_dq_errors` and `_dq_validation_ts`."""
        return self._view("warned")

    def summary(self) -> ValidationSummary:
        self._require_an_end("a summary")
        self._record()
        with self._reporter.private_errors():
            return self._evaluation.summary

    @property
    def aggregate_results(self) -> list[AggregateCheckResult]:
        self._record()
        return self._reporter.aggregate_results()

    def report(self, samples: int = 5) -> Report:
        """The verdict and each check's figures. Samples cost one more pass, if any row check has failed."""
        self._require_an_end("a verdict or a report")
        report = self._reporter.report(samples)
        return self._history.record(self._evaluation, report) if self._history else report

    def _require_an_end(self, subject: str) -> None:
        if self._evaluation.rules.inputs.is_stream:
            raise needs_all_rows(subject)

    def _record(self) -> None:
        if self._history:
            self.report(samples=0)

    def write(
        self,
        passed: str | os.PathLike[str] | None = None,
        failed: str | os.PathLike[str] | None = None,
        *,
        format: str | None = None,
        overwrite: bool = False,
        append: bool = False,
    ) -> None:
        """Save the passed and the failed rows, whatever the verdict. An output appears whole or not at all.

        Without `format`, the extension decides: Parquet, CSV, TSV, JSON Lines, Excel or Delta. Embedded, writing
        also counts, so a report that is asked for afterwards needs no pass of its own.
        """
        from sparkdq.engine.writing import write

        self._require_an_end("write()")
        datasets = self._evaluation.rules.inputs.backend.datasets.values()
        inputs = [place for stored in datasets for place in stored.locations()]
        paths: dict[View, str | os.PathLike[str] | None] = {"passed": passed, "failed": failed}
        with self._reporter.private_errors():
            if not (targets := find_targets(paths, inputs, format, overwrite, append)):
                raise DataAccessError("there is nothing to write: give a path for the passed or the failed rows.")
            write(self._evaluation, targets)
        self._record()

    def raise_on_failure(self) -> None:
        """Raise `DataQualityError` if the gate is closed. Its report has no samples, so that it is safe to log."""
        report = self.report(samples=0)
        if not report.passed:
            raise DataQualityError(report.verdict, report)

    def explain(self) -> Explanation:
        """Each check's SQL, and the passes that the counts take. It reads no rows."""
        return explain(self._evaluation)
