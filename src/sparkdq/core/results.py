"""The outcome of an aggregate check, and of a run."""

from __future__ import annotations

import datetime as dt
from dataclasses import asdict, dataclass, field
from typing import Any

from sparkdq.core.severity import Severity


@dataclass(frozen=True)
class AggregateEvaluationResult:
    """An aggregate check's verdict, and the metrics to report with it."""

    passed: bool
    metrics: dict[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, "metrics": self.metrics}


@dataclass(frozen=True)
class AggregateCheckResult:
    """An aggregate check's verdict and metrics, with its class name, id, severity and parameters."""

    check: str
    check_id: str
    severity: Severity
    parameters: dict[str, Any]
    result: AggregateEvaluationResult

    @property
    def passed(self) -> bool:
        return self.result.passed

    @property
    def metrics(self) -> dict[str, Any]:
        return self.result.metrics

    def to_dict(self) -> dict[str, Any]:
        return {
            "check": self.check,
            "check-id": self.check_id,
            "severity": self.severity.value,
            "parameters": self.parameters,
            "result": self.result.to_dict(),
        }


@dataclass(frozen=True)
class ValidationSummary:
    total_records: int
    passed_records: int
    failed_records: int
    warning_records: int
    """The passed rows that have a warning."""
    pass_rate: float
    timestamp: dt.datetime

    @property
    def all_passed(self) -> bool:
        """Whether there are rows, and all of them passed."""
        return self.total_records > 0 and self.passed_records == self.total_records

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"timestamp": self.timestamp.isoformat()}

    def __str__(self) -> str:
        return (
            f"Validation summary ({self.timestamp:%Y-%m-%d %H:%M:%S %Z})\n"
            f"Total records:  {self.total_records:,}\n"
            f"Passed records: {self.passed_records:,}\n"
            f"Failed records: {self.failed_records:,}\n"
            f"Warnings:       {self.warning_records:,}\n"
            f"Pass rate:      {percent(self.passed_records, self.total_records, digits=2)}"
        )


def percent(part: int, whole: int, digits: int = 1) -> str:
    """A share as a percentage. It is never rounded to 0% or to 100%."""
    step = 10**-digits
    share = 100 * part / whole if whole else 0
    if part and share < step:
        return f"<{step}%"
    return f"{share if part == whole else min(share, 100 - step):.{digits}f}%"
