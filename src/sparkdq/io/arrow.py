"""Arrow IPC, as a file (Feather) or as a stream."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from sparkdq.exceptions import DataAccessError
from sparkdq.io.source import Source


def read_arrow(path: Path) -> Source:
    with path.open("rb") as stream:
        is_file = stream.read(6) == b"ARROW1"
    try:
        # A stream has no index to scan by.
        frame = pl.scan_ipc(path, glob=False, hive_partitioning=False) if is_file else pl.read_ipc_stream(path).lazy()
        frame.collect_schema()
    except (pl.exceptions.PolarsError, OSError):
        raise DataAccessError("it is not Arrow IPC, or is damaged or cut short") from None
    return Source(frame, description={"format": "arrow", "files": 1})
