"""What Polars knows of a scan without running it."""

from __future__ import annotations

import re

import polars as pl


def estimated_rows(scan: pl.LazyFrame) -> int | None:
    """From the footer that it has read to find the schema. A scan that was given its schema has no estimate."""
    estimate = re.search(r"ESTIMATED ROWS: (\d+)\s*\Z", scan.explain(optimized=False))
    return int(estimate[1]) if estimate else None
