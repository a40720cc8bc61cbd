"""What a contender is given, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Keys: "rows", "failed", "warned", a row check's id (its failed rows), an aggregate check's id (whether it
# passed), and "written/<folder>" (rows found there afterwards).
Counts = dict[str, int]


@dataclass(frozen=True)
class Case:
    data: Path  # Holds the Parquet folders `lineitem` and `orders`, or is `lineitem` as CSV.
    output: Path  # Empty before every run.
    checks: list[dict[str, Any]]
    in_memory: bool

    def has(self, check_id: str) -> bool:
        return any(check["check-id"] == check_id for check in self.checks)
