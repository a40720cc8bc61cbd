"""Commits to a Delta table, and the loads that it holds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import polars as pl

from sparkdq.backends.polars.types import from_polars, to_polars
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs import loads
from sparkdq.io.outputs.tables import Types, conformed
from sparkdq.io.outputs.targets import Mode
from sparkdq.io.outputs.text import flat

if TYPE_CHECKING:
    from deltalake import DeltaTable

_MODES: dict[Mode, dict[str, Any]] = {
    "new": {"mode": "error"},
    "overwrite": {"mode": "overwrite", "schema_mode": "overwrite"},
    "append": {"mode": "append", "schema_mode": "merge"},
}


@dataclass(frozen=True)
class DeltaOutput:
    address: str
    options: dict[str, str] | None = field(default=None, repr=False)

    def types(self) -> Types:
        """Empty if there is no table yet."""
        table = self._latest()
        return {} if table is None else pl.scan_delta(table).collect_schema()

    def rows_of(self, load: loads.Load) -> int | None:
        return _rows_of(load, self._latest())

    def commit(self, rows: pl.LazyFrame, mode: Mode, load: loads.Load | None = None) -> bool:
        """One commit, which readers see whole or not at all. False if the table has this load already."""
        import pyarrow as pa
        from deltalake import CommitProperties, Transaction, write_deltalake
        from deltalake.exceptions import DeltaError

        # A commit on top of the version that was looked at conflicts with any other of the same load.
        table, properties = self._latest() if load else None, None
        if load:
            if _rows_of(load, table) is not None:
                return False
            count = rows.select(pl.len()).collect().item()
            properties = CommitProperties(
                custom_metadata={loads.KEY: load.record}, app_transactions=[Transaction(_application(load), count)]
            )
        level = pl.CompatLevel.oldest()
        tables = (frame.to_arrow(compat_level=level) for frame in rows.collect_batches())
        schema = rows.head(0).collect().to_arrow(compat_level=level).schema
        reader = pa.RecordBatchReader.from_batches(schema, (batch for each in tables for batch in each.to_batches()))
        try:
            write_deltalake(
                table or self.address,
                reader,
                storage_options=self.options,
                commit_properties=properties,
                **_MODES[mode],
            )
        except DeltaError as error:
            # Its text may go on to quote rows.
            raise DataAccessError(str(error).splitlines()[0]) from None
        return True

    def _latest(self) -> DeltaTable | None:
        from deltalake import DeltaTable

        if not DeltaTable.is_deltatable(self.address, self.options):
            return None
        return DeltaTable(self.address, storage_options=self.options)


def in_delta_types(rows: pl.LazyFrame, types: Types) -> pl.LazyFrame:
    """The rows in types that Delta has, which are those of the table if they are to join one."""
    rows = rows.select(
        flat(pl.nth(index), dtype).cast(pl.String).alias(name)
        if _lacks_a_delta_type(rows, index, dtype)
        else pl.nth(index)
        for index, (name, dtype) in enumerate(rows.collect_schema().items())
    )
    own = {name: to_polars(from_polars(dtype)) for name, dtype in rows.collect_schema().items()}
    return conformed(rows, {**own, **types})


def _lacks_a_delta_type(rows: pl.LazyFrame, index: int, dtype: pl.DataType) -> bool:
    if isinstance(dtype, pl.Datetime) and dtype.time_unit == "ns":
        return bool(rows.select((pl.nth(index).dt.nanosecond() % 1000 != 0).any()).collect().item())
    return any(map(from_polars(dtype).holds, ("void", "day_time", "other")))


def _application(load: loads.Load) -> str:
    """The id of the load's transaction, whose version is its number of rows. It outlasts the log's old commits."""
    return f"sparkdq-{load.id}"


def _rows_of(load: loads.Load, table: DeltaTable | None) -> int | None:
    if table is None:
        return None
    records = dict(_records(table))
    count = table.transaction_version(_application(load))
    held = [loads.Appended.parse(record, lambda: count or 0) for record, is_held in records.items() if is_held]
    if (rows := load.rows_among(held)) is not None:
        return rows
    return None if any(load.id in record for record in records) else count


def _records(table: DeltaTable) -> list[tuple[str, bool]]:
    """The record of each load in the log, oldest first, and whether no later commit has undone it."""
    kept, found = table.version(), []
    for commit in table.history():
        if loads.KEY in commit:
            found.append((commit[loads.KEY], commit["version"] <= kept))
        if commit["version"] <= kept:
            kept = min(kept, _last_version_kept_by(commit))
    return found[::-1]


def _last_version_kept_by(commit: dict[str, Any]) -> int:
    operation, parameters = commit.get("operation", ""), commit.get("operationParameters") or {}
    if operation == "RESTORE":
        return int(parameters.get("version") or -1)
    removes = parameters.get("mode") == "Overwrite" or operation in ("DELETE", "TRUNCATE") or "REPLACE" in operation
    return -1 if removes and parameters.get("predicate") in (None, "[]", '["true"]', "true") else int(commit["version"])
