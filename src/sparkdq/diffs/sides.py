"""Open the two sides of a diff: the new one as a run's data, and the old one as its reference."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sparkdq.exceptions import DataAccessError, SparkDQError
from sparkdq.io.databases.tables import DatabaseTable
from sparkdq.io.inputs import Inputs
from sparkdq.io.opening import table_at
from sparkdq.io.urls import shown
from sparkdq.management import Settings
from sparkdq.management.settings import Reference

REFERENCE = "old"

_OF_THE_REFERENCE = re.compile(rf'(?:in )?the reference "{REFERENCE}"')
_IN_A_SUITE = re.compile(r"\. In a suite, that is `references: .*`\.")
_OWN_OPTION = re.compile(r"the reference's own (`read(?:\.[a-z-]+)?`)")


def settings_of(
    shared: Settings, old_read: Mapping[str, Any] | None, new_read: Mapping[str, Any] | None, key: Sequence[str]
) -> Settings:
    """`shared` has the `read` options of both sides."""
    old = Reference(path=REFERENCE, read=shared.with_read(old_read).read)
    settings = shared.with_read(new_read).model_copy(update={"references": {REFERENCE: old}})
    return settings.expecting(key, {REFERENCE: key})


def require_whole(inputs: Inputs) -> None:
    """The old side has been held to this already, as every reference is."""
    if inputs.is_stream:
        raise DataAccessError("a stream has no end, so it cannot be compared.")
    if (dataset := inputs.backend.datasets[None].dataset).has_broken_records:
        raise DataAccessError(
            f"{dataset.path}: a record has too many or too few fields, or is broken. Check it as data to see which."
        )


def name_of(inputs: Inputs, dataset: str | None, given: object, settings: Settings) -> str | None:
    """A side's path, and its table if it has one. It holds no password."""
    options = settings.reference_options(dataset) if dataset else settings.read
    table = given if isinstance(given, DatabaseTable) else table_at(given, options)
    path = inputs.backend.datasets[dataset].dataset.path
    path = path or (shown(os.fspath(given)) if isinstance(given, str | os.PathLike) else None)
    return f"{path}#{table.options.table}" if path and table and table.options.table else path


@contextmanager
def in_terms_of_sides() -> Iterator[None]:
    """Reword the errors that speak of a suite and its reference."""
    try:
        yield
    except SparkDQError as error:
        text = _IN_A_SUITE.sub(".", _OF_THE_REFERENCE.sub("the old rows", str(error)))
        error.args = (_OWN_OPTION.sub(r"\1 (or its flag, or for this side alone --old-read)", text),)
        raise
