"""Suggest a suite for each of a source's tables. One that fails stops no other."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError, SparkDQError, describe_without_values
from sparkdq.io.databases.listing import identity
from sparkdq.io.databases.tables import Connections, DatabaseTable
from sparkdq.io.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.optimize.rewrite import Constraints
from sparkdq.plan.queries import ERRORS
from sparkdq.projects.init.found import Found
from sparkdq.projects.init.sources import Origin
from sparkdq.suggestions import SuggestedSuite
from sparkdq.suggestions.draft import Draft
from sparkdq.suggestions.related import Related

Steps = Callable[[str, Sequence[str]], Iterable[str]]
"""Goes through the names of tables, and shows how far an activity has come."""

_TYPED_FORMATS = (None, "parquet", "arrow")
"""These, and databases, take no options for reading."""


@dataclass
class Entry:
    """One table of the project to be."""

    found: Found
    suite: SuggestedSuite | None = None
    rows: int = 0
    checks: int = 0
    refers_to: tuple[str, ...] = ()
    """A table for each of its relations."""
    problem: str | None = None
    """Why it has no suite, or why its suite has no relations."""

    @property
    def remark(self) -> str:
        """Its problem, as a sentence on one line."""
        problem = " ".join(str(self.problem).split()).rstrip(".")
        return f"{'No relations' if self.suite else 'Left out'}: {problem}."


@dataclass
class Drafter:
    origin: Origin
    read: ReadOptions
    time_zone: str | None
    connections: Connections
    steps: Steps

    def entries(self, tables: Mapping[str, Found]) -> dict[str, Entry]:
        entries, drafts = {name: Entry(found) for name, found in tables.items()}, {}
        for name in self.steps("Reading", list(tables)):
            with self._noting_failure(entries[name]):
                drafts[name] = self._draft(tables[name])
        related, database = Related(drafts, self.connections), DatabaseTable(self.origin.place, ReadOptions())
        names = {identity(database, table): name for name in drafts if (table := tables[name].table)}
        for name in self.steps("Relating", list(drafts)):
            draft, entry = drafts[name], entries[name]
            parents = {key.table: identity(database, key.table) for key in draft.survey.constraints.foreign_keys}
            with self._noting_failure(entry):
                related.relate(name, {table: names[other] for table, other in parents.items() if other in names})
            entry.suite, entry.rows, entry.refers_to = draft.suite(), draft.survey.rows, draft.refers_to
            entry.checks = len(entry.suite.fitted_to(draft.survey.table.schema))
        return entries

    def _draft(self, found: Found) -> Draft:
        if found.obstacle:
            raise DataAccessError(found.obstacle)
        if "${" in found.label:
            raise DataAccessError('its name has "${", which a project would take for a variable')
        read = ReadOptions() if found.format in _TYPED_FORMATS else self.read
        read = read.model_copy(update={"sheet": found.sheet})
        address = self.origin.address_of(found)
        table = DatabaseTable(address, ReadOptions(table=found.table)) if found.table else None
        settings = Settings().model_copy(update={"read": read})
        inputs = open_inputs(table or address, None, settings, self.time_zone, connections=self.connections)
        if ERRORS in inputs.backend.datasets[None].names:
            raise DataAccessError("it holds the failed rows of an earlier run")
        return Draft(inputs, table.constraints(self.connections) if table else Constraints(), read)

    @contextmanager
    def _noting_failure(self, entry: Entry) -> Iterator[None]:
        try:
            yield
        except SparkDQError as error:
            own = self.origin.masked(self.origin.address_of(entry.found)) if entry.found.path else self.origin.label
            entry.problem = self.origin.masked(str(error)).removeprefix(f"{own}: ")
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A panic in Polars is not an Exception.
            entry.problem = f"an unexpected error, {describe_without_values(error)}"
