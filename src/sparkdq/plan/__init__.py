"""The few shapes of work that all checks reduce to, and how they are fused into passes."""

from sparkdq.plan.assessment import GROUP_SIZE, Assessment, rows_where
from sparkdq.plan.table import Table

__all__ = ["GROUP_SIZE", "Assessment", "Table", "rows_where"]
