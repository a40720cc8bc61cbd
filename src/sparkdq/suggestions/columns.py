"""What a column seems to be, going by its name and its profile."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from sparkdq.reports.profiles import ColumnProfile
from sparkdq.sql import Expr
from sparkdq.sql.syntax.tokens import in_sql
from sparkdq.suggestions.candidates import ENOUGH_ROWS, Candidate
from sparkdq.suggestions.names import words_of

_CYCLES = {
    "quarter": (1, 4),
    "month": (1, 12),
    "week": (0, 53),
    "weekday": (0, 7),
    "day": (1, 31),
    "hour": (0, 24),
    "minute": (0, 59),
    "second": (0, 60),
}
_IDENTIFYING = re.compile(r"id|uuid|guid|no|nr|seq|sequence|index|serial|code|sku|zip|version|.*(key|number)")
_EPOCH_WORDS = frozenset({"at", "ts", "time", "timestamp", "date", "epoch", "created", "updated"})
_AHEAD = re.compile(
    r"due|expir.*|end.*|until|to|valid|next|sched.*|plan.*|required|expected|estimated|eta|deadline|start.*|renew.*"
)
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")


@dataclass(frozen=True, eq=False)
class Column:
    profile: ColumnProfile
    value: Expr
    rows: int
    is_personal: bool = False
    parent: Column | None = None
    """The struct that it is a field of."""

    def rule(self, topic: str, rules: Mapping[str, object], evidence: str = "") -> Candidate:
        return Candidate("columns", topic, (self.in_suite,), rules, evidence)

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def in_suite(self) -> str:
        """The name as a parameter, where it must not be taken for a variable."""
        return self.in_sql if "${" in self.name else self.name

    @property
    def in_sql(self) -> str:
        return f"{self.parent.in_sql}.{in_sql(self.name.rpartition('.')[2])}" if self.parent else in_sql(self.name)

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.name) or [""]

    @property
    def present(self) -> int:
        return self.rows - self.profile.nulls

    @property
    def distinct(self) -> int:
        return self.profile.distinct or 0

    @property
    def has_enough_values(self) -> bool:
        """Whether it has enough values to go by, and all of them are in its profile's figures."""
        about = self.profile
        odd = about.strays + about.nans + about.infinities
        return self.present >= ENOUGH_ROWS and not odd and about.kind != "other"

    @property
    def is_number(self) -> bool:
        return self.profile.kind in ("integer", "number")

    @property
    def is_time(self) -> bool:
        # A time outside Python's years has no `date` to compute with.
        return all(hasattr(each, "year") for each in (self.profile.min, self.profile.max))

    @property
    def span(self) -> tuple[dt.datetime, dt.datetime] | None:
        """Its first and last time, to within a day. Text counts if it is ISO, as SQLite's times are."""
        ends = [str(self.profile.min), str(self.profile.max)]
        if all(map(_ISO_TIME.fullmatch, ends)) and not self.profile.strays:
            with suppress(ValueError):
                first, last = map(dt.datetime.fromisoformat, ends)
                return first.replace(tzinfo=first.tzinfo or dt.UTC), last.replace(tzinfo=last.tzinfo or dt.UTC)
        return None

    @property
    def may_be_ahead(self) -> bool:
        """Whether its name suggests times that have not come yet."""
        return any(map(_AHEAD.fullmatch, self.words))

    @property
    def looks_unique(self) -> bool:
        """Whether every value seems distinct, allowing for a count that is an estimate."""
        return self.distinct >= self.present * (0.9 if "distinct" in self.profile.approximate else 1)

    @property
    def is_named_as_id(self) -> bool:
        return _IDENTIFYING.fullmatch(self.words[-1]) is not None

    @property
    def is_year(self) -> bool:
        if not self.is_number or self.profile.min is None:
            return False
        named = bool({"year", "yr"} & set(self.words)) and self.profile.min >= 1000
        return bool(
            (named or (self.profile.kind == "integer" and self.profile.min >= 1900)) and self.profile.max <= 2100
        )

    @property
    def cycle(self) -> tuple[int, int] | None:
        """All the values that a month, an hour or the like can take, however few were seen."""
        words = self.words
        if self.profile.kind != "integer" or "per" in words:
            return None
        if words[-3:] == ["day", "of", "year"]:
            limits: tuple[int, int] | None = (1, 366)
        else:
            limits = _CYCLES.get(words[-1]) or (_CYCLES.get(words[0]) if "of" in words else None)
        if limits is None or self.profile.min < 0 or self.profile.max > limits[1]:
            return None
        return min(limits[0], self.profile.min), limits[1]

    @property
    def is_serial(self) -> bool:
        """Whether it looks like an id or a counter, whose values will keep growing."""
        if not self.is_number:
            return False
        is_epoch = self.words[-1] in _EPOCH_WORDS and self.profile.min > 10_000_000
        is_whole = self.profile.kind == "integer"
        is_dense = is_whole and self.looks_unique and self.profile.max - self.profile.min < 10 * self.present
        return bool(self.is_named_as_id or self.is_year or is_epoch or is_dense)

    @property
    def is_quantity(self) -> bool:
        return self.is_number and not self.is_serial and self.cycle is None
