"""Tie a run to its suite's history: recall the earlier runs, and record this one."""

from __future__ import annotations

import datetime as dt
import hashlib
import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import takewhile
from typing import Any

from sparkdq.backends.zones import as_tzinfo
from sparkdq.core import BaseCheck, Severity
from sparkdq.core.aggregate_rule import AggregateRule
from sparkdq.core.binding import blaming
from sparkdq.core.declarative import DeclarativeCheck
from sparkdq.core.fields import sql_fields
from sparkdq.engine.disclosure import secret_metrics
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.privacy import Secrets, private_errors
from sparkdq.engine.rules import Rules
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.history import Entry, History
from sparkdq.history.entries import WITHHELD
from sparkdq.io.inputs import Inputs
from sparkdq.locations import Location
from sparkdq.management import CheckSet
from sparkdq.plan.past import LATEST_RUNS, Group, Past, PastRun
from sparkdq.reports import CheckReport, Report
from sparkdq.reports.json_values import to_json_value

_NAMES_A_SUBJECT = re.compile("column|key|metric|reference|_by$|^across$|^same_as$")


def require_name(checks: CheckSet) -> str:
    if not checks.settings.name:
        raise InvalidCheckConfigurationError(
            'a history keeps runs by the suite\'s name. Give the checks as {"name": ..., "checks": [...]}, '
            "or in a file."
        )
    return checks.settings.name


class SuiteHistory:
    def __init__(self, place: str | os.PathLike[str], checks: CheckSet, inputs: Inputs) -> None:
        self._checks, whole = checks, require_name(checks)
        self._history = place if isinstance(place, History) else History(place)
        self.location = Location.of(os.fspath(place))
        # A part of a suite is kept apart, so that it neither replaces other runs nor crowds them out.
        self._suite = f"{whole} [{', '.join(checks.tags)}]" if checks.tags else whole
        self._now = inputs.now.astimezone(as_tzinfo(inputs.backend.time_zone))
        self._earlier: dict[str | None, list[Entry]] = {}
        names = dict.fromkeys([whole, self._suite])
        runs = {run[0].run_at: run for name in names for run in self._history.before(name, self._now)}
        for time in sorted(runs):
            for entry in runs[time]:
                self._earlier.setdefault(entry.series, []).append(entry)
        self._secrets = Secrets(inputs.catalog, checks.settings.sensitive)
        self._recorded: dict[str, Entry] | None = None
        self._withheld: set[AggregateRule] = set()

    def past(self, check: BaseCheck) -> Past:
        runs: list[PastRun] = []
        values: dict[Group, dict[str, Any]] = {}
        groups: dict[str | None, Group] = {None: ()}
        for entry in self._earlier.get(self._series(check), []):
            if entry.level == "check":
                values = {}
                runs.append(PastRun(entry.run_at.astimezone(self._now.tzinfo), entry.status != "failed", values))
                continue
            if entry.group_keys not in groups:
                groups[entry.group_keys] = tuple(json.loads(str(entry.group_keys)))
            value = entry.value if entry.value_json is None else json.loads(entry.value_json)
            values.setdefault(groups[entry.group_keys], {})[str(entry.measure)] = value
        return Past(self._now, runs)

    def guard_secrets(self, rules: Rules) -> None:
        """Refuse a check that could only work if the history held values of a sensitive column."""
        secrets = self._secrets
        for rule in rules.aggregate_rules:
            if rule.recording is None:
                continue
            table = rule.table
            keys, keeps_values = list(map(table.column, table.group_by)), rule.recording.revealing
            with blaming(rule.check, self._checks.origin(rule.check.check_id)):
                if any(map(secrets.covers, keys)) or (keeps_values and secrets.are_read_by(rule.check, table)):
                    raise InvalidCheckConfigurationError(
                        "the history would hold values of a sensitive column. It may only count them."
                    )
            if (keys or keeps_values) and secrets.in_broken_records:
                self._withheld.add(rule)

    def record(self, evaluation: Evaluation, report: Report) -> Report:
        """Save the run, unless that is done. The report comes back with its trends."""
        if self._recorded is None:
            with private_errors(self._secrets.names):
                entries = list(self._entries(evaluation, report))
            self._history.save(entries)
            self._recorded = {str(each.check_id): each for each in entries if each.level == "check"}
        checks = []
        for check in report.checks:
            entry = self._recorded[check.check_id]
            trend = [each.point for each in (*self._outcomes(entry.series), entry)[-LATEST_RUNS:]]
            if entry.measure == WITHHELD:  # Earlier runs may be from before its column was marked.
                trend = [each.without_measure() for each in trend]
            checks.append(replace(check, trend=trend, failing_since=entry.failing_since))
        return replace(report, checks=checks)

    def _entries(self, evaluation: Evaluation, report: Report) -> Iterator[Entry]:
        summary = report.summary
        run = Entry(self._suite, summary.timestamp, "run", "passed" if report.passed else "failed")
        sensitive = json.dumps(sorted(self._secrets.names), ensure_ascii=False) if self._secrets.names else None
        yield run._replace(checked_rows=summary.total_records, failed_rows=summary.failed_records, value_json=sensitive)
        rules = {rule.check.check_id: rule for rule in evaluation.rules.aggregate_rules}
        metrics = {each.check_id: each.metrics for each in evaluation.aggregate_results}
        for check, outcome in zip((rule.check for rule in evaluation.rules.all), report.checks, strict=True):
            about = run._replace(status=outcome.status, check_id=check.check_id, series=self._series(check))
            rule = rules.get(check.check_id)
            secret = rule is not None and secret_metrics(rule, metrics[check.check_id], self._secrets)
            # A chart shows `value` if there is one, and else whichever measure comes first.
            withheld = WITHHELD if secret and "value" not in outcome.metrics else None
            yield self._described(about._replace(measure=withheld), outcome, rule)
            if rule and rule.recording and rule not in self._withheld:
                with blaming(check, self._checks.origin(check.check_id)):
                    recorded = rule.recording.collect(
                        evaluation.count().values, lambda each: evaluation.runner.answers(each)[0]
                    )
                yield from _measures(about._replace(level="measure"), recorded)

    def _described(self, about: Entry, check: CheckReport, rule: AggregateRule | None) -> Entry:
        # The report's metrics hold no sensitive values.
        numbers = {name: _number(value) for name, value in check.metrics.items()}
        measured = [name for name in (rule.measured if rule else ()) if numbers.get(name) is not None]
        return about._replace(
            level="check",
            check_type=check.check,
            severity=Severity(check.severity).value,
            expectation=check.expectation,
            checked_rows=check.checked_rows,
            failed_rows=check.failed_rows,
            failing_since=self._failing_since(about),
            value=numbers.get("value", numbers[measured[0]] if measured else None),
            low=numbers.get("expected_min"),
            high=numbers.get("expected_max"),
        )

    def _failing_since(self, entry: Entry) -> dt.datetime | None:
        latest = [*self._outcomes(entry.series)[-LATEST_RUNS:], entry]
        failures = list(takewhile(lambda each: each.status == "failed", reversed(latest)))
        if len(failures) > LATEST_RUNS:  # The failures began before the runs that were read.
            return failures[-1].failing_since
        return failures[-1].run_at if failures else None

    def _outcomes(self, series: str | None) -> list[Entry]:
        return [each for each in self._earlier.get(series, []) if each.level == "check"]

    def _series(self, check: BaseCheck) -> str:
        """The id of a check's series: a hash of what it measures, without its thresholds."""
        options = check._dq_options()
        sql = sql_fields(type(check)) if isinstance(check, DeclarativeCheck) else ()
        parameters = check._dq_parameters().items()
        subject = {name: value for name, value in parameters if name in sql or _NAMES_A_SUBJECT.search(name)}
        subject |= {"where": options.where, "group_by": list(options.group_by)}
        subject |= vars(check).get("_dq_templates", {})
        texts = {name: text for name, value in subject.items() if (text := _words(value))}
        identity = json.dumps([check.check_id, type(check).__name__, texts], sort_keys=True)
        return hashlib.sha256(identity.encode()).hexdigest()[:16]


def _words(value: object) -> list[str]:
    """The text in a parameter, whatever its spacing."""
    if isinstance(value, list | tuple | Mapping):
        return [word for each in value for word in _words(each)]
    return value.split() if isinstance(value, str) else []


def _measures(about: Entry, recorded: Mapping[Group, Mapping[str, Any]]) -> Iterator[Entry]:
    for group, values in recorded.items():
        keys = json.dumps(group, ensure_ascii=False) if group else None
        for name, value in values.items():
            text = None if isinstance(value, int | float | Decimal | None) else json.dumps(to_json_value(value))
            yield about._replace(group_keys=keys, measure=name, value=_number(value), value_json=text)


def _number(value: object) -> float | None:
    return float(value) if isinstance(value, int | float | Decimal) and math.isfinite(value) else None
