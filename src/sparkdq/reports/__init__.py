"""Show a run's outcome, a history or a profile."""

from sparkdq.reports.cause import Cause
from sparkdq.reports.model import CheckReport, Report, TopValue

__all__ = ["Cause", "CheckReport", "Report", "TopValue"]
