"""The overview of a project's run: a line for each table, worst first."""

from __future__ import annotations

import datetime as dt
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from sparkdq.reports import wording
from sparkdq.reports.html.page import inlined, render_page
from sparkdq.reports.html.standings import Standing, expiry_of, standings_of, summary_of
from sparkdq.reports.trends import local_time

if TYPE_CHECKING:
    from sparkdq.reports.project import ProjectReport

PAGES_FOLDER = "tables"

_PLAIN_NAME = re.compile(r"[a-z0-9_][a-z0-9_-]{0,59}")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")

_SLOTS = 30
_RESULTS = {"passed": "open", "tolerated": "open", "failed": "closed", "error": "error"}
# A run's mark in a slot 8 wide and 22 high: a short bar, a tall bar, an exclamation mark, a dot.
_MARKS = {
    "open": " 14h6v8h-6z",
    "closed": " 0h6v22h-6z",
    "error": " 0h6l-1 14h-4zm.5 17h5v5h-5z",
    "unrun": " 20h6v2h-6z",
}


def render_overview(report: ProjectReport, links: bool = False) -> str:
    """The overview as one page. With `links` it is a site's index: it links to pages, and says when it is stale."""
    standings = standings_of(report)
    counts: Counter[str] = Counter(state for standing in standings for state in _states_of(standing))
    return render_page(
        "overview.html",
        report=report,
        standings=standings,
        counts=counts,
        states_of=_states_of,
        summary_of=summary_of,
        expiry=expiry_of(report) if links else None,
        page_of=page_of if links else None,
        strip_of=_strip_of,
        results=_RESULTS,
        slots=_SLOTS,
        marks=_MARKS,
        # Tables share their runs' times, so each is written once.
        when=cache(partial(_when, report.timestamp)),
        age=partial(_age, report.timestamp),
        **inlined(("base.css", "overview.css"), "overview.js"),
    )


def page_of(table: str) -> str:
    """The path of a table's page in a site. It depends on the name alone, so a link to it lasts."""
    if _PLAIN_NAME.fullmatch(table) and not _WINDOWS_DEVICE.fullmatch(table):
        return f"{PAGES_FOLDER}/{table}.html"
    words = "-".join(re.findall(r"[a-z0-9_]+", table.lower()))[:40] or "table"
    digest = hashlib.sha256(table.encode(errors="surrogatepass")).hexdigest()[:16]
    # No plain name has a tilde.
    return f"{PAGES_FOLDER}/{words}~{digest}.html"


def _states_of(standing: Standing) -> Sequence[str]:
    """The states under which it is counted and found. An overdue table may also be closed, or left out."""
    also = {"overdue": standing.is_overdue, "unrun": standing.table is None}
    return [standing.state, *(state for state, applies in also.items() if applies and state != standing.state)]


def _strip_of(standing: Standing) -> dict[str, str]:
    """One SVG path for each result, as an element for each run would be slow. The last slot is this run's."""
    results = [_RESULTS[run.status] for run in standing.runs]
    if standing.table is None:
        results.append("unrun")
    paths: dict[str, str] = defaultdict(str)
    for slot, result in zip(reversed(range(_SLOTS)), reversed(results), strict=False):
        paths[result] += f"M{8 * slot + 1}{_MARKS[result]}"
    return paths


def _when(now: dt.datetime, time: dt.datetime) -> str:
    local = local_time(time, now.tzinfo)
    return f"{local.day} {local:%b}{'' if local.year == now.year else f' {local.year}'}, {local:%H:%M}"


def _age(now: dt.datetime, time: dt.datetime) -> str:
    hours = round((now.timestamp() - time.timestamp()) / 3600)
    if hours < 1:
        return "under an hour"
    return wording.counted(hours, "hour") if hours < 23 else wording.counted(round(hours / 24), "day")
