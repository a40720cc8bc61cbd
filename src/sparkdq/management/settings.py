"""What a suite says besides its checks."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from sparkdq.backends.zones import iana_zone
from sparkdq.core.config import Model
from sparkdq.core.fields import Name, OneOrMore
from sparkdq.core.read_options import ReadOptions
from sparkdq.management.building import build
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.source_variables import fill_path, fill_query, fill_table


class Reference(Model):
    model_config = ConfigDict(frozen=True)

    path: Name = Field(description="A file, folder or glob, relative to the suite file.")
    read: ReadOptions = Field(default_factory=ReadOptions, description="How to read it, if not as the data.")


def _as_reference(value: Any) -> Any:
    value = {"path": value} if isinstance(value, str | Path) else value
    if isinstance(value, dict) and isinstance(value.get("path"), Path):
        return value | {"path": str(value["path"])}
    return value


class Settings(Model):
    model_config = ConfigDict(frozen=True)

    name: str | None = Field(default=None, description="The suite's name in reports.")
    key: OneOrMore = Field(default=[], description="The columns that identify a row in samples.")
    references: dict[
        str, Annotated[Reference, BeforeValidator(_as_reference, json_schema_input_type=str | Reference)]
    ] = Field(default={}, description="The datasets that checks may name.")
    time_zone: Annotated[str, AfterValidator(iana_zone)] | None = Field(
        default=None, description="The zone of times that have no offset."
    )
    allow_empty: bool = Field(default=False, description="Whether an input without rows leaves the gate open.")
    sensitive: OneOrMore = Field(default=[], description="The columns whose values no report, error or chart may hold.")
    causes: bool = Field(default=True, description="Whether a report with samples also says where the failures lie.")
    read: ReadOptions = Field(default_factory=ReadOptions, description="How to read a text file.")
    _variables: Mapping[str, object] = {}
    _reference_columns: Mapping[str, Sequence[str]] = {}

    @property
    def variables(self) -> Mapping[str, object]:
        return self._variables

    def reference_options(self, name: str) -> ReadOptions:
        """How to read a reference, wherever its path comes from: by its own options, or else as the data."""
        reference = self.references.get(name)
        if reference is not None and "read" in reference.model_fields_set:
            options = reference.read
        else:
            # These name parts of the data itself.
            parts: dict[str, Any] = {
                "types": {},
                **dict.fromkeys(("table", "query", "sheet", "header", "as_of", "branch")),
            }
            options = self.read.model_copy(update=parts).with_text_columns(()).with_default_table(None)
        return options.expecting(self._reference_columns.get(name, ()))

    def filled(self, data: Any, options: ReadOptions) -> tuple[Any, ReadOptions]:
        """A dataset and its options, with the suite's variables in its path, its table and its query."""
        if not isinstance(data, str | os.PathLike) and type(data).__name__ != "DuckDBPyConnection":
            return data, options
        path = os.fspath(data) if isinstance(data, str | os.PathLike) else ""
        if "${" in path and not os.path.exists(path):  # noqa: PTH110  (Path's own raises on a long name.)
            data = path = fill_path(path, self._variables)
        table = options.table and fill_table(options.table, self._variables)
        query = options.query and fill_query(options.query, self._variables, on_spark=path == "catalog://")
        return data, options.model_copy(update={"table": table, "query": query})

    def located(self, file: Path | None, variables: Mapping[str, object]) -> Self:
        """A copy that has the variables, references' paths relative to the file, and by default the file's name."""
        folder = file.absolute().parent if file else Path.cwd()
        references = {
            name: reference.model_copy(update={"path": resolve(reference.path, folder)})
            for name, reference in self.references.items()
        }
        settings = self.model_copy(update={"name": self.name or (file and file.stem), "references": references})
        settings._variables = variables
        return settings

    def with_read(self, read: Mapping[str, Any] | None) -> Self:
        """With these `read` options in place of the suite's, key by key, and `types` column by column."""
        if read is None:
            return self
        mistakes = Mistakes()
        if (parsed := build(Settings.model_validate, Node.of({"read": read}), mistakes)) is None:
            raise mistakes.error()
        return self.with_read_options(parsed.read)

    def with_read_options(self, given: ReadOptions) -> Self:
        changes = {key: getattr(given, key) for key in given.model_fields_set}
        retyped = {name.lower() for name in given.types}
        changes["types"] = {name: type for name, type in self.read.types.items() if name.lower() not in retyped}
        changes["types"] |= given.types
        if given.table or given.query:
            changes |= {"table": given.table, "query": given.query}
        return self.model_copy(update={"read": self.read.model_copy(update=changes)})

    def expecting(self, columns: Sequence[str], reference_columns: Mapping[str, Sequence[str]]) -> Self:
        """A copy that knows which columns the checks mention, in the data and in each reference."""
        read = self.read.expecting([*self.key, *self.read.types, *columns])
        settings = self.model_copy(update={"read": read})
        settings._reference_columns = reference_columns
        return settings


def resolve(path: str, folder: Path) -> str:
    """An address that a file in `folder` gives, as it is from the working folder."""
    return path if "://" in path or path.startswith(("~", "table:")) else str(folder / path)
