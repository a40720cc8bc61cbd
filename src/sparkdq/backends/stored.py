"""A dataset as a reader gives it, and as a backend holds it."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from sparkdq.locations import Location
from sparkdq.plan.queries import ERRORS, PASSED, SOURCE, VALIDATED_AT, Layout, View
from sparkdq.snapshot import Snapshot
from sparkdq.sql import Expr, logic, types
from sparkdq.sql.coercion import cast
from sparkdq.sql.expression import null
from sparkdq.sql.functions.keys import with_nanoseconds
from sparkdq.sql.null_texts import NullTexts
from sparkdq.sql.schema import AMBIGUOUS, Schema
from sparkdq.sql.syntax.type_names import parse_type

if TYPE_CHECKING:
    from sparkdq.backends.database.connection import RemoteTable

RECORD, INPUT_FILE = "_dq_record", "_dq_input_file"
_OURS = re.compile(
    rf"{ERRORS}|{PASSED}|{VALIDATED_AT}|{SOURCE}|{RECORD}|{INPUT_FILE}|_dq_batch|_dq_replay_(?:row|holds)|"
    r"_dq_held|_dq_(?:typed|null|rest|json)_[0-9]+",
    re.IGNORECASE,
)


def is_ours(name: str) -> bool:
    """Whether a column is one that a run writes or a reader hides, and so no part of the user's data."""
    return bool(_OURS.fullmatch(name))


def library_of(data: object) -> str:
    """The library whose frame this is. Of one that we do not know, it is "arrow" if it offers Arrow's stream."""
    kinds = (cls for cls in type(data).__mro__ if cls.__name__ in ("DataFrame", "LazyFrame", "Table", "RecordBatch"))
    module = next((cls.__module__ for cls in kinds), "")
    if module.startswith("pyspark.pandas"):  # As a stream, all its rows would come to the driver.
        return ""
    if (library := module.partition(".")[0]) in ("pyspark", "polars", "pandas", "pyarrow"):
        return library
    return "arrow" if hasattr(data, "__arrow_c_stream__") else ""


class Ambiguity(NamedTuple):
    """Why a column of text can be read in two ways. It stays text, and a check that needs the type is refused."""

    refusal: str
    type: str | None = None
    """Its type in both readings. None if they differ in which values are NULL."""
    canonical: bool = False
    """Whether equal values have equal text, so that keys can still be looked up."""


@dataclass(frozen=True)
class TextColumn:
    """A column of a text file, and the hidden columns that go with it."""

    parsed_column: str | None = None
    """The name of the hidden column that holds it as its working type. None if that is text."""
    null_text: str | None = None
    """The name of the hidden column that holds the text of each NULL, such as `NA`."""
    null_values: Sequence[str] = ()
    """The texts that are read as NULL."""
    strays: bool = False
    """Whether the parsed column cannot read some values."""
    inexact: bool = False
    """Whether the parsed column rounds some values."""
    empty: bool = False
    """Whether it has no value to tell its type by."""
    declared: bool = False
    """Whether the user gave its type."""
    iso: bool = False
    """Whether each of its values is a time that starts with an ISO date."""
    nanoseconds: bool = False
    """Whether some of its times are finer than the parsed column's microseconds."""
    ambiguity: Ambiguity | None = None


class NestedColumn(NamedTuple):
    """A struct or an array of a JSON file, and the hidden columns that go with it."""

    json: str
    """The name of the hidden column that holds its JSON text."""
    parsed_column: str | None
    """The name of the hidden column that checks read, if some of its quoted values have a working type."""
    ambiguous: Mapping[str, Ambiguity]
    """By path, such as `items[*].day`."""


@dataclass(frozen=True)
class Dataset:
    """An engine's frame. From a text file it holds text, with hidden columns that read it as other types."""

    frame: Any
    texts: Mapping[str, TextColumn] = field(default_factory=dict)
    has_broken_records: bool = False
    path: str | None = None
    estimated_rows: int | None = None
    snapshot: Snapshot | None = None
    """Taken when its path was opened. A user's own frame gets one for each run."""
    scratch: Any = None
    """Owns the temporary copy that was staged for Spark, if any."""
    nested: Mapping[str, NestedColumn] = field(default_factory=dict)
    arrays: Mapping[str, Any] = field(default_factory=dict)
    """Arrow arrays that stand in for a pandas frame's columns of the same names, or are hidden beside them."""
    remote: RemoteTable | None = None
    """The table in a database that has the rows. `frame` then has only the columns."""
    why_copied: str | None = None
    """For a table that was copied out of a database in which it would otherwise have been checked."""
    data_files: Any = field(default=None, repr=False)
    """The `DataFiles` of its `Source`, if that has them."""


class Stored(ABC):
    """A dataset as a backend holds it."""

    frame: Any
    """Its rows, under the names that plans read them by."""

    def __init__(self, dataset: Dataset, names: Sequence[str]) -> None:
        self.dataset = dataset
        self.names = list(names)
        self.inputs = [index for index, name in enumerate(names) if not is_ours(name)]
        """The positions of the user's own columns."""
        self.positions = {name: index for index, name in reversed(list(enumerate(names)))}

    @abstractmethod
    def column(self, index: int) -> Expr:
        """The expression that reads a column."""

    def column_named(self, name: str) -> Expr:
        return self.column(self.positions[name])

    @cached_property
    def schema(self) -> Schema:
        columns, unreadable, null_texts, ambiguous = [], {}, {}, {}
        for index in self.inputs:
            name, value = self.names[index], self.column(index)
            if (nested := self.dataset.nested.get(name)) and nested.parsed_column:
                value = self.column_named(nested.parsed_column)
            about = self.dataset.texts.get(name)
            if about and about.null_text and about.null_values:
                null_texts[value] = NullTexts(self.column_named(about.null_text), about.null_values)
            if about and (about.parsed_column or about.empty):
                text, parsed = value, self._parsed(about, value)
                origin = logic.Origin(about.strays or about.inexact, about.declared, about.iso)
                value = Expr("parsed", [parsed, text], parsed.type, origin)
                in_micros = value
                if about.nanoseconds:
                    value = value.with_args([with_nanoseconds(parsed, text), text])
                if origin.lossy:
                    unreadable[in_micros], unreadable[value] = logic.is_stray(in_micros), logic.is_stray(value)
            if about and about.ambiguity:
                ambiguous[value] = self._ambiguous(about.ambiguity, value)
            columns.append((name, value))
        broken = self.column_named(RECORD) if self._has_records else None
        paths = {
            path: partial(self._ambiguous, ambiguity)
            for nested in self.dataset.nested.values()
            for path, ambiguity in nested.ambiguous.items()
        }
        return Schema(columns, unreadable, broken, null_texts, ambiguous, paths)

    @property
    def _has_records(self) -> bool:
        """Whether rows may be broken records: of this reading, or of an earlier run that quarantined them."""
        return RECORD in self.names and self.column_named(RECORD).type == types.STRING

    def _ambiguous(self, ambiguity: Ambiguity, text: Expr) -> Expr:
        refusal = f"{self.dataset.path}: {ambiguity.refusal}" if self.dataset.path else ambiguity.refusal
        if ambiguity.type is None:
            return Expr(AMBIGUOUS, [text], text.type, refusal)
        parsed = Expr(AMBIGUOUS, [text], parse_type(ambiguity.type), refusal)
        origin = logic.Origin(lossy=False, declared=False, iso=False, canonical=ambiguity.canonical)
        return Expr("parsed", [parsed, text], parsed.type, origin)

    def _parsed(self, about: TextColumn, text: Expr) -> Expr:
        if about.parsed_column is None:
            # Not a constant, so that it has a value for each row and can be grouped by.
            return logic.when(logic.is_null(text), null())
        parsed = self.column_named(about.parsed_column)
        # Times with and without offsets come as ISO text, to be placed in the run's zone.
        return cast(parsed, types.TIMESTAMP) if parsed.type == types.STRING else parsed

    def outputs(self, view: View, replaced: Container[str] = (), without_strays: Container[str] = ()) -> Layout:
        """Which columns a view shows, and under which names. Passed rows get types where no value is lost."""
        shown = [(index, self.names[index]) for index in self.inputs if self.names[index] not in replaced]
        if view in ("passed", "warned"):
            lossless = {
                name: self.positions[about.parsed_column]
                for name, about in self.dataset.texts.items()
                if about.parsed_column
                and not (about.inexact or about.nanoseconds)
                and (not about.strays or name in without_strays)
            }
            typed = {name: index for name, index in lossless.items() if self.column(index).type != types.STRING}
            return [(typed.get(name, index), name) for index, name in shown]
        return [*shown, (self.positions[RECORD], RECORD)] if self._has_records else shown

    def as_text(self, view: View) -> Layout:
        """A view's columns as their file had them, and the hidden ones that spell its NULLs."""
        hidden = [about.null_text for about in self.dataset.texts.values() if about.null_text]
        shown = self.outputs("failed") if view == "failed" else [(index, self.names[index]) for index in self.inputs]
        return [*self.with_json_text(shown), *((self.positions[name], name) for name in hidden)]

    def with_json_text(self, layout: Layout) -> Layout:
        """The layout with a JSON file's own text in place of its structs and arrays."""
        nested = self.dataset.nested
        return [(self.positions[nested[name].json] if name in nested else index, name) for index, name in layout]

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.dataset.snapshot or self._take_snapshot()

    @abstractmethod
    def _take_snapshot(self) -> Snapshot:
        """The snapshot of a user's own frame."""

    def locations(self) -> list[Location] | None:
        """Where the rows are read from. None if that cannot be listed in full."""
        return None if self.snapshot.addresses is None else self.snapshot.locations()

    def on_copy(self, frame: Any) -> Self:
        """The same dataset, read from a private copy of `frame`."""
        stored = copy(self)
        stored.frame, stored.snapshot = frame, Snapshot(self.snapshot.addresses)
        return stored
