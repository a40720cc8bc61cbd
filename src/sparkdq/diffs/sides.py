"""Open the two sides of a diff: the new one as a run's data, and the old one as its reference."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sparkdq.exceptions import DataAccessError, SparkDQError
from sparkdq.io.inputs import Inputs
from sparkdq.management import Settings
from sparkdq.management.settings import Reference

REFERENCE = "old"

_OF_THE_REFERENCE = re.compile(rf'(?:in )?the reference "{REFERENCE}"')
_IN_A_SUITE = re.compile(r"\. In a suite, that is `references: .*`\.")
_OWN_OPTION = re.compile(r"the reference's own `read(?:\.([a-z-]+))?`")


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


def name_of(inputs: Inputs, dataset: str | None, given: object) -> str | None:
    """A side's path or table, without a password."""
    from sparkdq.io.urls import shown

    path = inputs.backend.datasets[dataset].dataset.path
    return path or (shown(os.fspath(given)) if isinstance(given, str | os.PathLike) else None)


@contextmanager
def in_terms_of_sides() -> Iterator[None]:
    """Reword the errors that speak of a suite and its reference."""
    try:
        yield
    except SparkDQError as error:
        text = _IN_A_SUITE.sub(".", _OF_THE_REFERENCE.sub("the old rows", str(error)))
        error.args = (_OWN_OPTION.sub(lambda found: f"--old-read {found[1] or 'OPTION'}=... (`old_read`)", text),)
        raise
