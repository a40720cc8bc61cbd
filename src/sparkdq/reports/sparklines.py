"""A history for a terminal: a line of bars for each check."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from sparkdq.core.results import percent
from sparkdq.reports.trends import Point, SuiteHistory
from sparkdq.reports.wording import counted, printable

_BARS = {True: "▁▂▃▄▅▆▇█", False: "_.-=+*#@"}
_ROOM_FOR_TEXT = 48


def render_trends(suites: Sequence[SuiteHistory], *, width: int = 120, unicode: bool = True) -> str:
    return "\n\n".join("\n".join(_lines(suite, width, _BARS[unicode])) for suite in suites)


def _lines(suite: SuiteHistory, width: int, bars: str) -> Iterator[str]:
    runs = suite.runs
    rows = [("(rows, gate)", runs), *((printable(each.check_id), each.points) for each in suite.series)]
    name_width = min(max(cell_len(name) for name, _ in rows), width // 3)
    times = [run.run_at for run in runs[-max(width - name_width - _ROOM_FOR_TEXT, 10) :]]
    closed = sum(run.status == "failed" for run in runs)
    yield f"{printable(suite.name)}: {counted(len(runs), 'run')}, {closed:,} with the gate closed"
    yield f"{times[0]:%Y-%m-%d %H:%M} to {times[-1]:%Y-%m-%d %H:%M} UTC, a bar for each run; ^ marks a failure"
    for name, points in rows:
        by_time = {point.run_at: point for point in points}
        shown = [by_time.get(time) for time in times]
        if any(shown):
            label = name + " " * (name_width - cell_len(name))
            measured = any(point.value is not None for point in points)
            yield f"  {label}  {_sparkline(shown, bars, measured)}  {_latest(points, measured)}"
            if (marks := "".join("^" if each and each.status == "failed" else " " for each in shown)).strip():
                yield " " * (cell_len(label) + 4) + marks.rstrip()


def _sparkline(points: Sequence[Point | None], bars: str, measured: bool) -> str:
    def height(point: Point) -> float | None:
        return point.value if measured else point.failed_rows / (point.checked_rows or 1)

    values = [height(each) if each else None for each in points]
    known = [0.0, *(value for value in values if value is not None)]
    # From zero, so that a wobble does not look like a cliff. Halves keep the range of huge values finite.
    low, span = min(known) / 2, max(known) / 2 - min(known) / 2 or 1
    return "".join(" " if each is None else bars[round((each / 2 - low) / span * (len(bars) - 1))] for each in values)


def _latest(points: Sequence[Point], measured: bool) -> str:
    last = points[-1]
    if not measured:
        figure = f"{percent(last.failed_rows, last.checked_rows)} fail"
    elif last.value is None:
        figure = "NULL"
    else:
        figure = f"{last.value:,.0f}" if 1e4 <= abs(last.value) < 1e15 else f"{last.value:,.5g}"
    if last.status != "failed":
        return figure
    start = len(points)
    while start and points[start - 1].status == "failed":
        start -= 1
    return f"{figure}, failing since {points[start].run_at:%Y-%m-%d %H:%M}"
