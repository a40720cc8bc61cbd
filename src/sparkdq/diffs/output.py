"""Save a row for each difference. The output appears whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sparkdq.backends.runner import Runner
from sparkdq.exceptions import DataAccessError
from sparkdq.io.inputs import Inputs
from sparkdq.io.outputs import Target, find_targets
from sparkdq.locations import Location
from sparkdq.plan.relations import Relation
from sparkdq.reports.differences import Differences, row_names

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def output_target(
    path: str | os.PathLike[str], read: Iterable[Location | None], overwrite: bool, session: SparkSession | None = None
) -> Target:
    """Raises if the path could not be written, or would change what is read."""
    (target,) = find_targets({"output": path}, read, overwrite=overwrite, session=session).values()
    if target.table:
        raise target.refusal("the differences are saved to a file, and not to a database")
    return target


def save(found: Differences, rows: Relation, target: Target, runner: Runner, inputs: Inputs) -> None:
    """`rows` is what `list_differences` gives."""
    from sparkdq.io.outputs.entries import fill_with_entries
    from sparkdq.io.outputs.filling import blaming_draft, draft_of

    expected = found.missing + found.extra + sum(found.columns.values())
    with draft_of(target, inputs) as draft:
        with runner.unchanged(), blaming_draft(draft):
            written = fill_with_entries(draft, inputs.backend.frame(rows), row_names(found.key), expected)
            if written != expected:
                raise DataAccessError(
                    f"{expected:,} differences were counted, but {written:,} written. An input changed, or is not the "
                    "same each time that it is computed"
                )
            draft.finish({})
        with blaming_draft(draft):
            draft.publish()
