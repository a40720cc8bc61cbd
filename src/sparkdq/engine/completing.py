"""A retry completes a load that only one output has, unless what has happened since would lose or repeat rows."""

from __future__ import annotations

from collections.abc import Collection
from itertools import takewhile

from sparkdq.io.outputs.draft import Draft, Output, blaming, output_at
from sparkdq.io.outputs.folders import FolderOutput
from sparkdq.io.outputs.loads import REPLAY, Load, Record, partition_digest
from sparkdq.io.partitions import Partition
from sparkdq.plan.queries import View


def is_to_be_completed(
    passed: Draft, failed: Draft, load: Load, landed: Collection[View], partition: Partition
) -> bool:
    """False if the partition that the input's path names has been delivered again since."""
    target, quarantine = output_at(passed.target), output_at(failed.target)
    with blaming(passed.target, failed.target):
        since = _since(load, target if "passed" in landed else quarantine)
        if any(partition_digest(partition) in each.replaces for each in since):
            return False
        is_forgotten = "passed" in landed and any(each.id == load.id for each in quarantine.log())
        has_lost_rows = "failed" in landed and _gave_rows_back(quarantine, load, since) and not _has_a_replay(target)
    if is_forgotten:
        raise failed.target.refusal(
            "it had this input's failed rows before it was overwritten, emptied or restored, and the target has the "
            "passed ones. Rows that were fixed or replayed would be there twice. To add them all the same, save the "
            "failed rows alone"
        )
    if has_lost_rows:
        raise passed.target.refusal(
            "the quarantine has had this input, and a replay has since moved rows out of it that this target lacks, "
            "so they would be in neither. To load it afresh, give a new quarantine too"
        )
    return True


def _since(load: Load, output: Output) -> list[Record]:
    return list(takewhile(lambda each: each.id != load.id, output.log()))


def _gave_rows_back(quarantine: Output, load: Load, since: list[Record]) -> bool:
    if isinstance(quarantine, FolderOutput):
        return quarantine.has_lost_rows_of(load)
    return any(each.suite == REPLAY for each in since)


def _has_a_replay(target: Output) -> bool:
    latest = next((each for each in target.log() if each.suite == REPLAY), None)
    return latest is not None and target.share_of(Load(latest.id, REPLAY)) is not None
