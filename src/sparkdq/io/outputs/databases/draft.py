"""A table in the making. Its rows wait in a temporary table of the database that they are for."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from sparkdq.backends.database.connection import StatementError
from sparkdq.backends.database.selection import SelectedRows
from sparkdq.backends.sql.common.dialect import quoted
from sparkdq.backends.stored import is_ours
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.databases.fitting import StagedColumn, fitted, matching_name
from sparkdq.io.outputs.databases.ledger import Ledger
from sparkdq.io.outputs.databases.writer import TableName, Writer
from sparkdq.io.outputs.draft import Draft
from sparkdq.io.outputs.loads import Load, Share
from sparkdq.io.outputs.tables import with_partition
from sparkdq.io.outputs.targets import Target
from sparkdq.io.partitions import Partition
from sparkdq.plan.queries import HELD

_LOG = logging.getLogger("sparkdq")


class TableDraft(Draft):
    """`keep` or `sink` takes the rows, `finish` stages them, and `insert` adds them in the writer's transaction."""

    def __init__(self, target: Target, folder: Path, writer: Writer, name: TableName) -> None:
        super().__init__(target, folder)
        self.writer, self.name, self._ledger = writer, name, Ledger(writer, name)
        self.own_types: Mapping[str, str] = {}
        """The types that the data's columns have in their own database."""
        self._staged, self._names = "", list[str]()

    def begin_append(self, load: Load) -> Share | None:
        self._load = load
        return self._ledger.share_of(load)

    def held_marks(self) -> list[str]:
        writer, table = self.writer, self.name.sql
        if not writer.exists(self.name) or HELD not in writer.types(table):
            return []
        return [mark for (mark,) in writer.rows(f"SELECT DISTINCT {HELD} FROM {table} WHERE {HELD} IS NOT NULL")]

    def remove_superseded(self) -> None:
        """`insert` has done so, in the same transaction."""

    def keep(self, selected: SelectedRows) -> int | None:
        """Take the rows without their leaving the database, and give their number. None if that cannot be done."""
        try:
            kept = self.writer.keep(selected)
        except StatementError as error:
            _LOG.info("%s: the rows go through this machine: %s", self.target.name, error)
            return None
        if kept is None:
            return None
        self._staged, self._names = kept, selected.names
        return int(self.writer.value(f"SELECT count(*) FROM {kept}"))

    def finish(self, partition: Partition) -> None:
        from sparkdq.io.outputs.databases.ingestion import ingested

        if self._staged and self._held:
            mark = self.writer.dialect.text(self._held)
            self.writer.execute(f"ALTER TABLE {self._staged} ADD COLUMN {HELD} text DEFAULT {mark}")
            self._names = [*self._names, HELD]
        elif not self._staged:
            partition = self._with_held(partition)
            rows = with_partition(pl.scan_parquet(self._rows, glob=False, hive_partitioning=False), partition, {})
            self._staged, self._names = ingested(self.writer, rows, self.own_types), rows.collect_schema().names()
        self.writer.require_fitting_names(self._names)
        if len(set(map(self.writer.fold, self._names))) < len(self._names):
            raise DataAccessError("the names of two columns differ only in case, which DuckDB forbids")

    def insert(self, expected: int) -> Share | None:
        """If another run has appended the same load in the meantime, this adds nothing, and gives what that added."""
        writer, load = self.writer, self._load
        if load and (share := self._ledger.share_of(load)):
            return share
        types = writer.types(self._staged).items()
        columns = {name: StagedColumn(quoted(sql), type) for name, (sql, type) in zip(self._names, types, strict=True)}
        written, added = self._add(columns) if writer.exists(self.name) else self._create(columns)
        if written != expected:
            raise DataAccessError(f"it took {written:,} of {expected:,} rows, so nothing was saved")
        if load:
            self._ledger.remember(load, written, added)
        return None

    def publish(self) -> bool:
        """This commits the other output too, if that is in the same database."""
        if self.writer.is_in_transaction:
            self.writer.commit()
        return True

    def _create(self, columns: Mapping[str, StagedColumn]) -> tuple[int, str]:
        self.writer.ensure_schema(self.name)
        self._ledger.forget()
        added = self._select({name: each.sql for name, each in columns.items()})
        return self.writer.execute(f"CREATE TABLE {self.name.sql} AS {added}"), added

    def _select(self, values: Mapping[str, str]) -> str:
        return f"SELECT {', '.join(f'{sql} AS {quoted(name)}' for name, sql in values.items())} FROM {self._staged}"

    def _add(self, ours: Mapping[str, StagedColumn]) -> tuple[int, str]:
        """Gives the number of rows that the table took, and a query for them."""
        writer, table, mode = self.writer, self.name.sql, self.target.mode
        if mode == "new":
            raise FileExistsError
        writer.require_plain(self.name, deletes=mode == "overwrite")
        types = writer.types(table)
        columns = {matching_name(name, ours, types) or name: each for name, each in ours.items()}
        for name in [name for name in columns if name not in types]:
            if mode == "overwrite" and not is_ours(name):
                raise DataAccessError(f'it has no column "{name}". Add the column, or drop the table')
            types[name] = columns[name].type
            writer.execute(f"ALTER TABLE {table} ADD COLUMN {quoted(name)} {types[name]}")
        added = self._select(dict(zip(columns, fitted(writer, self._staged, columns, types), strict=True)))
        if mode == "overwrite":
            # Unlike TRUNCATE, this neither blocks readers nor empties their snapshots.
            writer.execute(f"DELETE FROM {table}")
            self._ledger.forget()
        else:
            for mark in self.superseded if HELD in types else ():
                writer.execute(f"DELETE FROM {table} WHERE {HELD} = {writer.dialect.text(mark)}")
            self._ledger.forget_if_emptied()
        names = ", ".join(map(quoted, columns))
        return writer.execute(f"INSERT INTO {table} ({names}) {writer.overriding} {added}"), added
