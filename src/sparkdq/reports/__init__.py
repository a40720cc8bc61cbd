"""Show a run's outcome."""

from sparkdq.reports.model import CheckReport, Report, TopValue

__all__ = ["CheckReport", "Report", "TopValue"]
