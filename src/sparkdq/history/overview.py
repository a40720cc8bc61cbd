"""Turn stored runs into the series that `sparkdq history` shows."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence

from sparkdq.history.entries import WITHHELD, Entry, StoredRun, with_outages
from sparkdq.reports.trends import Series, SuiteHistory, local_time


def overviews(stored: Iterable[Sequence[StoredRun]]) -> list[SuiteHistory]:
    """From the runs of each suite, oldest first. The result is sorted by name."""
    suites = list(stored)
    latest = sorted((runs[-1][0] for runs in suites), key=lambda run: run.run_at)
    sensitive = {_whole_suite(run.suite): run.sensitive for run in latest}
    found = (_overview(runs, sensitive[_whole_suite(runs[-1][0].suite)]) for runs in suites)
    return sorted(found, key=lambda suite: suite.name)


def _whole_suite(name: str) -> str:
    """The suite's name without its tags: `orders` for `orders [hourly]`."""
    return name.partition(" [")[0]


def _overview(runs: Sequence[StoredRun], sensitive: set[str]) -> SuiteHistory:
    own = {run[0].run_at: run[0] for run in runs}
    latest_zone = next(filter(None, (run[0].zone for run in reversed(runs))), dt.UTC)
    times = {time: local_time(time, run.zone or latest_zone) for time, run in own.items()}
    checks: dict[str | None, list[Entry]] = {}
    for entry in (entry for run in runs for entry in run[1:]):
        checks.setdefault(entry.check_id, []).append(entry)
    # A run that could not be made has no checks, and so says nothing of which ones the suite has.
    listed_at = max((run[0].run_at for run in runs if len(run) > 1 or run[0].status != "error"), default=None)
    series = [_series(each, own, times, sensitive, each[-1].run_at != listed_at) for each in checks.values()]
    return SuiteHistory(runs[-1][0].suite, [run.point(times[time]) for time, run in own.items()], series)


def _series(
    entries: Sequence[Entry],
    runs: Mapping[dt.datetime, Entry],
    times: Mapping[dt.datetime, dt.datetime],
    sensitive: set[str],
    dropped: bool,
) -> Series:
    """A check's current series. Measures that may read a `sensitive` column are left out of all its runs."""
    last = entries[-1]
    entries = [each for each in entries if each.series == last.series]
    points = [each.point(times[each.run_at]) for each in with_outages(entries, runs.values())]
    judged = next((each for each in reversed(entries) if each.status != "error"), last)
    # Of a check that has not run since a column was marked, there is no telling whether it read that column.
    if judged.measure == WITHHELD or not sensitive <= runs[judged.run_at].sensitive:
        points = [each.without_measure() for each in points]
    details = last.details
    return Series(
        str(last.check_id),
        str(last.expectation),
        str(last.severity),
        points,
        where=details.get("where"),
        group_by=details.get("group_by", ()),
        measure=judged.details.get("measure"),
        closes_gate=details.get("closes_gate", last.severity == "critical" and runs[last.run_at].status != "passed"),
        dropped=dropped,
    )
