"""An output in the making. It grows in a hidden folder, and takes its name only when it is whole."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from sparkdq.backends.polars.nested import empty_struct_in
from sparkdq.exceptions import DataAccessError, system_cause
from sparkdq.io.outputs import loads, renaming, tables, text
from sparkdq.io.outputs.column_types import ColumnTypeError
from sparkdq.io.outputs.delta import DeltaOutput, in_delta_types
from sparkdq.io.outputs.obstacles import problem_in_table
from sparkdq.io.outputs.targets import Target
from sparkdq.io.parquet import read_parquet
from sparkdq.io.parquet_maps import refusing_repeated_keys
from sparkdq.io.partitions import Partition
from sparkdq.io.remote.objects import markers_in
from sparkdq.io.remote.store import Bucket, is_in_bucket, locate
from sparkdq.io.scratch import hidden_folder
from sparkdq.io.table_formats import table_around

if TYPE_CHECKING:
    from sparkdq.io.outputs.iceberg import IcebergOutput


class Draft:
    """`sink` takes the rows, `finish` brings them into the target's format, and `publish` shows them."""

    writes_when_published = False

    def __init__(self, target: Target, folder: Path) -> None:
        self.target, self.folder = target, folder
        self._whole, self._rows = folder / "output", folder / "rows.parquet"
        self._part = f"part-{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{os.urandom(8).hex()}.parquet"
        self._load: loads.Load | None = None
        self.rows_at_once: int | None = None
        """The size of a Parquet row group, for rows that are too large for the usual one."""

    def begin_append(self, load: loads.Load) -> loads.Share | None:
        """What the target has of this load already, or None if it is new there."""
        # With one name for one load, the file system lets only one of two runs add it.
        self._load, self._part = load, f"part-{load.id}.parquet"
        if self.target.format in ("delta", "iceberg"):
            return self._delta.share_of(load)
        footers = {each: pl.read_parquet_metadata(each, storage_options=self._options) for each in self._parts_there}
        records = {part: loads.Record.parse(each[loads.KEY]) for part, each in footers.items() if loads.KEY in each}
        for part, record in records.items():
            if record.id == load.id:
                return loads.Share(self._scan(part).select(pl.len()).collect().item(), record.suite)
        load.require_new_files(records.values())
        return None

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
        types = self._types_there() if target.mode == "append" else {}
        rows = tables.with_partition(written, partition, types)
        if target.format == "excel":
            from sparkdq.io.outputs.excel import write_excel

            write_excel(rows, self._whole)
        elif target.format in ("delta", "iceberg"):
            self._delta_rows = in_delta_types(rows, types)
            if not target.is_url and not (target.path / "_delta_log").exists():
                DeltaOutput(str(self._whole)).commit(self._delta_rows, "new", self._load)
        elif not target.is_parquet_folder:
            self._rows.rename(self._whole)
        else:
            self._whole.mkdir()
            fitting = tables.conformed(rows, types) if target.mode == "append" else rows
            if fitting is written:
                self._rows.rename(self._whole / self._part)
            else:
                fitting.sink_parquet(self._whole / self._part, metadata=self._footer, row_group_size=self.rows_at_once)

    def publish(self) -> bool:
        """Make the output visible. False if another run has appended the same load in the meantime."""
        target = self.target
        if not self._whole.exists():
            return self._delta.commit(self._delta_rows, target.mode, self._load)
        if target.is_url:
            return self._upload()
        target.path.parent.mkdir(parents=True, exist_ok=True)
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
            return self._delta.commit(in_delta_types(self._delta_rows, self._delta.types()), "append", self._load)
        try:
            renaming.place(self._whole / self._part, self.target.path / self._part)
        except FileExistsError:
            return False
        return True

    def _upload(self) -> bool:
        bucket, key = self._in_bucket
        if not self.target.is_parquet_folder:
            bucket.upload(self._whole, key, overwrite=self.target.mode == "overwrite")
        elif bucket.exists(part := f"{key}/{self._part}".lstrip("/")):
            return False
        else:
            bucket.upload(self._whole / self._part, part)
        return True

    @property
    def _footer(self) -> dict[str, str] | None:
        return {loads.KEY: self._load.record} if self._load else None

    def _types_there(self) -> tables.Types:
        """The column types that the target has already, gathered from all of its files."""
        if self.target.format in ("delta", "iceberg"):
            return self._delta.types()
        if self.target.is_url:
            scans = (self._scan(each) for each in self._parts_there)
        else:
            scans = (read_parquet(self.target.path, [Path(each)]).frame for each in self._parts_there)
        return {name: dtype for each in scans for name, dtype in each.collect_schema().items() if dtype != pl.Null}

    def _scan(self, part: str) -> pl.LazyFrame:
        return pl.scan_parquet(part, glob=False, hive_partitioning=False, storage_options=self._options)

    @cached_property
    def _parts_there(self) -> list[str]:
        if self.target.is_url:
            bucket, key = self._in_bucket
            return [bucket.url_of(each) for each in bucket.keys(key) if each.endswith(".parquet")]
        return sorted(map(str, self.target.path.glob("[!._]*.parquet")))

    @cached_property
    def _in_bucket(self) -> tuple[Bucket, str]:
        return locate(self.target.name)

    @property
    def _options(self) -> dict[str, str] | None:
        return self._in_bucket[0].options if self.target.is_url else None

    @property
    def _delta(self) -> DeltaOutput | IcebergOutput:
        if self.target.format == "iceberg":
            from sparkdq.io.outputs.iceberg import IcebergOutput

            return IcebergOutput(self.target.name)
        return DeltaOutput(self.target.name if self.target.is_url else str(self.target.path), self._options)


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
