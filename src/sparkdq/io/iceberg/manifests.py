"""A snapshot's data files and delete files. PyIceberg's own planning refuses equality deletes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from pyiceberg.manifest import DataFile, DataFileContent, FileFormat, ManifestEntry
from pyiceberg.table import Table
from pyiceberg.table.delete_file_index import DeleteFileIndex
from pyiceberg.table.snapshots import Snapshot
from pyiceberg.utils.concurrent import ExecutorFactory

from sparkdq.exceptions import DataAccessError
from sparkdq.locations import local_path


class LiveFile(NamedTuple):
    file: DataFile
    sequence: int
    """The number of the commit that added its rows. An equality delete removes only rows older than itself."""
    partition: Hashable
    """With the id of its spec. None if that spec has no partitions."""
    position_deletes: frozenset[DataFile] = frozenset()

    @property
    def path(self) -> str:
        return self.file.file_path


class Contents(NamedTuple):
    data: dict[str, LiveFile]
    """By path, the oldest first."""
    equality_deletes: dict[Hashable, list[LiveFile]]
    """By partition. Those under None apply to every partition."""

    def equality_deletes_of(self, data: LiveFile) -> list[LiveFile]:
        deletes = (each for key in {None, data.partition} for each in self.equality_deletes.get(key, ()))
        return [each for each in deletes if each.sequence > data.sequence]


def contents_of(table: Table, snapshot: Snapshot | None) -> Contents:
    manifests = snapshot.manifests(table.io) if snapshot else []
    fetched = ExecutorFactory.get_or_create().map(lambda each: each.fetch_manifest_entry(table.io), manifests)
    is_partitioned = {number: not spec.is_unpartitioned() for number, spec in table.specs().items()}
    data, positions = [], DeleteFileIndex()
    equalities: dict[Hashable, list[LiveFile]] = defaultdict(list)
    for entry in (each for entries in fetched for each in entries):
        _require_readable(entry)
        file = entry.data_file
        partition = (file.spec_id, repr(file.partition)) if is_partitioned[file.spec_id] else None
        live = LiveFile(file, entry.sequence_number or 0, partition)
        if file.content == DataFileContent.DATA:
            data.append(live)
        elif file.content == DataFileContent.POSITION_DELETES:
            positions.add_delete_file(entry, file.partition)
        else:
            equalities[partition].append(live)
    by_path = {
        each.path: each._replace(
            position_deletes=frozenset(positions.for_data_file(each.sequence, each.file, each.file.partition))
        )
        for each in sorted(data, key=lambda each: (each.sequence, each.path))
    }
    if len(by_path) < len(data):
        raise DataAccessError("its manifests list one data file twice, which Iceberg leaves undefined")
    return Contents(by_path, dict(equalities))


def _require_readable(entry: ManifestEntry) -> None:
    file = entry.data_file
    if file.file_format not in (FileFormat.PARQUET, FileFormat.PUFFIN):
        problem = f"files in {file.file_format.name}, and only Parquet can be read without Spark"
    elif file.key_metadata:
        problem = "encrypted files, which cannot be read without Spark"
    elif file.record_count < 0:
        problem = "a file whose number of rows is not recorded, which cannot be read without Spark"
    elif (path := local_path(file.file_path)) is not None and not Path(path).is_file():
        problem = f"a file that is missing, {Path(path).name}"
    else:
        return
    raise DataAccessError(f"it has {problem}")
