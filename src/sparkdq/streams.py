"""Run any suite on each micro-batch of a Spark stream."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from sparkdq.backends.stored import Dataset
from sparkdq.core import Severity
from sparkdq.engine.batch import prepare, validate
from sparkdq.engine.privacy import private_errors
from sparkdq.engine.suite_history import require_name
from sparkdq.exceptions import DataQualityError, RuntimeCheckConfigurationError
from sparkdq.io.checkpoints import MicroBatch, running_batch
from sparkdq.io.inputs import open_references
from sparkdq.io.outputs.batches import computed_once, find_tables, replace_batch, split
from sparkdq.io.spark import in_session
from sparkdq.management import CheckSet
from sparkdq.plan.queries import View
from sparkdq.reports import Report

if TYPE_CHECKING:
    from pyspark.sql import DataFrame
    from pyspark.sql.streaming.readwriter import DataStreamWriter

Place = str | os.PathLike[str]


class BatchHandler:
    """A `foreachBatch` function that checks each micro-batch, saves its rows and its run, and is safe to replay.

    Args:
        checks: A `CheckSet`, the path of a suite file or a data contract, or the list or mapping that one holds.
        checkpoint: The stream's `checkpointLocation`.
        passed: A folder that Spark can write, for the passed rows.
        failed: Another such folder, for the failed rows and their errors.
        history: A folder that gets a run for each micro-batch with rows. The suite then needs a name.
        references: Other datasets that checks name, each a static frame or a path.
        fail_levels: The severities that fail a row and close the gate. By default only `critical`.
        stop_on_failure: Whether a closed gate holds the batch's passed rows back, and ends the stream.
        on_report: Called with the report and the batch's id once the rows are saved, and again on a replay.
        samples: How many sample rows each check has in that report.

    Raises:
        SparkDQError: For a mistake in the checks or the folders. Schema errors come from `attach`.

    Example:
        handler = sparkdq.BatchHandler("orders.yml", checkpoint="checkpoints", passed="clean", failed="quarantine")
        query = handler.attach(orders).start()
    """

    def __init__(
        self,
        checks: Any,
        *,
        checkpoint: Place,
        passed: Place | None = None,
        failed: Place | None = None,
        history: Place | None = None,
        references: Mapping[str, Any] | None = None,
        fail_levels: Iterable[Severity | str] | None = None,
        stop_on_failure: bool = False,
        on_report: Callable[[Report, int], object] | None = None,
        samples: int = 0,
    ) -> None:
        self._checks, self._levels = CheckSet.of(checks), Severity.parse_all(fail_levels)
        self._checkpoint, self._history = os.fspath(checkpoint), history
        # Each handler has its own, as one stream may call several at once.
        self._staging = f"{self._checkpoint.rstrip('/')}/sparkdq/{zlib.crc32(f'{passed} {failed}'.encode()):08x}"
        self._stops, self._on_report, self._samples = stop_on_failure, on_report, samples
        self._references = dict(references or {})
        self._opened: Mapping[str, Dataset] | None = None
        if history is not None:
            require_name(self._checks)
        declared = (each.path for each in self._checks.settings.references.values())
        places = [checkpoint, history, *declared, *self._references.values()]
        # Failed rows are saved first: after a crash, late passed rows do less harm than late failures.
        outputs: dict[View, Place | None] = {"failed": failed, "passed": passed}
        self._tables = find_tables(outputs, [os.fspath(each) for each in places if isinstance(each, str | os.PathLike)])

    def attach(self, stream: DataFrame) -> DataStreamWriter:
        """The stream's writer, with this handler and its checkpoint. Config and schema errors are raised now."""
        if not getattr(stream, "isStreaming", False):
            raise RuntimeCheckConfigurationError("attach takes a streaming DataFrame. For other data, use validate.")
        prepare(self._checks, references=self._references).inspect(
            stream.sparkSession.createDataFrame([], stream.schema)
        )
        self._opened = None
        return stream.writeStream.foreachBatch(self).option("checkpointLocation", self._checkpoint)

    def __call__(self, batch: DataFrame, batch_id: int) -> None:
        session = batch.sparkSession
        running = running_batch(session, self._checkpoint, batch_id)
        if self._opened is None:
            # Opening a file may stage a copy, which must not happen for each of a million batches.
            references = {name: in_session(each, session) for name, each in self._references.items()}
            idle = self._checks.idle_references(references)
            self._opened = open_references(references, self._checks.settings, session, but=idle)
        with private_errors(self._checks.settings.sensitive), computed_once(batch, f"{self._staging}/batch") as rows:
            result = validate(
                rows,
                self._checks,
                references=self._opened,
                fail_levels=self._levels,
                now=running.time,
                history=self._history,
            )
            # Spark runs empty batches for its own bookkeeping, so they say nothing about the data.
            report = None if rows.isEmpty() else result.report(self._samples)
            is_closed = self._stops and report is not None and not report.passed
            if self._tables:
                self._save(result.df, running, holds_back=is_closed)
        if report is None:
            return
        if self._on_report:
            self._on_report(report, batch_id)
        if is_closed:
            raise DataQualityError(f"Batch {batch_id}: {report.verdict}", report.without_samples())

    def _save(self, verdicts: DataFrame, batch: MicroBatch, holds_back: bool) -> None:
        # Both outputs filter one set of verdicts, even if a reference changes between the two writes.
        with computed_once(verdicts, f"{self._staging}/verdicts") as fixed:
            views = split(fixed, batch.time)
            for view, table in self._tables.items():
                replace_batch(
                    views[view].limit(0) if holds_back and view == "passed" else views[view], table, batch.name
                )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_opened": None}
