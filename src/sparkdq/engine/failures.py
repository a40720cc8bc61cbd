"""The report of a run that could not be made, and its place in the history."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from sparkdq.backends.zones import as_tzinfo
from sparkdq.engine import suite_history
from sparkdq.engine.privacy import mask_partitions
from sparkdq.exceptions import SparkDQError, explained
from sparkdq.history import History
from sparkdq.management import CheckSet
from sparkdq.reports import Report
from sparkdq.sql.syntax.literals import read_time

if TYPE_CHECKING:
    from sparkdq.engine.batch import Path, RunOptions


def history_of(options: RunOptions) -> Path | None:
    """The run's history, which only reads if the run is not to be recorded."""
    place = options.get("history")
    return place if place is None or options.get("record", True) else History(os.fspath(place), read_only=True)


def run_time(now: dt.datetime | str | None, time_zone: str | None) -> dt.datetime:
    """A run's time in its zone. If the mistake is in one of these, the clock or UTC stands in for it."""
    zone: dt.tzinfo = dt.UTC
    with suppress(SparkDQError):
        zone = as_tzinfo(time_zone or "UTC")
    time = None if now is None else read_time(str(now))
    if time is None or time.year in (dt.MINYEAR, dt.MAXYEAR):
        return dt.datetime.now(zone)
    return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)


def failed_run(error: BaseException, checks: CheckSet, options: RunOptions, mask: Callable[[str], str] = str) -> Report:
    """Record that an error stopped a run, and give its report. If the history refuses, the report says that too."""

    def described(error: BaseException) -> str:
        return mask_partitions(mask(explained(error)), checks.settings.sensitive)

    time = run_time(options.get("now"), options.get("time_zone") or checks.settings.time_zone)
    report = Report.of_error(checks.settings.name, cause := described(error), time)
    try:
        if (history := history_of(options)) is not None:
            suite_history.record_error(history, checks, report)
    except Exception as refusal:
        return replace(report, error="\n".join(dict.fromkeys([cause, described(refusal)])))
    return report
