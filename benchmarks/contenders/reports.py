"""The counts in one of our reports."""

from typing import Any

from benchmarks.case import Counts


def report_counts(report: dict[str, Any]) -> Counts:
    return {
        "rows": report["summary"]["total_records"],
        "failed": report["summary"]["failed_records"],
        "warned": report["summary"]["warning_records"],
        **{
            check["check_id"]: check["failed_rows"] if check["kind"] == "row" else check["status"] == "passed"
            for check in report["checks"]
        },
    }
