"""Compare a table's run with what an address already knows, and decide whether that is news."""

from __future__ import annotations

import datetime as dt
import hashlib
from collections.abc import Collection, Iterable, Mapping

from sparkdq.integrations.alerts.causes import causes_of
from sparkdq.integrations.alerts.state import Alert, Problem, State
from sparkdq.reports.model import CheckReport, Gate, Report
from sparkdq.reports.project import TableReport
from sparkdq.reports.wording import counted, cut, is_grouped, outcome_of

MOST_DETAILS = 5
LONGEST_NAME = 100
LONGEST_CAUSE = 200


def after_run(state: State, table: TableReport, run_at: dt.datetime, all_checks: bool) -> State:
    """The state that this run leaves, with an alert to send if something changed."""
    found = _problems_in(table.report)
    # A run of some checks has a schedule of its own, so its time makes a backfill only of a run of the same checks.
    selection = None if all_checks else _selection(table.report)
    latest = _latest([state.run_at, state.partial_runs.get(selection) if selection else None])
    if latest and run_at < latest:
        new = _new_among(found, state.problems, all_checks) & _new_among(found, state.backfilled, all_checks)
        state = state.model_copy(update={"backfilled": tuple(found)})
        return (
            state.with_alerts(Alert(run_at=run_at, status=table.status, details=_details(found, new))) if new else state
        )

    new = _new_among(found, state.problems, all_checks)
    whole_errors = [each for each in state.problems if each.error and each not in state.partial_errors]
    problems = _still_standing(state.problems, table.report, all_checks)
    if not all_checks:
        problems |= dict.fromkeys(whole_errors, "the last whole run had an error")
    problems |= found
    alerts = [] if state.problems or problems else _missed(state, table)
    if alerts or new or _status(problems) != _status(state.problems):
        status = table.status if new else _status(problems)
        alerts.append(Alert(run_at=run_at, status=status, details=_details(problems, new)))

    errors = [each for each in problems if each.error and each not in whole_errors]
    update = {
        "problems": tuple(problems),
        "partial_errors": tuple(each for each in errors if not (all_checks and each in found)),
        "backfilled": (),
    }
    return _dated(state, run_at, selection).model_copy(update=update).with_alerts(*alerts)


def _selection(report: Report) -> str:
    return hashlib.sha256(ascii(sorted(check.check_id for check in report.checks)).encode()).hexdigest()[:8]


def _latest(times: Iterable[dt.datetime | None]) -> dt.datetime | None:
    # A run that was dated far ahead by mistake must not turn every later one into a backfill.
    tomorrow = dt.datetime.now(dt.UTC) + dt.timedelta(days=1)
    return max((time for time in times if time and time < tomorrow), default=None)


def _dated(state: State, run_at: dt.datetime, selection: str | None) -> State:
    if selection:
        return state.model_copy(update={"partial_runs": state.partial_runs | {selection: run_at}})
    later = {name: time for name, time in state.partial_runs.items() if time > run_at}
    return state.model_copy(update={"run_at": run_at, "partial_runs": later})


def _problems_in(report: Report) -> dict[Problem, str]:
    """Each reason why the gate is not open, with the words for it."""
    errors: list[tuple[str | None, str]] = [(each.check_id, each.error) for each in report.checks if each.error]
    if report.error and not errors:
        errors = [(None, report.error)]
    found = {
        Problem(check=check, error=cause.kind): cut(cause.text, LONGEST_CAUSE)
        for check, error in errors
        for cause in causes_of(error)
    }
    was_read = not report.error or any(check.status != "error" for check in report.checks)
    if was_read and not report.summary.total_records and not report.allow_empty:
        found[Problem()] = "the table has no rows"
    for check in sorted(report.blocking, key=lambda check: -check.failed_rows):
        found[Problem(check=check.check_id)] = f"{cut(check.check_id, LONGEST_NAME)}: {_counts(check)}"
    return found


def _counts(check: CheckReport) -> str:
    if _counts_rows(check) and (expected := check.metrics.get("expected")) is not None:
        return f"{counted(check.checked_rows, 'row')}, expected about {expected:,.0f}"
    if check.kind == "aggregate" and check.checked_rows and not is_grouped(check):
        return f"failed on {counted(check.checked_rows, 'row')}"
    return outcome_of(check)


def _counts_rows(check: CheckReport) -> bool:
    if check.check == "AnomalyCheck":
        return check.expectation.lower().startswith("count(*) fits ") and not check.group_by
    return check.check.startswith("RowCount") and not check.group_by


def _new_among(found: Collection[Problem], known: Collection[Problem], all_checks: bool) -> set[Problem]:
    """The checks that did not fail before, and the errors of another kind than the last run's."""
    errors = [each for each in known if each.error]
    kinds = {each.error for each in errors if all_checks and not each.check} or {each.error for each in errors}
    return {each for each in found if (each.error not in kinds if each.error else each not in known)}


def _still_standing(known: Collection[Problem], report: Report, all_checks: bool) -> dict[Problem, str]:
    """The earlier problems of the checks that this run did not judge."""
    checks = {check.check_id: check for check in report.checks}
    is_complete = all_checks and (report.write_failed or not report.error)

    def stands(check: str, is_error: bool) -> bool:
        if check in checks:
            return not (is_error or _has_verdict(checks[check], report))
        return check in report.skipped or not is_complete

    return {
        each: f"{cut(each.check, LONGEST_NAME)}: {'had an error' if each.error else 'failed'} before, not judged now"
        for each in known
        if each.check and stands(each.check, bool(each.error))
    }


def _has_verdict(check: CheckReport, report: Report) -> bool:
    """False if the check could not be run, or passed for want of rows, of a number or of earlier runs."""
    if check.status != "passed" or not check.judged:
        return check.judged
    if check.check == "AnomalyCheck" and check.metrics.get("value", 0) is None:
        return False
    # To a count, it is an answer that no row matches its filter.
    return bool(report.summary.total_records if _counts_rows(check) else check.checked_rows)


def _missed(state: State, table: TableReport) -> list[Alert]:
    """The first bad run that the history holds and the state does not, as when a run is killed before it alerts."""
    latest = _latest([state.run_at, *state.partial_runs.values()])
    for run in table.runs[:-1]:
        if latest and run.run_at > latest and run.status in ("failed", "error"):
            status: Gate = "error" if run.status == "error" else "closed"
            return [Alert(run_at=run.run_at, status=status, details=("that run ended before it could send an alert",))]
    return []


def _status(problems: Collection[Problem]) -> Gate:
    return "error" if any(each.error for each in problems) else "closed" if problems else "open"


def _details(problems: Mapping[Problem, str], new: Collection[Problem]) -> tuple[str, ...]:
    """A line for each problem, the new ones first. They are marked as new if there are old ones too."""
    mark = "new: " if len(new) < len(problems) else ""
    lines = [mark + text for each, text in problems.items() if each in new]
    lines = list(dict.fromkeys(lines + [text for each, text in problems.items() if each not in new]))
    if len(lines) > MOST_DETAILS + 1:
        lines[MOST_DETAILS:] = [f"and {len(lines) - MOST_DETAILS:,} more"]
    return tuple(lines)
