"""A run's file is named by its suite and its time, so a listing tells which files to read, and writers need no lock."""

from __future__ import annotations

import datetime as dt
import hashlib
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

_FILE = re.compile(r"([a-z0-9-]+)_(\d{8}T\d{6}\.\d{6}Z)\.parquet")
_EPOCH, _TICK = dt.datetime(1970, 1, 1, tzinfo=dt.UTC), dt.timedelta(microseconds=1)


class Listing:
    """The times of the runs in a folder, by the stem of their files' names. A run takes eight bytes."""

    def __init__(self, names: Iterable[str]) -> None:
        self._ticks: dict[str, array[int]] = defaultdict(lambda: array("q"))
        for match in filter(None, map(_FILE.fullmatch, names)):
            with suppress(ValueError):  # With no real time in its name, it is not a run's file.
                self.add(match[1], dt.datetime.fromisoformat(match[2]))

    def add(self, stem: str, time: dt.datetime) -> None:
        self._ticks[stem].append((time - _EPOCH) // _TICK)

    def stems(self) -> list[str]:
        return list(self._ticks)

    def times(self, stem: str) -> list[dt.datetime]:
        """Oldest first, in UTC."""
        return [_EPOCH + ticks * _TICK for ticks in sorted(set(self._ticks.get(stem, ())))]


def stem_of(suite: str) -> str:
    """The start of a suite's file names: its words, and a hash that tells similar names apart."""
    words = "-".join(re.findall("[a-z0-9]+", suite.lower()))[:40] or "suite"
    return f"{words}-{hashlib.sha256(suite.encode()).hexdigest()[:12]}"


def file_name(stem: str, time: dt.datetime) -> str:
    utc = time.astimezone(dt.UTC).replace(tzinfo=None).isoformat(timespec="microseconds")
    return f"{stem}_{utc.replace('-', '').replace(':', '')}Z.parquet"
