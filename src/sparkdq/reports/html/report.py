"""The page of one run: what to show of each check, and in what order."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sparkdq.reports import wording
from sparkdq.reports.html.charts import trend_chart
from sparkdq.reports.html.page import render_page
from sparkdq.reports.incidents import Incidents, share_of
from sparkdq.reports.sources import how_it_was_read

if TYPE_CHECKING:
    from sparkdq.reports.model import CheckReport, Report

_SECTIONS = {
    "error": "Could not be run",
    "failed": "Closing the gate",
    "noted": "Failed without closing the gate",
    "tolerated": "Within tolerance",
    "unjudged": "Not judged",
    "idle": "Saw no rows",
    "passed": "Passed",
}
_UNFOLDED = 3


@dataclass(frozen=True)
class Entry:
    """A check, as the page shows it."""

    check: CheckReport
    anchor: str
    """Made of its place in the suite, since an id can be any text."""
    state: str
    unfolded: bool
    groups: Sequence[Mapping[str, Any]]

    @property
    def has_share(self) -> bool:
        """Whether to show the failing share. An aggregate check without groups fails as a whole, so has none."""
        return self.check.failed_rows > 0 and (self.check.kind == "row" or wording.is_grouped(self.check))

    @property
    def has_common_values(self) -> bool:
        """Whether to show the top values: some repeat, and not all are NULL."""
        tops = self.check.top_values
        return any(top.count > 1 for top in tops) and any(v is not None for top in tops for v in top.values.values())

    @property
    def has_few_values(self) -> bool:
        """Whether the failing rows share only a few values, which points to a few causes."""
        distinct = self.check.distinct_values
        return self.has_common_values and distinct is not None and distinct <= min(20, self.check.failed_rows / 5)

    @property
    def variety(self) -> str:
        """A phrase such as "just 4 different values". Empty if the number is unknown."""
        distinct = self.check.distinct_values
        noun = "value" if len(self.check.top_values[0].values) == 1 else "combination"
        if distinct == 1:
            return f"all with the same {noun}"
        return f"{'just ' if self.has_few_values else ''}{distinct:,} different {noun}s" if distinct else ""

    @property
    def since(self) -> dt.datetime | None:
        return self.check.failing_since if self.check.status == "failed" else None


def render_report(report: Report, *, back: str | None = None, owner: str | None = None) -> str:
    """The report as a page. In a project, `back` is the address of its overview, and `owner` is the table's."""
    entries = list(_by_harm(report))
    sections = {state: [entry for entry in entries if entry.state == state] for state in _SECTIONS}
    tags = sorted({tag for check in report.checks for tag in check.tags})
    incidents = [each for each in Incidents(entry.check for entry in entries) if each.is_shared]
    return render_page(
        "report.html",
        report=report,
        back=back,
        owner=owner,
        sections={state: members for state, members in sections.items() if members},
        titles=_SECTIONS,
        tags={tag: number for number, tag in enumerate(tags)},
        anchors={entry.check.check_id: entry.anchor for entry in entries},
        incidents=incidents,
        incident_anchors={each.where: f"incident-{number}" for number, each in enumerate(incidents, 1)},
        share_of=share_of,
        reading=how_it_was_read(report.source or {}),
        trend_chart=trend_chart,
        columns_of=_columns_of,
    )


def _by_harm(report: Report) -> Iterator[Entry]:
    def harm(numbered: tuple[int, CheckReport]) -> tuple[int, bool, int]:
        check = numbered[1]
        lesser = check.status == "failed" and check.severity.value != "critical"
        return list(_SECTIONS).index(wording.state_of(check, report)), lesser, -check.failed_rows

    for rank, (number, check) in enumerate(sorted(enumerate(report.checks, 1), key=harm)):
        groups = check.metrics.get("first_failed_groups", []) if wording.is_grouped(check) else []
        unfolded = check.status in ("failed", "error") and rank < _UNFOLDED
        yield Entry(check, f"check-{number}", wording.state_of(check, report), unfolded, groups[: report.sample_limit])


def _columns_of(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))
