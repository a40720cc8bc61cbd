"""A profile as a page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sparkdq.reports import profile_text
from sparkdq.reports.html.page import render_page
from sparkdq.reports.profile_labels import Labels

if TYPE_CHECKING:
    from sparkdq.reports.profiles import Profile


def render_profile(profile: Profile) -> str:
    columns = [(column, Labels(column, longest=60)) for column in profile.columns]
    return render_page("profile.html", profile=profile, columns=columns, text=profile_text)
