"""Bind a suite, run it, and give its results."""

from sparkdq.core import ValidationSummary
from sparkdq.engine.batch import BatchDQEngine, PreparedChecks, prepare, validate
from sparkdq.engine.loading import Loaded, load
from sparkdq.engine.result import BatchValidationResult

__all__ = [
    "BatchDQEngine",
    "BatchValidationResult",
    "Loaded",
    "PreparedChecks",
    "ValidationSummary",
    "load",
    "prepare",
    "validate",
]
