"""What a check is, and what it gives back."""

from sparkdq.core.base import (
    BaseAggregateCheck,
    BaseCheck,
    BaseRowCheck,
    IntegrityCheckMixin,
    ObservableAggregateCheck,
    ReferenceDatasetDict,
)
from sparkdq.core.config import BaseAggregateCheckConfig, BaseCheckConfig, BaseRowCheckConfig
from sparkdq.core.declarative import AggregateCheck, ConditionCheck, RowCheck, ValueCheck
from sparkdq.core.results import AggregateCheckResult, AggregateEvaluationResult, ValidationSummary
from sparkdq.core.severity import Severity
from sparkdq.plan import Assessment, Table
from sparkdq.sql import Expr, sql

__all__ = [
    "AggregateCheck",
    "AggregateCheckResult",
    "AggregateEvaluationResult",
    "Assessment",
    "BaseAggregateCheck",
    "BaseAggregateCheckConfig",
    "BaseCheck",
    "BaseCheckConfig",
    "BaseRowCheck",
    "BaseRowCheckConfig",
    "ConditionCheck",
    "Expr",
    "IntegrityCheckMixin",
    "ObservableAggregateCheck",
    "ReferenceDatasetDict",
    "RowCheck",
    "Severity",
    "Table",
    "ValidationSummary",
    "ValueCheck",
    "sql",
]
