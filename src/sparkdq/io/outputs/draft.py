"""An output in the making. It grows in a hidden folder, and takes its name only when it is whole."""

from __future__ import annotations

import atexit
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs import renaming, tables, text
from sparkdq.io.outputs.targets import Target
from sparkdq.io.parquet import read_parquet
from sparkdq.io.remote.store import Bucket, delta_log, is_s3, locate


class Draft:
    """`sink` takes the rows, `finish` brings them into the target's format, and `publish` shows them."""

    def __init__(self, target: Target, folder: Path) -> None:
        self.target, self.folder = target, folder
        self._whole = folder / "output"
        self._part = f"part-{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{os.urandom(8).hex()}.parquet"
        self._rows = folder / "rows.parquet"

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
        return rows.sink_parquet(self._rows, lazy=True)

    def adopt(self, parquet_folder: Path) -> None:
        """Take a folder that Spark wrote for the whole output."""
        parquet_folder.rename(self._whole)

    def finish(self) -> None:
        target = self.target
        if self._whole.exists():
            return
        rows = pl.scan_parquet(self._rows, glob=False)
        if target.format == "excel":
            from sparkdq.io.outputs.excel import write_excel

            write_excel(rows, self._whole)
        elif target.format == "delta":
            self._delta_rows = tables.for_delta(rows, self._table if target.mode == "append" else None)
            if not target.is_url and not (target.path / "_delta_log").exists():
                tables.write_delta(self._delta_rows, tables.Place(str(self._whole)), "new")
        elif not target.is_parquet_folder:
            self._rows.rename(self._whole)
        else:
            self._whole.mkdir()
            fitting = tables.conformed(rows, self._types_there()) if target.mode == "append" else rows
            if fitting is rows:
                self._rows.rename(self._whole / self._part)
            else:
                fitting.sink_parquet(self._whole / self._part)

    def _types_there(self) -> dict[str, pl.DataType]:
        """Any file may be the only one that has a column."""
        if self.target.is_url:
            bucket, key = self._in_s3
            urls = [f"s3://{bucket.name}/{each}" for each in bucket.keys(key) if each.endswith(".parquet")]
            parts = (pl.scan_parquet(url, glob=False, storage_options=bucket.options) for url in urls)
        else:
            paths = sorted(self.target.path.glob("[!._]*.parquet"))
            parts = (read_parquet(each.parent, [each]).frame for each in paths)
        return {name: dtype for each in parts for name, dtype in each.collect_schema().items() if dtype != pl.Null}

    @cached_property
    def _in_s3(self) -> tuple[Bucket, str]:
        """Found only once the rows are here, since credentials from before a long run may have expired."""
        return locate(self.target.name)

    @property
    def _table(self) -> tables.Place:
        if self.target.is_url:
            return tables.Place(self.target.name, self._in_s3[0].options)
        return tables.Place(str(self.target.path))

    def publish(self) -> None:
        target = self.target
        if not self._whole.exists():
            tables.write_delta(self._delta_rows, self._table, target.mode)
        elif target.is_url:
            self._upload()
        elif target.mode == "overwrite":
            renaming.replace(self._whole, target.path)
        else:
            try:
                renaming.place(self._whole, target.path)
            except OSError:
                if target.mode != "append" or not target.path.is_dir():
                    raise
                self._join()

    def _join(self) -> None:
        if self.target.format == "delta":  # Another run has made the table since we looked.
            tables.write_delta(tables.for_delta(self._delta_rows, self._table), self._table, "append")
        else:
            renaming.place(self._whole / self._part, self.target.path / self._part)

    def _upload(self) -> None:
        bucket, key = self._in_s3
        if self.target.is_parquet_folder:
            bucket.upload(self._whole / self._part, f"{key}/{self._part}")
        else:
            bucket.upload(self._whole, key, overwrite=self.target.mode == "overwrite")


def _require_room(target: Target) -> None:
    if not is_s3(target.name):
        raise DataAccessError("of all URLs, only s3:// can be written without Spark")
    bucket, key = locate(target.name)
    below = bucket.keys(key)
    if below and (target.format == "delta") != bool(delta_log(below, key)):
        raise DataAccessError("it holds a table of another format")
    if below and target.mode == "overwrite" and target.format != "delta":
        raise DataAccessError("a prefix cannot be replaced in one step. Use a new one, or a Delta table")
    if target.mode == "new" and (below or (key and bucket.exists(key))):
        raise FileExistsError


@contextmanager
def drafting(target: Target) -> Iterator[Draft]:
    """A rename needs the target's file system. Beside the target is better than inside, where readers would look."""
    beside = None if target.is_url else target.path if target.path.is_mount() else target.path.parent
    target.require_extra()
    with blaming(target):
        if target.is_url:
            _require_room(target)
        folder = Path(tempfile.mkdtemp(prefix=".sparkdq-", dir=beside))
    # An interrupted engine may write a little longer, or never come back to the `finally`.
    remove = atexit.register(partial(shutil.rmtree, folder, ignore_errors=True))
    try:
        yield Draft(target, folder)
    finally:
        remove()
    atexit.unregister(remove)


@contextmanager
def blaming(*targets: Target) -> Iterator[None]:
    """Name the outputs, and the cause in plain words."""
    names = " and ".join(target.name for target in targets)
    try:
        yield
    except FileExistsError:
        raise DataAccessError(f"{names}: cannot write it: it exists. Give overwrite or append.") from None
    except (OSError, DataAccessError, pl.exceptions.PolarsError) as error:
        # Polars words the system's errors in its own way, and its other errors may quote values.
        code = re.search(r"\(os error (\d+)\)", str(error))
        if number := int(code[1]) if code else getattr(error, "errno", None):
            cause = os.strerror(number).lower()
        else:
            cause = str(error) if isinstance(error, DataAccessError) else type(error).__name__
        raise DataAccessError(f"{names}: cannot write it: {cause.rstrip('.')}.") from None
