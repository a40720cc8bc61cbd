import datetime as dt

import pytest

from sparkdq.core import Severity, ValidationSummary
from sparkdq.reports import CheckReport, Report

FAILED_CHECK = {
    "check_id": "end-after-start",
    "check": "ColumnGreaterThanCheck",
    "kind": "row",
    "severity": Severity.CRITICAL,
    "status": "failed",
    "expectation": "end > start",
    "checked_rows": 3,
    "failed_rows": 2,
}


@pytest.fixture
def report_of():
    """Makes a report of checks, each given by how it differs from one that failed."""

    def report_of(*checks, rows=3, failed=2):
        time = dt.datetime(2024, 6, 1, 12, tzinfo=dt.UTC)
        summary = ValidationSummary(rows, rows - failed, failed, 0, (rows - failed) / (rows or 1), time)
        reports = [CheckReport(**FAILED_CHECK | check) for check in checks]
        return Report("flights", "polars", summary, reports, [Severity.CRITICAL], allow_empty=False)

    return report_of
