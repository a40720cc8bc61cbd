"""The `--lineage` option."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sparkdq.cli.output import progress, show_safely

if TYPE_CHECKING:
    from sparkdq.reports import Report
    from sparkdq.reports.project import ProjectReport


def require_destination(destination: str | None, in_use: Iterable[str]) -> None:
    """Raise if events could not go there, or would change a file that the run reads or writes."""
    if destination is None:
        return
    from sparkdq.integrations import openlineage
    from sparkdq.io.outputs import require_apart

    openlineage.require_destination(destination)
    if destination != "default" and "://" not in destination:
        require_apart(destination, in_use, what="events")


def send_events(report: Report | ProjectReport, destination: str | None) -> None:
    """A failed delivery is told, and changes no exit status."""
    if destination is None:
        return
    from sparkdq.integrations import openlineage

    with progress("Sending lineage events"):
        problems = openlineage.emit(report, destination)
    for problem in problems:
        show_safely(problem)
