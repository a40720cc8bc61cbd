"""Reports as HTML pages, each of them one file that needs no network."""

from sparkdq.reports.html.diff import render_diff
from sparkdq.reports.html.history import render_history
from sparkdq.reports.html.page import framed
from sparkdq.reports.html.profile import render_profile
from sparkdq.reports.html.report import render_report

__all__ = ["framed", "render_diff", "render_history", "render_profile", "render_report"]
