"""The last step of write-audit-publish: move `main` up to the snapshot that was checked."""

from __future__ import annotations

from itertools import takewhile

from pyiceberg.exceptions import CommitFailedException
from pyiceberg.table import Table
from pyiceberg.table.refs import SnapshotRefType
from pyiceberg.table.snapshots import ancestors_of
from pyiceberg.table.update import AssertCurrentSchemaId, AssertRefSnapshotId, AssertTableUUID, SetSnapshotRefUpdate

from sparkdq.exceptions import DataAccessError
from sparkdq.io.iceberg import MAIN
from sparkdq.io.iceberg.tables import in_plain_words

_MOVED = f"{MAIN} has moved since the branch began. Write the rows to a new branch, and check that"


def fast_forward(checked: Table, snapshot_id: int) -> bool:
    """False if `main` has the snapshot already. `checked` is the table as the run read it."""
    with in_plain_words():
        table = checked.catalog.load_table(checked.name())
        main = table.refs().get(MAIN)
        head = main.snapshot_id if main else None
        if snapshot_id in _lineage(table, head):
            return False
        if not (lineage := _lineage(table, snapshot_id)):
            raise DataAccessError("the snapshot that was checked is no longer in the table")
        ahead = set(takewhile(lambda each: each != head, lineage))
        # If `main` once had one of these, it was rolled back, and publishing would undo that.
        if (main and head not in lineage) or any(each.snapshot_id in ahead for each in table.history()):
            raise DataAccessError(_MOVED)
        if table.schema() != checked.schema():
            raise DataAccessError("its columns have changed since they were checked. Run again")
        retention = main.model_dump(by_alias=False, exclude={"snapshot_id", "snapshot_ref_type"}) if main else {}
        update = SetSnapshotRefUpdate(ref_name=MAIN, type=SnapshotRefType.BRANCH, snapshot_id=snapshot_id, **retention)
        requirements = (
            AssertTableUUID(uuid=checked.metadata.table_uuid),
            AssertRefSnapshotId(ref=MAIN, snapshot_id=head),
            AssertCurrentSchemaId(current_schema_id=table.metadata.current_schema_id),
        )
        try:
            table.catalog.commit_table(table, requirements, (update,))
        except CommitFailedException:
            raise DataAccessError("another commit got ahead of this one. Run again") from None
    return True


def _lineage(table: Table, snapshot_id: int | None) -> list[int]:
    """The snapshot and its ancestors, the newest first."""
    snapshot = None if snapshot_id is None else table.snapshot_by_id(snapshot_id)
    return [each.snapshot_id for each in ancestors_of(snapshot, table.metadata)]
