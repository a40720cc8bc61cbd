"""What each table of a run reads and writes, and so which may run together and which must come first."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from sparkdq.exceptions import SparkDQError
from sparkdq.io.databases.addresses import database_file, is_database, kind_of
from sparkdq.io.discovery import files_below
from sparkdq.locations import local_path
from sparkdq.projects.places import place_of, places_declared, places_written
from sparkdq.projects.schedule import BUDGET, Demand
from sparkdq.projects.tables import Table


def demands_of(tables: Sequence[Table], read: Mapping[str, Sequence[Table]], is_copied: bool) -> dict[str, Demand]:
    """`read` has, for each table, itself and the tables that it names. `is_copied` is about those in databases."""
    written = [(table.name, place) for table in tables for place in places_written(table).values()]
    size_of, demands = cache(_size), {}
    for table in tables:
        places = [*(place_of(each) for each in read[table.name] if not each.error), *places_declared(table)]
        after = {name for name, output in written if name != table.name and any(map(output.holds, places))}
        own = [output for name, output in written if name == table.name]
        is_shared = any(one.holds(other) for one in own for name, other in written if name != table.name)
        # DuckDB opens a file for writing only while nothing else has it open.
        is_alone = is_shared or any(each.table and kind_of(each.address) == "duckdb" for each in own)
        size = sum(size_of(address, is_copied) for address in {each.address for each in places})
        demands[table.name] = Demand(math.inf if is_alone else size, after)
    return demands


def _size(address: str, is_copied: bool) -> float:
    """The bytes on this machine. Data that is elsewhere, and comes here, counts as half of the budget."""
    if (path := database_file(address) or local_path(address)) is None:
        return 0 if is_database(address) and not is_copied else BUDGET / 2
    with suppress(OSError, ValueError, SparkDQError):  # The table's own run reports these.
        place = Path(path).expanduser()
        return sum(map(os.path.getsize, [place] if place.is_file() else files_below(place)))
    return 0
