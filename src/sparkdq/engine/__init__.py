"""Run a suite, and give its results."""

from sparkdq.core import ValidationSummary
from sparkdq.engine.batch import BatchDQEngine, validate
from sparkdq.engine.linting import lint
from sparkdq.engine.result import BatchValidationResult

__all__ = ["BatchDQEngine", "BatchValidationResult", "ValidationSummary", "lint", "validate"]
