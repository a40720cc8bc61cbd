"""One check as it is written, with all that its files say around it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sparkdq.management.translation import sql
from sparkdq.management.translation.entries import Entry
from sparkdq.management.translation.model import Table, UntranslatableError
from sparkdq.management.translation.soda.tables import Tables
from sparkdq.management.translation.soda.thresholds import Range, read_range
from sparkdq.management.translation.soda.variables import Variables
from sparkdq.sql.whole_queries import has_word

ZONES = {"fail": None, "warn": "warning"}
"""Each zone's severity. None is the default, which is critical."""

_ONLY_REPORTING = ("identity", "samples limit", "samples columns", "collect failed rows", "failed rows query")


@dataclass
class Scan:
    """What all the files share."""

    variables: Variables
    tables: Tables
    dialect: str | None
    filters: dict[tuple[str, str], Any] = field(default_factory=dict)
    """The body of each dataset filter, by the table's name and its own."""
    configurations: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What `configurations for` says of each table."""

    def expression(self, text: object, table: Table) -> str:
        if not isinstance(text, str):
            raise UntranslatableError(f"{text!r} is not SQL")
        return sql.expression(self.variables.sql(text), self.dialect, table=table.stored_as or table.name)

    def filter_of(self, table: Table, name: str | None) -> str | None:
        if name is None:
            return None
        if not isinstance(body := self.filters.get((table.name, name)), dict) or "where" not in body:
            raise UntranslatableError(f'these files have no "filter {table.name} [{name}]" with a "where"')
        return self.expression(body["where"], table)


class Level(NamedTuple):
    severity: str | None
    text: str
    """A threshold, which says what passes, or else a zone, which says what does not."""
    is_zone: bool


@dataclass
class Check:
    line: str
    options: dict[str, Any]
    """The keys under its line. Whoever honours one removes it, and any that is left refuses the check."""
    table: Table
    scan: Scan
    filter_name: str | None = None

    def column(self, written: str) -> str:
        if (name := sql.column_name(self.scan.variables.text(written.strip()), self.scan.dialect)) is None:
            raise UntranslatableError(f'"{written.strip()}" is not the name of a column')
        return name

    def expression(self, text: object) -> str:
        return self.scan.expression(text, self.table)

    def dataset_filter(self) -> str | None:
        return self.scan.filter_of(self.table, self.filter_name)

    def filters(self) -> str | None:
        """The dataset's filter and the check's own, as one."""
        own = self.options.pop("filter", None)
        return all_of([self.dataset_filter(), None if own is None else self.expression(own)])

    def levels(self, threshold: str) -> Iterator[Level]:
        zones = {zone: self.options.pop(zone) for zone in ZONES if zone in self.options}
        if threshold:
            if zones:
                self.table.notes.append(f'Soda ignores "warn" and "fail" under "{self.line}", which has a threshold.')
            yield Level(None, threshold, is_zone=False)
            return
        if not zones:
            raise UntranslatableError('it has no threshold, "warn" or "fail"')
        for zone, text in zones.items():
            if not (isinstance(text, str) and (when := re.fullmatch(r"when\b\s*(.+)", text.strip()))):
                raise UntranslatableError(f'"{zone}" must be one condition, such as "when > 5"')
            yield Level(ZONES[zone], when[1], is_zone=True)

    def at_each_level(self, threshold: str, translate: Callable[[Range], Iterable[Entry]]) -> list[Entry]:
        """The entries for the values that pass at the level `fail`, and then at `warn`."""
        entries = []
        for level in self.levels(threshold):
            stated = read_range(level.text, self.scan.variables.value)
            passing = stated.opposite() if level.is_zone else stated
            for entry in translate(passing):
                entries.append(entry.with_options(severity=level.severity))
                if isinstance(share := entry.keys.get("tolerance"), str):
                    written = f"when {level.text}" if level.is_zone else level.text
                    self.table.notes.append(f'A tolerance of {share} is "{written}", as Soda rounds to two places.')
        return entries

    def finished(self, entries: Iterable[Entry]) -> list[Entry]:
        """The entries, with the check's name and attributes. Raises if one of its keys has not been honoured."""
        entries = list(entries)
        name, attributes = self.options.pop("name", None), self.options.pop("attributes", None) or {}
        if unknown := next((key for key in self.options if key not in _ONLY_REPORTING), None):
            raise UntranslatableError(f'Soda takes no "{unknown}" on this check')
        if not isinstance(attributes, dict):
            raise UntranslatableError('"attributes" must be a mapping')
        listed = {key: value if isinstance(value, list) else [value] for key, value in attributes.items()}
        tags = [f"{key}:{value}" for key, values in listed.items() for value in values]
        return [entry.with_options(description=name and str(name), tags=tags) for entry in entries]


def all_of(conditions: Iterable[str | None]) -> str | None:
    given = [each for each in conditions if each]
    return " AND ".join(f"({each})" if given[1:] and has_word(each, "or") else each for each in given) or None


def split_names(text: str) -> list[str]:
    return [name.strip() for name in re.findall(r'(?:"[^"]*"|`[^`]*`|[^,])+', text) if name.strip()]
