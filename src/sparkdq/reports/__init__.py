"""Show a run's outcome, a history or a profile."""

from sparkdq.reports.model import CheckReport, Report, TopValue

__all__ = ["CheckReport", "Report", "TopValue"]
