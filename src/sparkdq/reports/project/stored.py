"""A project's report as JSON, and back."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter

from sparkdq.exceptions import DataAccessError
from sparkdq.reports.json_values import to_json_value
from sparkdq.reports.model import Report

if TYPE_CHECKING:
    from sparkdq.reports.project.model import ProjectReport, TableReport

FORMAT_VERSION = 1


def to_stored(project: ProjectReport) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "name": project.name,
        "passed": project.passed,
        "timestamp": project.timestamp.isoformat(),
        "tags": list(project.tags),
        "tables": list(map(_stored_table, project.worst_first())),
        "not_run": to_json_value(project.not_run),
    }


def _stored_table(table: TableReport) -> dict[str, Any]:
    return {
        "name": table.name,
        "status": table.status,
        "error": table.error,
        "owner": table.owner,
        "since": to_json_value(table.since),
        "runs": to_json_value(table.runs),
        "report": table.report.to_dict() if table.report.checks or not table.error else None,
    }


def from_stored(report_class: type[ProjectReport], stored: Mapping[str, Any]) -> ProjectReport:
    try:
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise _refusal(f"it has format {version}, and this sparkdq reads up to {FORMAT_VERSION}. Upgrade sparkdq")
        time = dt.datetime.fromisoformat(stored["timestamp"])
        tables = [{**table, "report": _report_of(table, time)} for table in stored["tables"]]
        return TypeAdapter(report_class).validate_python({**stored, "tables": tables})
    except (KeyError, TypeError, ValueError):  # Pydantic's own text would quote rows' values.
        raise _refusal("it is not the report of a project") from None


def _report_of(table: Mapping[str, Any], time: dt.datetime) -> Report:
    if table["report"] is None:
        return Report.of_error(table["name"], table["error"] or "It has no report.", time)
    return Report.from_dict(table["report"])


def _refusal(problem: str) -> DataAccessError:
    return DataAccessError(f"cannot read the report: {problem}.")
