"""Keep the values of a suite's `sensitive` columns out of reports, paths and errors."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any
from urllib.parse import quote

from sparkdq.core import BaseCheck
from sparkdq.core.declarative import DeclarativeCheck
from sparkdq.core.fields import sql_fields
from sparkdq.exceptions import (
    DataAccessError,
    MissingColumnError,
    SparkDQError,
    describe_without_values,
    did_you_mean,
    is_interrupt,
)
from sparkdq.io.inputs import Inputs
from sparkdq.plan import Table
from sparkdq.plan.table import EVERY, Catalog
from sparkdq.sql import Expr
from sparkdq.sql.binder import sql
from sparkdq.sql.expression import walk


class IfPresent(str):
    """The name of a column that is sensitive elsewhere. It is no mistake if this run's data lacks it."""


class Secrets:
    """A run's sensitive columns. A name counts in the data and in every reference that has it."""

    def __init__(self, catalog: Catalog, names: Sequence[str], *, has_misfits: bool = False) -> None:
        self.missing: list[str] = []
        """Those that no dataset has."""
        self._values: set[Expr] = set()
        columns = [each for schema in catalog.schemas.values() for each in schema.columns.items()]
        names = self.names = [name for name in names if not isinstance(name, IfPresent) or _values_of(name, catalog)]
        for name in names:
            if not (values := _values_of(name, catalog)):
                self.missing.append(name)
            # A reader numbers the repeats of a header: ssn, ssn_1.
            repeat = re.compile(rf"{re.escape(name)}(?:_[0-9]+)*", re.IGNORECASE)
            self._values |= values | {value for title, value in columns if repeat.fullmatch(title)}
        self._holders = set(walk(self._values))
        self._columns = {name for name, value in columns if self.covers(value)} if names else set()
        self.may_be_renamed = bool(self.missing or (names and has_misfits))
        """Where the suite no longer fits the data, any column may be a sensitive one under a new name."""
        self.in_broken_records = self.may_be_renamed or bool(names and catalog.schemas[None].broken_record is not None)
        """Whether a secret may stand in any column, as it may in a record with too many or too few fields."""
        self.suspects = [*names, *(title for title, _ in columns if self.may_be_renamed)]
        """The names whose partitions and fields are masked."""

    def masked(self, value: Any) -> Any:
        """A metric with struct types' field names hidden, if a sensitive column has fields: JSON keys may be data."""
        if isinstance(value, Mapping):
            return {key: self.masked(each) for key, each in value.items()}
        is_exposed = self.may_be_renamed or any(each.type.holds("struct") for each in self._values)
        return _without_fields(value) if is_exposed and isinstance(value, str) else value

    def covers(self, value: Expr) -> bool:
        """Whether a column is sensitive, is a field of one that is, or has a field that is."""
        return value in self._holders or not self._values.isdisjoint(walk([value]))

    def are_read_by(self, check: BaseCheck, table: Table) -> bool:
        """Whether a check measures or groups by a sensitive column. One in Spark's own API may read any."""
        if not isinstance(check, DeclarativeCheck):
            return bool(self.names)
        if any(map(self.covers, table.checked_anywhere)):
            return True
        # SQL that Spark runs as written is bound only to the columns that it spells in their own letter case.
        sql = " ".join(getattr(check, field) or "" for field in sql_fields(type(check)))
        mentions = (re.findall(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", sql) for name in self._columns)
        return any(each not in self._columns for found in mentions for each in found)


def _values_of(name: str, catalog: Catalog) -> set[Expr]:
    # A sample of an array path shows the whole array.
    paths = (name.split("."), name.partition(EVERY)[0].split("."))
    found = {schema.resolve(path) for schema in catalog.schemas.values() for path in paths}
    return {value for value in found if value is not None}


def mask_partitions(text: str, sensitive: Sequence[str]) -> str:
    """A path, or a message that holds paths, with `ssn=123` as `ssn=***` for each sensitive column."""
    if not sensitive:
        return text
    # A value may hold spaces and commas, so it ends only where its folder's name or the whole path does.
    return re.sub(rf"(?im)((?<!\w){_partition_key(sensitive)}).*?(?=[/\\]|: |$)", r"\1***", text)


def value_mask(inputs: Inputs, secrets: Secrets) -> Callable[[object], object]:
    """Gives a value of a column that is not sensitive, without the secrets that may have strayed into it."""
    is_text_file = any(each.dataset.texts for each in inputs.backend.datasets.values())

    def masked(value: object) -> object:
        if secrets.names and is_text_file and isinstance(value, str) and ("\n" in value or "\r" in value):
            return "***"  # Two stray quotes make one field of all the fields between them.
        # A broken record is known by its file, and any column may hold a path.
        return mask_partitions(value, secrets.names) if isinstance(value, str) else value

    return masked


def without_partitions(path: Expr, sensitive: Sequence[str]) -> Expr:
    """As `mask_partitions`, for a column of paths."""
    if not sensitive:
        return path
    pattern = rf"(?iu)((?:^|\W){_partition_key(sensitive)})[^/]*"
    return sql("regexp_replace(:path, :pattern, '$1***')", path=path, pattern=pattern)


def _partition_key(sensitive: Sequence[str]) -> str:
    keys = "|".join(re.escape(spelling) for name in sensitive for spelling in (name, quote(name)))
    return f"(?:{keys})(?:=|%3D)"


def _without_fields(text: str) -> str:
    """The text with a struct type's fields hidden, up to the last `>`, as a name may hold any character."""
    return re.sub(r"(?is)(struct<).*>", r"\1***>", text)


def lacks_any(sensitive: Sequence[str], columns: Sequence[str]) -> bool:
    """Whether one of the sensitive names is neither among the columns, nor a path into one of them."""
    present = set(map(str.lower, columns))
    paths = (name.lower().partition(EVERY)[0] for name in sensitive)
    return any(path not in present and path.partition(".")[0] not in present for path in paths)


def _mask_error(error: SparkDQError, sensitive: Sequence[str]) -> None:
    text = str(error)
    if isinstance(error, DataAccessError):
        # A file that could not be opened may have lost its header, and a hint would then quote its first row.
        text = re.sub(r'(?s) Did you mean ".*"\?', "", mask_partitions(text, sensitive))
    if isinstance(error, MissingColumnError) and lacks_any(sensitive, error.available):
        for column in error.columns:
            text = text.replace(did_you_mean(column, error.available), "")
        error.available = []
    if isinstance(error, MissingColumnError):
        prefixes = tuple(f"{name.partition(EVERY)[0].lower()}." for name in sensitive)
        fields = {path for path in error.available if path.lower().startswith(prefixes)}
        error.available = [path for path in error.available if path not in fields]
        for path in fields:
            text = text.replace(f'"{path}"', '"***"')
    error.args = (_without_fields(text),)


@contextmanager
def private_errors(sensitive: Sequence[str]) -> Iterator[None]:
    """Wraps any step of a run that opens, reads or writes data.

    Our errors leave it with no chained error, and with sensitive partitions and fields masked.
    If any column is sensitive, every other error becomes a `DataAccessError` that gives its kind and not its text.
    """
    try:
        with _spark_errors_unlogged():
            yield
    except (KeyboardInterrupt, SystemExit, GeneratorExit, MemoryError, ImportError):
        raise
    except BaseException as error:  # A panic in Polars is not an Exception.
        if is_interrupt(error):
            raise KeyboardInterrupt from None
        if isinstance(error, SparkDQError):
            safe = error
        elif sensitive:
            safe = DataAccessError(
                f"the run stopped: {describe_without_values(error)}. The error's text is left out, as it may quote "
                'a sensitive column. Without "sensitive", sparkdq.validate() in Python raises it in full.'
            )
        else:
            raise
        if sensitive:
            _mask_error(safe, sensitive)
        try:
            raise safe from None
        finally:
            # `from None` only hides the context from a traceback, and loggers can still reach it.
            safe.__context__ = None


def _spark_errors_unlogged() -> AbstractContextManager[None]:
    if "pyspark.logger" not in sys.modules:
        return nullcontext()
    from sparkdq.backends.spark.logs import errors_unlogged

    return errors_unlogged()
