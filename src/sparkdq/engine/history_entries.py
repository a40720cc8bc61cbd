"""What a history keeps of a run, of a check's outcome, and of the measures that a check records."""

from __future__ import annotations

import datetime as dt
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from sparkdq.core import Severity
from sparkdq.history import Entry
from sparkdq.history.entries import CHARTED
from sparkdq.plan.past import Group
from sparkdq.reports import CheckReport, Report
from sparkdq.reports.json_values import to_json_value
from sparkdq.reports.model import Gate
from sparkdq.reports.trends import Status

_STATUSES: dict[Gate, Status] = {"open": "passed", "closed": "failed", "error": "error"}


def run_entry(suite: str, now: dt.datetime, report: Report, sensitive: Sequence[str]) -> Entry:
    """The run's own entry. `now` is its time, in its zone."""
    has_error = any(check.status == "error" for check in report.checks)
    return Entry(
        suite,
        now.astimezone(dt.UTC),
        "run",
        "error" if has_error else _STATUSES[report.status],
        checked_rows=report.summary.total_records,
        failed_rows=report.summary.failed_records,
        measure=now.tzinfo.key if isinstance(now.tzinfo, ZoneInfo) else f"{now:%z}"[:5],
        value_json=json.dumps(sorted(sensitive), ensure_ascii=False) if sensitive else None,
    )


def check_entry(about: Entry, check: CheckReport, measured: Sequence[str], report: Report) -> Entry:
    """`about`, with the check's outcome. `measured` names its metrics that are not settings."""
    # The report's metrics hold no sensitive values.
    numbers = {name: number for name, value in check.metrics.items() if (number := _number(value)) is not None}
    first = ["value"] if "value" in check.metrics else [name for name in measured if name in numbers][:1]
    charted = [name for name in CHARTED.get(check.check, first) if name in numbers]
    details = {"where": check.where, "group_by": list(check.group_by), "measure": " + ".join(charted)}
    details = {name: value for name, value in details.items() if value}
    return about._replace(
        check_type=check.check,
        severity=Severity(check.severity).value,
        expectation=check.expectation,
        checked_rows=check.checked_rows,
        failed_rows=check.failed_rows,
        value=sum(numbers[name] for name in charted) if charted else None,
        value_json=json.dumps({**details, "closes_gate": check.severity in report.fail_levels}, ensure_ascii=False),
        low=numbers.get("expected_min"),
        high=numbers.get("expected_max"),
    )


def measure_entries(about: Entry, recorded: Mapping[Group, Mapping[str, Any]]) -> Iterator[Entry]:
    for group, values in recorded.items():
        keys = json.dumps(group, ensure_ascii=False) if group else None
        for name, value in values.items():
            text = None if isinstance(value, int | float | Decimal | None) else json.dumps(to_json_value(value))
            yield about._replace(level="measure", group_keys=keys, measure=name, value=_number(value), value_json=text)


def _number(value: object) -> float | None:
    return float(value) if isinstance(value, int | float | Decimal) and math.isfinite(value) else None
