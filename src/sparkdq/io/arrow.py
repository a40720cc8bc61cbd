"""Arrow IPC, as a file (Feather) or as a stream."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from sparkdq.exceptions import DataAccessError
from sparkdq.io import pyarrow_scan
from sparkdq.io.pandas_index import with_range_index
from sparkdq.io.source import Source

_DAMAGED = "it is not Arrow IPC, or is damaged or cut short"
# pandas' metadata, as it lies in a serialized schema. Only pyarrow, an extra, would look it up by its key.
_PANDAS_METADATA = re.compile(rb'\{"index_columns": [^\x00]*')


def read_arrow(path: Path) -> Source:
    with path.open("rb") as stream:
        is_file = stream.read(6) == b"ARROW1"
    frame = _scan_unusual_types(path, is_file) if pyarrow_scan.has_pyarrow() else None
    frame = _scan(path, is_file) if frame is None else frame
    if metadata := _PANDAS_METADATA.search(_serialized_schema(path, is_file)):
        frame = with_range_index(frame, metadata[0])
    return Source(frame, description={"format": "arrow", "files": 1})


def _scan(path: Path, is_file: bool) -> pl.LazyFrame:
    schema = _serialized_schema(path, is_file)
    if b"arrow.uuid" in schema or pyarrow_scan.has_offset_zone(schema):
        pyarrow_scan.require_pyarrow("a UUID, or a time zone that is an offset,")
    try:
        # A stream has no index to scan by.
        frame = pl.scan_ipc(path, glob=False, hive_partitioning=False) if is_file else pl.read_ipc_stream(path).lazy()
        frame.collect_schema()
    except pl.exceptions.PanicException:
        pyarrow_scan.require_pyarrow("one of its types")
        raise DataAccessError("the embedded engine cannot read one of its types") from None
    except (pl.exceptions.PolarsError, OSError):
        raise DataAccessError(_DAMAGED) from None
    return frame


def _serialized_schema(path: Path, is_file: bool) -> bytes:
    """The first message, which follows a marker and its own length."""
    with path.open("rb") as stream:
        stream.seek(12 if is_file else 4)
        return stream.read(min(int.from_bytes(stream.read(4), "little"), 1 << 24))


def _scan_unusual_types(path: Path, is_file: bool) -> pl.LazyFrame | None:
    """None if Polars reads every column by itself."""
    import pyarrow as pa

    from sparkdq.backends.polars.arrow_values import is_opaque, needs_conversion

    open_reader = pa.ipc.open_file if is_file else pa.ipc.open_stream
    pyarrow_scan.register_pandas_types(_serialized_schema(path, is_file))
    try:
        with pa.OSFile(str(path)) as stream:
            schema = open_reader(stream).schema
    except (pa.ArrowException, OSError):
        return None
    if not any(is_opaque(type) or needs_conversion(type) for type in schema.types):
        return None

    def read(_: list[str]) -> Iterator[Any]:
        with pa.OSFile(str(path)) as stream:
            reader = open_reader(stream)
            yield from map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader

    return pyarrow_scan.scan_batches(path.name, schema, read)
