"""A run's file is named by its suite and its time, so a listing tells which files to read, and writers need no lock."""

from __future__ import annotations

import datetime as dt
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from sparkdq.exceptions import DataAccessError
from sparkdq.history.entries import WITHHELD, Entry, decode, encode
from sparkdq.history.folders import LocalFolder, S3Folder
from sparkdq.io.remote.store import is_s3
from sparkdq.plan.past import LATEST_RUNS, PAIRED_RUNS, SEASONS, in_season
from sparkdq.reports.trends import Series, SuiteHistory

SHOWN_RUNS = 400
_FILE = re.compile(r"([a-z0-9-]+)_(\d{8}T\d{6}\.\d{6}Z)\.parquet")

StoredRun = Sequence[Entry]


class History:
    def __init__(self, place: str | os.PathLike[str], *, read_only: bool = False) -> None:
        self._place, self.read_only = os.fspath(place), read_only
        self._folder = S3Folder(self._place) if is_s3(self._place) else LocalFolder(self._place)

    def __fspath__(self) -> str:
        return self._place

    def save(self, run: StoredRun) -> None:
        """Store a run, whole or not at all, in place of any run of the same suite and time."""
        if self.read_only:
            return
        time = run[0].run_at.astimezone(dt.UTC).replace(tzinfo=None).isoformat(timespec="microseconds")
        with _blaming(self._place, "write"):
            self._folder.write(f"{_stem(run[0].suite)}_{re.sub('[-:]', '', time)}Z.parquet", encode(run))

    def before(self, suite: str, now: dt.datetime) -> list[StoredRun]:
        """The earlier runs that a check may need, oldest first. Seasons follow the clock of `now`'s zone."""
        files = [(time, name) for time, name in self._files().get(_stem(suite), []) if time < now]
        times, wanted = [time for time, _ in files], set(range(len(files))[-LATEST_RUNS:])
        for season in SEASONS:
            wanted.update(in_season(times, now, season))
            wanted.update(*(in_season(times, time.astimezone(now.tzinfo), season, 1) for time in times[-PAIRED_RUNS:]))
        return self._read([files[index][1] for index in sorted(wanted)])

    def suites(self) -> list[SuiteHistory]:
        """The latest runs of each suite, by name."""
        if not (files := self._files()):
            raise DataAccessError(f"{self._place}: there are no runs in this history.")
        suites = [self._read([name for _, name in each[-SHOWN_RUNS:]], False) for each in files.values()]
        latest = sorted((runs[-1][0] for runs in suites), key=lambda run: run.run_at)
        sensitive = {_whole_suite(run.suite): run.sensitive for run in latest}
        found = (_overview(runs, sensitive[_whole_suite(runs[-1][0].suite)]) for runs in suites)
        return sorted(found, key=lambda suite: suite.name)

    def _files(self) -> dict[str, list[tuple[dt.datetime, str]]]:
        with _blaming(self._place, "read"):
            names = sorted(self._folder.names())
        files: dict[str, list[tuple[dt.datetime, str]]] = {}
        for match in filter(None, map(_FILE.fullmatch, names)):
            with suppress(ValueError):  # With no real time in its name, it is not a run's file.
                time = dt.datetime.fromisoformat(match[2])
                files.setdefault(match[1], []).append((time, match[0]))
        return files

    def _read(self, names: Sequence[str], with_measures: bool = True) -> list[StoredRun]:
        def read(name: str) -> StoredRun:
            with _blaming(f"{self._place.rstrip('/')}/{name}", "read"):
                return [each for each in decode(self._folder.read(name)) if with_measures or each.level != "measure"]

        with ThreadPoolExecutor(self._folder.readers) as pool:
            return list(pool.map(read, names))


def _stem(suite: str) -> str:
    """The start of a suite's file names: its words, and a hash that tells similar names apart."""
    words = "-".join(re.findall("[a-z0-9]+", suite.lower()))[:40] or "suite"
    return f"{words}-{hashlib.sha256(suite.encode()).hexdigest()[:12]}"


def _whole_suite(name: str) -> str:
    """The suite's name without its tags: `orders` for `orders [hourly]`."""
    return name.partition(" [")[0]


def _overview(runs: Sequence[StoredRun], sensitive: set[str]) -> SuiteHistory:
    """A suite's runs as series to show. Measures that may read a `sensitive` column are left out of all runs."""
    known_then = {run[0].run_at: run[0].sensitive for run in runs}
    checks: dict[str | None, list[Entry]] = {}
    for entry in (entry for run in runs for entry in run[1:]):
        checks.setdefault(entry.check_id, []).append(entry)
    series = []
    for entries in checks.values():
        last = entries[-1]
        points = [each.point for each in entries if each.series == last.series]
        # Of a check that has not run since a column was marked, there is no telling whether it read that column.
        if last.measure == WITHHELD or not sensitive <= known_then[last.run_at]:
            points = [each.without_measure() for each in points]
        series.append(Series(str(last.check_id), str(last.expectation), str(last.severity), points))
    totals = [run[0]._replace(value=run[0].checked_rows).point for run in runs]
    return SuiteHistory(runs[-1][0].suite, totals, series)


@contextmanager
def _blaming(place: str, action: str) -> Iterator[None]:
    try:
        yield
    except DataAccessError as error:
        raise DataAccessError(f"{place}: cannot {action} the history: {str(error).rstrip('.')}.") from None
