"""What a profile holds. Values are Python's own: numbers, text, booleans, dates and datetimes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sparkdq.reports.files import FileKind, is_html, json_text
from sparkdq.reports.json_values import to_json_value
from sparkdq.reports.wording import counted

FORMAT_VERSION = 1
PROFILE_FILE = FileKind("profile", (".json", ".html"))
Kind = Literal["integer", "number", "text", "boolean", "date", "timestamp", "other"]


class Frequency(NamedTuple):
    value: Any
    rows: int


class Bin(NamedTuple):
    """The rows from `low` up to, and not including, `high`. The last bin includes its `high`."""

    low: Any
    high: Any
    rows: int


class Lengths(NamedTuple):
    """The lengths of a column's texts, in characters."""

    min: int
    max: int
    mean: float


class NullSegment(NamedTuple):
    """A segment that holds nearly all of a column's NULLs. `where` is SQL, and both counts are exact."""

    where: str
    rows: int
    nulls: int


@dataclass(frozen=True)
class ColumnProfile:
    """One column's statistics. Those that do not apply, or that have no values to go by, are None or empty."""

    name: str
    type: str
    """As Spark SQL spells it. For a text file, the working type."""
    kind: Kind
    nulls: int
    strays: int = 0
    """A text file's values that are not of the column's type. They are in no other figure."""
    nans: int = 0
    infinities: int = 0
    """Like NaN, these are left out of every figure below."""
    distinct: int | None = None
    min: Any = None
    max: Any = None
    mean: float | None = None
    stddev: float | None = None
    quantiles: Mapping[float, Any] = field(default_factory=dict)
    """By fraction, such as 0.5. Each is a value of the column."""
    histogram: tuple[Bin, ...] = ()
    top: tuple[Frequency, ...] = ()
    """Commonest first."""
    lengths: Lengths | None = None
    patterns: tuple[Frequency, ...] = ()
    """Shapes of text, commonest first: `A` is a capital, `a` a small letter and `9` a digit."""
    top_strays: tuple[Frequency, ...] = ()
    approximate: tuple[str, ...] = ()
    """The names of the fields above that are estimates."""
    null_segment: NullSegment | None = None

    @property
    def odd_rows(self) -> int:
        """How many rows hold a stray, NaN or an infinity."""
        return self.strays + self.nans + self.infinities

    def to_dict(self) -> dict[str, Any]:
        named = {
            name: [each._asdict() for each in getattr(self, name)]
            for name in ("histogram", "top", "patterns", "top_strays")
        }
        single = {name: (each := getattr(self, name)) and each._asdict() for name in ("lengths", "null_segment")}
        values: dict[str, Any] = to_json_value(vars(self) | named | single)
        return values


@dataclass(frozen=True)
class Profile:
    """Statistics for each column of a dataset. `profile["total"]` gives one column's, and `print` shows a table."""

    rows: int
    columns: tuple[ColumnProfile, ...]
    engine: str
    source: str | None = None
    sampled_rows: int | None = None
    """The size of the sample behind the estimates, if there is one."""
    broken_records: int = 0

    def __getitem__(self, name: str) -> ColumnProfile:
        return {column.name: column for column in self.columns}[name]

    def to_dict(self) -> dict[str, Any]:
        """The profile in values that strict JSON can hold."""
        totals = {name: value for name, value in vars(self).items() if name != "columns"}
        return {"format_version": FORMAT_VERSION, **totals, "columns": [each.to_dict() for each in self.columns]}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `.json` or `.html`. The file is replaced whole, or not at all."""
        if is_html(path):
            from sparkdq.reports.html import render_profile

            PROFILE_FILE.save(render_profile(self), path)
        else:
            PROFILE_FILE.save(json_text(self.to_dict()), path)

    def __repr__(self) -> str:
        source = f" {self.source!r}" if self.source else ""
        return f"<Profile{source}: {counted(self.rows, 'row')}, {counted(len(self.columns), 'column')}>"

    def _repr_html_(self) -> str:
        from sparkdq.reports.html import framed, render_profile

        return framed(render_profile(self))

    def __str__(self) -> str:
        from sparkdq.reports.profile_text import render

        return render(self)
