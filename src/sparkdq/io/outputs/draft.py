"""An output in the making. It grows in a hidden folder, and takes its name only when it is whole."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from sparkdq.backends.polars.nested import empty_struct_in
from sparkdq.backends.stored import is_ours
from sparkdq.exceptions import DataAccessError, system_cause
from sparkdq.io.outputs import loads, renaming, tables, text
from sparkdq.io.outputs.column_types import ColumnTypeError
from sparkdq.io.outputs.delta import DeltaOutput, in_delta_types
from sparkdq.io.outputs.folders import FolderOutput, held_file
from sparkdq.io.outputs.obstacles import problem_in_table
from sparkdq.io.outputs.replacing import Partitions
from sparkdq.io.outputs.targets import Target
from sparkdq.io.parquet_maps import refusing_repeated_keys
from sparkdq.io.partitions import Partition
from sparkdq.io.remote.objects import markers_in
from sparkdq.io.remote.store import is_in_bucket, locate
from sparkdq.io.scratch import hidden_folder
from sparkdq.io.table_formats import table_around
from sparkdq.plan.queries import HELD, View

if TYPE_CHECKING:
    from sparkdq.io.outputs.iceberg import IcebergOutput

Output: TypeAlias = "FolderOutput | DeltaOutput | IcebergOutput"


class Draft:
    """`sink` takes the rows, `finish` brings them into the target's format, and `publish` shows them."""

    writes_when_published = False

    def __init__(self, target: Target, folder: Path) -> None:
        self.target, self.folder = target, folder
        self._whole, self._rows = folder / "output", folder / "rows.parquet"
        self._part = f"part-{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{os.urandom(8).hex()}.parquet"
        self._load: loads.Load | None = None
        self._replaced: Partitions | None = None
        self._held: str | None = None
        self._is_quarantine = self._had_load = False
        self.seen: loads.Seen | None = None
        """If set, the rows are published only on top of this version."""
        self.superseded: set[str] = set()
        """The `_dq_held` of the rows that this load takes the place of."""
        self.rows_at_once: int | None = None
        """The size of a Parquet row group, for rows that are too large for the usual one."""

    def begin_append(self, load: loads.Load) -> loads.Share | None:
        """What the target has of this load already, or None if it is new there."""
        # With one name for one load, the file system lets only one of two runs add it.
        self._load, self._part = load, f"part-{load.id}.parquet"
        if isinstance(self._output, FolderOutput):
            self._load = replace(load, position=self._output.next_position())
        return None if self.target.replaces_partitions else self._output.share_of(load)

    def begin_replacing(self, load: loads.Load, partitions: Partitions, view: View) -> bool:
        """Append in place of these partitions. Gives whether the target has had this load before."""
        self.begin_append(replace(load, replaces=[*map(loads.partition_digest, partitions.values.to_dicts())]))
        self._replaced, self._is_quarantine = partitions, view == "failed"
        self._had_load = self._output.before(load.id) is not None
        return self._had_load

    def hold(self, load: loads.Load) -> None:
        """Save the rows as those of a held delivery. They are no load: its next run takes their place."""
        self._load, self._replaced, self._held, self._part = None, None, load.held_mark, held_file(load.held_mark)

    def held_marks(self) -> list[str]:
        """The values that the target's rows have in `_dq_held`."""
        if isinstance(output := self._output, FolderOutput):
            rows = output.held_rows()
        else:
            seen = output.seen()
            rows = output.read(seen).frame if seen.version is not None and HELD in output.types() else None
        if rows is None or HELD not in rows.collect_schema():
            return []
        return rows.select(pl.col(HELD).drop_nulls().unique()).collect(engine="streaming").to_series().to_list()

    def remove_superseded(self) -> None:
        for mark in self.superseded - {self._held}:
            self._output.remove_held(mark)

    def sink(
        self, rows: pl.LazyFrame, null_texts: Mapping[str, str], separator: str, unquoted: Mapping[str, str | None]
    ) -> pl.LazyFrame:
        """A query that writes the rows when it is run."""
        compression: text.Compression = "gzip" if self.target.is_gzipped else "uncompressed"
        if self.target.keeps_text:
            separator = "\t" if self.target.format == "tsv" else separator
            return text.sink_csv(rows, self._whole, separator, null_texts, compression)
        if self.target.format == "jsonl":
            return text.sink_json_lines(rows, self._whole, unquoted, compression)
        if (name := empty_struct_in(rows.collect_schema())) is not None:
            raise DataAccessError(f'the column "{name}" has a struct with no fields. Use CSV or JSON Lines')
        return rows.sink_parquet(self._rows, metadata=self._footer, row_group_size=self.rows_at_once, lazy=True)

    def adopt(self, parquet_folder: Path) -> None:
        """Take a folder that Spark wrote for the whole output."""
        parquet_folder.rename(self._whole)

    def finish(self, partition: Partition) -> None:
        """Bring the rows into the target's format. `partition` has the values that an append adds to each."""
        target = self.target
        if self._whole.exists():
            return
        written = pl.scan_parquet(self._rows, glob=False, hive_partitioning=False)
        written = refusing_repeated_keys(written, written.collect_schema(), {target.path.name: self._rows})
        types = self._output.types() if target.mode == "append" else {}
        rows = tables.with_partition(written, self._with_held(partition), types)
        if target.format == "excel":
            from sparkdq.io.outputs.excel import write_excel

            write_excel(rows, self._whole)
        elif target.format in ("delta", "iceberg"):
            self._delta_rows = in_delta_types(rows, types)
            self._require_replaceable(self._delta_rows, types)
            self._delta_rows = self._less_saved_before(self._delta_rows, types)
            if not target.is_url and not (target.path / "_delta_log").exists():
                DeltaOutput(str(self._whole)).commit(self._delta_rows, "new", self._load)
        elif not target.is_parquet_folder:
            self._rows.rename(self._whole)
        else:
            self._whole.mkdir()
            fitting = tables.conformed(rows, types) if target.mode == "append" else rows
            self._require_replaceable(fitting, types)
            fitting = self._less_saved_before(fitting, types)
            if fitting is written:
                self._rows.rename(self._whole / self._part)
            else:
                fitting.sink_parquet(self._whole / self._part, metadata=self._footer, row_group_size=self.rows_at_once)

    def _with_held(self, partition: Partition) -> Partition:
        return {**partition, HELD: self._held} if self._held else partition

    def _less_saved_before(self, rows: pl.LazyFrame, types: tables.Types) -> pl.LazyFrame:
        """Failed rows that are in no partition are not replaced, so a retry leaves out those that are there."""
        own = [name for name in rows.collect_schema() if not is_ours(name)]
        if not (self._replaced and self._had_load and set(own) <= set(types)):
            return rows
        if not (partitions := self._replaced.typed(types)).any_outside(rows):
            return rows
        content = pl.struct(pl.selectors.by_name(own)).hash()
        there = self._output.read(self._output.seen(), partitions).frame.select(content).collect().to_series()
        return rows.filter(partitions.holds_row | ~content.is_in(there.implode()))

    def _require_replaceable(self, rows: pl.LazyFrame, types: tables.Types) -> None:
        if self._replaced is None:
            return
        partitions = self._replaced.typed(types or rows.collect_schema())
        if self._is_quarantine:
            return
        if partitions.any_outside(rows):
            raise DataAccessError(
                f"a passed row is in none of the input's partitions, as its {partitions.keys} is NULL or is not that "
                "of its folder. Add a check that fails such rows"
            )
        if partitions.are_named or (emptied := partitions.missing_from(rows)).values.is_empty():
            return
        if (seen := self._output.seen()).version is not None and emptied.any_in(self._output.read(seen).frame):
            raise DataAccessError(
                f"only failed rows have one of the input's values of {partitions.keys}, so that partition would be "
                "emptied. If it was delivered again, give the input in a key=value folder that names it"
            )

    def publish(self) -> bool:
        """Make the output visible. False if another run has appended the same load in the meantime."""
        is_added = self._publish()
        if self.seen and not is_added:
            raise loads.MovedError
        return is_added

    def _publish(self) -> bool:
        target = self.target
        if not self._whole.exists():
            return self._commit(self._delta_rows)
        if not target.is_url:
            target.path.parent.mkdir(parents=True, exist_ok=True)
        if target.mode == "append" and isinstance(self._output, FolderOutput):
            with self._output.locked(self.seen) as folder:
                if self._replaced:
                    folder.replace(self._replaced, self._whole)
                    return True
                return self._upload() if target.is_url else self._place()
        return self._upload() if target.is_url else self._place()

    def _place(self) -> bool:
        target = self.target
        if target.mode == "overwrite":
            renaming.replace(self._whole, target.path)
            return True
        try:
            renaming.place(self._whole, target.path)
        except OSError:
            if target.mode != "append" or not target.path.is_dir():
                raise
            return self._join()
        return True

    def _join(self) -> bool:
        if self.target.format == "delta":  # Another run has made the table since we looked.
            return self._commit(in_delta_types(self._delta_rows, self._output.types()))
        place = renaming.replace if self._held else renaming.place
        try:
            place(self._whole / self._part, self.target.path / self._part)
        except FileExistsError:
            return False
        return True

    def _commit(self, rows: pl.LazyFrame) -> bool:
        table, replaced = self._output, None
        assert not isinstance(table, FolderOutput)
        if self._replaced:
            replaced = self._replaced.typed(rows.collect_schema())
        elif self._held and HELD in table.types():
            replaced = Partitions.held(self._held)
        return table.commit(rows, self.target.mode, self._load, self.seen, replaced)

    def _upload(self) -> bool:
        bucket, key = locate(self.target.name)
        if not self.target.is_parquet_folder:
            bucket.upload(self._whole, key, overwrite=self.target.mode == "overwrite")
        elif bucket.exists(part := f"{key}/{self._part}".lstrip("/")) and not self._held:
            return False
        else:
            bucket.upload(self._whole / self._part, part, overwrite=bool(self._held))
        return True

    @property
    def _footer(self) -> dict[str, str] | None:
        return {loads.KEY: self._load.record} if self._load else None

    @cached_property
    def _output(self) -> Output:
        return output_at(self.target)


def output_at(target: Target) -> Output:
    """The table or the folder that a target is, for appending to it."""
    if target.format == "iceberg":
        from sparkdq.io.outputs.iceberg import IcebergOutput

        return IcebergOutput(target.name)
    if target.format != "delta":
        return FolderOutput(target)
    if not target.is_url:
        return DeltaOutput(str(target.path))
    bucket, key = locate(target.name)
    return DeltaOutput(bucket.table_url(key), bucket.options)


def _require_room_in_bucket(target: Target) -> None:
    if not is_in_bucket(target.name):
        raise DataAccessError("without Spark, only file://, s3://, gs://, az:// and abfss:// can be written")
    bucket, key = locate(target.name)
    below = bucket.keys(key)
    table = table_around(f"/{key}", markers_in(bucket, key, below))
    if problem := problem_in_table(target, table, f"/{key}"):
        raise DataAccessError(problem)
    if below and target.format == "delta" and not table:
        raise DataAccessError("it holds a table of another format")
    if below and target.mode == "overwrite" and target.format != "delta":
        raise DataAccessError("a prefix cannot be replaced in one step. Use a new one, or a Delta table")
    if target.mode == "new" and (below or (key and bucket.exists(key))):
        raise FileExistsError


@contextmanager
def drafting(target: Target) -> Iterator[Draft]:
    """A draft in a hidden folder beside the target, on its file system, so that it can be renamed into place."""
    beside = None if target.is_url else target.path if target.path.is_mount() else target.nearest_folder
    target.require_extra()
    with ExitStack() as stack:
        with blaming(target):
            if target.format == "iceberg":
                from sparkdq.io.outputs.iceberg import IcebergOutput

                if IcebergOutput(target.name).exists() and target.mode == "new":
                    raise FileExistsError
            elif target.is_url:
                _require_room_in_bucket(target)
            folder = stack.enter_context(hidden_folder(beside))
        yield Draft(target, folder)


@contextmanager
def blaming(*targets: Target, ours_too: bool = True) -> Iterator[None]:
    """Reword an error in the block to name the outputs. Without `ours_too`, our own errors pass unchanged."""
    names = " and ".join(target.name for target in targets)
    try:
        with _explaining_requests(targets):
            yield
    except FileExistsError:
        raise DataAccessError(f"{names}: cannot write it: it exists. Give overwrite or append.") from None
    except DataAccessError as error:
        if not ours_too:
            raise
        message = f"{names}: cannot write it: {str(error).rstrip('.')}."
        if isinstance(error, ColumnTypeError | loads.MovedError):  # Callers tell these by their type.
            error.args = (message,)
            raise
        raise DataAccessError(message) from None
    except (OSError, pl.exceptions.PolarsError) as error:
        # The text of Polars' errors may quote values.
        raise DataAccessError(f"{names}: cannot write it: {system_cause(error) or type(error).__name__}.") from None


@contextmanager
def _explaining_requests(targets: tuple[Target, ...]) -> Iterator[None]:
    """Give the cause alone of a request of deltalake or Polars that has failed. Their errors repeat the request."""
    try:
        yield
    except Exception as error:
        buckets = (locate(target.name)[0] for target in targets if is_in_bucket(target.name) and not target.on_cluster)
        if (bucket := next(buckets, None)) and (cause := bucket.failed_request(error)):
            raise DataAccessError(cause) from None
        raise
