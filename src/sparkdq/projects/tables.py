"""A project's tables, ready to run: each one's checks, the address of its data, and its outputs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from sparkdq.exceptions import InvalidCheckConfigurationError, SparkDQError, errors_within
from sparkdq.io.databases.addresses import database_file, is_database
from sparkdq.io.outputs.targets import target_at
from sparkdq.io.remote.cluster import CATALOG
from sparkdq.locations import is_url
from sparkdq.management import CheckSet
from sparkdq.management.mentions import named_references
from sparkdq.management.settings import resolve
from sparkdq.management.source_variables import fill_path
from sparkdq.projects.environment import ENVIRONMENT_VARIABLE, Mask, fill_environment
from sparkdq.projects.file import Project, TableEntry
from sparkdq.projects.suites import load_checks, relation_of, suite_file, table_variables


@dataclass(frozen=True)
class Table:
    name: str
    owner: str | None
    checks: CheckSet
    address: str = ""
    format: str | None = None
    outputs: Mapping[str, str] = field(default_factory=dict)
    """The addresses of `passed` and `failed`, for those that it has."""
    overwrites: bool = False
    error: SparkDQError | None = None
    """Why it cannot be run, if its suite or its address has a mistake. It may then have no checks."""


class Tables(dict[str, Table]):
    """All of a project's tables by name, also those that a run leaves out: their columns may be sensitive."""

    def __init__(self, project: Project, mask: Mask) -> None:
        self.project, self._mask = project, mask
        super().__init__({name: self._load(entry) for name, entry in project.tables.items()})

    def referenced_by(self, table: Table) -> list[str]:
        """The tables that its checks name. Under its own name, a reference that its suite declares comes first."""
        declared = table.checks.settings.references
        names = (name for name in self.project.tables if name != table.name or name not in declared)
        return sorted(named_references(table.checks, names))

    def addresses(self) -> Iterator[str]:
        """Their suite files, their data, their references and their outputs."""
        files = (suite_file(self.project, entry) for entry in self.project.tables.values())
        yield from (str(file) for file in files if file)
        for table in self.values():
            references = (each.path for each in table.checks.settings.references.values())
            yield from filter(None, [table.address, *references, *table.outputs.values()])

    def address_of(self, written: str, variables: Mapping[str, object]) -> str:
        """An address from `sources` or `history`. What came from the environment is hidden from now on."""
        if ENVIRONMENT_VARIABLE.search(written):
            address = locate(fill_environment(written), self.project.file.parent)
            self._mask.hide(written, address)
            return address
        return locate(fill_path(written, variables), self.project.file.parent)

    def _load(self, entry: TableEntry) -> Table:
        keys, checks = entry.keys, CheckSet()
        read = checks.settings.read.model_copy(update=relation_of(entry))
        checks.settings = checks.settings.model_copy(update={"name": entry.name, "read": read})
        table = Table(entry.name, keys.owner, checks, format=keys.format, overwrites=keys.overwrite)
        try:
            table = replace(table, checks=load_checks(self.project, entry))
        except SparkDQError as error:
            table = replace(table, error=error)
        try:
            variables = {**table_variables(self.project, entry), **table.checks.settings.variables}
            return replace(
                table, address=self._data(entry, variables), outputs=outputs_of(self.project, entry, variables)
            )
        except SparkDQError as error:
            return replace(table, error=table.error or error)

    def _data(self, entry: TableEntry, variables: Mapping[str, object]) -> str:
        source, path = entry.keys.source, path_of(self.project, entry, variables)
        if source is None:
            return locate(str(path), self.project.file.parent)
        with errors_within(self.project.place("sources", source)):
            address = self.address_of(self.project.keys.sources[source], variables)
        if (is_database(address) or address == CATALOG) == bool(path):
            kind = 'a database, so give "table" or "query", and no "path"' if path else 'no database, so give a "path"'
            place = self.project.place("tables", entry.name, "source")
            raise InvalidCheckConfigurationError(f'{place}: the source "{source}" is {kind}.')
        return f"{address.rstrip('/')}/{path.lstrip('/')}" if path else address


def require_addresses(project: Project, entry: TableEntry, checks: CheckSet) -> None:
    """Raise for a mistake in a table's path or outputs that shows without opening them."""
    path_of(project, entry, checks.settings.variables)
    for view, address in outputs_of(project, entry, checks.settings.variables).items():
        with errors_within(project.place("tables", entry.name, view)):
            target_at(address, None, "overwrite" if entry.keys.overwrite else "append")


def path_of(project: Project, entry: TableEntry, variables: Mapping[str, object]) -> str | None:
    with errors_within(project.place("tables", entry.name, "path")):
        return entry.keys.path and fill_path(entry.keys.path, variables)


def outputs_of(project: Project, entry: TableEntry, variables: Mapping[str, object]) -> dict[str, str]:
    outputs = {}
    for view, written in (("passed", entry.keys.passed), ("failed", entry.keys.failed)):
        if written:
            with errors_within(project.place("tables", entry.name, view)):
                outputs[view] = locate(fill_path(written, variables), project.file.parent)
    return outputs


def locate(address: str, folder: Path) -> str:
    """An address in a project, as it is from the working folder."""
    if file := database_file(address):
        return address.removesuffix(file) + resolve(file, folder)
    # A slash at the end tells a folder from a file.
    return address if is_url(address) else resolve(address, folder).rstrip("/") + "/" * address.endswith("/")
