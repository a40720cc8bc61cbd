"""A history for a terminal: a line of bars for each check."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from rich.cells import cell_len

from sparkdq.core.results import percent
from sparkdq.reports.trends import Point, Series, SuiteHistory, plotted, show_measure
from sparkdq.reports.wording import counted, printable

_BARS = {True: "▁▂▃▄▅▆▇█", False: "_.-=+*#@"}
_MARKS = {"failed": "^", "error": "!"}
_ROOM_FOR_TEXT = 48


def render_trends(suites: Sequence[SuiteHistory], *, width: int = 120, unicode: bool = True) -> str:
    return "\n\n".join("\n".join(_lines(suite, width, _BARS[unicode])) for suite in suites)


def _lines(suite: SuiteHistory, width: int, bars: str) -> Iterator[str]:
    runs = suite.runs
    gate = Series("(rows, gate)", "", "", runs)
    names = [printable(each.check_id) for each in (gate, *suite.series)]
    name_width = min(max(map(cell_len, names)), width // 3)
    times = [run.run_at for run in runs[-max(width - name_width - _ROOM_FOR_TEXT, 10) :]]
    closed, errors = (sum(run.status == status for run in runs) for status in ("failed", "error"))
    with_errors, key = (f", {errors:,} with an error", ", ! an error") if errors else ("", "")
    yield f"{printable(suite.name)}: {counted(len(runs), 'run')}, {closed:,} with the gate closed{with_errors}"
    first = f"{times[0]:%Y-%m-%d %H:%M %Z}".removesuffix(f" {times[-1]:%Z}")
    yield f"{first} to {times[-1]:%Y-%m-%d %H:%M %Z}, a bar for each run; ^ marks a failure{key}"
    for name, series in zip(names, (gate, *suite.series), strict=True):
        values, is_measure = plotted(series.points)
        heights = {point.run_at: value for point, value in zip(series.points, values, strict=True)}
        if heights.keys().isdisjoint(times):
            continue
        label = name + " " * (name_width - cell_len(name))
        yield f"  {label}  {_sparkline([heights.get(time) for time in times], bars)}  {_latest(series, is_measure)}"
        statuses = {point.run_at: point.status for point in series.points}
        if marks := "".join(_MARKS.get(statuses.get(time, ""), " ") for time in times).rstrip():
            yield " " * (cell_len(label) + 4) + marks


def _sparkline(values: Sequence[float | None], bars: str) -> str:
    known = [0.0, *(value for value in values if value is not None)]
    # From zero, so that a wobble does not look like a cliff. Halves keep the range of huge values finite.
    low, span = min(known) / 2, max(known) / 2 - min(known) / 2 or 1
    return "".join(" " if each is None else bars[round((each / 2 - low) / span * (len(bars) - 1))] for each in values)


def _latest(series: Series, is_measure: bool) -> str:
    last = series.points[-1]
    if series.dropped:
        return f"not run since {last.run_at:%Y-%m-%d %H:%M}"
    if last.status == "error":
        return f"error since {_start_of_streak(series.points)}"
    if not is_measure:
        figure = f"{percent(last.failed_rows, last.checked_rows)} fail"
    else:
        figure = "NULL" if last.value is None else show_measure(last.value, last.low, last.high)
    if last.status != "failed":
        return figure
    since = _start_of_streak([each for each in series.points if each.status != "error"])
    return f"{figure}, {'failing' if series.closes_gate else 'warning'} since {since}"


def _start_of_streak(points: Sequence[Point]) -> str:
    *_, first = takewhile(lambda each: each.status == points[-1].status, reversed(points))
    return f"{first.run_at:%Y-%m-%d %H:%M}"
