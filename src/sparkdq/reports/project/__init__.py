"""Show the outcome of a project's run."""

from sparkdq.reports.project.model import ProjectReport, TableReport, UnrunTable

__all__ = ["ProjectReport", "TableReport", "UnrunTable"]
