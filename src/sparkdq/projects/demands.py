"""What each table of a run reads and writes, and so which may run together and which must come first."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sparkdq.exceptions import SparkDQError
from sparkdq.io.databases.addresses import database_file, is_database, kind_of
from sparkdq.io.databases.statements import name_parts
from sparkdq.io.databases.table_addresses import table_address
from sparkdq.io.discovery import files_below
from sparkdq.locations import Location, local_path
from sparkdq.projects.schedule import BUDGET, Demand
from sparkdq.projects.tables import Table


class Place(NamedTuple):
    """A path, or a table in a database. A query has no table, and is taken to read none that the run writes."""

    address: str
    location: Location
    table: str | None

    @staticmethod
    def of(address: str, table: str | None = None, beside: str = "") -> Place:
        if named := table_address(address):
            address, table = named.database or beside, named.table
        name = table and "".join(name_parts(table)[-1:]).lower()
        return Place(address, Location.of(database_file(address) or address), name)

    def holds(self, other: Place) -> bool:
        return self.table == other.table and self.location.overlaps(other.location)


def demands_of(tables: Sequence[Table], read: Mapping[str, Sequence[Table]], is_copied: bool) -> dict[str, Demand]:
    """`read` has, for each table, itself and the tables that it names. `is_copied` is about those in databases."""
    written = [
        (table.name, Place.of(each, beside=table.address)) for table in tables for each in table.outputs.values()
    ]
    size_of, demands = cache(_size), {}
    for table in tables:
        places = _places_read(table, read[table.name])
        after = {name for name, output in written if name != table.name and any(map(output.holds, places))}
        own = [output for name, output in written if name == table.name]
        is_shared = any(one.holds(other) for one in own for name, other in written if name != table.name)
        # DuckDB opens a file for writing only while nothing else has it open.
        is_alone = is_shared or any(each.table and kind_of(each.address) == "duckdb" for each in own)
        size = sum(size_of(address, is_copied) for address in {each.address for each in places})
        demands[table.name] = Demand(math.inf if is_alone else size, after)
    return demands


def _places_read(table: Table, tables: Sequence[Table]) -> list[Place]:
    declared = table.checks.settings.references.values()
    return [
        *(Place.of(each.address, each.checks.settings.read.table) for each in tables if not each.error),
        *(Place.of(each.path, each.read.table, table.address) for each in declared),
    ]


def _size(address: str, is_copied: bool) -> float:
    """The bytes on this machine. Data that is elsewhere, and comes here, counts as half of the budget."""
    if (path := database_file(address) or local_path(address)) is None:
        return 0 if is_database(address) and not is_copied else BUDGET / 2
    with suppress(OSError, ValueError, SparkDQError):  # The table's own run reports these.
        place = Path(path).expanduser()
        return sum(file.stat().st_size for file in ([place] if place.is_file() else files_below(place)))
    return 0
