"""The two places where a history can be. Their errors give the cause alone."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from sparkdq.exceptions import DataAccessError
from sparkdq.files import replace_file
from sparkdq.io.remote.store import locate


class LocalFolder:
    def __init__(self, path: str) -> None:
        if "://" in path or not path:
            raise DataAccessError("a history is a local folder, or a folder in s3://, gs://, az:// or abfss://.")
        self._path = Path(path).expanduser().absolute()

    def names(self) -> list[str]:
        with _explained():
            try:
                return os.listdir(self._path)  # noqa: PTH208  A Path for each of many files is slow.
            except FileNotFoundError:
                return []

    def read(self, name: str) -> bytes:
        with _explained():
            return (self._path / name).read_bytes()

    def read_all(self, names: Sequence[str]) -> list[bytes]:
        return list(map(self.read, names))

    def write(self, name: str, content: bytes) -> None:
        with _explained():
            self._path.mkdir(parents=True, exist_ok=True)
            replace_file(self._path / name, content)


class BucketFolder:
    def __init__(self, url: str) -> None:
        self._bucket, folder = locate(url)
        self._prefix = folder and f"{folder}/"

    def names(self) -> list[str]:
        return [key.removeprefix(self._prefix) for key in self._bucket.keys(self._prefix.rstrip("/"))]

    def read(self, name: str) -> bytes:
        return self._bucket.read(self._prefix + name)

    def read_all(self, names: Sequence[str]) -> list[bytes]:
        with ThreadPoolExecutor(16) as pool:
            return list(pool.map(self.read, names))

    def write(self, name: str, content: bytes) -> None:
        self._bucket.write(self._prefix + name, content)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataAccessError(str(error.strerror).lower()) from None
