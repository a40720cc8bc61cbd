"""Copy what an S3 URL names into a temporary folder, so that it is read exactly as local files are."""

from __future__ import annotations

import glob
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from sparkdq.exceptions import DataAccessError
from sparkdq.io.discovery import is_hidden
from sparkdq.io.remote.store import Bucket, locate
from sparkdq.io.scratch import scratch_folder
from sparkdq.io.table_formats import DELTA, STREAM_SINK, HasMarker, TableFormat, find_tables
from sparkdq.locations import before_glob, is_within

_DOWNLOADS_AT_ONCE = 8


@contextmanager
def mirrored(url: str) -> Iterator[tuple[Path, Callable[[Path], str]]]:
    """The local path that stands for an object, a prefix or a glob, and a function from a copy to its URL."""
    bucket, key = locate(url)
    root = scratch_folder()
    if key and not url.endswith("/") and (found := bucket.stat(key)):
        folder, listing = None, {key: found}
    elif listing := bucket.listing(key):
        folder = key
    else:
        folder = "/".join(before_glob(key.split("/")))
        listing = {} if folder == key else bucket.listing(folder)
    pattern = key.split("/") if key else []
    if not (keys := [each for each in listing if is_within(each.split("/"), pattern)]):
        raise DataAccessError("no such object or prefix" if key == glob.escape(key) else "no object matches it")
    has_marker = markers_in(bucket, folder, listing)
    for table in find_tables([f"/{each}" for each in keys if not is_hidden(each.rpartition("/")[2])], has_marker):
        table_key = table.root.lstrip("/")
        is_around = folder is not None and f"/{folder}/".startswith(f"{table.root}/")
        if not (table.format is STREAM_SINK or (table.format is DELTA and is_around)):
            raise table.refusal()
        _download(bucket, dict.fromkeys(bucket.keys(f"{table_key}/{table.format.marker}".lstrip("/"))), root)
        if table.format is DELTA:
            keys = _delta_keys(bucket, root, table_key, pattern)
            (root / str(folder)).mkdir(parents=True, exist_ok=True)
            break
    _download(bucket, {each: listing[each][1] if each in listing else None for each in keys}, root)
    try:
        yield root / key, lambda file: bucket.url_of(file.relative_to(root).as_posix())
    except DataAccessError as error:
        error.args = (str(error).replace(str(root), bucket.url),)
        raise


def markers_in(bucket: Bucket, listed: str | None = None, keys: Iterable[str] = ()) -> HasMarker:
    """Looks for tables' markers in a bucket. Below the folder `listed`, whose keys are given, that takes no request."""
    known = sorted(keys)

    def keys_below(prefix: str) -> list[str]:
        if listed is not None and (not listed or prefix.startswith(f"{listed}/")):
            return known[bisect_left(known, f"{prefix}/") : bisect_left(known, f"{prefix}0")]  # 0 follows the slash.
        try:
            return bucket.keys(prefix)
        except DataAccessError:  # A role may list just its own prefix.
            return []

    def has_marker(folder: str, format: TableFormat) -> bool:
        marker = f"{folder}/{format.marker}".lstrip("/").split("/")
        prefix = f"{folder}/{format.marker.partition('/')[0]}".lstrip("/")
        return any(is_within(key.split("/"), marker) for key in keys_below(prefix))

    return has_marker


def _delta_keys(bucket: Bucket, root: Path, table: str, pattern: Sequence[str]) -> list[str]:
    """The keys of a Delta table's live files and deletion vectors, without those of earlier versions."""
    from sparkdq.io.delta import live_files

    inside = pattern[len(PurePosixPath(table).parts) :]
    live = [f"{table}/{name}".lstrip("/") for name in live_files(str(root / table), inside)]
    return live + [each for each in bucket.keys(table) if PurePosixPath(each).match("deletion_vector_*.bin")]


def _download(bucket: Bucket, etags: Mapping[str, str | None], root: Path) -> None:
    """Each key in the version that was listed, where that is known."""

    def fetch(key: str) -> None:
        if key.startswith("/") or {"..", ""} & set(key.split("/")):
            raise DataAccessError(f'"{key}" is not a plain key in the bucket')
        (root / key).parent.mkdir(parents=True, exist_ok=True)
        bucket.download(key, root / key, etags[key])

    pool = ThreadPoolExecutor(_DOWNLOADS_AT_ONCE)
    try:
        list(pool.map(fetch, etags))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
