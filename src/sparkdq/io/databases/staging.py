"""A query's rows, fetched once into temporary Parquet."""

from __future__ import annotations

from typing import Any

import polars as pl

from sparkdq.io.scratch import scratch_folder


def stage(batches: Any) -> pl.LazyFrame:
    """The rows of an Arrow reader."""
    import pyarrow.parquet as pq

    path = scratch_folder() / "rows.parquet"
    with pq.ParquetWriter(path, batches.schema, store_schema=False) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)
