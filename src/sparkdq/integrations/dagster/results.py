"""A report as the results of Dagster's checks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from dagster import AssetCheckResult, AssetCheckSeverity

from sparkdq.checks import QueryCheck
from sparkdq.core import BaseCheck
from sparkdq.management import CheckSet
from sparkdq.management.fitting import SHORT_COLUMN, stands_for
from sparkdq.reports import CheckReport, Report, wording
from sparkdq.reports.json_values import to_json_value


def as_text(lines: Iterable[str]) -> str:
    """Dagster shows a description as Markdown, in which only a block of code is plain text."""
    return "\n".join(f"    {wording.printable(line)}" for line in lines)


def gate_result(name: str, report: Report) -> AssetCheckResult:
    """The whole run's verdict, which also covers an empty input and the checks that reading adds."""
    summary = report.summary
    counts = {
        "rows": summary.total_records,
        "passed_rows": summary.passed_records,
        "failed_rows": summary.failed_records,
        "warned_rows": summary.warning_records,
    }
    return AssetCheckResult(
        check_name=name,
        passed=report.passed,
        description=as_text([report.error or report.verdict, *map(_outcome_line, report.blocking)]),
        metadata={"status": report.status, **({} if report.error else counts)},
    )


def check_result(name: str, check: BaseCheck, suite: CheckSet, report: Report) -> AssetCheckResult:
    """One of the suite's checks, from all that it became in the run."""
    parts = _parts_of(check, suite, report)
    if report.error and not parts:
        description = as_text([report.error])
        return AssetCheckResult(check_name=name, passed=False, description=description, metadata={"status": "error"})
    statuses = {part.status for part in parts}
    status = next((each for each in ("error", "failed", "tolerated") if each in statuses), "passed")
    is_error = status == "error" or check.severity in report.fail_levels
    return AssetCheckResult(
        check_name=name,
        passed=status in ("passed", "tolerated"),
        severity=AssetCheckSeverity.ERROR if is_error else AssetCheckSeverity.WARN,
        description=as_text(map(_outcome_line, parts)),
        metadata={**_metadata(parts), "status": status},
    )


def _parts_of(check: BaseCheck, suite: CheckSet, report: Report) -> list[CheckReport]:
    """A name with `*` becomes a check for each column, and a query with a key becomes two."""
    own = {each.check_id for each in (check.parts() if isinstance(check, QueryCheck) else [check])}
    written = {each.check_id for each in suite}
    # Where two rules would give one id, that of a name with `*` is followed by the name.
    suffix = f" ({vars(check).get(SHORT_COLUMN)})"
    return [
        each
        for each in report.checks
        if each.check_id in own
        or (each.check_id not in written and stands_for(check, each.check_id.removesuffix(suffix)))
    ]


def _outcome_line(check: CheckReport) -> str:
    return f"{check.check_id}: {check.error or wording.outcome_of(check)}"


def _metadata(parts: Sequence[CheckReport]) -> dict[str, Any]:
    if len(parts) == 1:
        return _figures(parts[0])
    return {"checks": {part.check_id: {**_figures(part), "status": part.status} for part in parts}}


def _figures(check: CheckReport) -> dict[str, Any]:
    """Dagster plots each number over time."""
    if check.status == "error":
        return {}
    figures = {**check.metrics, "checked_rows": check.checked_rows, "failed_rows": check.failed_rows}
    evidence = {"samples": check.samples, "top_values": check.top_values, "causes": check.causes}
    return dict(to_json_value(figures | {name: values for name, values in evidence.items() if values}))
