"""One snapshot of an Iceberg table, which serves every pass whatever is committed meanwhile."""

from __future__ import annotations

import copy
import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pyiceberg.table import Table
from pyiceberg.table.refs import SnapshotRefType
from pyiceberg.table.snapshots import Snapshot as TableSnapshot

from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError, did_you_mean
from sparkdq.io.catalogs import is_in_catalog
from sparkdq.io.data_files import DataFiles
from sparkdq.io.iceberg import MAIN
from sparkdq.io.iceberg.manifests import Contents, contents_of
from sparkdq.io.iceberg.publishing import fast_forward
from sparkdq.io.iceberg.scanning import scan
from sparkdq.io.iceberg.tables import in_plain_words
from sparkdq.io.source import Source
from sparkdq.locations import local_path
from sparkdq.snapshot import Snapshot


def read_iceberg(table: Table, address: str, options: ReadOptions, current_columns: bool = False) -> Source:
    """`address` is where the table was found. With `current_columns`, even an earlier version has today's."""
    with in_plain_words():
        snapshot = _snapshot(table, options)
        # As in Spark, an earlier version has the columns of its time, and a branch has today's.
        if options.as_of and not current_columns and snapshot and snapshot.schema_id is not None:
            table = copy.copy(table)
            table.metadata = table.metadata.model_copy(update={"current_schema_id": snapshot.schema_id})
        contents = contents_of(table, snapshot)
        frame = scan(table, contents, contents.data)
    description: dict[str, object] = {"format": "iceberg", "version": snapshot and snapshot.snapshot_id}
    publish = None
    if options.branch:
        description["branch"] = options.branch
        if snapshot and options.branch != MAIN and is_in_catalog(address):
            publish = partial(fast_forward, table, snapshot.snapshot_id)
    return Source(
        frame,
        description,
        estimated_rows=sum(each.file.record_count for each in contents.data.values()),
        snapshot=Snapshot([address, local_path(table.location()) or table.location()]),
        files={path: Path(local_path(path) or path) for path in contents.data},
        data_files=DataFiles(
            partial(_versions, table, contents),
            partial(scan, table, contents),
            fields=partial(_fields, table),
            row_counts=partial(_row_counts, contents),
        ),
        publish=publish,
    )


def _snapshot(table: Table, options: ReadOptions) -> TableSnapshot | None:
    """None for a table that has never had a commit."""

    def names(kind: SnapshotRefType) -> list[str]:
        return [name for name, ref in table.refs().items() if ref.snapshot_ref_type == kind]

    if options.branch not in (None, MAIN):
        if options.branch not in (branches := names(SnapshotRefType.BRANCH)):
            raise DataAccessError(f'it has no branch "{options.branch}".{did_you_mean(options.branch, branches)}')
        return table.snapshot_by_name(options.branch)
    if (version := options.as_of) is None:
        return table.current_snapshot()
    if version in (tags := names(SnapshotRefType.TAG)):
        return table.snapshot_by_name(version)
    if found := next((each for each in table.snapshots() if str(each.snapshot_id) == version), None):
        return found
    raise DataAccessError(f'it has no snapshot or tag "{version}", or that has expired.{did_you_mean(version, tags)}')


def _versions(table: Table, contents: Contents) -> dict[str, str]:
    """A file never changes, but its rows do with its deletes, and with the names that stand in for field ids."""
    columns = _digest(table.properties.get("schema.name-mapping.default"))
    return {
        path: _digest(
            columns,
            each.sequence,
            each.file.file_size_in_bytes,
            sorted(delete.file_path for delete in each.position_deletes),
            sorted(delete.path for delete in contents.equality_deletes_of(each)),
        )
        for path, each in contents.data.items()
    }


def _row_counts(contents: Contents, paths: Sequence[str]) -> dict[str, int]:
    files = (contents.data[path] for path in paths)
    whole = (each for each in files if not (each.position_deletes or contents.equality_deletes_of(each)))
    return {each.path: each.file.record_count for each in whole}


def _fields(table: Table) -> dict[str, str]:
    return {each.name: each.model_dump_json() for each in table.schema().fields}


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]
