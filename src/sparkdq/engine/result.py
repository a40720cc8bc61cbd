"""What a run gives back."""

from __future__ import annotations

import datetime as dt
import logging
import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

from sparkdq.backends.base import View
from sparkdq.core import AggregateCheckResult, ValidationSummary
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.explanation import Explanation, explain
from sparkdq.engine.reporting import Reporter
from sparkdq.engine.stream_limits import needs_all_rows, require_lasting_verdicts
from sparkdq.engine.suite_history import SuiteHistory
from sparkdq.exceptions import DataAccessError, DataQualityError
from sparkdq.io.lazy import is_lazy, on_each_run
from sparkdq.io.outputs import Saved, find_targets
from sparkdq.reports import Report

_LOG = logging.getLogger("sparkdq")


class BatchValidationResult:
    """The rows, the counts and the verdict of one run. Its frames are of the kind that came in."""

    def __init__(self, evaluation: Evaluation, reporter: Reporter, history: SuiteHistory | None = None) -> None:
        self._evaluation, self._reporter, self._history = evaluation, reporter, history
        inputs = evaluation.rules.inputs
        self.input_columns: list[str] = list(inputs.catalog.schemas[None].names)
        self.timestamp: dt.datetime = inputs.now
        self._asked: set[View] = set()

    @cached_property
    def _views(self) -> Callable[[View], Any]:
        return self._evaluation.rules.inputs.backend.annotate(self._evaluation.marks)

    def _view(self, view: View) -> Any:
        with self._reporter.private_errors():
            self._asked.add(view)
            if self._evaluation.rules.inputs.is_stream and self._asked >= {"passed", "failed"}:
                require_lasting_verdicts(self._evaluation.rules, self._evaluation.fail_levels)
            frame = self._views(view)
            return self._for_later(frame) if is_lazy(frame) else frame

    def _for_later(self, frame: Any) -> Any:
        """A lazy frame judges its rows when it runs, but verdicts on the whole and a text file's types are settled."""
        rules = self._evaluation.rules
        datasets = rules.inputs.backend.datasets.values()
        settled = [each.snapshot for each in datasets if rules.aggregate_rules or each.dataset.texts]

        def require_unchanged() -> None:
            for snapshot in settled:
                snapshot.require_unchanged()

        require_unchanged()
        if rules.inputs.session is None:
            return on_each_run(frame, require_unchanged) if any(each.files for each in settled) else frame
        for each in datasets:
            if each.dataset.scratch:
                each.dataset.scratch.keep_until_exit()
        return frame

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

    @property
    def passed(self) -> bool:
        """Whether the gate is open. `bool(result)` is the same."""
        return self.report(samples=0).passed

    def __bool__(self) -> bool:
        return self.passed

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
        load_id: str | None = None,
    ) -> dict[str, Saved]:
        """Save the passed and the failed rows, whatever the verdict. An output appears whole or not at all.

        Without `format`, the extension decides: Parquet, CSV, TSV, JSON Lines, Excel or Delta. Embedded, writing
        also counts, so a report that is asked for afterwards needs no pass of its own. `append` adds one input only
        once, and `load_id` names it in place of its address and content. Gives what was saved, under "passed" and
        "failed". Raises `DataAccessError`, and saves nothing, if the input has changed since it was checked.
        """
        from sparkdq.engine.writing import write

        self._require_an_end("write()")
        if load_id is not None and not (append and load_id):
            raise DataAccessError("a load's id is a text that is not empty, and goes with append.")
        inputs = self._evaluation.rules.inputs
        paths: dict[View, str | os.PathLike[str] | None] = {"passed": passed, "failed": failed}
        with self._reporter.private_errors():
            read = [*inputs.locations(), *([self._history.location] if self._history else [])]
            if not (targets := find_targets(paths, read, format, overwrite, append, inputs.session)):
                raise DataAccessError("there is nothing to write: give a path for the passed or the failed rows.")
            saved = write(self._evaluation, targets, load_id, self._record)
        for each in saved.values():
            if each.is_repeat:
                _LOG.warning("%s", self._reporter.masked(each.notice))
        return saved

    def raise_on_failure(self) -> None:
        """Raise `DataQualityError` if the gate is closed. Its report has no samples, so that it is safe to log."""
        report = self.report(samples=0)
        if not report.passed:
            raise DataQualityError(report.verdict, report)

    def explain(self) -> Explanation:
        """Each check's SQL, and the passes that the counts take. It reads no rows."""
        return explain(self._evaluation)
