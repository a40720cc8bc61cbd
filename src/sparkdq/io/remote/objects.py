"""Copy what an S3 URL names into a temporary folder, so that it is read exactly as local files are."""

from __future__ import annotations

import glob
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from sparkdq.exceptions import DataAccessError, needs_extra
from sparkdq.io.remote.store import Bucket, delta_log, locate
from sparkdq.io.scratch import scratch_folder

_DOWNLOADS_AT_ONCE = 8


@contextmanager
def mirrored(url: str) -> Iterator[Path]:
    """The local path that stands for an object, a prefix or a glob. The copy lasts until the process ends."""
    bucket, key = locate(url)
    root = scratch_folder()
    if key and not url.endswith("/") and bucket.exists(key):
        keys = [key]
    elif not (keys := bucket.keys(key) or _matches(bucket, key)):
        raise DataAccessError("no such object or prefix" if key == glob.escape(key) else "no object matches it")
    if commits := delta_log(keys, key):
        _download(bucket, commits, root)
        # The table's folder also holds the files of all its earlier versions.
        live = {f"{key}/{name}".lstrip("/") for name in _delta_files(root / key)}
        keys = sorted(live | {each for each in keys if PurePosixPath(each).match("deletion_vector_*.bin")})
    _download(bucket, keys, root)
    try:
        yield root / key
    except DataAccessError as error:
        error.args = (str(error).replace(str(root), f"s3://{bucket.name}"),)
        raise


def _matches(bucket: Bucket, pattern: str) -> list[str]:
    parts = pattern.split("/")
    fixed = list(takewhile(lambda part: part == glob.escape(part), parts))
    if fixed == parts:
        return []
    return [key for key in bucket.keys("/".join(fixed)) if _is_within(key.split("/"), parts)]


def _is_within(names: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether a key, or a folder that holds it, fits a glob."""
    if not (names and pattern):
        return not pattern
    if pattern[0] == "**":
        return any(_is_within(names[skipped:], pattern[1:]) for skipped in range(len(names)))
    return fnmatchcase(names[0], pattern[0]) and _is_within(names[1:], pattern[1:])


def _delta_files(table: Path) -> list[str]:
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise DataAccessError(needs_extra("a Delta table", "delta")) from None
    try:
        return [unquote(path) for path in DeltaTable(table).get_add_actions().column("path").to_pylist()]
    except DeltaError:
        raise DataAccessError("its Delta log cannot be read") from None


def _download(bucket: Bucket, keys: Iterable[str], root: Path) -> None:
    def fetch(key: str) -> None:
        if key.startswith("/") or {"..", ""} & set(key.split("/")):
            raise DataAccessError(f'"{key}" is not a plain key in the bucket')
        (root / key).parent.mkdir(parents=True, exist_ok=True)
        bucket.download(key, root / key)

    pool = ThreadPoolExecutor(_DOWNLOADS_AT_ONCE)
    try:
        list(pool.map(fetch, keys))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
