"""The page of a history: each suite's runs, and a chart for each check."""

from __future__ import annotations

from collections.abc import Sequence

from sparkdq.reports.html.charts import GATES, trend_chart
from sparkdq.reports.html.page import render_page
from sparkdq.reports.trends import Series, SuiteHistory

_STATES = ("error", "failed", "noted", "tolerated", "passed")


def render_history(suites: Sequence[SuiteHistory]) -> str:
    return render_page(
        "history.html",
        suites=suites,
        states=_STATES,
        gates=GATES,
        trend_chart=trend_chart,
        by_urgency=_by_urgency,
        state_of=_state_of,
    )


def _state_of(series: Series) -> str:
    """Its latest status, but `noted` for a failure that leaves the gate open."""
    status = series.points[-1].status
    return "noted" if status == "failed" and not series.closes_gate else status


def _by_urgency(series: Sequence[Series]) -> list[Series]:
    """Those that fail now come first, and then those that have failed most often. Those that no longer run are last."""

    def urgency(one: Series) -> tuple[int, int]:
        rank = len(_STATES) if one.dropped else _STATES.index(_state_of(one))
        return rank, -sum(point.status == "failed" for point in one.points)

    return sorted((one for one in series if one.points), key=urgency)
