"""Keep the counts and measures of runs: a folder with one Parquet file for each."""

from sparkdq.history.entries import Entry
from sparkdq.history.store import History

__all__ = ["Entry", "History"]
