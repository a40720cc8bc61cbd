"""Commits to a Delta table, and the loads that it holds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import polars as pl

from sparkdq.backends.polars.nested import leaves
from sparkdq.backends.polars.types import from_polars, to_polars
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs import loads
from sparkdq.io.outputs.far_dates import refusing_far_dates
from sparkdq.io.outputs.replacing import Partitions
from sparkdq.io.outputs.tables import Types, conformed
from sparkdq.io.outputs.targets import Mode
from sparkdq.io.outputs.text import flat
from sparkdq.io.outputs.versions import read_version
from sparkdq.io.source import Source
from sparkdq.plan.queries import HELD

if TYPE_CHECKING:
    from deltalake import DeltaTable

_ROWS = "sparkdq.rows"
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
        """The table's column types. Empty if there is no table yet."""
        table = self._latest()
        return {} if table is None else pl.scan_delta(table).collect_schema()

    def share_of(self, load: loads.Load) -> loads.Share | None:
        return _share_of(load, self._latest())

    def log(self) -> list[loads.Record]:
        """The newest first, with those that an overwrite has undone."""
        commits = table.history() if (table := self._latest()) else []
        return [loads.Record.parse(each[loads.KEY]) for each in commits if loads.KEY in each]

    def seen(self) -> loads.Seen:
        """The table's version now."""
        return _seen(self._latest())

    def before(self, load_id: str) -> loads.Seen | None:
        """The version on which a load landed. None if it has not."""
        commit = _commit_of(loads.Load(load_id, ""), self._latest())
        return None if commit is None else loads.Seen(commit["version"] - 1 if commit["version"] else None)

    def read(self, seen: loads.Seen, without: Partitions | None = None) -> Source:
        return read_version(self.address, "delta", seen, without)

    def partition_columns(self) -> list[str]:
        table = self._latest()
        return [] if table is None else table.metadata().partition_columns

    def remove_held(self, mark: str) -> None:
        from deltalake.exceptions import DeltaError

        if (table := self._latest()) and HELD in pl.Schema(table.schema()):
            try:
                table.delete(_predicate(Partitions.held(mark)))
            except DeltaError as error:
                raise DataAccessError(str(error).splitlines()[0]) from None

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
        import pyarrow as pa
        from deltalake import CommitProperties, Transaction, write_deltalake
        from deltalake.exceptions import DeltaError

        # A commit on top of the version that was looked at conflicts with any other of the same load.
        table, properties = self._latest() if load or seen or replaced else None, CommitProperties()
        if load:
            if not replaced and _share_of(load, table) is not None:
                return False
            count = rows.select(pl.len()).collect().item()
            properties = CommitProperties(
                custom_metadata={loads.KEY: load.record, _ROWS: str(count)},
                app_transactions=[Transaction(each, 0) for each in _applications(load.id, load.files)],
            )
        if seen:
            if seen != _seen(table):
                raise loads.MovedError
            properties.max_commit_retries = 0  # A retry would put it on top of another run's append.
            mode = mode if table else "new"
        how = _MODES[mode]
        if table and replaced:
            how = {"mode": "overwrite", "schema_mode": "merge", "predicate": _predicate(replaced)}
        # An overwrite takes only rows of the partitions that it replaces.
        adds_others = replaced is not None and replaced.any_outside(rows)
        level = pl.CompatLevel.oldest()
        tables = (frame.to_arrow(compat_level=level) for frame in rows.collect_batches())
        schema = rows.head(0).collect().to_arrow(compat_level=level).schema
        reader = pa.RecordBatchReader.from_batches(schema, (batch for each in tables for batch in each.to_batches()))
        try:
            if table and replaced and adds_others:
                merge = table.merge(reader, "false", "ours", "theirs", merge_schema=True, commit_properties=properties)
                merge = merge.when_not_matched_by_source_delete(_predicate(replaced, "theirs."))
                merge.when_not_matched_insert_all().execute()
            else:
                write_deltalake(
                    table or self.address, reader, storage_options=self.options, commit_properties=properties, **how
                )
        except DeltaError as error:
            if seen and seen != self.seen():
                raise loads.MovedError from None
            # Its text may go on to quote rows.
            raise DataAccessError(str(error).splitlines()[0]) from None
        return True

    def _latest(self) -> DeltaTable | None:
        from deltalake import DeltaTable

        if not DeltaTable.is_deltatable(self.address, self.options):
            return None
        return DeltaTable(self.address, storage_options=self.options)


def _seen(table: DeltaTable | None) -> loads.Seen:
    return loads.Seen(None if table is None else table.version())


def in_delta_types(rows: pl.LazyFrame, types: Types) -> pl.LazyFrame:
    """The rows in types that Delta has, which are those of the table if they are to join one."""
    # Delta takes any timestamp, but spells dates in its statistics. It would hide an error raised as it writes.
    dates = [index for index, dtype in enumerate(rows.collect_schema().dtypes()) if pl.Date in leaves(dtype)]
    if dates:
        refusing_far_dates(rows.select(pl.nth(dates))).select(pl.all().count()).collect(engine="streaming")
    rows = rows.select(
        flat(pl.nth(index), dtype).cast(pl.String).alias(name)
        if _lacks_a_delta_type(rows, index, dtype) and types.get(name) != pl.Time
        else pl.nth(index)
        for index, (name, dtype) in enumerate(rows.collect_schema().items())
    )
    own = {name: to_polars(from_polars(dtype)) for name, dtype in rows.collect_schema().items()}
    return conformed(rows, {**own, **types})


def _lacks_a_delta_type(rows: pl.LazyFrame, index: int, dtype: pl.DataType) -> bool:
    if isinstance(dtype, pl.Datetime) and dtype.time_unit == "ns":
        return bool(rows.select((pl.nth(index).dt.nanosecond() % 1000 != 0).any()).collect().item())
    return any(map(from_polars(dtype).holds, ("void", "day_time", "other")))


def _applications(load_id: str, parts: Iterable[loads.Part]) -> list[str]:
    """The ids of a load's transactions, which outlast the log's old commits."""
    return [f"sparkdq-{each}" for each in (load_id, *map(loads.digest, parts))]


def _predicate(partitions: Partitions, table: str = "") -> str:
    """SQL that is true of their rows."""
    *leading, last = (table + '"{}"'.format(name.replace('"', '""')) for name in partitions.values.columns)
    lasts: dict[tuple[str, ...], list[str]] = {}
    for row in partitions.values.iter_rows():
        *firsts, value = map(_literal, row)
        lasts.setdefault(tuple(firsts), []).append(value)
    tests = (
        [*map("{} = {}".format, leading, firsts), f"{last} IN ({', '.join(values)})"]
        for firsts, values in lasts.items()
    )
    return " OR ".join(" AND ".join(each) for each in tests) or "false"


def _literal(value: object) -> str:
    return str(value) if isinstance(value, int) else "'{}'".format(str(value).replace("'", "''"))


def _share_of(load: loads.Load, table: DeltaTable | None) -> loads.Share | None:
    commit = _commit_of(load, table)
    return None if commit is None else loads.Share(int(commit[_ROWS]), loads.Record.parse(commit[loads.KEY]).suite)


def _commit_of(load: loads.Load, table: DeltaTable | None) -> dict[str, Any] | None:
    if table is None:
        return None
    held, logged, kept, oldest = [], set(), table.version(), None
    for commit in table.history():
        oldest = commit["version"]
        if loads.KEY in commit:
            record = loads.Record.parse(commit[loads.KEY])
            logged.update(_applications(record.id, record.parts))
            if oldest <= kept and record.id == load.id:
                return commit
            held += [record] if oldest <= kept else []
        if oldest <= kept:
            kept = min(kept, _last_version_kept_by(commit))
    load.require_new_files(held)
    unlogged = set(_applications(load.id, load.files)) - logged if oldest != 0 and kept >= 0 else ()
    if any(table.transaction_version(each) is not None for each in unlogged):
        when = (
            "so long ago that the log no longer tells"
            if oldest
            else "before, and deltalake lists no commits, as when the table's path has # or ?. So nothing tells"
        )
        raise DataAccessError(
            f"this input, or a part of it, was appended {when} whether its rows are still there. To add it again, "
            "name this load with a new --load-id"
        )
    return None


def _last_version_kept_by(commit: dict[str, Any]) -> int:
    operation, parameters = commit.get("operation", ""), commit.get("operationParameters") or {}
    if operation == "RESTORE":
        return int(parameters.get("version") or -1)
    removes = parameters.get("mode") == "Overwrite" or operation in ("DELETE", "TRUNCATE") or "REPLACE" in operation
    return -1 if removes and parameters.get("predicate") in (None, "[]", '["true"]', "true") else int(commit["version"])
