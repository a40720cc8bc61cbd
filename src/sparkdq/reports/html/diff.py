"""A diff as a page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sparkdq.reports.html.page import render_page

if TYPE_CHECKING:
    from sparkdq.reports.diffs import Diff


def render_diff(diff: Diff) -> str:
    return render_page("diff.html", diff=diff)
