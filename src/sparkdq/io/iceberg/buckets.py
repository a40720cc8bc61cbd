"""With no catalog to give credentials, PyIceberg reads a bucket through the client that serves every other format."""

from __future__ import annotations

import io

from pyiceberg.io import FileIO, InputFile, InputStream, OutputFile

from sparkdq.exceptions import DataAccessError
from sparkdq.io.remote.store import Bucket
from sparkdq.locations import Location


class BucketIO(FileIO):
    """Reads metadata and delete files, each whole. Polars scans the data files."""

    def __init__(self, bucket: Bucket) -> None:
        super().__init__()
        self.bucket = bucket

    def new_input(self, location: str) -> InputFile:
        there, own = Location.of(location), Location.of(self.bucket.url)
        if (there.scheme, there.host) != (own.scheme, own.host):
            raise DataAccessError("its metadata names a file in another bucket. Read it through its catalog")
        return _Object(location, self.bucket, "/".join(there.parts[1:]))

    def new_output(self, location: str) -> OutputFile:
        raise io.UnsupportedOperation

    def delete(self, location: str | InputFile | OutputFile) -> None:
        raise io.UnsupportedOperation


class _Object(InputFile):
    def __init__(self, location: str, bucket: Bucket, key: str) -> None:
        super().__init__(location)
        self._bucket, self._key = bucket, key

    def __len__(self) -> int:
        return version.size if (version := self._bucket.stat(self._key)) else 0

    def exists(self) -> bool:
        return self._bucket.exists(self._key)

    def open(self, seekable: bool = True) -> InputStream:
        return io.BytesIO(self._bucket.read(self._key))
