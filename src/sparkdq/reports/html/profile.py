"""A profile as a page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sparkdq.reports import profile_text
from sparkdq.reports.html.page import render_page

if TYPE_CHECKING:
    from sparkdq.reports.profiles import Profile


def render_profile(profile: Profile) -> str:
    return render_page("profile.html", profile=profile, text=profile_text)
