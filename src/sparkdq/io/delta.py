"""The latest version of a Delta table."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from sparkdq.exceptions import DataAccessError, needs_extra
from sparkdq.io.source import Source


def read_delta(folder: Path) -> Source:
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise DataAccessError(needs_extra("reading Delta", "delta")) from None
    try:
        # One version serves every pass, whatever is written meanwhile.
        table = DeltaTable(folder.absolute())
        frame = pl.scan_delta(table)
        frame.collect_schema()
    except (DeltaError, pl.exceptions.PolarsError) as error:
        raise DataAccessError(f"it cannot be read as a Delta table: {str(error).splitlines()[0]}") from None
    return Source(frame, description={"format": "delta", "version": table.version()})
