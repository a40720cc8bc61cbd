"""From a source to a project on disk."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sparkdq.backends.zones import iana_zone
from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError, SparkDQError
from sparkdq.files import real_path
from sparkdq.io.databases.tables import Connections
from sparkdq.projects.init.drafting import Drafter, Entry, Steps
from sparkdq.projects.init.found import Found, chosen, named
from sparkdq.projects.init.sources import Origin
from sparkdq.projects.init.writing import require_free, write_project


@dataclass(frozen=True)
class Selection:
    """Which of a source's tables to take."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    schemas: Sequence[str] = ()
    views: bool = False


class Started(NamedTuple):
    entries: Mapping[str, Entry]
    notes: Sequence[str]
    to_export: str | None


def start_project(
    source: str,
    project: Path,
    selection: Selection,
    read: ReadOptions,
    time_zone: str | None,
    steps: Steps,
) -> Started:
    """Write the project file and a suite for each table."""
    if project.suffix not in (".yml", ".yaml"):
        raise DataAccessError("--project takes a file that ends in .yml or .yaml.")
    require_free(project)
    time_zone = time_zone and iana_zone(time_zone)
    origin = Origin.of(source, project.absolute().parent)
    with Connections() as connections:
        try:
            found, notes = origin.tables(connections, selection.schemas, selection.views)
        except SparkDQError as error:
            raise DataAccessError(origin.masked(str(error))) from None
        if not (tables := named(chosen(found, selection.include, selection.exclude))):
            raise DataAccessError(" ".join([f"{origin.label}: there is no table to check.", *notes]))
        require_free(project, tables)
        for each in tables.values():
            _require_outside(project, origin, each)
        entries = Drafter(origin, read, time_zone, connections, steps).entries(tables)
    if not any(each.suite for each in entries.values()):
        reasons = (f"  {name}: {each.problem}" for name, each in entries.items())
        raise DataAccessError("\n".join(["No table can be checked, so nothing was written.", *reasons]))
    write_project(project, origin, time_zone, entries)
    return Started(entries, notes, origin.to_export)


def _require_outside(project: Path, origin: Origin, found: Found) -> None:
    """A dataset that is a whole folder would come to hold the project's own files."""
    address = origin.address_of(found)
    if found.path and real_path(project).is_relative_to(real_path(address)):
        raise DataAccessError(
            f"{project} would lie inside the dataset {found.names[0]}. Give --project a file outside it."
        )
