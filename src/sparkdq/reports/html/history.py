"""The page of a history: each suite's runs, and a chart for each check."""

from __future__ import annotations

from collections.abc import Sequence

from sparkdq.reports.html.charts import trend_chart
from sparkdq.reports.html.page import render_page
from sparkdq.reports.trends import Series, SuiteHistory

_URGENCY = ("failed", "tolerated", "passed")


def render_history(suites: Sequence[SuiteHistory]) -> str:
    return render_page("history.html", suites=suites, trend_chart=trend_chart, by_urgency=_by_urgency)


def _by_urgency(series: Sequence[Series]) -> list[Series]:
    """Those that fail now come first, and then those that have failed most often."""
    return sorted(
        (one for one in series if one.points),
        key=lambda one: (_URGENCY.index(one.points[-1].status), -sum(point.status == "failed" for point in one.points)),
    )
