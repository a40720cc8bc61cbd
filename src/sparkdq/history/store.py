"""A history: which of its files a run, an overview or a chart needs, and how they are read."""

from __future__ import annotations

import datetime as dt
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sparkdq.exceptions import DataAccessError
from sparkdq.history.entries import Entry, StoredRun, StoredRuns, decode, encode
from sparkdq.history.folders import BucketFolder, LocalFolder
from sparkdq.history.listing import Listing, file_name, stem_of
from sparkdq.history.overview import overviews
from sparkdq.io.remote.store import is_in_bucket
from sparkdq.plan.past import LATEST_RUNS, PAIRED_RUNS, SEASONS, in_season
from sparkdq.reports.trends import Point, SuiteHistory, local_time

SHOWN_RUNS, STRIP_RUNS = 400, 30

RunEntries = Mapping[dt.datetime, Entry]
"""The own entries of a suite's runs, by their time in UTC."""


class Earlier(NamedTuple):
    """What a run recalls of its suite."""

    runs: StoredRuns
    not_open_since: dt.datetime | None
    """When the streak of runs that did not end open began, if the latest is one of them."""


class History:
    """The runs that are kept in a folder. Threads may share it.

    Args:
        place: A local folder, or one in a store, such as `s3://bucket/folder`.
        read_only: Write nothing. `runs` still ends with the run that was just made.
        list_once: For many suites that run together. The folder is listed once, and `runs` reuses what a suite's run
            has read. It sees its own runs, but not those that others save after its first use.

    Example:
        sparkdq.validate("orders.parquet", "orders.yml", history=History("history", read_only=True))
    """

    def __init__(self, place: str | os.PathLike[str], *, read_only: bool = False, list_once: bool = False) -> None:
        self._place, self.read_only, self._list_once = os.fspath(place), read_only, list_once
        self.folder = BucketFolder(self._place) if is_in_bucket(self._place) else LocalFolder(self._place)
        self._lock = threading.Lock()
        self._listing: Listing | None = None
        self._recalled: dict[str, RunEntries] = {}
        self._just_made: dict[str, Entry] = {}

    def __fspath__(self) -> str:
        return self._place

    def save(self, run: StoredRun) -> None:
        """Store a run, whole or not at all, in place of any run of the same suite and time."""
        stem, time = stem_of(run[0].suite), run[0].run_at.astimezone(dt.UTC)
        if not self.read_only:
            with _blaming(self._place, "write"):
                self.folder.write(file_name(stem, time), encode(run))
        with self._lock:
            if self._listing and not self.read_only:
                self._listing.add(stem, time)
                self._recalled[stem] = {t: each for t, each in self._recalled.get(stem, {}).items() if t != time}
            if self.read_only or self._list_once:
                self._just_made[stem] = run[0]._replace(run_at=time)

    def before(self, suite: str, now: dt.datetime) -> Earlier:
        """The earlier runs that a check may need. Seasons follow the clock of `now`'s zone."""
        stem, instant = stem_of(suite), now.astimezone(dt.UTC)
        times = [time for time in self._times(stem) if time < instant]
        runs = self._read(stem, times[-LATEST_RUNS:])
        # Errors and empty runs do not count, or an outage would push the baselines out of reach.
        while len(runs) < len(times) and (lacking := LATEST_RUNS - sum(run[0].feeds_baselines for run in runs)) > 0:
            runs += self._read(stem, times[: -len(runs)][-max(lacking, len(runs) - LATEST_RUNS) :])
        if len(runs) < len(times):
            made = [run[0].run_at for run in runs if run[0].feeds_baselines]
            runs += self._read(stem, sorted(_seasonal(times, made, now).intersection(times[: -len(runs)])))
        known = {run[0].run_at: run[0] for run in runs}
        if self._list_once:
            self._recalled[stem] = {time: known[time] for time in times[-STRIP_RUNS:]}
        return Earlier(runs, self._streak_start(stem, times, known))

    def runs(self, suite_name: str, now: dt.datetime) -> tuple[Sequence[Point], dt.datetime | None]:
        """A suite's latest 30 runs up to and including `now`.

        Args:
            suite_name: The name that its runs are kept under.
            now: A time with a zone, which also stands in for that of a run that stored none.

        Returns:
            The runs, oldest first, each with its number of rows as its value. Then the time of the first run in the
            current streak of runs that did not end open, or None if the latest did. Times are in their run's zone.

        Raises:
            DataAccessError: If the folder or one of those files cannot be read.

        Example:
            runs, since = History("history").runs("orders", datetime.now(UTC))
        """
        stem, instant = stem_of(suite_name), now.astimezone(dt.UTC)
        known = dict(self._recalled.get(stem, {}))
        if made := self._just_made.get(stem):
            known[made.run_at] = made
        times = sorted(time for time in {*self._times(stem), *known} if time <= instant)
        known |= self._run_entries(stem, times[-STRIP_RUNS:], known)
        shown = {time: local_time(time, known[time].zone or now.tzinfo) for time in times[-STRIP_RUNS:]}
        since = self._streak_start(stem, times, known)
        points = [known[time].point(local) for time, local in shown.items()]
        return points, since and (shown.get(since) or local_time(since, known[times[-1]].zone or now.tzinfo))

    def suites(self) -> list[SuiteHistory]:
        """The latest runs of each suite, by name."""
        listing = self._list()
        if not (stems := listing.stems()):
            raise DataAccessError(f"{self._place}: there are no runs in this history.")
        return overviews(list(self._read(stem, listing.times(stem)[-SHOWN_RUNS:])) for stem in stems)

    def _streak_start(self, stem: str, times: Sequence[dt.datetime], known: RunEntries) -> dt.datetime | None:
        """Walks back to the last open run. Where it would have to read more, it trusts the start that a run stored."""
        since, later, entries = None, None, dict(known)
        for index in reversed(range(len(times))):
            if times[index] not in entries:
                if later and later.failing_since:
                    return later.failing_since
                entries = self._run_entries(stem, times[: index + 1][-LATEST_RUNS:], entries)
            later = entries[times[index]]
            if later.status == "passed":
                break
            since = later.run_at
        return since

    def _run_entries(self, stem: str, times: Sequence[dt.datetime], known: RunEntries) -> dict[dt.datetime, Entry]:
        """The own entries of the runs at these times. Only those that are not `known` are read."""
        unread = [time for time in times if time not in known]
        read = {time: run[0] for time, run in zip(unread, self._read(stem, unread), strict=True)}
        return {time: known.get(time) or read[time] for time in times}

    def _times(self, stem: str) -> list[dt.datetime]:
        return self._list().times(stem)

    def _list(self) -> Listing:
        with self._lock, _blaming(self._place, "read"):
            listing = self._listing or Listing(self.folder.names())
            if self._list_once:
                self._listing = listing
            return listing

    def _read(self, stem: str, times: Sequence[dt.datetime]) -> StoredRuns:
        names = [file_name(stem, time) for time in times]
        if not names:
            return StoredRuns()
        try:
            return decode(self.folder.read_all(names), times)
        except DataAccessError:
            # One at a time, to name the file that is at fault. Files whose types merely differ are read this way too.
            runs = StoredRuns()
            for name, time in zip(names, times, strict=True):
                with _blaming(f"{self._place.rstrip('/')}/{name}", "read"):
                    runs += decode([self.folder.read(name)], [time])
            return runs


def _seasonal(times: Sequence[dt.datetime], made: Sequence[dt.datetime], now: dt.datetime) -> set[dt.datetime]:
    """The times that are whole seasons before `now`, or one season before one of the latest runs that were `made`."""
    wanted: set[int] = set()
    for season in SEASONS:
        wanted.update(in_season(times, now, season))
        wanted.update(*(in_season(times, time.astimezone(now.tzinfo), season, 1) for time in made[-PAIRED_RUNS:]))
    return {times[index] for index in wanted}


@contextmanager
def _blaming(place: str, action: str) -> Iterator[None]:
    try:
        yield
    except DataAccessError as error:
        raise DataAccessError(f"{place}: cannot {action} the history: {str(error).rstrip('.')}.") from None
