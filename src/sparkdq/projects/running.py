"""Run a project: check its tables side by side, record them, and tell those who asked."""

from __future__ import annotations

import datetime as dt
import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from sparkdq.backends.zones import as_tzinfo
from sparkdq.checks import ReferenceCheck
from sparkdq.core import Severity
from sparkdq.engine.attempts import attempt
from sparkdq.engine.suite_history import kept_name
from sparkdq.exceptions import DataAccessError, InvalidCheckConfigurationError, SparkDQError, errors_within
from sparkdq.history import History
from sparkdq.io.inputs import instant_of
from sparkdq.io.source import Source
from sparkdq.management import CheckSet, Reference
from sparkdq.management.mentions import named_references
from sparkdq.projects.datasets import Datasets
from sparkdq.projects.demands import demands_of
from sparkdq.projects.environment import Mask
from sparkdq.projects.file import find_file, load_project
from sparkdq.projects.places import clashing_outputs
from sparkdq.projects.recipients import alert
from sparkdq.projects.schedule import side_by_side
from sparkdq.projects.secrecy import Secrecy, inherited_secrecy
from sparkdq.projects.selection import select
from sparkdq.projects.tables import Table, Tables
from sparkdq.reports.project import ProjectReport, TableReport, UnrunTable
from sparkdq.reports.trends import Point

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

DEFAULT_JOBS = 4
_LOG = logging.getLogger("sparkdq")


class ProjectOptions(TypedDict, total=False):
    """The keywords of `run`, which describes them."""

    variables: Mapping[str, object] | None
    tags: Collection[str]
    skip_tags: Collection[str]
    skip: Collection[str]
    references: Mapping[str, Any] | None
    fail_levels: Iterable[Severity | str] | None
    time_zone: str | None
    now: dt.datetime | str | None
    allow_empty: bool | None
    history: str | os.PathLike[str] | None
    record: bool
    incremental: bool
    load_id: str | None
    samples: int
    jobs: int
    optimize: bool
    engine: Literal["polars"] | None


def run(
    project: str | os.PathLike[str] | None = None,
    tables: Collection[str] = (),
    *,
    spark: SparkSession | None = None,
    **options: Unpack[ProjectOptions],
) -> ProjectReport:
    """Check a project's tables, append their rows to their outputs, record the run, and send its alerts.

    Args:
        project: A project file, or its folder. By default `sparkdq.yml` in the working folder.
        tables: The names of the tables to run. By default all.
        spark: A session on which to run the tables. Without one, they run embedded or in their databases.
        variables: Values for the project's variables.
        tags: If any are given, only the checks that have one of them run, and no rows are saved.
        skip_tags: The checks that have one of these are left out, and their tables' rows are not saved.
        skip: The ids of checks to leave out: `ID` in every table, or `TABLE:ID`.
        references: Other datasets that checks name, each a frame or a path.
        fail_levels: The severities that fail a row and close a gate. By default only `critical`.
        time_zone: In place of the project's and the tables' own.
        now: The run's time. By default the clock's, as each table begins.
        allow_empty: Whether a table with no rows leaves its gate open.
        history: A folder of earlier runs, in place of the project's.
        record: False reads the history, but records nothing, saves no rows and sends no alert.
        incremental: Read only the new files of every table that allows it. A table can also ask for that itself.
        load_id: What the outputs know this run's inputs by. By default their addresses and content.
        samples: How many failing rows to keep for each check.
        jobs: How many tables may run at once. Each holds one connection to each database that it reads.
        optimize: False turns off every rewrite.
        engine: "polars" copies tables out of PostgreSQL or DuckDB, where they would be checked in place.

    Returns:
        How each table ended. It is true if every gate is open. A table's error is in it, and is not raised.

    Raises:
        SparkDQError: For a mistake in the project file outside its suites, or an unknown table, tag or id.

    Example:
        report = sparkdq.run("sparkdq.yml", variables={"day": "2024-06-01"})
        report.save("site")
    """
    return ProjectRun(project, tables, options).make(spark)


class ProjectRun:
    """A run whose project is loaded and whose tables are chosen. No data has been opened."""

    def __init__(self, path: str | os.PathLike[str] | None, names: Collection[str], options: ProjectOptions) -> None:
        if unknown := options.keys() - ProjectOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        if options.get("jobs", DEFAULT_JOBS) < 1:
            raise InvalidCheckConfigurationError('"jobs" must be 1 or more.')
        self._options, self._mask = options, Mask()
        self._levels = Severity.parse_all(options.get("fail_levels"))
        self.project = load_project(find_file(path), options.get("variables") or {})
        self.time_zone = options.get("time_zone") or self.project.keys.time_zone
        zone = self.time_zone or "UTC"
        self._start = instant_of(options.get("now"), zone).astimezone(as_tzinfo(zone))
        self._all = Tables(self.project, self._mask)
        if clashes := list(clashing_outputs(self.project, self._all.values())):
            raise InvalidCheckConfigurationError("\n".join(clashes))
        self._secrecy = inherited_secrecy(list(self._all.values()))
        tags, skip_tags, skip = (_names(options.get(key, ())) for key in ("tags", "skip_tags", "skip"))
        self.tables = {each.name: each for each in select(self._all, _names(names), tags, skip_tags, skip)}
        given = options.get("references") or {}
        self._references = {
            table.name: [name for name in self._all.referenced_by(table) if name not in given]
            for table in self.tables.values()
        }
        self.history = self._open_history()
        self._tags = [*tags, *(f"not {tag}" for tag in skip_tags)]

    def _outputs(self, table: Table) -> Mapping[str, str]:
        """Rows that only some of the checks have seen are not saved."""
        return table.outputs if self._options.get("record", True) and not table.checks.tags else {}

    def _open_history(self) -> History | None:
        place = self._options.get("history")
        with errors_within(self.project.place("history")):
            if place is None and (written := self.project.keys.history):
                place = self._all.address_of(written, self.project.variables)
        read_only = not self._options.get("record", True)
        return None if place is None else History(place, read_only=read_only, list_once=True)

    def addresses(self) -> list[str]:
        """Every address that the run reads or writes, which no report may replace."""
        given = (self._options.get("references") or {}).values()
        found = [self.project.file, *filter(None, [self.history]), *given]
        return [*(os.fspath(each) for each in found if isinstance(each, str | os.PathLike)), *self._all.addresses()]

    def make(
        self, spark: SparkSession | None = None, on_end: Callable[[TableReport], object] = lambda _: None
    ) -> ProjectReport:
        """`on_end` is called as each table ends."""
        read = {
            name: [table, *map(self._all.__getitem__, self._references[name])] for name, table in self.tables.items()
        }
        is_copied = bool(spark or self._options.get("engine"))
        datasets = Datasets(
            (each.name for tables in read.values() for each in tables), spark, is_copied, self._with_footers
        )
        running = [replace(table, outputs=self._outputs(table)) for table in self.tables.values()]
        with self._mask.on_log(_LOG):
            demands, jobs = demands_of(running, read, is_copied), self._options.get("jobs", DEFAULT_JOBS)
            ended = side_by_side(demands, partial(self._check, datasets, spark), jobs, on_end)
            left_out = (entry for entry in self.project.checked.values() if entry.name not in ended)
            not_run = [UnrunTable(each.name, each.keys.owner, *self._runs(each.name, self._start)) for each in left_out]
            report = ProjectReport(self.project.name, self._start, list(ended.values()), not_run, self._tags)
            if unsaved := [each.name for each in self.tables.values() if each.outputs != self._outputs(each)]:
                _LOG.warning("No rows were saved of %s: that takes a recorded run of all the tags.", ", ".join(unsaved))
            if self._options.get("record", True):
                for problem in alert(self.project, report, self.history, all_checks=not self._tags):
                    _LOG.warning("%s", problem)
        return report

    def _checks_of(self, name: str) -> tuple[CheckSet, Secrecy]:
        """A table's checks, with the sensitive columns that it has from other tables."""
        checks, secrecy = self.tables[name].checks.select(), self._secrecy.get(name, Secrecy([], True))
        checks.settings = checks.settings.model_copy(
            update={"sensitive": [*checks.settings.sensitive, *secrecy.columns]}
        )
        return checks, secrecy

    def _with_footers(self, name: str) -> AbstractContextManager[None]:
        """In this block, an incremental table is opened by what its state knows, whichever table needs it first."""
        is_incremental = self.project.tables[name].keys.incremental or self._options.get("incremental")
        if not is_incremental or self.history is None or name not in self.tables:
            return nullcontext()
        from sparkdq.engine.increments import open_state

        return open_state(self.history, self._checks_of(name)[0]).opening()

    def _check(self, datasets: Datasets, spark: SparkSession | None, name: str) -> TableReport:
        table, options = self.tables[name], self._options
        # Tables may share an output, in which one's load must not pass for another's.
        load_id = (given := options.get("load_id")) and f"{given} {name}"
        mode: dict[str, object] = {"overwrite": True} if table.overwrites else {"append": True, "load_id": load_id}
        keys = self.project.tables[name].keys
        mode |= {"overwrite_partitions": keys.overwrite_partitions, "only_if_open": keys.only_if_open}
        mode["held"] = keys.held
        checks, secrecy = self._checks_of(name)
        source = self.project.keys.sources.get(keys.source or "", "")
        report = attempt(
            checks,
            partial(self._opened, table, checks, datasets, spark),
            samples=options.get("samples", 5) if secrecy.is_known else 0,
            outputs={**table.outputs, **mode} if table.outputs else None,
            saves=bool(self._outputs(table)),
            mask=partial(self._mask, source=source),
            fail_levels=self._levels,
            time_zone=options.get("time_zone"),
            now=options.get("now") and self._start,
            allow_empty=options.get("allow_empty"),
            history=self.history,
            optimize=options.get("optimize", True),
            engine=options.get("engine"),
        )
        return TableReport(name, table.owner, report, *self._runs(kept_name(checks), report.summary.timestamp))

    @contextmanager
    def _opened(
        self, table: Table, checks: CheckSet, datasets: Datasets, spark: SparkSession | None
    ) -> Iterator[dict[str, Any]]:
        others = [self._all[name] for name in self._references[table.name]]
        try:
            if isinstance(data := datasets.open(self._all[table.name]), SparkDQError):
                raise data
            references = {each.name: datasets.open(each) for each in others}
            _adopt(checks, [each for each in others if not isinstance(references[each.name], SparkDQError)])
            given = self._options.get("references") or {}
            named = {name: given[name] for name in named_references(checks, given)}
            is_incremental = self.project.tables[table.name].keys.incremental or bool(
                self._options.get("incremental") and isinstance(data, Source) and data.data_files
            )
            yield {"data": data, "references": references | named, "spark": spark, "incremental": is_incremental}
        finally:
            for each in (table, *others):
                datasets.release(each.name)

    def _runs(self, name: str, now: dt.datetime) -> tuple[Sequence[Point], dt.datetime | None]:
        with suppress(DataAccessError):  # A table that ran has this error in its report.
            if self.history:
                return self.history.runs(name, now)
        return (), None


def _adopt(checks: CheckSet, others: Collection[Table]) -> None:
    """Give the checks what they must know of the tables that they name: how to read them, and what is sensitive."""
    settings = checks.settings
    references, sensitive = dict(settings.references), list(settings.sensitive)
    # A reference check shows only the data's own values.
    showing = [check for check in checks if not isinstance(check, ReferenceCheck)]
    for other in others:
        own = other.checks.settings
        references[other.name] = Reference(path=other.address, read=own.filled(other.address, own.read)[1])
        sensitive += own.sensitive if named_references(showing, [other.name]) else ()
    checks.settings = settings.model_copy(update={"references": references, "sensitive": [*dict.fromkeys(sensitive)]})


def _names(given: object) -> list[str]:
    return [given] if isinstance(given, str) else list(given) if isinstance(given, Iterable) else []
