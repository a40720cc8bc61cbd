"""The geometry of charts, in percent of their width and height. `templates/charts.html` draws it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from sparkdq.reports.html.page import moment
from sparkdq.reports.trends import Point


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    status: str
    label: str


@dataclass(frozen=True)
class LineChart:
    title: str
    dots: Sequence[Dot]
    lines: Sequence[str]
    """The `points` of each stretch of runs that have a value."""
    bands: Sequence[str]
    """The `points` of each stretch of expected ranges."""
    top: str
    bottom: str
    first: str
    last: str


def trend_chart(points: Sequence[Point], measure: str = "Measure") -> LineChart | None:
    """A check's measure over time or, if it has none, its failing share. One run is no trend."""
    if len(points) < 2:
        return None
    if any(point.value is not None for point in points):
        return _line_chart(measure, points, [point.value for point in points], _figure)
    shares = [point.failed_rows / point.checked_rows if point.checked_rows else None for point in points]
    return _line_chart("Failing share", points, shares, _share, floor=0)


def _line_chart(
    title: str,
    points: Sequence[Point],
    values: Sequence[float | None],
    show: Callable[[float], str],
    floor: float | None = None,
) -> LineChart:
    bounds = [bound for point in points for bound in (point.low, point.high)]
    known = [number for number in (*values, *bounds, floor) if number is not None and math.isfinite(number)] or [0]
    bottom, top = min(known), max(known)
    start, end = points[0].run_at, points[-1].run_at

    def height(value: float) -> float:
        # Halved, so that the distance between two huge doubles is still a double.
        span = top / 2 - bottom / 2
        return round(100 * ((top / 2 - value / 2) / span), 1) if span else 100 if bottom == floor else 50

    dots, line, band = [], list[str | None](), list[tuple[str, str] | None]()
    for point, value in zip(points, values, strict=True):
        x = round(100 * (point.run_at.timestamp() - start.timestamp()) / (end.timestamp() - start.timestamp() or 1), 2)
        measured = value if value is not None and math.isfinite(value) else None
        label = f"{moment(point.run_at)}: {'no value' if measured is None else show(measured)}, {point.status}"
        if point.low is not None and point.high is not None and math.isfinite(point.high - point.low):
            label += f" (expected {show(point.low)} to {show(point.high)})"
            band.append((f"{x},{height(point.high)}", f"{x},{height(point.low)}"))
        else:
            band.append(None)
        line.append(None if measured is None else f"{x},{height(measured)}")
        # A run without a value breaks the line, but its failure must still show.
        if measured is not None or point.status == "failed":
            dots.append(Dot(x, 100 if measured is None else height(measured), point.status, label))

    lines = [" ".join(filter(None, stretch)) for drawn, stretch in groupby(line, bool) if drawn]
    ranges = [list(filter(None, stretch)) for drawn, stretch in groupby(band, bool) if drawn]
    bands = [" ".join([high for high, _ in edges] + [low for _, low in reversed(edges)]) for edges in ranges]
    labels = (show(top), show(bottom)) if top > bottom else ("", show(bottom)) if bottom == floor else (show(top), "")
    return LineChart(title, dots, lines, bands, *labels, moment(start), moment(end))


def _share(share: float) -> str:
    """A share as a percentage, never rounded up to 100%."""
    return f"{100 * share if share == 1 else min(100 * share, 99.9):.3g}%"


def _figure(number: float) -> str:
    return f"{number:,.0f}" if 1e5 <= abs(number) < 1e15 else f"{number:,.6g}"
