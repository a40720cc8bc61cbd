"""With no catalog to give credentials, PyIceberg reads a bucket through the client that serves every other format."""

from __future__ import annotations

import io
from dataclasses import replace
from typing import Any

import polars as pl
from polars._plr import PyLazyFrame
from polars.io.cloud._utils import NoPickleOption
from polars.io.iceberg._dataset import IcebergScanResolver, IcebergScanTableSerializer, IcebergTableWrap
from pyiceberg.io import FileIO, InputFile, InputStream, OutputFile
from pyiceberg.table import FileScanTask, Table

from sparkdq.exceptions import DataAccessError
from sparkdq.io.remote.store import Bucket
from sparkdq.locations import Location


class BucketIO(FileIO):
    """Reads metadata and delete files, each whole. Polars scans the data files."""

    def __init__(self, bucket: Bucket) -> None:
        super().__init__()
        self.bucket = bucket

    def scan(self, table: Table, tasks: list[FileScanTask]) -> pl.LazyFrame:
        """Every row of these data files."""
        resolver = _Resolver(
            table=IcebergTableWrap(
                table_=NoPickleOption(table),
                table_descriptor_=None,
                serializer=IcebergScanTableSerializer(),
                iceberg_storage_properties=None,
            ),
            snapshot_id=None,
            from_snapshot_id_exclusive=None,
            to_snapshot_id_inclusive=None,
            reader_override="native",
            use_metadata_statistics=False,
            fast_deletion_count=False,
            use_pyiceberg_filter=False,
            file_tasks=tasks,
        )
        resolver.scan_options = self.bucket.scan_options
        return pl.LazyFrame._from_pyldf(PyLazyFrame.new_from_dataset_object(resolver))

    def new_input(self, location: str) -> InputFile:
        there, own = Location.of(location), Location.of(self.bucket.url)
        if (there.scheme, there.host) != (own.scheme, own.host):
            raise DataAccessError("its metadata names a file in another bucket. Read it through its catalog")
        return _Object(location, self.bucket, "/".join(there.parts[1:]))

    def new_output(self, location: str) -> OutputFile:
        raise io.UnsupportedOperation

    def delete(self, location: str | InputFile | OutputFile) -> None:
        raise io.UnsupportedOperation


class _Resolver(IcebergScanResolver):
    """Polars' own scan of a table takes only fixed keys, which may expire before a query runs."""

    scan_options: dict[str, Any]

    def _to_dataset_scan_impl(self, **query: Any) -> Any:
        planned = super()._to_dataset_scan_impl(**query)
        return planned and replace(planned, **self.scan_options)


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
