"""An object that is read where it is. It has what the readers use of a local `Path`, so they serve both."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, TypeAlias, cast

from sparkdq.exceptions import DataAccessError, describe_without_values
from sparkdq.io.remote.store import Bucket, Version

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class RemotePath:
    bucket: Bucket = field(repr=False)
    key: str
    version: Version
    """The one that was listed. `open` reads no other."""

    def __str__(self) -> str:
        return self.bucket.url_of(self.key)

    @property
    def name(self) -> str:
        return self.resolve().name

    @property
    def suffix(self) -> str:
        return self.resolve().suffix

    def resolve(self) -> Path:
        """Its path from the bucket's root."""
        return Path("/", self.key or self.bucket.file_name)

    def relative_to(self, folder: Path) -> PurePosixPath:
        return PurePosixPath(self.resolve().relative_to(folder).as_posix())

    def open(self, mode: Literal["rb"] = "rb", buffering: int = -1) -> BinaryIO:
        """Each read of the stream is a request for that range."""
        return cast("BinaryIO", _Ranges(self) if buffering == 0 else io.BufferedReader(_Ranges(self)))


DataPath: TypeAlias = Path | RemotePath


def size_of(path: DataPath) -> int:
    return path.version.size if isinstance(path, RemotePath) else path.stat().st_size


def scan_parquet(
    paths: Sequence[DataPath], schema: pl.Schema | None = None, path_column: str | None = None
) -> pl.LazyFrame:
    """Polars' scan of files that are all local, or all in one store."""
    import polars as pl

    options: dict[str, Any] = {
        "schema": schema,
        "glob": False,
        "hive_partitioning": False,
        "include_file_paths": path_column,
    }
    if not isinstance(first := paths[0], RemotePath):
        return pl.scan_parquet(cast("list[Path]", list(paths)), **options)
    _ask_for_short_footers()
    urls = [str(each) for each in paths] if first.key else [first.bucket.provider.url]
    rows = pl.scan_parquet(urls, **options, **first.bucket.scan_options)
    return _concealed(rows, first.bucket) if first.bucket.provider.signs_urls else rows


@cache
def _ask_for_short_footers() -> None:
    """Polars takes a file's last 256 KiB in hope of its footer: most of a small file. It has no option for one scan."""
    import polars as pl

    os.environ.setdefault("POLARS_CLOUD_FOOTER_READ_SIZE", str(16 << 10))
    pl.Config.reload_env_vars()


def _concealed(rows: pl.LazyFrame, bucket: Bucket) -> pl.LazyFrame:
    """The same scan, out of sight: Polars quotes a URL with its signature in its plans and in its errors."""
    import polars as pl
    from polars.io.plugins import register_io_source

    def batches(
        names: list[str] | None, predicate: pl.Expr | None, limit: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        wanted = rows.slice(0, limit)
        wanted = wanted if predicate is None else wanted.filter(predicate)
        with without_signature():
            yield from (wanted if names is None else wanted.select(pl.selectors.by_name(names))).collect_batches()

    @contextmanager
    def without_signature() -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, OSError) as error:
            cause = bucket.failed_request(error) or f"it cannot be read: {describe_without_values(error)}"
            raise DataAccessError(f"{bucket.url}: {cause}") from None

    with without_signature():
        return register_io_source(batches, schema=rows.collect_schema(), is_pure=True)


class _Ranges(io.RawIOBase):
    def __init__(self, path: RemotePath) -> None:
        self._path, self._position = path, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._path.version.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        path, start = self._path, self._position
        if (end := min(start + len(buffer), path.version.size)) <= start:
            return 0
        buffer[: end - start] = path.bucket.read_range(path.key, start, end, path.version.etag)
        self._position = end
        return end - start
