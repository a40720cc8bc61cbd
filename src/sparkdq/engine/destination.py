"""The reference `passed`: a load's target, as it stood before that load."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from sparkdq.backends.runner import Runner
from sparkdq.engine.loads import identify_input
from sparkdq.exceptions import DataAccessError
from sparkdq.io.inputs import Inputs, blaming_reference
from sparkdq.io.outputs import Target, find_targets
from sparkdq.io.outputs.deliveries import no_rows, partitions_of
from sparkdq.io.outputs.draft import blaming, output_at
from sparkdq.io.outputs.loads import Load, Seen
from sparkdq.io.outputs.replacing import Partitions
from sparkdq.io.source import Source
from sparkdq.management.mentions import named_references, reference_of
from sparkdq.plan.table import PASSED_REFERENCE
from sparkdq.snapshot import Snapshot

if TYPE_CHECKING:
    from sparkdq.management import CheckSet


class Before(NamedTuple):
    """What the reference `passed` rests on. The load lands only if all of it still holds."""

    seen: Seen
    load: Load
    has_landed: bool
    partitions: Partitions | None


def with_passed(inputs: Inputs, checks: CheckSet, outputs: Mapping[str, Any]) -> tuple[Inputs, Before | None]:
    """The inputs with the reference `passed`, if a check names it. `outputs` has the keywords of `write`."""
    path: str | os.PathLike[str] | None = outputs.get("passed")
    is_named = any(reference_of(check) == PASSED_REFERENCE for check in checks)
    built_in = [check for check in checks if type(check).__module__.startswith("sparkdq.")]
    is_given = PASSED_REFERENCE in {*inputs.backend.datasets, *checks.settings.references}
    if path is None or inputs.is_stream or is_given or not (is_named or named_references(built_in, [PASSED_REFERENCE])):
        return inputs, None
    modes = {key: outputs[key] for key in ("format", "overwrite", "append", "overwrite_partitions") if key in outputs}
    target = find_targets({"passed": path}, inputs.locations(), session=inputs.backend.session, **modes)["passed"]
    if problem := _problem_as_reference(target):
        if not is_named:  # In a query, the word may be a column's name.
            return inputs, None
        raise DataAccessError(f'{target.name}: it cannot be the reference "{PASSED_REFERENCE}": {problem}.')
    source, before = None, None
    if target.mode == "append":
        with blaming_reference(PASSED_REFERENCE):
            source, before = _as_it_stood(inputs, target, outputs.get("load_id"))
    source = source or Source(no_rows(inputs, target), {})
    # Without an address it is no input that a write must stay clear of: `Before` guards it.
    source = replace(source, snapshot=Snapshot(), description={**source.description, "path": target.name})
    return inputs.with_reference(PASSED_REFERENCE, source), before


def _problem_as_reference(target: Target) -> str | None:
    if target.table:
        return "it is a table in a database. Give a Parquet folder, a Delta table or an Iceberg table"
    if target.on_cluster:
        return "only the cluster reaches it, and Spark's commit cannot tell whether it has changed. Run without Spark"
    if target.mode == "overwrite":
        return "overwriting would remove the rows that were checked against. Append, or overwrite partitions"
    return None


def _as_it_stood(inputs: Inputs, target: Target, load_id: str | None) -> tuple[Source | None, Before]:
    """The target's rows before this load, or None if it had no version then."""
    load = identify_input(inputs, Runner(inputs.backend, True), load_id)
    partitions = partitions_of(inputs, target) if target.replaces_partitions else None
    with blaming(target):
        output = output_at(target)
        seen = output.seen()
        # A replacement is simply made again, and its own rows are left out with their partitions.
        earlier = None if partitions else output.before(load.id)
        source = None
        if (earlier or seen).version is not None:
            source = output.read(earlier or seen, partitions and partitions.typed(output.types()))
    return source, Before(seen, load, earlier is not None, partitions)
