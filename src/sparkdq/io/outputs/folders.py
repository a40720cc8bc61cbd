"""A folder of Parquet files that loads are appended to, a file for each."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from sparkdq.io.lazy import on_each_run
from sparkdq.io.outputs import loads, renaming
from sparkdq.io.outputs.replacing import Partitions
from sparkdq.io.outputs.tables import Types
from sparkdq.io.outputs.targets import Target
from sparkdq.io.parquet import read_parquet
from sparkdq.io.remote.store import Bucket, locate
from sparkdq.io.scratch import Scratch, scratch_folder
from sparkdq.io.source import Source


class FolderOutput:
    """It is listed once, so that all answers are about the same files. Only `locked` looks again."""

    def __init__(self, target: Target) -> None:
        self._target = target

    def seen(self) -> loads.Seen:
        return loads.Seen(self._parts or None)

    def types(self) -> Types:
        """The column types, gathered from all of its files."""
        schemas = (self._read([part]).frame.collect_schema() for part in self._parts)
        return {name: dtype for each in schemas for name, dtype in each.items() if dtype != pl.Null}

    def partition_columns(self) -> list[str]:
        return []

    def share_of(self, load: loads.Load) -> loads.Share | None:
        for part, record in self._records.items():
            if record.id == load.id:
                rows = pl.read_parquet_metadata(part, **self._scan_options).get(loads.ROWS)
                return loads.Share(int(rows or self._scan(part).select(pl.len()).collect().item()), record.suite)
        load.require_new_files(self._records.values())
        return None

    def log(self) -> list[loads.Record]:
        """The newest first."""
        return sorted(self._records.values(), key=lambda each: -each.position)

    def has_lost_rows_of(self, load: loads.Load) -> bool:
        part = next(part for part, each in self._records.items() if each.id == load.id)
        share = self.share_of(load)
        return share is not None and share.rows > self._scan(part).select(pl.len()).collect().item()

    def next_position(self) -> int:
        return 1 + max((each.position for each in self._records.values()), default=0)

    def before(self, load_id: str) -> loads.Seen | None:
        """The files that were there when a load landed. None if it has not."""
        records = self._records
        if (own := next((part for part, each in records.items() if each.id == load_id), None)) is None:
            return None
        # Files that were appended before positions were recorded have none.
        later = {part for part, each in records.items() if each.position >= (records[own].position or 1)} | {own}
        return loads.Seen({part: stamp for part, stamp in self._parts.items() if part not in later} or None)

    def read(self, seen: loads.Seen, without: Partitions | None = None) -> Source:
        """The rows of those files. They can still be read once the partitions that are left out have been replaced."""
        assert isinstance(seen.version, dict)
        if without is None:
            return self._read([*seen.version])
        scratch, touched = Scratch(()), self._touched_by(without)
        kept = [part for part in seen.version if part not in touched]
        scans = [pl.LazyFrame(schema=self.types()), *([self._read(kept).frame] if kept else [])]
        with scratch.collecting():
            folder = scratch_folder()
        for number, rest in enumerate(touched.values()):
            rest.sink_parquet(copy := folder / f"{number}.parquet")
            scans.append(pl.scan_parquet(copy, glob=False, hive_partitioning=False))
        return Source(on_each_run(pl.concat(scans, how="diagonal_relaxed"), lambda: scratch), {"format": "parquet"})

    def replace(self, partitions: Partitions, whole: Path) -> None:
        """Swap in the folder `whole`, with the other partitions' rows added to its own. The caller has the lock."""
        path, own = self._target.path, {each.name for each in whole.iterdir()}
        touched = self._touched_by(partitions.typed(self.types())) if self._parts else {}
        for entry in path.iterdir() if path.exists() else ():
            if entry.name.startswith(".sparkdq-") or entry.suffix == ".crc":
                continue
            if entry.name in own:
                # An earlier load with the same id may have had other partitions too.
                others = touched[str(entry)] if str(entry) in touched else self._read([str(entry)]).frame
                if others.select(pl.len()).collect().item():
                    others.sink_parquet(whole / f"part-{os.urandom(16).hex()}.parquet")
            elif (rest := touched.get(str(entry))) is not None:
                # Even with no rows left, the file remembers its load, so that a late retry adds nothing.
                rest.sink_parquet(whole / entry.name, metadata=load_footer(entry))
            elif entry.is_dir():
                shutil.copytree(entry, whole / entry.name)
            else:
                _link(entry, whole / entry.name)
        renaming.replace(whole, path)

    def held_rows(self) -> pl.LazyFrame | None:
        files = [part for part in self._parts if Path(part).match(held_file("*"))]
        return self._read(files).frame if files else None

    def remove_held(self, mark: str) -> None:
        if not self._target.is_url:
            if (file := self._target.path / held_file(mark)).exists():
                with self.locked():
                    file.unlink(missing_ok=True)
        elif any(part.endswith(f"/{held_file(mark)}") for part in self._parts):
            bucket, key = self._in_store
            bucket.delete(f"{key}/{held_file(mark)}".lstrip("/"))

    @contextmanager
    def locked(self, seen: loads.Seen | None = None) -> Iterator[FolderOutput]:
        """The folder as it is now, which no other run on this machine changes during the block. A store has no lock."""
        with _lock(None if self._target.is_url else self._target.path.parent):
            now = FolderOutput(self._target)
            if seen and seen != now.seen():
                raise loads.MovedError
            yield now

    def _touched_by(self, partitions: Partitions) -> dict[str, pl.LazyFrame]:
        """The files with rows in these partitions, and the other rows of each."""
        touched = {}
        for part in self._parts:
            rows = self._read([part]).frame
            if set(partitions.values.columns) <= set(schema := rows.collect_schema()):
                rows = rows.cast(
                    {name: dtype for name, dtype in partitions.values.schema.items() if schema[name] != dtype}
                )
                if partitions.any_in(rows):
                    touched[part] = rows.filter(~partitions.holds_row)
        return touched

    def _read(self, parts: Sequence[str]) -> Source:
        if self._target.is_url:
            return Source(pl.concat(map(self._scan, parts), how="diagonal_relaxed"), {"format": "parquet"})
        return read_parquet(self._target.path, [*map(Path, parts)])

    def _scan(self, part: str) -> pl.LazyFrame:
        return pl.scan_parquet(part, glob=False, hive_partitioning=False, **self._scan_options)

    @cached_property
    def _parts(self) -> dict[str, object]:
        """Each file's address, and what tells it from another of the same name."""
        if self._target.is_url:
            bucket, key = self._in_store
            return {
                bucket.url_of(name): each for name, each in bucket.listing(key).items() if name.endswith(".parquet")
            }
        parts: dict[str, object] = {}
        for file in sorted(self._target.path.glob("[!._]*.parquet")):
            with suppress(FileNotFoundError):
                parts[str(file)] = file.stat().st_mtime_ns
        return parts

    @cached_property
    def _records(self) -> dict[str, loads.Record]:
        footers = {each: pl.read_parquet_metadata(each, **self._scan_options) for each in self._parts}
        return {part: loads.Record.parse(each[loads.KEY]) for part, each in footers.items() if loads.KEY in each}

    @cached_property
    def _in_store(self) -> tuple[Bucket, str]:
        return locate(self._target.name)

    @property
    def _scan_options(self) -> dict[str, Any]:
        return self._in_store[0].scan_options if self._target.is_url else {}


def held_file(mark: str) -> str:
    return f"held-{mark}.parquet"


def load_footer(file: Path) -> dict[str, str]:
    """What a file must go on saying of its load when rows are taken out of it."""
    footer = pl.read_parquet_metadata(file)
    if loads.KEY not in footer:
        return {}
    rows = footer.get(loads.ROWS) or pl.scan_parquet(file, glob=False).select(pl.len()).collect().item()
    return {loads.KEY: footer[loads.KEY], loads.ROWS: str(rows)}


def _link(file: Path, name: Path) -> None:
    try:
        os.link(file, name)
    except OSError:  # Some file systems have no hard links.
        shutil.copy2(file, name)


@contextmanager
def _lock(folder: Path | None) -> Iterator[None]:
    """It ends with its process, so a killed run leaves none behind."""
    if folder is None or sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
