"""A query's rows, fetched once into temporary Parquet."""

from __future__ import annotations

from typing import Any

import polars as pl
import pyarrow.parquet as pq

from sparkdq.io.scratch import scratch_folder


def stage(cursor: Any, query: str) -> pl.LazyFrame:
    cursor.execute(query)
    batches, path = cursor.fetch_record_batch(), scratch_folder() / "rows.parquet"
    with pq.ParquetWriter(path, batches.schema, store_schema=False) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)
