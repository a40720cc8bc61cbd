"""Show a run's outcome, a history or a profile."""

from sparkdq.reports.model import Cause, CheckReport, Report, TopValue

__all__ = ["Cause", "CheckReport", "Report", "TopValue"]
