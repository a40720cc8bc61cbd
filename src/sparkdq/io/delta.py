"""One version of a Delta table, or some of its partitions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

import polars as pl

from sparkdq.exceptions import DataAccessError, needs_extra
from sparkdq.io.delta_files import data_files, scan_files
from sparkdq.io.remote.paths import DataPath, RemotePath
from sparkdq.io.source import Source
from sparkdq.io.table_formats import DELTA, LoggedTable, problem_with_delta_path
from sparkdq.locations import is_within, local_path

if TYPE_CHECKING:
    from deltalake import DeltaTable

    from sparkdq.io.remote.objects import Listing
    from sparkdq.io.remote.store import Bucket


def read_delta(
    root: str, inside: Sequence[str] = (), listing: Listing | None = None, as_of: str | None = None
) -> Source:
    """Open a Delta table. `inside` is a path or a glob below its root, which must name whole partitions.

    With a `listing`, `root` is a path from the root of that listing's bucket.
    """
    with _opened(root, listing.bucket if listing else None) as table:
        if as_of is not None:
            _go_back(table, as_of)
        condition = _partition_filter(table, root, inside) if inside else None
        files = {
            name: _stored_file(listing, root, name) if listing else _local_file(root, name)
            for name in _live_files(table, inside)
        }
        # One version serves every pass, whatever is written meanwhile.
        frame = scan_files(table, files)
        frame = frame if condition is None else frame.filter(condition)
    addresses = {str(path) if listing else f"{root}/{name}": path for name, path in files.items()}
    description = {"format": "delta", "version": table.version()}
    return Source(frame, description, files=addresses, data_files=data_files(table, files))


def _go_back(table: DeltaTable, version: str) -> None:
    if not version.isdecimal() or int(version) > table.version():
        raise DataAccessError(f'it has no version "{version}". Its latest is {table.version()}')
    table.load_as_version(int(version))


def _local_file(root: str, name: str) -> Path:
    """The path of a data file that the log names, by a relative path or, in a shallow clone, by a URL."""
    path = Path(local_path(name) or name) if name.startswith("file:") else Path(root, name)
    if not path.is_file():
        raise _missing(name)
    return path


def _stored_file(listing: Listing, root: str, name: str) -> DataPath:
    bucket = listing.bucket
    if "://" in name and not name.startswith(f"{bucket.url}/"):
        raise DataAccessError("its log lists data files outside its bucket. Read it with Spark, and give the frame")
    key = name.removeprefix(f"{bucket.url}/") if "://" in name else f"{root}/{name}".lstrip("/")
    # A commit may have come after the listing.
    if (version := listing.versions.get(key) or bucket.stat(key)) is None:
        raise _missing(name)
    return RemotePath(bucket, key, version)


def _missing(name: str) -> DataAccessError:
    return DataAccessError(f"its log lists the data file {name}, which is missing")


def _live_files(table: DeltaTable, inside: Sequence[str]) -> list[str]:
    paths = map(unquote, table.get_add_actions().column("path").to_pylist())
    return [path for path in paths if is_within(path.split("/"), inside)]


@contextmanager
def _opened(root: str, bucket: Bucket | None = None) -> Iterator[DeltaTable]:
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise DataAccessError(needs_extra("reading Delta", "delta")) from None
    if problem := problem_with_delta_path(root):
        raise DataAccessError(problem)
    try:
        yield (
            DeltaTable(bucket.table_url(root.lstrip("/")), storage_options=bucket.options)
            if bucket
            else DeltaTable(root)
        )
    except (DeltaError, pl.exceptions.PolarsError, OSError) as error:
        if bucket and (cause := bucket.failed_request(error)):
            raise DataAccessError(cause) from None
        if isinstance(error, OSError):
            raise
        raise DataAccessError(f"it cannot be read as a Delta table: {str(error).splitlines()[0]}") from None


def _partition_filter(table: DeltaTable, root: str, inside: Sequence[str]) -> pl.Expr:
    """The condition on partition columns that keeps exactly the rows of the live files that the path names."""
    keys = table.metadata().partition_columns
    files = pl.DataFrame(table.get_add_actions(flatten=True))
    paths = [unquote(path).split("/") for path in files["path"]]
    named = pl.Series([is_within(path, inside) for path in paths], dtype=pl.Boolean)
    if named.all():
        return pl.lit(True)
    partitions = pl.DataFrame({key: files[f"partition.{key}"] for key in keys}, height=files.height)
    tests = (pl.col(each.name).is_in(each.filter(named).unique().implode(), nulls_equal=True) for each in partitions)
    condition = pl.all_horizontal(pl.lit(True), *tests)
    # A writer is free to put a partition's files in any folder.
    has_folders = all([name.partition("=")[0] for name in path[:-1]] == keys for path in paths)
    if not (keys and has_folders and partitions.select(condition).to_series().equals(named, check_names=False)):
        raise LoggedTable(root, DELTA).refusal()
    return condition
