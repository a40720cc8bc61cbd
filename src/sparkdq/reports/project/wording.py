"""The phrases that the forms of a project's report share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sparkdq.reports.wording import counted, state_of

if TYPE_CHECKING:
    from sparkdq.reports.model import CheckReport
    from sparkdq.reports.project.model import ProjectReport, TableReport

_COUNTED_STATES = {
    "error": "not run",
    "failed": "failed",
    "noted": "warned",
    "unjudged": "not judged",
    "idle": "saw no rows",
}


def heading(project: ProjectReport) -> str:
    of_all = f" of {len(project.tables) + len(project.not_run):,}" if project.not_run else ""
    time = project.timestamp.isoformat(" ", "minutes")
    tags = f", only the checks tagged {', '.join(project.tags)}" if project.tags else ""
    return f"{project.name}: {counted(len(project.tables), 'table')}{of_all} at {time}{tags}"


def outcome(table: TableReport) -> str:
    """Such as `14 checks on 9,120 rows: 2 failed, 1 warned`. It holds no text of the user's."""
    report = table.report
    if table.error and not report.checks:
        return "could not be run"
    states = [state_of(check, report) for check in report.checks]
    counts = [f"{states.count(state):,} {word}" for state, word in _COUNTED_STATES.items() if state in states]
    counts += [f"{len(report.skipped):,} skipped"] if report.skipped else []
    size = f"{counted(len(states), 'check')} on {counted(report.summary.total_records, 'row')}"
    return f"{size}: {', '.join(counts)}" if counts else size


def since(table: TableReport) -> str:
    """When the table was last not open without a break, if that was before this run."""
    is_earlier = table.since is not None and table.since < table.report.summary.timestamp
    return f"since {table.since:%Y-%m-%d %H:%M}" if is_earlier else ""


def findings(table: TableReport) -> list[CheckReport]:
    """The checks that failed, those that close the gate first. The table's error speaks for those that did not run."""
    failed = (check for check in table.report.checks if check.status == "failed")
    return sorted(failed, key=lambda check: check.severity not in table.report.fail_levels)
