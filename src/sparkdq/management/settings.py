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
from sparkdq.core.reading import ReadOptions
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
    read: ReadOptions = Field(default_factory=ReadOptions, description="How to read a text file.")
    _variables: Mapping[str, object] = {}

    def reference_options(self, name: str) -> ReadOptions:
        """How to read a reference, wherever its path comes from: by its own options, or else as the data."""
        reference = self.references.get(name)
        if reference is not None and "read" in reference.model_fields_set:
            return reference.read
        # These name parts of the data itself.
        return self.read.model_copy(
            update={"table": None, "query": None, "types": {}, "sheet": None}
        ).with_text_columns(())

    def filled(self, data: Any, options: ReadOptions) -> tuple[Any, ReadOptions]:
        """A dataset and its options, with the suite's variables in its path, its table and its query."""
        if not isinstance(data, str | os.PathLike):
            return data, options
        path = os.fspath(data)
        if "${" in path and not os.path.exists(path):  # noqa: PTH110  (Path's own raises on a long name.)
            data = path = fill_path(path, self._variables)
        table = options.table and fill_table(options.table, self._variables)
        query = options.query and fill_query(options.query, self._variables, on_spark=path == "catalog://")
        return data, options.model_copy(update={"table": table, "query": query})

    def located(self, file: Path | None, variables: Mapping[str, object]) -> Self:
        """With the name and the references that follow from where the suite is, and with its variables."""
        folder = file.absolute().parent if file else Path.cwd()
        references = {
            name: Reference(path=_resolve(reference.path, folder), read=self.reference_options(name))
            for name, reference in self.references.items()
        }
        settings = self.model_copy(update={"name": self.name or (file and file.stem), "references": references})
        settings._variables = variables
        return settings

    def with_null_values(self, texts: Sequence[str]) -> Self:
        """With these texts meaning NULL in the data, and in each reference that is read as the data is."""

        def changed(options: ReadOptions) -> ReadOptions:
            follows = options.null_values == self.read.null_values
            return options.model_copy(update={"null_values": tuple(texts)}) if follows else options

        references = {
            name: Reference(path=reference.path, read=changed(self.reference_options(name)))
            for name, reference in self.references.items()
        }
        return self.model_copy(update={"read": changed(self.read), "references": references})


def _resolve(path: str, folder: Path) -> str:
    return path if "://" in path or path.startswith("~") else str(folder / path)
