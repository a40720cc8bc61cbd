"""What a run gives back."""

from __future__ import annotations

import datetime as dt
import logging
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar, cast

from sparkdq.backends.database.connection import RetypedError
from sparkdq.core import AggregateCheckResult, ValidationSummary
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.explanation import Explanation, explain
from sparkdq.engine.reporting import Reporter
from sparkdq.engine.stream_limits import needs_all_rows, require_lasting_verdicts
from sparkdq.engine.suite_history import SuiteHistory
from sparkdq.exceptions import DataAccessError, DataQualityError, errors_within, explained, is_interrupt
from sparkdq.io.inputs import Inputs
from sparkdq.io.lazy import for_later
from sparkdq.io.outputs import Saved, find_targets
from sparkdq.plan.queries import View
from sparkdq.reports import Report
from sparkdq.reports.model import NOT_PUBLISHED
from sparkdq.reports.wording import counted, totals

if TYPE_CHECKING:
    from sparkdq.engine.destination import Before

_LOG = logging.getLogger("sparkdq")


Frame = TypeVar("Frame")
Method = TypeVar("Method", bound=Callable[..., Any])


def _reads(method: Method) -> Method:
    """A table's declared types are trusted until a read finds a value that they cannot hold. Then it starts again.

    An error that stops a run before it is recorded is recorded in its place.
    """

    @wraps(method)
    def read(self: BatchValidationResult[Any], *args: Any, **keywords: Any) -> Any:
        try:
            while True:
                with suppress(RetypedError):
                    return method(self, *args, **keywords)
                with self._reporter.private_errors():
                    self._evaluation, self._reporter = self._bind(self._evaluation.inputs.retyped())
        except BaseException as error:
            if not self._is_recorded:
                self._on_error(error)
            raise

    return cast("Method", read)


class BatchValidationResult(Generic[Frame]):
    """The rows, the counts and the verdict of one run. Its frames are of the kind that came in."""

    def __init__(
        self,
        inputs: Inputs,
        bind: Callable[[Inputs], tuple[Evaluation, Reporter]],
        history: SuiteHistory | None,
        on_error: Callable[[BaseException], None],
        before: Before | None = None,
    ) -> None:
        self._before = before
        self._bind, self._history, self._on_error, self._is_recorded = bind, history, on_error, False
        self._evaluation, self._reporter = bind(inputs)
        self.input_columns: list[str] = list(inputs.catalog.schemas[None].names)
        self.timestamp: dt.datetime = inputs.now
        self._asked: set[View] = set()
        self._published: list[View] = []
        self._write_error: str | None = None

    @_reads
    def _view(self, view: View) -> Frame:
        with self._reporter.private_errors():
            self._asked.add(view)
            if self._evaluation.inputs.is_stream and self._asked >= {"passed", "failed"}:
                require_lasting_verdicts(self._evaluation.rules, self._evaluation.inputs)
            frame: Frame = self._evaluation.view(view)
            # A lazy frame evaluates its rows when it runs. But aggregate verdicts and a text file's types are settled,
            # and so are the keys for which a reference's rows were fetched from a database.
            datasets = self._evaluation.inputs.backend.datasets.values()
            is_settled = self._evaluation.rules.aggregate_rules or any(each.dataset.remote for each in datasets)
            settled = [each.snapshot for each in datasets if is_settled or each.dataset.texts]
            return for_later(frame, settled, [each.dataset.scratch for each in datasets])

    @cached_property
    def df(self) -> Frame:
        """Every row, with `_dq_passed` and `_dq_errors`."""
        return self._view("all")

    def pass_df(self) -> Frame:
        """The passed rows, with the input's columns."""
        return self._view("passed")

    def fail_df(self) -> Frame:
        """The failed rows, with `_dq_errors`, `_dq_passed` and `_dq_validation_ts`."""
        return self._view("failed")

    def warn_df(self) -> Frame:
        """The passed rows that have a warning, with `_dq_errors` and `_dq_validation_ts`."""
        return self._view("warned")

    @_reads
    def summary(self) -> ValidationSummary:
        """The numbers of rows that passed, failed and have a warning."""
        self._require_an_end("a summary")
        self._record()
        with self._reporter.private_errors():
            return self._evaluation.summary()

    @property
    @_reads
    def aggregate_results(self) -> list[AggregateCheckResult]:
        """Each aggregate check's verdict and metrics."""
        self._record()
        return self._reporter.aggregate_results()

    @_reads
    def report(self, samples: int = 5) -> Report:
        """The verdict and each check's figures. If a row check has failed, samples and causes cost more passes."""
        self._require_an_end("a verdict or a report")
        report = self._reporter.report(samples, self._write_error)
        if self._history:
            report, self._is_recorded = self._history.record(self._evaluation, report), True
        if self._evaluation.increment:
            self._evaluation.increment.save()
        return report

    @property
    def passed(self) -> bool:
        """Whether the gate is open. `bool(result)` is the same."""
        return self.report(samples=0).passed

    def __bool__(self) -> bool:
        return self.passed

    @property
    def _is_whole(self) -> bool:
        """Whether every check and setting fits the data. `validate` gives no other result."""
        return self._reporter.error is None

    def _require_an_end(self, subject: str) -> None:
        if self._evaluation.inputs.is_stream:
            raise needs_all_rows(subject)

    def _record(self) -> None:
        if self._history:
            self.report(samples=0)

    @_reads
    def write(
        self,
        passed: str | os.PathLike[str] | None = None,
        failed: str | os.PathLike[str] | None = None,
        *,
        format: str | None = None,
        overwrite: bool = False,
        append: bool = False,
        load_id: str | None = None,
        only_if_open: bool = False,
        overwrite_partitions: bool = False,
        held: Literal["replace", "keep"] | None = None,
    ) -> dict[str, Saved]:
        """Save the passed and the failed rows. An output appears whole or not at all.

        Without `format`, the extension decides: Parquet, CSV, TSV, JSON Lines, Excel or Delta. A table is
        `postgresql://user@host/db#schema.table`, `shop.duckdb#table`, or `table:name` in the data's own database.

        Embedded, writing also counts, so a report that is asked for afterwards needs no pass of its own. `append` adds
        one input only once, and `load_id` names it in place of its address and content. Gives what was saved, under
        "passed" and "failed". Raises `DataAccessError`, and saves nothing, if the input has changed since it was
        checked.

        `only_if_open` holds the passed rows back if the gate is closed. `overwrite_partitions` appends in place of the
        partitions that the input has. `held` says whether the input is a fix of the delivery that was held back at its
        address, "replace", or another one, "keep".
        """
        from sparkdq.engine.writing import write

        self._require_an_end("write()")
        if load_id is not None and not ((append or overwrite_partitions) and load_id):
            raise DataAccessError("a load's id is a text that is not empty, and goes with append.")
        if held is not None and not (held in ("replace", "keep") and (append or overwrite_partitions)):
            raise DataAccessError('held is "replace" or "keep", and goes with append.')
        if only_if_open and passed is None:
            raise DataAccessError("only the passed rows are held back: give a path for them.")
        inputs = self._evaluation.inputs
        paths: dict[View, str | os.PathLike[str] | None] = {"passed": passed, "failed": failed}
        with self._reporter.private_errors():
            read = [*inputs.locations(), *([self._history.location] if self._history else [])]
            targets = find_targets(paths, read, format, overwrite, append, inputs.backend.session, overwrite_partitions)
            if not targets:
                raise DataAccessError("there is nothing to write: give a path for the passed or the failed rows.")
            self._evaluation.source = self._reporter.row_source()
            is_open = (lambda: self._reporter.report(0).passed) if only_if_open else None
            saved = write(
                self._evaluation, targets, load_id, self._record, self._published.append, is_open, self._before, held
            )
        for each in saved.values():
            if each.notice:
                _LOG.warning("%s", self._reporter.masked(each.notice))
        return saved

    def _write_and_report(self, outputs: Mapping[str, Any], samples: int) -> Report:
        """As `write` and then `report`. An output that cannot be written does not hide what the checks find."""
        try:
            self.write(**outputs)
        except Exception as error:
            unsaved = [view for view in ("passed", "failed") if outputs.get(view) and view not in self._published]
            if is_interrupt(error) or not unsaved:
                raise
            saved = f"Only the {self._published[0]} rows were saved" if self._published else "No rows were saved"
            self._write_error = f"{saved}: {self._reporter.masked(explained(error))}"
            with suppress(Exception):  # If the checks cannot be made either, the first error tells why.
                return self.report(samples)
            raise
        return self.report(samples)

    def publish(self) -> bool:
        """Move an Iceberg table's `main` up to the snapshot of the branch that was checked, in one commit.

        Returns:
            Whether `main` moved. It does not if it has that snapshot already.

        Raises:
            DataQualityError: If the gate is closed.
            DataAccessError: If the data is no branch in a catalog, or `main` has moved since the branch began.
        """
        source = self._evaluation.inputs.source
        if source is None or source.publish is None:
            raise DataAccessError(
                "only a branch can be published: give iceberg://CATALOG/db.table and a branch other than main, and "
                "check it without Spark."
            )
        self.raise_on_failure()
        with errors_within(f"{source.description['path']}: cannot publish it"):
            return source.publish()

    def _publish_and_report(self, report: Report, samples: int) -> Report:
        """`report`, once a branch that passed is published. If that fails, the report has the error."""
        try:
            if report.passed:
                moved = self.publish()
                _LOG.warning("Published the branch to main." if moved else "main has the branch's rows already.")
        except DataAccessError as error:
            self._write_error = f"{NOT_PUBLISHED}: {self._reporter.masked(str(error))}"
            return self.report(samples)
        return report

    def raise_on_failure(self) -> None:
        """Raise `DataQualityError` if the gate is closed. Its report has no samples, so that it is safe to log."""
        report = self.report(samples=0)
        if not report.passed:
            raise DataQualityError(report.verdict, report)

    def explain(self) -> Explanation:
        """Each check's SQL, and the queries that the counts take. It reads no rows. Print it to see the plan."""
        return explain(self._evaluation)

    def close(self) -> None:
        """End the run's snapshots of databases now, and not when it and its frames are garbage. `with` does this."""
        self._evaluation.inputs.connections.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        evaluation = self._evaluation
        about = f"{counted(len(evaluation.rules.all), 'check')} on {evaluation.inputs.backend.name}"
        if evaluation.figures is None or evaluation.figures.outcomes is None:
            return f"<BatchValidationResult: {about}, not counted yet>"
        report = self._reporter.report(0)
        return f"<BatchValidationResult: {about}. {totals(report)} {report.verdict}>"

    @_reads
    def _repr_html_(self) -> str | None:
        """A notebook shows the report, with no row's values. That counts the rows, but records no run."""
        return None if self._evaluation.inputs.is_stream else self._reporter.report(0)._repr_html_()
