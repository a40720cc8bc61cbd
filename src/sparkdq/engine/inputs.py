"""Choose the backend that fits the data, and open any paths."""

from __future__ import annotations

import datetime as dt
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sparkdq.backends.base import Ambiguity, Backend, Dataset
from sparkdq.backends.zones import as_tzinfo
from sparkdq.exceptions import (
    DataAccessError,
    InvalidCheckConfigurationError,
    RuntimeCheckConfigurationError,
    SparkDQError,
)
from sparkdq.io import Source, is_for_spark, open_source, read_on_cluster
from sparkdq.io.pandas_maps import with_maps
from sparkdq.io.scratch import Scratch, origins_of
from sparkdq.locations import Location
from sparkdq.plan.table import Catalog
from sparkdq.snapshot import Snapshot
from sparkdq.sql import Expr, literal
from sparkdq.sql.coercion import cast
from sparkdq.sql.syntax.literals import read_time
from sparkdq.sql.types import TIMESTAMP

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from sparkdq.core.reading import ReadOptions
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

    @property
    def session(self) -> Any:
        """The Spark session, or None if the run is embedded."""
        return self.backend.datasets[None].frame.sparkSession if self.backend.name == "spark" else None

    def locations(self) -> list[Location | None]:
        """Where the data and the references are read from. None stands for what cannot be listed."""
        found: list[Location | None] = [Location.of(self.address)] if self.address and not self.source else []
        for name in self.backend.datasets:
            found += [None] if (locations := self.locations_of(name)) is None else locations
        return found

    def locations_of(self, dataset: str | None) -> list[Location] | None:
        """A frame that an earlier run gave may read a temporary copy, which stands for what it is a copy of."""
        if (locations := self.backend.datasets[dataset].locations()) is None:
            return None
        return [origin for each in locations for origin in origins_of(each)]

    @property
    def snapshots(self) -> list[Snapshot]:
        return [stored.snapshot for stored in self.backend.datasets.values()]

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Wraps reads that a verdict rests on. Raises unless they saw the same files as all the run's other reads."""
        with ExitStack() as stack:
            for snapshot in self.snapshots:
                stack.enter_context(snapshot.unchanged())
            yield


def open_inputs(
    data: Any,
    references: Mapping[str, Any] | None,
    settings: Settings,
    time_zone: str | None = None,
    now: dt.datetime | str | None = None,
    spark: SparkSession | None = None,
) -> Inputs:
    spark = data.sparkSession if _library_of(data) == "pyspark" else spark
    data, options = settings.filled(data, settings.read)
    address = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    data = _open(data, options, spark)
    datasets: dict[str | None, Dataset] = {None: with_maps(_dataset(data, spark), options)}
    datasets.update(open_references(references, settings, spark).items())
    backend = _backend(datasets, time_zone or settings.time_zone, on_spark=spark is not None)
    instant = _instant(now, backend)
    schemas = {name: stored.schema for name, stored in backend.datasets.items()}
    is_stream = _is_stream(data)
    # On a stream, Spark gives `current_timestamp()` each micro-batch's time.
    clock = Expr("current_timestamp", (), TIMESTAMP) if is_stream and now is None else cast(literal(instant), TIMESTAMP)
    catalog = Catalog(schemas, clock, backend.judge)
    if isinstance(data, Source):
        return Inputs(backend, catalog, instant, data, address=str(data.description["path"]))
    return Inputs(backend, catalog, instant, None, is_stream, address)


def open_references(
    references: Mapping[str, Any] | None, settings: Settings, spark: SparkSession | None
) -> dict[str, Dataset]:
    """Those that the suite declares, and those given. One that is already open stays as it is."""
    datasets: dict[str, Dataset] = {}
    declared = settings.references
    for name, reference in ({name: each.path for name, each in declared.items()} | dict(references or {})).items():
        with blaming_reference(name):
            if _is_stream(reference):
                raise RuntimeCheckConfigurationError(
                    "it is a stream, and a reference must be static. Save it with sparkdq.BatchHandler or "
                    "another sink, and give that table."
                )
            opened = _open(*settings.filled(reference, settings.reference_options(name)), spark)
            is_open = isinstance(opened, Dataset)
            datasets[name] = opened if is_open else _with_advice_for_reference(_dataset(opened, spark), name)
            if datasets[name].has_broken_records:
                raise DataAccessError(
                    f"{datasets[name].path}: a record has too many or too few fields, or is broken. "
                    "Check it as data to see which."
                )
    return datasets


@contextmanager
def blaming_reference(name: str) -> Iterator[None]:
    """Name the reference in an error, and turn any advice on reading to it."""
    try:
        yield
    except SparkDQError as error:
        error.args = (_advice_for_reference(str(error), name),)
        error.within(f'the reference "{name}"')
        raise


def _with_advice_for_reference(dataset: Dataset, name: str) -> Dataset:
    """An ambiguous column is refused only once a check reads it, by a message that is kept until then."""

    def advised(doubt: Ambiguity) -> Ambiguity:
        return doubt._replace(refusal=_advice_for_reference(doubt.refusal, name))

    texts = {
        column: replace(text, ambiguity=advised(text.ambiguity))
        for column, text in dataset.texts.items()
        if text.ambiguity
    }
    nested = {
        column: each._replace(ambiguous={path: advised(doubt) for path, doubt in each.ambiguous.items()})
        for column, each in dataset.nested.items()
    }
    return replace(dataset, texts={**dataset.texts, **texts}, nested=nested) if texts or nested else dataset


def _advice_for_reference(message: str, name: str) -> str:
    """The readers advise the suite's `read` and its flags, which would change how the data is read."""
    message, advised = _READ_SECTION.subn(r"the reference's own `read\1`", message)
    if not advised:
        return message
    place = f"references: {{{name}: {{path: ..., read: {{...}}}}}}"
    return f"{_FLAG_ADVICE.sub('', message).rstrip('.')}. In a suite, that is `{place}`."


def _is_stream(data: Any) -> bool:
    return _library_of(data) == "pyspark" and bool(data.isStreaming)


def _library_of(data: object) -> str:
    kinds = (cls for cls in type(data).__mro__ if cls.__name__ in ("DataFrame", "LazyFrame", "Table", "RecordBatch"))
    # pyspark.pandas has a DataFrame too, which is neither Spark's nor pandas'.
    return next((cls.__module__.partition(".")[0] for cls in kinds if "pyspark.pandas" not in cls.__module__), "")


def _open(data: Any, options: ReadOptions, spark: SparkSession | None) -> Any:
    if not isinstance(data, str | os.PathLike):
        return data
    if spark and is_for_spark(data, spark):
        return read_on_cluster(spark, str(data), options)
    return open_source(data, options)


def _dataset(data: Any, spark: SparkSession | None) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if isinstance(data, Source):
        scratch = Scratch(data.snapshot.addresses or ())
        with scratch.collecting(), data.snapshot.unchanged():
            frame = data.frame if spark is None else data.to_spark(spark)
        path = str(data.description["path"])
        return Dataset(
            frame, data.texts, data.has_broken_records, path, data.estimated_rows, data.snapshot, scratch, data.nested
        )
    if _library_of(data) not in (("polars", "pandas", "pyarrow") if spark is None else ("pyspark",)):
        kinds = "a Spark DataFrame" if spark else "a Polars or pandas frame, an Arrow table"
        found = f"{type(data).__module__}.{type(data).__name__}"
        raise RuntimeCheckConfigurationError(f"this run takes {kinds} or a path, but was given a {found}.")
    return Dataset(data)


def _backend(datasets: Mapping[str | None, Dataset], time_zone: str | None, on_spark: bool) -> Backend:
    if on_spark:
        from sparkdq.backends.spark.backend import SparkBackend

        return SparkBackend(datasets, time_zone)
    from sparkdq.backends.polars.backend import PolarsBackend

    return PolarsBackend(datasets, time_zone)


def _instant(now: dt.datetime | str | None, backend: Backend) -> dt.datetime:
    if now is None:
        return dt.datetime.now(dt.UTC)
    if (time := read_time(str(now))) is None:
        raise InvalidCheckConfigurationError(
            f'"now" must be an ISO timestamp, such as 2024-06-01T12:00:00Z, not "{now}".'
        )
    if time.year in (dt.MINYEAR, dt.MAXYEAR):  # Another zone, or the weeks before it, would be off Python's calendar.
        raise InvalidCheckConfigurationError(f'"now" must be in the years 2 to 9998, not "{now}".')
    return (time if time.tzinfo else time.replace(tzinfo=as_tzinfo(backend.time_zone))).astimezone(dt.UTC)
