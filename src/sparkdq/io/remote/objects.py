"""The objects that a URL names, chosen by the rules for local files, and copies of those that need one."""

from __future__ import annotations

import glob
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from sparkdq.exceptions import DataAccessError, errors_within
from sparkdq.io.discovery import is_hidden, live_files, without_history
from sparkdq.io.remote.paths import RemotePath, scan_parquet
from sparkdq.io.remote.store import Bucket, DeniedError, Version, is_on_web, locate
from sparkdq.io.scratch import scratch_folder
from sparkdq.io.table_formats import STREAM_SINK, HasMarker, TableFormat, committed_by_stream
from sparkdq.locations import before_glob, is_within
from sparkdq.snapshot import FileId, Snapshot

_DOWNLOADS_AT_ONCE = 8


@dataclass(frozen=True)
class Listing:
    """What there was at a URL when it was opened."""

    bucket: Bucket
    key: str
    """That of an object or a prefix, or a glob."""
    folder: str | None
    """The prefix that was listed. None for a single object."""
    versions: Mapping[str, Version]

    @staticmethod
    def of(url: str) -> Listing:
        bucket, key = locate(url)
        if is_on_web(url):
            return Listing(bucket, key, None, {key: bucket.probe()})
        if key and not url.endswith("/") and (found := bucket.stat(key)):
            return Listing(bucket, key, None, {key: found})
        if versions := bucket.listing(key):
            return Listing(bucket, key, key, versions)
        folder = "/".join(before_glob(key.split("/")))
        return Listing(bucket, key, folder, {} if folder == key else bucket.listing(folder))

    @property
    def address(self) -> str:
        return self.bucket.url_of(self.key)

    @property
    def root(self) -> Path:
        """The folder below which `key=value` names are partitions, as a path from the bucket's root."""
        return Path("/", self.key).parent if self.folder is None else Path("/", self.folder)

    @cached_property
    def has_marker(self) -> HasMarker:
        return markers_in(self.bucket, self.folder, self.versions) if self.bucket.can_list else lambda *_: False

    @cached_property
    def matches(self) -> list[RemotePath]:
        pattern = self.key.split("/") if self.key else []
        found = (key for key in self.versions if is_within(key.split("/"), pattern))
        return [RemotePath(self.bucket, key, self.versions[key]) for key in found]

    def data_files(self) -> list[RemotePath]:
        """Those that a reader takes, in the order that local files have."""
        if not self.matches:
            is_glob = self.key != glob.escape(self.key)
            raise DataAccessError("no object matches it" if is_glob else "no such object or prefix")
        found, root = {each.resolve(): each for each in self.matches}, self.root
        paths = sorted(found)
        if self.folder is not None:
            paths = without_history(
                [each for each in paths if not any(map(is_hidden, each.relative_to(root).parts))], root
            )
        live = live_files({each: each for each in paths}, Path("/", self.key), self.has_marker, self._committed)
        return [found[each] for each in live]

    def snapshot(self, files: Sequence[RemotePath], *, may_change: bool = True) -> Snapshot:
        """Polars cannot ask for one version of an object, so the versions are looked at again after each query."""
        address, keys = self.address, [each.key for each in files] if may_change else []

        def ids(versions: Mapping[str, Version]) -> list[FileId]:
            return [
                FileId(self.bucket.url_of(key), versions[key].size, versions[key]) for key in keys if key in versions
            ]

        def list_again() -> list[FileId]:
            with errors_within(address):
                return ids(self._versions_now()) if keys else []

        why = partial(_why_unreadable, self.bucket, address, files)
        return Snapshot([address], files=ids(self.versions), list_again=list_again, why_unreadable=why)

    def _versions_now(self) -> Mapping[str, Version]:
        if self.folder is not None:
            return self.bucket.entries(self.folder)
        found = self.bucket.stat(self.key) if self.bucket.can_list else self.bucket.probe()
        return {self.key: found} if found else {}

    def _committed(self, root: str) -> set[Path]:
        log = self.bucket.listing(f"{root}/{STREAM_SINK.marker}".lstrip("/"))
        with copied([RemotePath(self.bucket, *each) for each in log.items()]) as copy_of:
            return {
                Path("/", each.relative_to(copy_of.root))
                for each in committed_by_stream(str(copy_of(Path(root or "/"))))
            }


def _why_unreadable(bucket: Bucket, address: str, files: Sequence[RemotePath], error: BaseException) -> str | None:
    from sparkdq.backends.polars.unreadable import first_unreadable

    if cause := bucket.failed_request(error):
        return f"{address}: {cause.rstrip('.')}"
    by_url = {str(each): each for each in files}
    return first_unreadable(by_url, lambda url: scan_parquet([by_url[url]]))


@dataclass(frozen=True)
class Copies:
    """Gives the local path for a path from the bucket's root."""

    root: Path

    def __call__(self, path: Path) -> Path:
        return self.root.joinpath(*path.parts[1:])


@contextmanager
def copied(files: Sequence[RemotePath]) -> Iterator[Copies]:
    """Download objects of one store, each in its listed version. Errors in the block name them by their URLs."""
    copy_of = Copies(scratch_folder())

    def fetch(file: RemotePath) -> None:
        if ".." in file.resolve().parts:
            raise DataAccessError(f'"{file.key}" is not a plain key in the bucket')
        (copy := copy_of(file.resolve())).parent.mkdir(parents=True, exist_ok=True)
        file.bucket.download(file.key, copy, file.version.etag)

    pool = ThreadPoolExecutor(_DOWNLOADS_AT_ONCE)
    try:
        list(pool.map(fetch, files))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    try:
        yield copy_of
    except DataAccessError as error:
        for file in files[:1]:
            above = file.bucket.url if file.key else file.bucket.url.rpartition("/")[0]
            error.args = (str(error).replace(str(copy_of.root), above),)
        raise


def markers_in(bucket: Bucket, listed: str | None = None, keys: Iterable[str] = ()) -> HasMarker:
    """Looks for tables' markers in a bucket. Below the folder `listed`, whose keys are given, that takes no request."""
    known = sorted(keys)

    def keys_below(prefix: str) -> list[str]:
        if listed is not None and (not listed or prefix.startswith(f"{listed}/")):
            return known[bisect_left(known, f"{prefix}/") : bisect_left(known, f"{prefix}0")]  # 0 follows the slash.
        try:
            return bucket.keys(prefix)
        except DeniedError:  # A role may list just its own prefix.
            return []

    @cache
    def has_marker(folder: str, format: TableFormat) -> bool:
        marker = f"{folder}/{format.marker}".lstrip("/").split("/")
        prefix = f"{folder}/{format.marker.partition('/')[0]}".lstrip("/")
        return any(is_within(key.split("/"), marker) for key in keys_below(prefix))

    return has_marker
