"""The format of a run's file: flat rows, which any SQL engine can read."""

from __future__ import annotations

import datetime as dt
import io
import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from sparkdq.exceptions import DataAccessError
from sparkdq.reports.trends import Point, Status

FORMAT_VERSION = 1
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
    value: float | None = None
    value_json: str | None = None
    """A measure that is not a number. For a run, the names of its sensitive columns, if it has any."""
    low: float | None = None
    high: float | None = None

    @property
    def sensitive(self) -> set[str]:
        """For a run's own entry: the names of the columns that were sensitive in that run."""
        return set(json.loads(self.value_json or "[]"))

    @property
    def point(self) -> Point:
        counts = self.checked_rows or 0, self.failed_rows or 0
        return Point(self.run_at, self.status, *counts, self.value, self.low, self.high)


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

    frame, file = pl.DataFrame([tuple(each) for each in entries], _schema(), orient="row"), io.BytesIO()
    frame.select(pl.lit(FORMAT_VERSION, pl.Int32).alias("format_version"), pl.all()).write_parquet(file)
    return file.getvalue()


def decode(content: bytes) -> list[Entry]:
    """A run's entries from its file, the run's own first."""
    import polars as pl

    try:
        frame = pl.read_parquet(io.BytesIO(content))
        if (version := frame["format_version"][0]) > FORMAT_VERSION:
            raise DataAccessError(f"it has format {version}, which takes a newer sparkdq")
        entries = list(map(Entry._make, frame.select(Entry._fields).cast(pl.Schema(_schema())).iter_rows()))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, IndexError, TypeError):
        entries = []
    if not entries or entries[0].level != "run":
        raise DataAccessError("it is damaged. Delete it, or make that run again")
    return entries
