"""A replay, from its arguments to its report."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from copy import copy
from typing import Any, NamedTuple

from sparkdq.core import Severity
from sparkdq.engine.privacy import private_errors
from sparkdq.engine.reporting import Reporter
from sparkdq.engine.suite_history import SuiteHistory, require_name
from sparkdq.exceptions import DataAccessError, RuntimeCheckConfigurationError
from sparkdq.io.inputs import open_inputs
from sparkdq.io.outputs import Target, find_targets
from sparkdq.io.outputs.draft import blaming, output_at
from sparkdq.io.quarantines.moving import finish_earlier_move, move_rows
from sparkdq.io.quarantines.quarantine import Quarantine
from sparkdq.io.quarantines.rows import QuarantinedRows
from sparkdq.locations import Location
from sparkdq.management import CheckSet
from sparkdq.management.check_set import Checks
from sparkdq.management.mentions import named_references
from sparkdq.plan.queries import ERRORS
from sparkdq.plan.table import PASSED_REFERENCE
from sparkdq.replays.judging import Judge
from sparkdq.reports import Report

_TAG = "quarantine replay"
"""A history keeps a tagged part of a suite apart from the whole: it is no baseline, and not the table's status."""


class Replayed(NamedTuple):
    """What a replay did."""

    moved: int
    """The number of rows that it appended to the target, and took out of the quarantine."""
    stayed: int
    """The number of rows that still fail."""
    waiting: int
    """The number of rows that it left alone, as their load was held back and is still to be run again."""
    recovered: int
    """The number of rows that an unfinished replay had appended, and that this one took out of the quarantine."""
    report: Report
    """Each check's figures on the quarantined rows. Its `skipped` has the checks that had no part in the replay."""


def replay(
    quarantine: str | os.PathLike[str],
    checks: Checks,
    *,
    passed: str | os.PathLike[str],
    format: str | None = None,
    variables: Mapping[str, object] | None = None,
    references: Mapping[str, Any] | None = None,
    read: Mapping[str, Any] | None = None,
    fail_levels: Iterable[Severity | str] | None = None,
    time_zone: str | None = None,
    now: dt.datetime | str | None = None,
    history: str | os.PathLike[str] | None = None,
) -> Replayed:
    """Check quarantined rows again, and move those that pass to the target, each exactly once.

    Args:
        quarantine: Saved failed rows: a Parquet folder or file, a CSV file, or a Delta or an Iceberg table.
        checks: As for `validate`. Only row checks run, and the rows that an aggregate check failed stay.
        passed: The target: a Parquet folder, a Delta table or an Iceberg table.
        format: The target's format, if its name does not tell.
        variables: Values for the suite's `${name}` variables.
        references: Other datasets that checks name, each a frame or a path.
        read: How to read values that are text. It overrides the suite's `read` key by key.
        fail_levels: The severities that keep a row in the quarantine. By default only `critical`.
        time_zone: The zone of times that have no offset.
        now: The run's time. By default the clock's.
        history: A folder of earlier runs. It gets the replay under a name of its own.

    Returns:
        The numbers of rows that moved and that stayed, and the report.

    Raises:
        SparkDQError: For a mistake in the checks, or a quarantine or a target that cannot be read or written.

    Example:
        print(sparkdq.replay("quarantine", "orders.yml", passed="lake/orders").moved)
    """
    suite = copy(CheckSet.of(checks, variables))
    suite.require_unique_ids()
    suite.settings, suite.tags = suite.run_settings(read), (*suite.tags, _TAG)
    if history is not None:
        require_name(suite)
    with private_errors(suite.settings.sensitive), ExitStack() as stack:
        place = Quarantine.at(os.fspath(quarantine))
        target = _target(passed, format, [place.name, *filter(None, [history])])
        with place.blaming():
            stack.enter_context(place.journal.locked())
        recovered, stock = finish_earlier_move(place), place.read()
        with blaming(target):
            output = output_at(target)
            seen, types = output.seen(), output.types()
            there = None if seen.version is None else output.read(seen)
        if ERRORS in types:
            raise target.refusal(f"it has the column {ERRORS}, so it is a quarantine itself")
        with place.blaming():
            rows = QuarantinedRows(place, stock.rows, target.name, types, suite.settings.read)
        if fail_levels is None and rows.has_rows_with_only_warnings:
            raise RuntimeCheckConfigurationError(
                f"{place.name}: some of its rows were quarantined for warnings alone. Give --fail-on (fail_levels=): "
                "warning to judge them as then, or critical to let them go."
            )

        known = {*suite.settings.references, *(references or {})}
        needed = named_references(suite.get_row_checks(), {*known, PASSED_REFERENCE})
        inputs = open_inputs(
            rows.source, references, suite.settings, time_zone, now, idle=known - needed, engine="polars"
        )
        stack.callback(inputs.connections.close)
        find_targets({"passed": passed}, inputs.locations(), format, append=True)
        if names_target := PASSED_REFERENCE in needed - known:
            inputs = inputs.with_reference(PASSED_REFERENCE, rows.as_reference(there, target.name))
        runs = None if history is None else SuiteHistory(history, suite, inputs)

        judge = Judge(rows, suite, inputs, Severity.parse_all(fail_levels))
        evaluation, verdicts = judge.verdicts(there)
        report = Reporter(evaluation, suite.settings, True, [*suite.skipped, *judge.not_run]).report(samples=0)
        move_rows(place, stock, verdicts, target, seen if names_target or judge.reads_target else None)
        report = runs.record(evaluation, report) if runs else report
    return Replayed(verdicts.passed.height, verdicts.failed.height, rows.waiting, recovered, report)


def _target(path: str | os.PathLike[str], format: str | None, others: Iterable[str | os.PathLike[str]]) -> Target:
    read = [Location.of(os.fspath(each)) for each in others]
    target = find_targets({"passed": path}, read, format, append=True)["passed"]
    if target.table:
        raise DataAccessError(
            f"{target.name}: a replay cannot append to a database's table. Give a Parquet folder, a Delta table or an "
            "Iceberg table."
        )
    return target
