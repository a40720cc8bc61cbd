"""The two ways to start a run."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from sparkdq.core import Severity
from sparkdq.engine.binding import Rules
from sparkdq.engine.broken_records import with_reading_checks
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.explanation import Explanation, explain
from sparkdq.engine.inputs import open_inputs
from sparkdq.engine.privacy import private_errors
from sparkdq.engine.reporting import Reporter
from sparkdq.engine.result import BatchValidationResult
from sparkdq.engine.reuse import evaluate_reusing
from sparkdq.engine.stream_limits import needs_all_rows
from sparkdq.engine.suite_history import SuiteHistory
from sparkdq.exceptions import MissingCheckSetError
from sparkdq.management import CheckSet

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def validate(
    data: Any,
    checks: Any,
    *,
    references: Mapping[str, Any] | None = None,
    read: Mapping[str, Any] | None = None,
    fail_levels: Iterable[Severity | str] | None = None,
    time_zone: str | None = None,
    now: dt.datetime | str | None = None,
    allow_empty: bool | None = None,
    history: str | os.PathLike[str] | None = None,
    spark: SparkSession | None = None,
) -> BatchValidationResult:
    """Bind checks to data. Every config and schema error is raised now; rows are read when a result is asked for.

    `data` and each reference is a frame or a path. `checks` is a `CheckSet`, a suite file's path, or its list or
    mapping. A path runs embedded, unless `spark` gives a session to run it on. `history` is a folder, local or on S3,
    that holds the earlier runs, and gets this one when its summary, verdict or report is first asked for.
    `read` says how to read the data, as a suite's `read` does, and overrides that key by key.
    """
    check_set = CheckSet.of(checks)
    check_set.require_unique_ids()
    settings = check_set.run_settings(read)
    levels = Severity.parse_all(fail_levels)
    with private_errors(settings.sensitive):
        inputs = open_inputs(data, references, settings, time_zone, now, spark)
        if inputs.is_stream and history is not None:
            raise needs_all_rows("a history")
        runs = None if history is None else SuiteHistory(history, check_set, inputs)
        rules = Rules(inputs, past=runs.past if runs else None)
        wanted = with_reading_checks(check_set.get_all(), inputs, levels, settings.read)
        # A check may read the history. On Spark, binding asks the session, whose settings and functions may change.
        # From a text file, a check is bound to the file's spellings of NULL too.
        has_texts = any(each.dataset.texts for each in inputs.backend.datasets.values())
        if runs is None and inputs.backend.name == "polars" and not has_texts:
            evaluation = evaluate_reusing(check_set, wanted, rules, levels)
        else:
            for check in wanted:
                rules.add(check, check_set.origin(check.check_id))
            evaluation = Evaluation(rules, levels)
        if runs:
            runs.guard_secrets(rules)
        allow_empty = settings.allow_empty if allow_empty is None else allow_empty
        reporter = Reporter(evaluation, settings, allow_empty, check_set.skipped)
        return BatchValidationResult(evaluation, reporter, runs)


def explain_suite(checks: CheckSet, data: Any, references: Mapping[str, Any] | None = None, **run: Any) -> Explanation:
    """As `validate(...).explain()`, for a suite whose history is not at hand."""
    checks.require_unique_ids()
    settings = checks.run_settings()
    with private_errors(settings.sensitive):
        rules, levels = Rules.for_inspection(open_inputs(data, references, settings, **run)), [Severity.CRITICAL]
        for check in with_reading_checks(checks.get_all(), rules.inputs, levels, settings.read):
            rules.add(check, checks.origin(check.check_id))
        return explain(Evaluation(rules, levels))


class BatchDQEngine:
    """Runs one set of checks on any number of batches. An error at one of the `fail_levels` fails its row."""

    def __init__(self, check_set: CheckSet | None = None, fail_levels: Iterable[Severity | str] | None = None) -> None:
        self.check_set = check_set
        self.fail_levels = Severity.parse_all(fail_levels)

    def run_batch(self, df: Any, reference_datasets: Mapping[str, Any] | None = None) -> BatchValidationResult:
        if self.check_set is None:
            raise MissingCheckSetError("the engine has no checks: give it a CheckSet.")
        return validate(df, self.check_set, references=reference_datasets, fail_levels=self.fail_levels)
