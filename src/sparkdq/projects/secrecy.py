"""A column that is sensitive in one table is so wherever the project reads that data, or its saved rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sparkdq.engine.privacy import IfPresent
from sparkdq.projects.places import Place, place_of, places_declared, places_written
from sparkdq.projects.tables import Table

_UNKNOWN = ""
"""Stands for the sensitive columns of a suite that could not be loaded."""


class Secrecy(NamedTuple):
    columns: Sequence[str]
    """Those that other tables mark, which this one's data may or may not have."""
    is_known: bool


def inherited_secrecy(tables: Sequence[Table]) -> dict[str, Secrecy]:
    tables = [table for table in tables if table.address]
    own = {each.name: {_UNKNOWN} if each.error else set(each.checks.settings.sensitive) for each in tables}
    names = {name: set(columns) for name, columns in own.items()}
    spreading = [table for table in tables if names[table.name]]
    read: dict[str, list[Place]] = {each.name: [place_of(each), *places_declared(each)] for each in tables if spreading}
    while spreading:
        source = spreading.pop()
        held = [place_of(source), *places_written(source).values()]
        for table in (each for each in tables if not names[source.name] <= names[each.name]):
            if any(place.holds(other) for place in held for other in read[table.name]):
                names[table.name] |= names[source.name]
                spreading.append(table)
    return {
        name: Secrecy([IfPresent(each) for each in sorted(found - own[name] - {_UNKNOWN})], _UNKNOWN not in found)
        for name, found in names.items()
    }
