"""Where tables read and write, in a form that can be compared."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from sparkdq.io.databases.addresses import database_file
from sparkdq.io.databases.statements import name_parts
from sparkdq.io.databases.table_addresses import table_address
from sparkdq.locations import Location
from sparkdq.projects.file import Project
from sparkdq.projects.tables import Table
from sparkdq.sql.whole_queries import has_word


class Place(NamedTuple):
    """A path, or a table or a query in a database. Tables of one name in two schemas count as one."""

    address: str
    location: Location
    table: str | None
    query: str | None

    @staticmethod
    def of(address: str, table: str | None = None, query: str | None = None, beside: str = "") -> Place:
        if named := table_address(address):
            address, table = named.database or beside, named.table
        name = table and "".join(name_parts(table)[-1:]).lower()
        return Place(address, Location.of(database_file(address) or address), name, query)

    def holds(self, other: Place) -> bool:
        """Whether reading the other may read this."""
        is_named = self.table == other.table or bool(self.table and other.query and has_word(other.query, self.table))
        return is_named and self.location.overlaps(other.location)


def place_of(table: Table) -> Place:
    read = table.checks.settings.read
    return Place.of(table.address, read.table, read.query)


def places_declared(table: Table) -> list[Place]:
    """Those of the references that its own suite gives."""
    declared = table.checks.settings.references.values()
    return [Place.of(each.path, each.read.table, each.read.query, table.address) for each in declared]


def places_written(table: Table) -> dict[str, Place]:
    return {view: Place.of(address, beside=table.address) for view, address in table.outputs.items()}


def clashing_outputs(project: Project, tables: Iterable[Table]) -> Iterator[str]:
    """Tables may share an output, unless one's rows would be mixed up with another's, or taken for them."""
    written = [(table, view, place) for table in tables for view, place in places_written(table).items()]
    for (one, its_view, ours), (other, view, theirs) in combinations(written, 2):
        if one is other or not ours.holds(theirs) or _schemas_differ(one.outputs[its_view], other.outputs[view]):
            continue
        start = f'{project.place("tables", other.name, view)}: "{view}" is also "{its_view}" of "{one.name}"'
        if view != its_view:
            yield f"{start}, so good and bad rows would mix."
        elif one.overwrites or other.overwrites:
            yield f"{start}, and one would overwrite the other's rows."
        elif _input_of(one) == _input_of(other):
            yield f"{start}, which reads the same data. An output takes one input only once, so give each its own."


def _schemas_differ(one: str, other: str) -> bool:
    ours, theirs = (name_parts(named.table)[-2:-1] if (named := table_address(each)) else () for each in (one, other))
    return bool(ours and theirs) and ours != theirs


def _input_of(table: Table) -> object:
    read = table.checks.settings.read
    return place_of(table).location, read.table, read.query, read.sheet
