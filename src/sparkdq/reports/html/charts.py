"""The geometry of charts, in percent of their width and height. `templates/charts.html` draws it."""

from __future__ import annotations

import datetime as dt
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from markupsafe import Markup, escape

from sparkdq.reports.html.page import moment
from sparkdq.reports.trends import Point, Status, plotted, show_measure

_MOST_DOTS = 60
_MARKS = {
    "failed": '<path class="cross" d="M-3.5-3.5l7 7m0-7l-7 7">',
    "error": '<path class="diamond" d="M0-5l5 5-5 5-5-5z">',
}
_OUTCOMES: dict[Status, str] = {"passed": "passed", "tolerated": "tolerated", "failed": "failed", "error": "error"}
GATES: dict[Status, str] = _OUTCOMES | {"passed": "gate open", "failed": "gate closed"}


@dataclass(frozen=True)
class LineChart:
    """What there is one of for each run is ready as HTML, as a template's loop is slow for a site of many charts."""

    title: str
    lines: Sequence[str]
    """The `points` of each stretch of runs that have a value."""
    bands: Sequence[str]
    """The `points` of each stretch of expected ranges."""
    marks: Markup
    """A dot, a cross or a diamond for each run, with a tooltip."""
    runs: Sequence[Markup]
    """Each run in words, the latest first."""
    legend: Mapping[Status, str]
    """The name of each status that it shows."""
    top: str
    bottom: str
    first: str
    last: str


def trend_chart(
    points: Sequence[Point], measure: str = "Measure", outcomes: Mapping[Status, str] = _OUTCOMES
) -> LineChart | None:
    """A check's measure over time or, if it has none, its failing share. One run is no trend."""
    if len(points) < 2:
        return None
    values, is_measure = plotted(points)
    if is_measure:
        return _line_chart(measure, points, values, outcomes, show_measure)
    return _line_chart("Failing share", points, values, outcomes, _share, floor=0)


def _line_chart(
    title: str,
    points: Sequence[Point],
    values: Sequence[float | None],
    outcomes: Mapping[Status, str],
    show: Callable[..., str],
    floor: float | None = None,
) -> LineChart:
    bounds = [bound for point in points for bound in (point.low, point.high)]
    known = [number for number in (*values, *bounds, floor) if number is not None and math.isfinite(number)] or [0]
    bottom, top = min(known), max(known)
    start = points[0].run_at.timestamp()
    # Halved, so that the distance between two huge doubles is still a double.
    duration, span = points[-1].run_at.timestamp() - start or 1, top / 2 - bottom / 2

    def height(value: float) -> str:
        return f"{100 * ((top / 2 - value / 2) / span) if span else 100 if bottom == floor else 50:.1f}"

    marks, runs, line, band = [], [], list[str | None](), list[tuple[str, str] | None]()
    for point, value in zip(points, values, strict=True):
        x = round(100 * (point.run_at.timestamp() - start) / duration, 2)
        y = "100" if value is None else height(value)
        label = outcomes[point.status]
        if point.low is not None and point.high is not None and math.isfinite(point.high - point.low):
            label += f" (expected {show(point.low, value)} to {show(point.high, value)})"
            band.append((f"{x},{height(point.high)}", f"{x},{height(point.low)}"))
        else:
            band.append(None)
        if value is not None or point.status != "error":
            label = f"{'no value' if value is None else show(value, point.low, point.high)}, {label}"
        label = f"{_moment(point.run_at, point.run_at.tzinfo, point.run_at.tzname())}: {label}"
        runs.append(label)
        line.append(None if value is None else f"{x},{y}")
        # A run without a value breaks the line, but its failure or error must still show.
        if mark := _MARKS.get(point.status):
            marks.append(f'<svg x="{x}%" y="{y}%">{mark}<title>{label}</title></path></svg>')
        elif value is not None and (len(points) <= _MOST_DOTS or point is points[-1]):
            marks.append(f'<circle cx="{x}%" cy="{y}%" r="2.5"><title>{label}</title></circle>')

    lines = [" ".join(filter(None, stretch)) for drawn, stretch in groupby(line, bool) if drawn]
    ranges = [list(filter(None, stretch)) for drawn, stretch in groupby(band, bool) if drawn]
    bands = [" ".join([high for high, _ in edges] + [low for _, low in reversed(edges)]) for edges in ranges]
    legend = {point.status: outcomes[point.status] for point in points}
    highest, lowest = show(top, bottom), show(bottom, top)
    axis = (highest, lowest) if top > bottom else ("", lowest) if bottom == floor else (highest, "")
    ends = moment(points[0].run_at), moment(points[-1].run_at)
    return LineChart(title, lines, bands, Markup("".join(marks)), [*map(Markup, reversed(runs))], legend, *axis, *ends)


@lru_cache(maxsize=1024)
def _moment(time: dt.datetime, *_zone: object) -> str:
    """As HTML. The zone is part of the cache's key, as one instant is equal in all zones."""
    return str(escape(moment(time)))


def _share(share: float, *_bounds: float | None) -> str:
    """A share as a percentage, never rounded up to 100%."""
    if 0 < share < 1e-5:
        return "under 0.001%"
    return f"{100 * share if share == 1 else min(100 * share, 99.9):.3g}%"
