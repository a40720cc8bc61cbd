"""The format of a run's file: flat rows, which any SQL engine can read."""

from __future__ import annotations

import datetime as dt
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from sparkdq.backends.zones import as_tzinfo
from sparkdq.exceptions import DataAccessError, InvalidCheckConfigurationError
from sparkdq.reports.trends import Point, Status

if TYPE_CHECKING:
    import polars as pl

FORMAT_VERSION = 2
"""Format 2 adds the status `error`. A run without it is written as format 1, which every release reads."""
CHARTED = {
    "CompletenessRatioCheck": ["actual_ratio"],
    "DistinctRatioCheck": ["distinct_ratio"],
    "UniqueRatioCheck": ["actual_ratio"],
    "ReconcileCheck": ["missing", "extra", "changed"],
}
"""The checks whose `value` is the sum of these metrics, and not the first that they measure."""
WITHHELD = "(sensitive)"
"""The `measure` of a check's entry, if its value is left out because it reads a sensitive column."""


class Entry(NamedTuple):
    """A row. It is about the whole run, about one check, or is a measure that a check has recorded."""

    suite: str
    run_at: dt.datetime
    level: Literal["run", "check", "measure"]
    status: Status
    check_id: str | None = None
    series: str | None = None
    check_type: str | None = None
    severity: str | None = None
    expectation: str | None = None
    checked_rows: int | None = None
    failed_rows: int | None = None
    failing_since: dt.datetime | None = None
    group_keys: str | None = None
    """A JSON array of texts."""
    measure: str | None = None
    """A measure's name. For a run, its time zone."""
    value: float | None = None
    value_json: str | None = None
    """A measure that is not a number. For a run, the names of any sensitive columns. For a check, `details`."""
    low: float | None = None
    high: float | None = None

    @property
    def sensitive(self) -> set[str]:
        """For a run's own entry: the names of the columns that were sensitive in that run."""
        return set(json.loads(self.value_json or "[]"))

    @property
    def zone(self) -> dt.tzinfo | None:
        """For a run's own entry: its time zone, if it stored one and this machine knows it."""
        with suppress(InvalidCheckConfigurationError):
            return as_tzinfo(self.measure) if self.measure else None
        return None

    @property
    def feeds_baselines(self) -> bool:
        """For a run's own entry: false if it ended in an error, or had no rows and closed the gate."""
        return self.status != "error" and not (self.status == "failed" and self.checked_rows == 0)

    @property
    def details(self) -> dict[str, Any]:
        """For a check's entry: `where`, `group_by`, `measure` and `closes_gate`. Any may be absent."""
        return dict(json.loads(self.value_json or "{}"))

    def point(self, run_at: dt.datetime) -> Point:
        """The entry as a chart shows it. `run_at` is its time in the zone to show."""
        value = self.value
        if self.level == "run":
            # A run that could not be made did not see zero rows.
            value = None if self.status == "error" and not self.checked_rows else self.checked_rows
        elif self.value_json is None and self.check_type in CHARTED:
            value = None  # An earlier release stored another metric here.
        return Point(run_at, self.status, self.checked_rows or 0, self.failed_rows or 0, value, self.low, self.high)


StoredRun = Sequence[Entry]
"""A run's entries, its own first."""


def with_outages(entries: Sequence[Entry], runs: Iterable[Entry]) -> list[Entry]:
    """A check's entries, oldest first, with the own entries of the runs between them that an error kept it out of."""
    suites, times = {each.suite for each in entries}, {each.run_at for each in entries}
    errors = (run for run in runs if run.status == "error" and run.suite in suites and run.run_at not in times)
    # A run that counted rows was made in part, and lacks the check because it was left out.
    outages = [run for run in errors if not run.checked_rows and entries[0].run_at < run.run_at < entries[-1].run_at]
    return sorted([*entries, *outages], key=lambda each: each.run_at)


@dataclass(frozen=True)
class StoredRuns:
    """Runs, oldest first, without their measures. Those can be many, and stay in frames until a check asks."""

    runs: Sequence[StoredRun] = ()
    frames: Sequence[pl.DataFrame] = ()

    def __iter__(self) -> Iterator[StoredRun]:
        return iter(self.runs)

    def __len__(self) -> int:
        return len(self.runs)

    def __add__(self, other: StoredRuns) -> StoredRuns:
        return StoredRuns(sorted([*self, *other], key=lambda run: run[0].run_at), [*self.frames, *other.frames])

    def measures(self, series: str) -> Iterator[tuple[dt.datetime, str | None, str, Any]]:
        """What a series has recorded: each value, after its run's time, its group's keys and its name."""
        for frame in self.frames:
            own = frame.filter(level="measure", series=series)
            rows = own["run_at", "group_keys", "measure", "value", "value_json"].iter_rows()
            for time, keys, name, number, text in rows:
                yield time, keys, name, number if text is None else json.loads(text)


@cache
def _schema() -> dict[str, Any]:
    import polars as pl

    return (
        dict.fromkeys(Entry._fields, pl.String)
        | dict.fromkeys(["run_at", "failing_since"], pl.Datetime("us", "UTC"))
        | dict.fromkeys(["checked_rows", "failed_rows"], pl.Int64)
        | dict.fromkeys(["value", "low", "high"], pl.Float64)
    )


def encode(entries: Sequence[Entry]) -> bytes:
    import polars as pl

    version = 2 if entries[0].status == "error" else 1
    rows, file = [(version, *each) for each in entries], io.BytesIO()
    pl.DataFrame(rows, {"format_version": pl.Int32} | _schema(), orient="row").write_parquet(file)
    return file.getvalue()


def decode(contents: list[bytes], times: Sequence[dt.datetime]) -> StoredRuns:
    """The runs in these files, which are those of these times, in one read."""
    import polars as pl

    runs: list[list[Entry]] = []
    with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, IndexError, TypeError):
        frame = pl.read_parquet(contents)
        if (version := max(frame["format_version"].to_list(), default=0)) > FORMAT_VERSION:
            raise DataAccessError(f"it has format {version}, which takes a newer sparkdq")
        frame = frame[Entry._fields]
        if frame.schema != _schema():
            frame = frame.cast(pl.Schema(_schema()))
        for row in frame.filter(frame["level"] != "measure").rows():
            if row[2] == "run":
                runs.append([])
            runs[-1].append(Entry._make(row))
    if [run[0].run_at for run in runs] != list(times):
        raise DataAccessError("it is damaged. Delete it, or make that run again")
    return StoredRuns(runs, [frame])
