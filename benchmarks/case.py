"""What a contender is given, and what it gives back."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Keys: "rows", "failed", "warned", a row check's id (its failed rows), an aggregate check's id (whether it
# passed), "samples/<id>" (sample rows given), "collected" (failed rows in memory) and "written/<folder>" (rows found
# there afterwards). A whole command also gives its own "seconds", and its peak "megabytes".
Counts = dict[str, float]
SAMPLES = 5
KEYS = range(59_999, 6_000_000, 59_999)  # 100 order keys, from all over the table at scale 1. Most are unknown.


def totals(counts: Iterable[tuple[str, int]]) -> Counts:
    """Adds up the counts that share a key, for a peer that needs several rules for one of our checks."""
    found: Counter[str] = Counter()
    for key, count in counts:
        found[key] += count
    return dict(found)


@dataclass(frozen=True)
class Case:
    data: Path  # Holds the Parquet folders `lineitem` and `orders`, or a server's `url`, or is a CSV or DuckDB file.
    output: Path  # Empty before every run.
    checks: list[dict[str, Any]]
    in_memory: bool

    def has(self, check_id: str) -> bool:
        return any(check["check-id"] == check_id for check in self.checks)
