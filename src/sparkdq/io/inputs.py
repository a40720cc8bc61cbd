"""Open a run's data and references on the backend that fits them."""

from __future__ import annotations

import datetime as dt
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from sparkdq.backends.base import Backend
from sparkdq.backends.choice import backend_for, require_frame
from sparkdq.backends.stored import Ambiguity, Dataset, library_of
from sparkdq.backends.zones import as_tzinfo
from sparkdq.exceptions import (
    DataAccessError,
    InvalidCheckConfigurationError,
    RuntimeCheckConfigurationError,
    SparkDQError,
)
from sparkdq.io.databases.addresses import is_of_duckdb
from sparkdq.io.databases.table_addresses import table_address
from sparkdq.io.databases.tables import Connections, DatabaseTable
from sparkdq.io.file_names import row_files
from sparkdq.io.opening import open_source, table_at
from sparkdq.io.pandas_maps import with_maps
from sparkdq.io.remote.cluster import is_for_spark, read_on_cluster
from sparkdq.io.scratch import Scratch, origins_of
from sparkdq.io.source import Source
from sparkdq.locations import Location
from sparkdq.plan.table import EVERY, Catalog
from sparkdq.sql import Expr, literal
from sparkdq.sql.coercion import cast
from sparkdq.sql.schema import Schema
from sparkdq.sql.syntax.literals import read_time
from sparkdq.sql.types import TIMESTAMP

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from sparkdq.core.read_options import ReadOptions
    from sparkdq.management import Settings

_READ_SECTION = re.compile(r"`read(\.[a-z-]+)?`")
_FLAG_ADVICE = re.compile(
    r"with --table or --query, or |,? or (?:with |each with )?--[a-z-]+(?: \S+=\w+)?(?:,(?= to | names ))?"
)


@dataclass(frozen=True)
class Inputs:
    backend: Backend
    catalog: Catalog
    now: dt.datetime
    source: Source | None
    """The file or files under test, if the data came from a path."""
    is_stream: bool = False
    address: str | None = None
    """The path or the URL of the data, if it came from one."""
    unopened: Sequence[str] = ()
    """The paths of the references that the run has no need of. No output may replace them."""
    connections: Connections = field(default_factory=Connections)

    def retyped(self) -> Inputs:
        """The same inputs in the same snapshots, once a table has turned out to need other types than it declares."""
        datasets, source = {name: each.dataset for name, each in self.backend.datasets.items()}, self.source
        for name, dataset in datasets.items():
            if (table := dataset.remote) and table.relation in table.database.doubted:
                opened = self.connections.open(self.connections.tables[table])
                datasets[name], source = _dataset(opened, None), opened if name is None else source
        backend = backend_for(datasets, self.backend.time_zone)
        return replace(self, backend=backend, catalog=_catalog(backend, self.catalog.now, source), source=source)

    def with_reference(self, name: str, source: Source) -> Inputs:
        datasets = {name: each.dataset for name, each in self.backend.datasets.items()}
        backend = backend_for({**datasets, name: _dataset(source, self.backend.session)}, self.backend.time_zone)
        return replace(self, backend=backend, catalog=_catalog(backend, self.catalog.now, self.source))

    def locations(self) -> list[Location | None]:
        """Where the data and the references are read from. None stands for what cannot be listed."""
        found: list[Location | None] = [Location.of(self.address)] if self.address and not self.source else []
        found += map(Location.of, self.unopened)
        for name in self.backend.datasets:
            found += [None] if (locations := self.locations_of(name)) is None else locations
        return found

    def locations_of(self, dataset: str | None) -> list[Location] | None:
        """Where a dataset is read from. An earlier run's temporary copy is replaced by its originals."""
        if (locations := self.backend.datasets[dataset].locations()) is None:
            return None
        return [origin for each in locations for origin in origins_of(each)]


def open_inputs(
    data: Any,
    references: Mapping[str, Any] | None,
    settings: Settings,
    time_zone: str | None = None,
    now: dt.datetime | str | None = None,
    spark: SparkSession | None = None,
    idle: Collection[str] = (),
    engine: str | None = None,
    connections: Connections | None = None,
    failures: dict[str, str] | None = None,
) -> Inputs:
    """The references that are `idle` are not opened, unless only they could have one of the sensitive columns.

    With `failures`, a reference that cannot be opened is left out, and its error is put there under its name. One that
    is there already is not tried.
    """
    if engine not in (None, "polars"):
        raise RuntimeCheckConfigurationError('"engine" can only be "polars". For Spark, give `spark` a session.')
    spark = data.sparkSession if library_of(data) == "pyspark" else spark
    data, options = settings.filled(data, settings.read)
    address = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    connections, in_place = connections or Connections(), not (spark or engine)
    data = _open(data, options, spark, partial(connections.open, in_place=in_place))
    open_table = partial(connections.open, in_place=in_place, is_reference=True)
    datasets: dict[str | None, Dataset] = {None: with_maps(_dataset(data, spark), options)}
    beside = _beside_the_data(data, _all_references(references, settings), settings, failures)
    references = {**(references or {}), **beside}
    paths = {name: each for name, each in _all_references(references, settings).items() if _is_path(each)}
    unopened = {name: os.fspath(paths[name]) for name in idle if name in paths}
    datasets.update(open_references(references, settings, spark, unopened, open_table, failures).items())
    backend = backend_for(datasets, time_zone or settings.time_zone)
    if unopened and not _has_all(settings.sensitive, [each.schema for each in backend.datasets.values()]):
        datasets.update(open_references(references, settings, spark, datasets, open_table, failures).items())
        backend = backend_for(datasets, time_zone or settings.time_zone)
    instant = instant_of(now, backend.time_zone)
    is_stream = _is_stream(data)
    # On a stream, Spark gives `current_timestamp()` each micro-batch's time.
    clock = Expr("current_timestamp", (), TIMESTAMP) if is_stream and now is None else cast(literal(instant), TIMESTAMP)
    connections.close_idle()
    source = data if isinstance(data, Source) else None
    address = str(source.description["path"]) if source else address
    catalog = _catalog(backend, clock, source)
    return Inputs(backend, catalog, instant, source, is_stream, address, [*unopened.values()], connections)


def _catalog(backend: Backend, now: Expr, source: Source | None) -> Catalog:
    return replace(backend.catalog(now), files=row_files(source, backend.datasets[None]))


def _beside_the_data(
    data: Any, references: Mapping[str, Any], settings: Settings, failures: dict[str, str] | None
) -> dict[str, DatabaseTable]:
    """The references that are given as `table:NAME`."""
    tables = {}
    for name, reference in references.items():
        if isinstance(reference, str) and (address := table_address(reference)) and address.database is None:
            with blaming_reference(name, failures):
                if not (isinstance(data, Source) and data.table):
                    raise DataAccessError(
                        f"{address}: the data is not in a database. Give it with --reference {name}=PATH."
                    )
                options = settings.reference_options(name).model_copy(update={"table": address.table, "query": None})
                tables[name] = DatabaseTable(data.table.place, settings.filled("", options)[1])
    return tables


def _has_all(columns: Iterable[str], schemas: Sequence[Schema]) -> bool:
    paths = (name.partition(EVERY)[0].split(".") for name in columns)
    return all(any(schema.resolve(path) is not None for schema in schemas) for path in paths)


def _is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def _all_references(given: Mapping[str, Any] | None, settings: Settings) -> dict[str, Any]:
    return {name: each.path for name, each in settings.references.items()} | dict(given or {})


def read_streams(references: Mapping[str, Any]) -> dict[int, Dataset]:
    """An Arrow stream may give its rows only once. This has those among the references, by their `id`."""
    if not (
        streams := {
            id(each): each for each in references.values() if library_of(each) == "arrow" and not is_of_duckdb(each)
        }
    ):
        return {}
    from sparkdq.backends.polars.borrowed import read_stream

    return {key: read_stream(each) for key, each in streams.items()}


def open_references(
    references: Mapping[str, Any] | None,
    settings: Settings,
    spark: SparkSession | None,
    but: Collection[str | None] = (),
    open_table: Callable[[DatabaseTable], Source] = DatabaseTable.copy,
    failures: dict[str, str] | None = None,
) -> dict[str, Dataset]:
    """Open the references that the suite declares, and those given. One that is already open stays as it is."""
    datasets: dict[str, Dataset] = {}
    for name, reference in _all_references(references, settings).items():
        if name in but or name in (failures or ()):
            continue
        with blaming_reference(name, failures):
            if _is_stream(reference):
                raise RuntimeCheckConfigurationError(
                    "it is a stream, and a reference must be static. Save it with sparkdq.BatchHandler or "
                    "another sink, and give that table."
                )
            opened = _open(*settings.filled(reference, settings.reference_options(name)), spark, open_table)
            is_open = isinstance(opened, Dataset)
            dataset = opened if is_open else _with_advice_for_reference(_dataset(opened, spark), name)
            if dataset.has_broken_records:
                raise DataAccessError(
                    f"{dataset.path}: a record has too many or too few fields, or is broken. "
                    "Check it as data to see which."
                )
            datasets[name] = dataset
    return datasets


@contextmanager
def blaming_reference(name: str, failures: dict[str, str] | None = None) -> Iterator[None]:
    """Name the reference in an error, and point any advice on read options to the reference's own.

    With `failures`, the error is put there, and not raised.
    """
    try:
        yield
    except SparkDQError as error:
        error.args = (_advice_for_reference(str(error), name),)
        error.within(f'the reference "{name}"')
        if failures is None:
            raise
        failures.setdefault(name, str(error))


def _with_advice_for_reference(dataset: Dataset, name: str) -> Dataset:
    """Reword the errors that the dataset's ambiguous columns raise later, when a check reads them."""

    def advised(ambiguity: Ambiguity) -> Ambiguity:
        return ambiguity._replace(refusal=_advice_for_reference(ambiguity.refusal, name))

    texts = {
        column: replace(text, ambiguity=advised(text.ambiguity))
        for column, text in dataset.texts.items()
        if text.ambiguity
    }
    nested = {
        column: each._replace(ambiguous={path: advised(ambiguity) for path, ambiguity in each.ambiguous.items()})
        for column, each in dataset.nested.items()
    }
    return replace(dataset, texts={**dataset.texts, **texts}, nested=nested) if texts or nested else dataset


def _advice_for_reference(message: str, name: str) -> str:
    """The message, advising the reference's own `read`. The suite's `read` and the flags affect only the data."""
    message, advised = _READ_SECTION.subn(r"the reference's own `read\1`", message)
    if not advised:
        return message
    place = f"references: {{{name}: {{path: ..., read: {{...}}}}}}"
    return f"{_FLAG_ADVICE.sub('', message).rstrip('.')}. In a suite, that is `{place}`."


def _is_stream(data: Any) -> bool:
    return library_of(data) == "pyspark" and bool(data.isStreaming)


def _open(
    data: Any, options: ReadOptions, spark: SparkSession | None, open_table: Callable[[DatabaseTable], Source]
) -> Any:
    if spark and _is_path(data) and is_for_spark(data, spark):
        return read_on_cluster(spark, str(data), options)
    if table := data if isinstance(data, DatabaseTable) else table_at(data, options):
        options.require_versions("table")
        return open_table(table)
    if not (_is_path(data) or isinstance(data, Source | Dataset)):
        options.require_versions("frame")
    return open_source(data, options) if _is_path(data) else data


def _dataset(data: Any, spark: SparkSession | None) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if isinstance(data, Source):
        scratch = Scratch(data.snapshot.addresses or ())
        frame: Any = data.frame
        if spark is not None:
            with scratch.collecting(), data.snapshot.unchanged():
                frame = data.to_spark(spark)
        path = str(data.description["path"])
        return Dataset(
            frame,
            data.texts,
            data.has_broken_records,
            path,
            data.estimated_rows,
            data.snapshot,
            scratch,
            data.nested,
            remote=data.remote,
            why_copied=data.why_copied,
            data_files=data.data_files,
        )
    require_frame(data, on_spark=spark is not None, otherwise=" or a path")
    return Dataset(data)


def instant_of(now: dt.datetime | str | None, time_zone: str) -> dt.datetime:
    """A run's time, in UTC."""
    if now is None:
        return dt.datetime.now(dt.UTC)
    if (time := read_time(str(now))) is None:
        raise InvalidCheckConfigurationError(
            f'"now" must be an ISO timestamp, such as 2024-06-01T12:00:00Z, not "{now}".'
        )
    if time.year in (dt.MINYEAR, dt.MAXYEAR):  # Another zone, or the weeks before it, would be off Python's calendar.
        raise InvalidCheckConfigurationError(f'"now" must be in the years 2 to 9998, not "{now}".')
    return (time if time.tzinfo else time.replace(tzinfo=as_tzinfo(time_zone))).astimezone(dt.UTC)
