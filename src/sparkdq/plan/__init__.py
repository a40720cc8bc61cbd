"""The few shapes of work that all checks reduce to, and how they are fused into passes."""

from sparkdq.plan.assessment import Assessment
from sparkdq.plan.table import Table

__all__ = ["Assessment", "Table"]
