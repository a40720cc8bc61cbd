"""Commits to an Iceberg table in a catalog, and the loads that it holds."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl
import pyarrow as pa
from pyiceberg.catalog import Catalog
from pyiceberg.exceptions import CommitFailedException, TableAlreadyExistsError
from pyiceberg.expressions import AlwaysFalse, AlwaysTrue, And, BooleanExpression, EqualTo, Or, Reference
from pyiceberg.io.pyarrow import _dataframe_to_data_files
from pyiceberg.manifest import DataFile
from pyiceberg.table import Table, TableProperties, Transaction
from pyiceberg.table.snapshots import Snapshot, ancestors_of
from pyiceberg.transforms import BucketTransform, IdentityTransform, VoidTransform

from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io.iceberg.columns import polars_types, to_arrow
from sparkdq.io.iceberg.reader import read_iceberg
from sparkdq.io.iceberg.tables import catalog_of, find_table, in_plain_words, table_in_catalog
from sparkdq.io.outputs import loads
from sparkdq.io.outputs.delta import in_delta_types
from sparkdq.io.outputs.replacing import Partitions
from sparkdq.io.outputs.tables import Types
from sparkdq.io.outputs.targets import Mode
from sparkdq.io.outputs.versions import leaving_out
from sparkdq.io.source import Source
from sparkdq.plan.queries import HELD

_ROWS = "sparkdq.rows"
_PARTIAL = "sparkdq.replaces"
"""Marks a delete of some partitions. The loads before it stay known, even if those were all the rows."""
_ATTEMPTS = 10
_BYTES_AT_ONCE = 256 << 20
"""How many bytes of rows are held in memory to be split into partitions."""


@dataclass(frozen=True)
class IcebergOutput:
    address: str

    def exists(self) -> bool:
        with in_plain_words():
            return self._latest() is not None

    def types(self) -> Types:
        """The table's column types. Empty if there is no table yet."""
        with in_plain_words():
            table = self._latest()
            return {} if table is None else polars_types(table.schema())

    def share_of(self, load: loads.Load) -> loads.Share | None:
        with in_plain_words():
            return _share_of(load, self._latest())

    def log(self) -> list[loads.Record]:
        """The newest first, with those that an overwrite or a rollback has undone."""
        with in_plain_words():
            snapshots = table.snapshots() if (table := self._latest()) else []
        newest_first = sorted(snapshots, key=lambda each: (each.sequence_number or 0, each.timestamp_ms), reverse=True)
        return [record for each in newest_first if (record := _record_of(each))]

    def seen(self) -> loads.Seen:
        """The table's version now."""
        with in_plain_words():
            return _seen(self._latest())

    def before(self, load_id: str) -> loads.Seen | None:
        """The snapshot on which a load landed. None if it has not."""
        with in_plain_words():
            table = self._latest()
            if table is None or _share_of(loads.Load(load_id, ""), table) is None:
                return None
        snapshots = ancestors_of(table.current_snapshot(), table.metadata)
        own = next(each for each in snapshots if (record := _record_of(each)) and record.id == load_id)
        return loads.Seen(own.parent_snapshot_id) if own.parent_snapshot_id else _before_oldest(own)

    def read(self, seen: loads.Seen, without: Partitions | None = None) -> Source:
        """That snapshot's rows under today's columns, which are those that the load will be written to."""
        with in_plain_words():
            table = table_in_catalog(self.address)
        source = read_iceberg(table, self.address, ReadOptions(as_of=str(seen.version)), current_columns=True)
        return leaving_out(without, source)

    def partition_columns(self) -> list[str]:
        with in_plain_words():
            if (table := self._latest()) is None:
                return []
        # Buckets spread a partition's rows over files, and are no unit of delivery.
        fields = [
            each for each in table.spec().fields if not isinstance(each.transform, BucketTransform | VoidTransform)
        ]
        if other := next((each for each in fields if not isinstance(each.transform, IdentityTransform)), None):
            raise DataAccessError(
                f"it is partitioned by the transform {other.transform}, and only a column's own values can name the "
                "partitions to overwrite"
            )
        return [str(table.schema().find_column_name(each.source_id)) for each in fields]

    def remove_held(self, mark: str) -> None:
        with in_plain_words():
            if (table := self._latest()) and HELD in table.schema().column_names:
                with table.transaction() as transaction:
                    _remove(transaction, Partitions.held(mark))

    def commit(
        self,
        rows: pl.LazyFrame,
        mode: Mode,
        load: loads.Load | None = None,
        seen: loads.Seen | None = None,
        replaced: Partitions | None = None,
    ) -> bool:
        """One commit, which readers see whole or not at all. False if the table has this load already.

        With `seen`, it raises `MovedError` unless it is the very next commit after that version. With `replaced`,
        it also removes the rows of those partitions, and is made even if the table has had this load.
        """
        written: dict[str, list[DataFile]] = {}
        with in_plain_words():
            for _ in range(_ATTEMPTS):
                table = self._latest()
                if load and not replaced and _share_of(load, table) is not None:
                    return False
                if seen and seen != _seen(table):
                    raise loads.MovedError
                if table and mode == "new":
                    raise FileExistsError
                try:
                    self._commit_on(table, rows, mode, load, written, replaced)
                except (CommitFailedException, TableAlreadyExistsError):
                    continue
                return True
        raise DataAccessError(f"other commits got ahead of this one {_ATTEMPTS} times. Run again")

    def _commit_on(
        self,
        table: Table | None,
        rows: pl.LazyFrame,
        mode: Mode,
        load: loads.Load | None,
        written: dict[str, list[DataFile]],
        replaced: Partitions | None,
    ) -> None:
        """Commit on top of this very version. `written` keeps the data files for another attempt."""
        rows = in_delta_types(rows, polars_types(table.schema()) if table else {})
        transaction = self._begin(table, rows)
        metadata = transaction.table_metadata
        layout = repr((metadata.table_uuid, metadata.schema(), metadata.spec()))
        if layout not in written:
            written[layout] = [file for part in _in_parts(rows) for file in _write_files(transaction, part)]
        if table and mode == "overwrite":
            _empty(transaction)
        if table and replaced:
            _remove(transaction, replaced)
        summary = {}
        if load:
            summary = {loads.KEY: load.record, _ROWS: str(sum(each.record_count for each in written[layout]))}
            transaction.set_properties({_property(load.id): " ".join(map(_mark, load.files)) or "-"})
        with transaction._append_snapshot_producer(summary) as append:
            for file in written[layout]:
                append.append_data_file(file)
        transaction.commit_transaction()

    def _begin(self, table: Table | None, rows: pl.LazyFrame) -> Transaction:
        """A transaction in which the table exists, and has a column for each of the rows'."""
        columns = rows.head(0).collect().to_arrow(compat_level=pl.CompatLevel.oldest()).schema
        if table is None:
            catalog, identifier = self._place
            return catalog.create_table_transaction(identifier, columns)
        if table.format_version > 2:
            raise DataAccessError(f"PyIceberg cannot write a table of format version {table.format_version}")
        # PyIceberg would retry on top of another run's commit, which may be of the same load. This is not stored.
        properties = {**table.properties, TableProperties.COMMIT_NUM_RETRIES: "0"}
        table.metadata = table.metadata.model_copy(update={"properties": properties})
        transaction = table.transaction()
        known = {each.name for each in table.schema().fields}
        if added := [each for each in columns if each.name not in known]:
            transaction.update_schema().union_by_name(pa.schema(added)).commit()
        return transaction

    def _latest(self) -> Table | None:
        return find_table(*self._place)

    @cached_property
    def _place(self) -> tuple[Catalog, tuple[str, ...]]:
        return catalog_of(self.address)


def _in_parts(rows: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    batches, size = [], 0.0
    for batch in rows.collect_batches():
        batches += [batch] if batch.height else []
        if (size := size + batch.estimated_size()) > _BYTES_AT_ONCE:
            yield pl.concat(batches)
            batches, size = [], 0.0
    if batches:
        yield pl.concat(batches)


def _write_files(transaction: Transaction, rows: pl.DataFrame) -> list[DataFile]:
    """PyIceberg finds a partition's rows with `==`, by which NaN is in none, and 0.0 is in that of -0.0 too."""
    metadata = transaction.table_metadata
    stored = to_arrow(rows, metadata.schema())
    for field in metadata.spec().fields:
        name = metadata.schema().find_column_name(field.source_id)
        is_float = name in rows.columns and rows[name].dtype.is_float()
        if is_float and isinstance(field.transform, IdentityTransform) and rows[str(name)].is_nan().any():
            raise DataAccessError(f'it is partitioned by "{name}", and PyIceberg cannot write a partition of NaN')
    files = list(_dataframe_to_data_files(metadata, stored, transaction._table.io))
    if sum(each.record_count for each in files) != rows.height:
        raise DataAccessError(
            "PyIceberg did not put each row in one partition, as happens if a partition column has both 0.0 and -0.0"
        )
    return files


def _empty(transaction: Transaction) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Delete operation did not match|Merge on read is not yet")
        transaction.delete(AlwaysTrue())
    if marks := [key for key in transaction.table_metadata.properties if key.startswith(_property(""))]:
        transaction.remove_properties(*marks)


def _remove(transaction: Transaction, partitions: Partitions) -> None:
    def any_of(tests: Sequence[BooleanExpression]) -> BooleanExpression:
        return Or(AlwaysFalse(), AlwaysFalse(), *tests)

    def all_of(row: dict[str, Any]) -> BooleanExpression:
        return And(AlwaysTrue(), *(EqualTo(term=Reference(name), value=value) for name, value in row.items()))

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Delete operation did not match|Merge on read is not yet")
        transaction.delete(any_of([*map(all_of, partitions.values.to_dicts())]), {_PARTIAL: "true"})


def _before_oldest(snapshot: Snapshot) -> loads.Seen:
    """What stood before a snapshot with no parent: nothing, unless its parent has expired."""
    summary = snapshot.summary
    if summary and (summary["total-data-files"] or "0") != (summary["added-data-files"] or "0"):
        raise DataAccessError(
            "the snapshot on which this input was appended has expired, so it cannot be checked again"
        )
    return loads.Seen(None)


def _seen(table: Table | None) -> loads.Seen:
    return loads.Seen(table and table.metadata.current_snapshot_id)


def _property(load_id: str) -> str:
    """The table property that marks a load and its files. It outlasts the snapshot that has the load's record."""
    return f"{loads.KEY}.{load_id}"


def _mark(part: loads.Part) -> str:
    return loads.digest(part)[:16]


def _record_of(snapshot: Snapshot) -> loads.Record | None:
    text = snapshot.summary and snapshot.summary[loads.KEY]
    return loads.Record.parse(text) if text else None


def _share_of(load: loads.Load, table: Table | None) -> loads.Share | None:
    if table is None:
        return None
    held, since, was_emptied = [], 0, False
    for snapshot in ancestors_of(table.current_snapshot(), table.metadata):
        summary, since = snapshot.summary.additional_properties if snapshot.summary else {}, snapshot.timestamp_ms
        if record := _record_of(snapshot):
            if record.id == load.id:
                return loads.Share(int(summary[_ROWS]), record.suite)
            held.append(record)
        if was_emptied := _replaces_every_row(snapshot):
            break
    load.require_new_files(held)
    # A load in a later snapshot that is no ancestor was rolled back.
    later = (_record_of(each) for each in table.snapshots() if each.timestamp_ms >= since)
    logged = {_property(each.id) for each in later if each}
    expired = {key for key in table.properties if key.startswith(_property(""))} - logged
    marks = {mark for key in expired for mark in table.properties[key].split()}
    if not was_emptied and (_property(load.id) in expired or not marks.isdisjoint(map(_mark, load.files))):
        raise DataAccessError(
            "this input, or a part of it, was appended in a snapshot that has expired, so the table no longer tells "
            "whether its rows are still there. To add it again, name this load with a new --load-id"
        )
    return None


def _replaces_every_row(snapshot: Snapshot) -> bool:
    """Whether no earlier row is left. A MERGE may rewrite every file and keep their rows, so only a delete counts."""
    summary = snapshot.summary
    if summary is None or summary[_PARTIAL]:
        return False
    return summary.operation.value == "delete" and summary["total-data-files"] == "0"
