"""What a table remembers of the inputs that were appended to it: rows of `_sparkdq_loads`, in the same schema."""

from __future__ import annotations

from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.databases.writer import TableName, Writer
from sparkdq.io.outputs.loads import Load, Record, Share
from sparkdq.io.outputs.obstacles import LOADS_FOLDER

_COLUMNS = "table_name text, load_id text, row_count bigint, record text, mark text, PRIMARY KEY (table_name, load_id)"


class Ledger:
    def __init__(self, writer: Writer, table: TableName) -> None:
        self._writer, self._table, self._name = writer, table, table._replace(table=LOADS_FOLDER)
        self._key = writer.dialect.text(writer.fold(table.table))

    def share_of(self, load: Load) -> Share | None:
        """What the table has of this load already, or None if it is new there."""
        writer = self._writer
        if not (writer.exists(self._name) and writer.exists(self._table)):
            return None
        found = writer.rows(f"SELECT row_count, record, mark FROM {self._name.sql} WHERE table_name = {self._key}")
        is_empty = writer.is_empty(self._table)
        entries = [(rows, Record.parse(text), mark) for rows, text, mark in found if not (rows and is_empty)]
        for rows, record, mark in entries:
            if record.id != load.id:
                continue
            if rows and not writer.has_marked(self._table, mark, rows):
                raise DataAccessError(
                    "this input was appended before, but the table has been changed or replaced since, so its rows "
                    "may be gone. If they are, append them to this output alone, with a new --load-id"
                )
            return Share(rows, record.suite)
        load.require_new_files(record for _, record, _ in entries)
        return None

    def forget(self) -> None:
        self._delete("true")

    def forget_if_emptied(self) -> None:
        if self._writer.is_empty(self._table):
            self._delete("row_count > 0")

    def remember(self, load: Load, rows: int, added: str) -> None:
        """`added` is a query for the rows that the table has just been given."""
        writer, text = self._writer, self._writer.dialect.text
        if not writer.exists(self._name):
            writer.create_shared(f"TABLE IF NOT EXISTS {self._name.sql} ({_COLUMNS})")
        entry = f"{self._key}, {text(load.id)}, {rows}, {text(load.record)}, {text(writer.mark(added))}"
        writer.execute(f"INSERT INTO {self._name.sql} VALUES ({entry})")

    def _delete(self, condition: str) -> None:
        rows = f"FROM {self._name.sql} WHERE table_name = {self._key} AND {condition}"
        # A role that never appends needs no right to delete here.
        if self._writer.exists(self._name) and self._writer.rows(f"SELECT 1 {rows} LIMIT 1"):
            self._writer.execute(f"DELETE {rows}")
