"""The two ways to start a run."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from sparkdq.core import Severity
from sparkdq.engine.binding import Rules
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.inputs import open_inputs
from sparkdq.engine.records import with_record_check
from sparkdq.engine.reporting import Reporter
from sparkdq.engine.result import BatchValidationResult
from sparkdq.exceptions import MissingCheckSetError
from sparkdq.management import CheckSet

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def validate(
    data: Any,
    checks: Any,
    *,
    references: Mapping[str, Any] | None = None,
    fail_levels: Iterable[Severity | str] | None = None,
    time_zone: str | None = None,
    now: dt.datetime | str | None = None,
    allow_empty: bool | None = None,
    spark: SparkSession | None = None,
) -> BatchValidationResult:
    """Bind checks to data. Every config and schema error is raised now; rows are read when a result is asked for.

    `data` and each reference is a frame or a path. `checks` is a `CheckSet`, a suite file's path, or its list or
    mapping. A path runs embedded, unless `spark` gives a session to run it on.
    """
    check_set = CheckSet.of(checks)
    check_set.require_unique_ids()
    settings = check_set.settings
    levels = Severity.parse_all(fail_levels)
    rules = Rules(open_inputs(data, references, settings, time_zone, now, spark))
    for check in with_record_check(check_set.get_all(), rules.inputs, levels, settings.read.tolerance):
        rules.add(check, check_set.origin(check.check_id))
    evaluation = Evaluation(rules, levels)
    reporter = Reporter(evaluation, settings, settings.allow_empty if allow_empty is None else allow_empty)
    return BatchValidationResult(evaluation, reporter)


class BatchDQEngine:
    """Runs one set of checks on any number of batches. An error at one of the `fail_levels` fails its row."""

    def __init__(self, check_set: CheckSet | None = None, fail_levels: Iterable[Severity | str] | None = None) -> None:
        self.check_set = check_set
        self.fail_levels = Severity.parse_all(fail_levels)

    def run_batch(self, df: Any, reference_datasets: Mapping[str, Any] | None = None) -> BatchValidationResult:
        if self.check_set is None:
            raise MissingCheckSetError("the engine has no checks: give it a CheckSet.")
        return validate(df, self.check_set, references=reference_datasets, fail_levels=self.fail_levels)
